"""All that analysis needs of a run, in memory."""

from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from haggler.store import frames
from haggler.store.about import About
from haggler.store.design import ConditionRow
from haggler.store.lookups import first_item, read_about, read_conditions, snapshot


@dataclass(frozen=True)
class Results:
    about: About
    negotiations: pl.DataFrame
    spending: pl.DataFrame = field(default_factory=pl.DataFrame)
    labels: pl.DataFrame = field(default_factory=pl.DataFrame)
    conditions: dict[int, ConditionRow] = field(default_factory=dict)
    """By the `condition` column."""
    max_rounds: int = 0
    """The most that any condition allows."""
    folder: Path | None = None


def load_results(folder: Path) -> Results:
    with snapshot(folder) as db:
        negotiations = pl.concat(frames.negotiations(db), rechunk=False)
        conditions, item = read_conditions(db), first_item(db)
        longest = max(row.rules.public_view(item).max_rounds for row in conditions.values())
        tables = negotiations, frames.spending(db), frames.labels(db)
        return Results(read_about(db), *tables, conditions, longest, folder)
