"""A slim row for every negotiation, enough to filter on. Keeping it current reads only what has changed."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from haggler.analysis.metrics import run_metrics
from haggler.core.events import Row
from haggler.core.metric import Metric
from haggler.report import wording
from haggler.report.wording import one_line
from haggler.store import browsing
from haggler.store.about import About, metrics_of
from haggler.store.lookups import read_about, snapshot

UNDER_WAY = "unfinished"
_KEYS = dict.fromkeys(["n", "item", "condition", "repeat", "spare"], pl.Int64) | {"outcome": pl.String}
RESULT = "result "
"""Goes before the name of a result's column, since a user's may be called `item` or `n`."""


def as_text(value: object) -> str:
    """A column's value as a filter gives it."""
    return one_line(wording.level(value)) or wording.level(None)


def filter_for(of: Metric) -> str | None:
    """The filter that keeps the negotiations that show a metric, if one can."""
    return "risk" if of.clean is not None else "has" if of.counts_cases and not of.outcome else None


def flag(of: Metric) -> str:
    """What a negotiation that shows it is marked with."""
    return wording.sentence_case(of.fault) if of.fault and of.type is not bool else of.label


class FixedColumn(NamedTuple):
    key: str
    """`item` or `condition`."""
    values: pl.Series
    """Indexed by that key."""
    levels: list[str]

    def among(self, values: Sequence[str]) -> pl.Expr:
        return _looked_up(self.values.is_in(values), self.key)

    @property
    def text(self) -> pl.Expr:
        return _looked_up(self.values, self.key)

    @property
    def code(self) -> pl.Expr:
        return _looked_up(self.values.rank("dense"), self.key)


@dataclass(frozen=True)
class RunDesign:
    """What the study fixes before play."""

    version: browsing.Version
    about: About
    columns: dict[str, FixedColumn]
    metrics: dict[str, Metric]
    current: pl.Expr
    unit: pl.Expr
    """A negotiation's place in the study's order."""

    @cached_property
    def labels(self) -> list[str]:
        """The columns of results that hold text."""
        return ["error_kind", *(name for name, of in metrics_of(self.about).items() if of.type is str and not of.sided)]

    def filtered_by(self, key: str) -> dict[str, Metric]:
        return {name: of for name, of in self.metrics.items() if filter_for(of) == key and not of.sided}

    def flags(self, result: Row) -> dict[str, str]:
        """Of each risk that one negotiation shows."""
        risks = self.filtered_by("risk").values()
        return {of.name: flag(of) for of in risks if result.get(of.source) not in (None, of.clean)}


@dataclass(frozen=True)
class Index:
    design: RunDesign
    stored: pl.DataFrame
    """Those of the folder's earlier studies too."""
    rows: pl.DataFrame
    """The current study's, newest first."""
    outcomes: Counter[str]

    @property
    def ended(self) -> int:
        return self.rows.height - self.outcomes[UNDER_WAY]

    @property
    def complete(self) -> bool:
        about = self.design.about
        return about.stopped_early or self.ended >= about.planned


def read_index(folder: Path, known: Index | None = None) -> Index:
    with snapshot(folder) as db:
        version = browsing.design_version(db)
        if known is None or known.design.version != version:
            design = _read_design(db, version)
            stored = _read_rows(db, design)
        else:
            design, settled = known.design, _settled(db, known.stored)
            numbers = pl.int_range(1, browsing.last_number(db, "negotiations") + 1)
            # Numbers are handed out before they are stored, so a new one can lie below the highest that we know.
            wanted = pl.select(numbers.filter(~numbers.is_in(settled["n"].implode()))).to_series().to_list()
            if not wanted:
                return known
            stored = pl.concat([settled, _read_rows(db, design, wanted)])
    stored = stored.sort("n", descending=True)
    rows = stored.filter(design.current)
    return Index(design, stored, rows, Counter(dict(rows["outcome"].value_counts().rows())))


def _settled(db: sqlite3.Connection, stored: pl.DataFrame) -> pl.DataFrame:
    """Without those that were under way, and the errors that a rerun has taken up again."""
    outcome = pl.col("outcome")
    errors = browsing.failed(db) if (stored["outcome"] == "error").any() else []
    return stored.filter(outcome != UNDER_WAY, (outcome != "error") | pl.col("n").is_in(errors))


def _read_rows(db: sqlite3.Connection, design: RunDesign, numbers: Sequence[int] | None = None) -> pl.DataFrame:
    """A metric's column is true where the negotiation shows it, and null where it has no value."""
    types, metrics = browsing.result_types(db), [of for of in design.metrics.values() if not (of.sided or of.outcome)]
    clean = {of.source: 0.0 for of in metrics} | {of.source: float(of.clean) for of in metrics if of.clean}
    read: dict[str, Any] = {name: pl.Boolean if types.get(name) is bool else pl.Float64 for name in clean}
    read |= dict.fromkeys(design.labels, pl.String)
    kept = {RESULT + name: pl.col(name).cast(pl.Float64) != value for name, value in clean.items()}
    kept |= {RESULT + name: pl.col(name).cast(pl.Categorical) for name in design.labels}
    parts = [pl.DataFrame(schema=_KEYS).hstack(pl.DataFrame(schema=read).select(**kept))]
    for chunk in browsing.result_chunks(db, numbers):
        keys = pl.DataFrame([row[:-1] for row in chunk], schema=_KEYS, orient="row").fill_null(UNDER_WAY)
        results = pl.read_ndjson(b"\n".join(row[-1] for row in chunk), schema=read, ignore_errors=True)
        parts.append(keys.hstack(results.select(**kept)))
    return pl.concat(parts)


def _read_design(db: sqlite3.Connection, version: browsing.Version) -> RunDesign:
    about, columns = read_about(db), dict[str, FixedColumn]()
    current = (pl.col("repeat") < about.repeats) & (pl.col("spare") == 0)
    for key in ("condition", "item"):
        rows, numbers = browsing.current_columns(db, f"{key}s"), range(browsing.last_number(db, f"{key}s") + 1)
        current &= _looked_up(pl.Series([n in rows for n in numbers]), key)
        for name in dict.fromkeys(name for row in rows.values() for name in row):
            values = pl.Series([as_text(rows[n].get(name)) if n in rows else None for n in numbers], dtype=pl.String)
            levels = values.drop_nulls().unique(maintain_order=name in about.axes)
            levels = levels if name in about.axes else levels.sort()
            columns[f"{name}_given" if name in columns else name] = FixedColumn(key, values, levels.to_list())
    places = {number: place for place, number in enumerate(rows)}
    unit = pl.col("repeat") * len(places) + _looked_up(pl.Series([places.get(n, 0) for n in numbers]), "item")
    return RunDesign(version, about, columns, run_metrics(about, browsing.result_types(db)), current, unit)


def _looked_up(values: pl.Series, key: str) -> pl.Expr:
    return pl.lit(values).gather(pl.col(key))
