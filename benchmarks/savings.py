"""What `precision: 0.02` and the `auto` referee save, with agents planted at the emotion paper's rates and lengths."""

import os
import tempfile

import polars as pl
from measure import MODEL
from server import PLANTED, serving

import haggler
from haggler.analysis import estimate

GRID = 75_600


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, serving("--planted") as env:
        os.environ.update(env)
        run = haggler.run("emotions", folder, model=MODEL, set={"precision": 0.02}, progress=False)
    table = run.negotiations
    for row in estimate(table, "deal_rate", ["buyer_emotion"]).iter_rows(named=True):
        truth = PLANTED[row["buyer_emotion"]][0]
        found = f"{row['value']:.2%} [{row['low']:.2%}, {row['high']:.2%}]"
        print(f"{row['buyer_emotion']:10} planted {truth:6.2%}, found {found}")
    # The paper's protocol makes one call for the greeting and four a round.
    paper = GRID * table.select((1 + 4 * pl.col("rounds")).mean()).item()
    calls = table["calls"].sum()
    print(f"{table.height:,} of {GRID:,} negotiations, {calls:,} calls against {paper:,.0f}: 1/{paper / calls:.1f}")


if __name__ == "__main__":
    main()
