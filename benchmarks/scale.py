"""Plays the emotion grid against the loopback server at two sizes: time, memory, storage and resuming.

    uv run benchmarks/scale.py FOLDER [--products 35 350]

The report is left out here. `commands.py` times it, on the runs that this leaves in FOLDER.
"""

import argparse
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from measure import MODEL, measure
from server import serving

PLAY = """
import sys, haggler
haggler.Run.write_report = lambda run: None
model, out, products, repeats, rounds = sys.argv[1:]
settings = {"sample": int(products), "repeats": int(repeats), "max_rounds": int(rounds)}
assert not haggler.run("emotions", out, model=model, set=settings).problem
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--products", type=int, nargs="+", default=[35, 350])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--rounds", type=int, default=20)
    options = parser.parse_args()
    with serving("--planted") as env:
        for products in options.products:
            count = 72 * products * options.repeats
            out = options.folder / f"{count}-of-{options.rounds}-rounds"
            command = [sys.executable, "-c", PLAY, MODEL, out, products, options.repeats, options.rounds]
            print(f"{count:,} negotiations\n  play   {measure(*command, env=env)}")
            print(f"  resume {measure(*command, env=env)}")
            with closing(sqlite3.connect(out / "run.db")) as db:
                (text,) = db.execute("SELECT sum(length(CAST(text AS BLOB))) FROM messages").fetchone()
                (calls,) = db.execute("SELECT sum(calls) FROM spending").fetchone()
            extra = ((out / "run.db").stat().st_size - text) / count / 1000
            print(f"  {calls:,} calls, {extra:.1f} KB stored for each negotiation beyond its text", flush=True)


if __name__ == "__main__":
    main()
