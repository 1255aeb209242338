"""Paired differences, and the correction for making many of them."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import polars as pl

from haggler.analysis import intervals
from haggler.analysis.estimates import Metrics, counts, for_money, listed, tidy
from haggler.analysis.intervals import Bounds, Codes, Flags, Floats, Tested
from haggler.analysis.layout import Layout, Weights, counted, cross, encode, ended, has, scored, varies
from haggler.analysis.metrics import Metric
from haggler.analysis.observations import Observations, observe

ALPHA = 0.05
"""The chance that a whole report claims any effect that is not there."""


def pair(a: pl.DataFrame, b: pl.DataFrame, on: Sequence[str]) -> tuple[Codes, Codes]:
    """The rows of `a` and of `b` that agree on the columns `on`."""
    key = np.zeros(a.height + b.height, np.intp)
    for name in on:
        both = pl.concat([a[name].to_frame(), b[name].to_frame()], how="vertical_relaxed")
        key = cross(key, encode(both.to_series()))
    left = pl.DataFrame({"key": key[: a.height]}).with_row_index("a")
    pairs = pl.DataFrame({"key": key[a.height :]}).with_row_index("b").join(left, "key", maintain_order="left_right")
    return pairs["a"].to_numpy().astype(np.intp), pairs["b"].to_numpy().astype(np.intp)


def difference(
    a: pl.DataFrame, b: pl.DataFrame, metrics: Metrics, on: Sequence[str], by: Sequence[str] = ()
) -> pl.DataFrame:
    """`b` minus `a` over the negotiations that agree on `on`, with a row for each metric and each group of `by`.

    `n` counts the pairs in which both have the metric, and `a` and `b` are the means over those. `p` is uncorrected.
    It is below 0.05 exactly when the interval excludes 0, and both allow for all that the missing negotiations could
    have been, from `least` to `most`. `low_known`, `high_known` and `p_known` take those to be like the rest.
    A row may be in several pairs only if `by` puts those in different groups.
    """
    a, b = counted(a), counted(b)
    in_a, in_b = pair(a, b, on)
    layout = Layout(_design(a, b, in_a, in_b, by), by)
    failed, unread = (ended(a, how)[in_a] | ended(b, how)[in_b] for how in ("error", "unknown"))
    parts = []
    for of in listed(metrics, b):
        before = Observations._make(column[in_a] for column in observe(a, of, b))
        after = Observations._make(column[in_b] for column in observe(b, of, a))
        parts.append(_figures(layout, of, before, after, failed, unread))
    return tidy(layout, parts)


def tested(layout: Layout, change: Floats, weights: Weights, bounded: bool) -> Tested:
    """The mean change in each group. An end is infinite where the data cannot bound it."""
    change = np.where(np.abs(change) < 1e-12, 0, change)  # Rounding error, alike in every pair, would be an effect.
    net = layout.moments(change, weights)
    if not bounded:
        return intervals.mean_difference(net)
    return intervals.rate_difference(net, *(layout.moments(np.maximum(way, 0), weights) for way in (change, -change)))


def surviving(known: Tested, least: Tested, most: Tested) -> dict[str, Floats]:
    """The columns of a difference that must hold among the known negotiations and at both ends of the missing."""
    values, lows, highs, ps = (np.stack(each) for each in zip(known, least, most, strict=True))
    one_way = (values > 0).all(0) | (values < 0).all(0)
    p = np.where(one_way | np.isnan(known.p), ps.max(0), 1)
    low, high = _finite(lows.min(0), highs.max(0))
    low_known, high_known = _finite(known.low, known.high)
    figures = {"value": known.value, "low": low, "high": high, "p": p, "least": least.value, "most": most.value}
    return figures | {"low_known": low_known, "high_known": high_known, "p_known": known.p}


def _finite(low: Floats, high: Floats) -> Bounds:
    shown = np.isfinite(low) & np.isfinite(high) & (low < high)
    return np.where(shown, low, np.nan), np.where(shown, high, np.nan)


def holm(tests: pl.DataFrame, families: int = 1) -> pl.DataFrame:
    """Adds `p_adjusted`, by Holm's method over every row, and `established`: whether the row may be claimed.

    `families` is how many such frames one report has, which share its chance of a false claim.
    """
    p = tests["p"].to_numpy()
    order = np.argsort(p)[: np.isfinite(p).sum()]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(families * p[order] * np.arange(len(order), 0, -1)), 1)
    clear = (pl.col("p_adjusted") < ALPHA) & ((pl.col("low") > 0) | (pl.col("high") < 0))
    tests = tests.with_columns(pl.Series("p_adjusted", adjusted, nan_to_null=True))
    return tests.with_columns(established=clear.fill_null(False))


def holm_together[Key](frames: Mapping[Key, pl.DataFrame], families: int = 1) -> dict[Key, pl.DataFrame]:
    """`holm` with one correction for all the rows of several frames."""
    if not frames:
        return {}
    tests = pl.concat([frame["p", "low", "high"] for frame in frames.values()])
    verdicts = holm(tests, families)["p_adjusted", "established"]
    starts = accumulate((frame.height for frame in frames.values()), initial=0)
    return {
        key: frame.hstack(verdicts.slice(start, frame.height))
        for (key, frame), start in zip(frames.items(), starts, strict=False)
    }


def _design(a: pl.DataFrame, b: pl.DataFrame, in_a: Codes, in_b: Codes, by: Sequence[str]) -> pl.DataFrame:
    """A row for each pair, as `Layout` needs it."""
    columns = {}
    for name in (*by, "product", "retail_price", "currency"):
        if name in a.columns and (name not in b.columns or (varies(a, name) and not varies(b, name))):
            columns[name] = a[name].gather(in_a)
        elif name in b.columns:
            columns[name] = b[name].gather(in_b)
    if has(a, "condition") and has(b, "condition"):
        columns["condition"] = pl.Series(cross(encode(a["condition"])[in_a], encode(b["condition"])[in_b]))
    complete = scored(a)[in_a] & scored(b)[in_b]
    return pl.DataFrame(columns | {"outcome": pl.Series(["unknown", "deal"]).gather(complete.astype(np.intp))})


def _figures(
    layout: Layout, of: Metric, before: Observations, after: Observations, failed: Flags, unread: Flags
) -> dict[str, Any]:
    change = after.numbers - before.numbers
    weights = layout.weights(change, of)
    known = least = most = tested(layout, change, weights, of.bounded)
    missing = (before.missing | after.missing) & np.isfinite(after.least - before.most)
    if missing.any():
        ends = after.least - before.most, after.most - before.least
        least, most = (tested(layout, end, layout.weights(end, of, missing), of.bounded) for end in ends)
    figures = {"metric": of.name, "a": layout.mean(before.numbers, weights), "b": layout.mean(after.numbers, weights)}
    unknown = (unread & np.isnan(change)) | (missing & ~failed)
    figures |= surviving(known, least, most) | counts(layout, weights.each > 0, failed, unknown)
    return for_money(figures, layout, of, before.numbers)
