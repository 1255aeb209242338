"""CPU for a ten-round negotiation, against tuned Inspect AI on the same server; and the rate under latency.

    uv run --with inspect-ai --with 'openai[aiohttp]' benchmarks/efficiency.py

Haggler runs from the command line, with its store and report. "Each" takes away a one-negotiation run's CPU.
Haggler's comes from a run of five times the size, as the noise in its start-up would swamp that of a shorter one.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from measure import HAGGLER, MODEL, Cost, measure
from server import serving

import haggler

STUDY = "products: [{name: Solid oak desk, retail_price: 1000, cost: 700}]\nbudget: high\n"
AT_ONCE, LATENCY = 256, 0.2
LONGER = 5


def ours(folder: Path, count: int, env: dict[str, str], mode: str = "auto") -> tuple[Cost, float]:
    """The cost, and the calls for each negotiation."""
    (study := folder / "study.yaml").write_text(f"{STUDY}repeats: {count}\nreferee: {{mode: {mode}}}\n")
    out = tempfile.mkdtemp(dir=folder)
    cost = measure(*HAGGLER, "run", study, "--model", MODEL, "--out", out, env=env)
    table = haggler.load(out).negotiations
    assert table.select("outcome", "rounds").rows() == [("deal", 10)] * count
    return cost, table["calls"].mean()


def cpu(folder: Path, count: int, inspect_python: str, *options: str) -> None:
    with serving(*options) as env:
        peer = [inspect_python, Path(__file__).with_name("inspect_peer.py")]
        one, theirs = (measure(*peer, n, folder / "logs", env=env) for n in (1, count))
        their_each = (theirs.cpu - one.cpu) / (count - 1)
        runs = {"Inspect AI": (41.0, theirs, their_each)}
        for mode in ("auto", "paper"):
            (one, _), (whole, calls), (many, _) = (ours(folder, n, env, mode) for n in (1, count, LONGER * count))
            runs[f"Haggler, {mode}"] = calls, whole, (many.cpu - one.cpu) / (LONGER * count - 1)
    for name, (calls, whole, each) in runs.items():
        print(
            f"{name:15} {calls:4.1f} calls | whole run {whole}, {theirs.cpu / whole.cpu:4.1f}x"
            f" | each {1000 * each:6.1f} ms, {their_each / each:4.1f}x"
        )


def latency(folder: Path) -> None:
    with serving("--latency", str(LATENCY)) as env:
        cost, calls = ours(folder, 10 * AT_ONCE, env)
    print(f"{AT_ONCE} at once, {LATENCY} s a call: {10 * calls * LATENCY / cost.wall:.1%} of the possible rate, {cost}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["cpu", "plain", "long", "latency"])
    parser.add_argument("--negotiations", type=int, default=500)
    parser.add_argument("--inspect-python", default=sys.executable, help="a Python that has inspect-ai")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.only in (None, "cpu", "plain"):
            print("Plain messages")
            cpu(Path(scratch), options.negotiations, options.inspect_python)
        if options.only in (None, "cpu", "long"):
            print("Messages of about 94 words")
            cpu(Path(scratch), options.negotiations, options.inspect_python, "--long")
        if options.only in (None, "latency"):
            latency(Path(scratch))


if __name__ == "__main__":
    main()
