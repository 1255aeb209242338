"""Paired differences, and the correction for making many of them."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any, TypeVar

import numpy as np
import polars as pl

from haggler.analysis import intervals
from haggler.analysis.estimates import Metrics, listed, tidy
from haggler.analysis.intervals import Codes, Floats, total
from haggler.analysis.layout import LEFT_OUT, Layout, cross, encode, ended, has, scored, values, varies
from haggler.analysis.metrics import Metric

Key = TypeVar("Key")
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
    A row may be in several pairs only if `by` puts those in different groups.
    """
    in_a, in_b = pair(a, b, on)
    layout = Layout(_design(a, b, in_a, in_b, by), by)
    left_out = {name: layout.count(ended(a, how)[in_a] | ended(b, how)[in_b]) for name, how in LEFT_OUT.items()}
    parts = [_figures(layout, of, values(a, of)[in_a], values(b, of)[in_b]) | left_out for of in listed(metrics)]
    return tidy(layout, parts)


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


def holm_together(frames: Mapping[Key, pl.DataFrame], families: int = 1) -> dict[Key, pl.DataFrame]:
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


def _figures(layout: Layout, of: Metric, before: Floats, after: Floats) -> dict[str, Any]:
    change = after - before
    change[np.abs(change) < 1e-12] = 0  # Rounding error is the same in every pair, so it would look like an effect.
    weights = layout.weights(change, of)
    net, used = layout.moments(change, weights), weights > 0
    if of.bounded:
        moves = np.maximum(change, 0), np.maximum(-change, 0), np.abs(change)
        low, high = intervals.rate_difference_interval(net, *(layout.moments(each, weights) for each in moves))
    else:
        low, high = intervals.mean_interval(net)
    # A claim must pass both tests. The second (McNemar's, for a rate) keeps a few identical changes from passing.
    weighted = np.where(used, change, 0) * weights
    across_units = intervals.t_test(net.mean, np.sqrt(net.variance), net.units)
    across_pairs = intervals.z_test(total(layout.group, weighted), np.sqrt(total(layout.group, weighted**2)))
    return {
        "metric": of.name,
        "a": layout.mean(before, weights),
        "b": layout.mean(after, weights),
        "value": net.mean,
        "low": low,
        "high": high,
        "p": np.maximum(across_units, across_pairs),
        "n": layout.count(used),
        "units": layout.count_units(used),
    }
