"""All that analysis needs of a run, in memory."""

from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from haggler.games.issues.game import IssueGame
from haggler.store import frames
from haggler.store.about import About
from haggler.store.reader import read_about, read_cells
from haggler.store.schema import connect


@dataclass(frozen=True)
class Results:
    about: About
    negotiations: pl.DataFrame
    spending: pl.DataFrame = field(default_factory=pl.DataFrame)
    labels: pl.DataFrame = field(default_factory=pl.DataFrame)
    games: dict[str, IssueGame] = field(default_factory=dict)
    """The issue games played, by the `game` column."""


def load_results(folder: Path) -> Results:
    with closing(connect(folder)) as db:
        db.execute("BEGIN")  # One snapshot, even while a run is writing.
        games = {cell.columns["game"]: cell.rules.issues for cell in read_cells(db).values() if cell.rules.issues}
        negotiations = pl.concat(frames.negotiations(db), rechunk=False)
        return Results(read_about(db), negotiations, frames.spending(db), frames.labels(db), games)
