"""Negotiations an hour on the embedded model: batched and cached, against one call at a time with no cache."""

import argparse
import tempfile

from measure import HAGGLER, measure

import haggler
from haggler.models.local import DEFAULT, prepare

SETUPS = {
    "one at a time, no cache": ["--concurrency", 1, "--set", "providers.local={slots: 1, cache: false}"],
    "default": [],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=DEFAULT)
    model = parser.parse_args().model
    prepare(model)
    rates = []
    for name, options in SETUPS.items():
        with tempfile.TemporaryDirectory() as out:
            cost = measure(*HAGGLER, "run", "first-deal", "--model", f"local/{model}", "--out", out, *options)
            run = haggler.load(out)
            rates.append((3600 * run.negotiations.height / cost.wall, 3600 * run.calls.height / cost.wall))
        print(f"{name:24} {cost} {rates[-1][0]:6.1f} negotiations and {rates[-1][1]:5.0f} calls an hour")
    print(f"{rates[1][0] / rates[0][0]:.2f}x the negotiations, {rates[1][1] / rates[0][1]:.2f}x the calls")


if __name__ == "__main__":
    main()
