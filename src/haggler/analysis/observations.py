"""One metric's value in each negotiation: known, not applicable, or missing and so anywhere in a range."""

from typing import NamedTuple

import numpy as np
import polars as pl

from haggler.analysis.intervals import Flags, Floats, total
from haggler.analysis.layout import encode, ended, has, scored
from haggler.analysis.metrics import Metric


class Observations(NamedTuple):
    numbers: Floats
    """NaN where the metric is missing or does not apply."""
    missing: Flags
    least: Floats
    most: Floats
    """`numbers`, with each missing one at an end of what it could have been."""


def observe(frame: pl.DataFrame, metric: Metric, *others: pl.DataFrame) -> Observations:
    """A missing number could be anything within the metric's limits, or else in the range of `frame` and `others`."""
    recorded, complete = _recorded(frame, metric), scored(frame)
    if metric.whatever_the_ending:
        complete = complete | (ended(frame, "unknown") & np.isfinite(recorded))
    numbers = np.where(complete, recorded, np.nan)
    missing = _missing(frame, metric, np.isfinite(numbers), complete)
    if not missing.any():
        return Observations(numbers, missing, numbers, numbers)
    if metric.bounded:
        # What happened before an error, or before an ending that nobody could read, still happened.
        least, most = np.where((recorded == 1) & (metric.type is bool), 1.0, 0.0), np.ones(frame.height)
    elif metric.limits:
        least, most = (np.full(frame.height, end) for end in limits(metric, numbers))
    else:
        seen = np.concatenate([(_recorded(f, metric) / _scale(f, metric))[scored(f)] for f in (frame, *others)])
        least, most = (end * _scale(frame, metric) for end in _range(seen[np.isfinite(seen)]))
    return Observations(numbers, missing, np.where(missing, least, numbers), np.where(missing, most, numbers))


def unknown_in(frame: pl.DataFrame, seen: Observations) -> Flags:
    """Where the metric is unknown, or lacks an ending. An error is not counted as that."""
    return np.asarray((ended(frame, "unknown") & np.isnan(seen.numbers)) | (seen.missing & ~ended(frame, "error")))


def limits(metric: Metric, numbers: Floats) -> tuple[float, float]:
    """The metric's own, or 0 and 1, stretched over any of `numbers` that lie outside."""
    least, most = metric.limits or (0, 1)
    return float(np.fmin.reduce(numbers, initial=least)), float(np.fmax.reduce(numbers, initial=most))


def _recorded(frame: pl.DataFrame, metric: Metric) -> Floats:
    if not has(frame, metric.source):
        return np.full(frame.height, np.nan)
    column = frame["outcome"] == metric.outcome if metric.outcome else frame[metric.source]
    numbers = column.cast(pl.Float64, strict=False).to_numpy()
    return np.where(np.isfinite(numbers) & (ended(frame, "deal") | (not metric.needs_deal)), numbers, np.nan)


def _missing(frame: pl.DataFrame, metric: Metric, known: Flags, complete: Flags) -> Flags:
    """A null yes-or-no is unknown. A null number means that the metric does not apply, if the game has an ending."""
    if metric.source not in frame.columns:
        return np.zeros(frame.height, np.bool_)
    due = ended(frame, "deal") if metric.needs_deal else complete
    missing = ~complete | (due & ~known) if metric.type is bool else ~complete
    if not missing.any() or (metric.type is bool and not metric.optional):
        return missing
    condition = encode(frame["condition"]) if has(frame, "condition") else np.zeros(frame.height, np.intp)
    applies_in = (total(condition, known) > 0) | (total(condition, due) == 0)
    return np.asarray(missing & applies_in[condition])


def _range(seen: Floats) -> tuple[float, float]:
    """The 1st and 99th percentiles. The extremes themselves would grow without end as a study does."""
    if not len(seen):
        return np.nan, np.nan
    return float(np.quantile(seen, 0.01, method="lower")), float(np.quantile(seen, 0.99, method="higher"))


def _scale(frame: pl.DataFrame, metric: Metric) -> Floats:
    """A missing amount of money is in proportion to its own product's price."""
    if metric.style == "money" and has(frame, "retail_price") and not frame["retail_price"].has_nulls():
        return frame["retail_price"].cast(pl.Float64).to_numpy()
    return np.ones(frame.height)
