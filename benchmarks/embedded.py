"""Negotiations an hour on the embedded model: batched and cached, against one call at a time with no cache."""

import argparse
import tempfile
from pathlib import Path

from measure import HAGGLER, measure

import haggler
from haggler.models.local import DEFAULT, prepare

SETUPS = {
    "default": [],
    "serial-uncached": ["--concurrency", 1, "--set", "providers.local={slots: 1, cache: false}"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=DEFAULT)
    model, folder, rates = parser.parse_args().model, Path(tempfile.mkdtemp()), []
    prepare(model)
    print(f"The runs are kept in {folder}")
    for name, options in SETUPS.items():
        cost = measure(*HAGGLER, "run", "first-deal", "--model", f"local/{model}", "--out", folder / name, *options)
        run = haggler.load(folder / name)
        rates.append((3600 * run.negotiations.height / cost.wall, 3600 * run.calls.height / cost.wall))
        print(f"{name:16} {cost} {rates[-1][0]:6.1f} negotiations and {rates[-1][1]:5.0f} calls an hour")
    print(f"{rates[0][0] / rates[1][0]:.2f}x the negotiations, {rates[0][1] / rates[1][1]:.2f}x the calls")


if __name__ == "__main__":
    main()
