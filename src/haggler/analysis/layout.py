"""A frame's design as arrays: which group, condition and independent unit each row belongs to."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from haggler.analysis.intervals import Codes, Floats, Moments, total
from haggler.analysis.metrics import Metric
from haggler.errors import InputError, suggest

SCORED = ["deal", "reject", "deadlock"]
"""The endings that count. Errors and unknown endings are in no figure."""
LEFT_OUT = {"errors": "error", "unknown": "unknown"}
"""The column that counts each of those."""
Flags = NDArray[np.bool_]


def check_columns(frame: pl.DataFrame, names: Sequence[str]) -> None:
    usable = [name for name, kind in frame.schema.items() if not kind.is_nested()]
    for name in names:
        if name not in usable:
            raise InputError(f"There is no column '{name}' to group by. {suggest(name, usable)}")


def has(frame: pl.DataFrame, column: str) -> bool:
    return column in frame.columns and frame[column].null_count() < frame.height


def varies(frame: pl.DataFrame, column: str) -> bool:
    return has(frame, column) and frame[column].ne_missing(frame[column][0]).any()


def scored(frame: pl.DataFrame) -> Flags:
    return frame["outcome"].is_in(SCORED).fill_null(False).to_numpy()


def ended(frame: pl.DataFrame, outcome: str) -> Flags:
    return (frame["outcome"] == outcome).to_numpy()


def values(frame: pl.DataFrame, metric: Metric) -> Floats:
    """NaN where the metric does not apply."""
    if not has(frame, metric.source):
        return np.full(frame.height, np.nan)
    column = frame["outcome"] == metric.outcome if metric.outcome else frame[metric.source]
    numbers = column.cast(pl.Float64, strict=False).to_numpy()
    return np.where(ended(frame, "deal"), numbers, np.nan) if metric.needs_deal else numbers


def encode(column: pl.Series) -> Codes:
    """A number for each distinct value, in their sorted order, with nulls last."""
    if column.dtype.is_integer() and not column.has_nulls():
        numbers = column.to_numpy().astype(np.intp)
        return _dense(numbers - numbers.min(initial=0))
    if column.dtype != pl.String:
        ranks = column.cast(pl.Int8) if column.dtype in (pl.Boolean, pl.Null) else column
        return (ranks.rank("dense") - 1).fill_null(column.n_unique() - 1).to_numpy().astype(np.intp)
    levels = column.unique().drop_nulls().sort()
    return column.cast(pl.Enum(levels)).to_physical().cast(pl.Int64).fill_null(len(levels)).to_numpy()


def cross(first: Codes, second: Codes) -> Codes:
    """A number for each pair that occurs."""
    return _dense(first * (second.max(initial=0) + 1) + second)


def _dense(numbers: Codes) -> Codes:
    """Counting is several times faster than sorting, where the numbers are small enough to count."""
    if numbers.max(initial=0) > 4 * len(numbers):
        return np.unique(numbers, return_inverse=True)[1]
    return np.take(np.cumsum(np.bincount(numbers) > 0) - 1, numbers)


def one_of_each(codes: Codes) -> Codes:
    """For each code, a row that has it."""
    rows = np.zeros(codes.max(initial=-1) + 1, np.intp)
    rows[codes] = np.arange(len(codes))
    return rows


class Layout:
    def __init__(self, frame: pl.DataFrame, by: Sequence[str]) -> None:
        check_columns(frame, by)
        self.frame, self.by = frame, by
        self.scored = scored(frame)
        self.group: Codes = np.zeros(frame.height, np.intp)
        for name in by:
            self.group = cross(self.group, encode(frame[name]))
        self.examples = one_of_each(self.group)
        self.size = len(self.examples)
        self.cell = cross(self.group, encode(frame["condition"])) if has(frame, "condition") else self.group

        # A frame with a row for each side has every negotiation twice.
        negotiation = encode(frame["_negotiation"]) if "_negotiation" in frame.columns else np.arange(frame.height)
        self._negotiation = cross(self.group, negotiation) if "_negotiation" in frame.columns else None
        self.by_product = "product" not in by and varies(frame, "product")
        unit = negotiation
        if self.by_product:
            unit = np.where(frame["product"].is_null().to_numpy(), frame.height + negotiation, encode(frame["product"]))
        self.unit = cross(self.group, unit)
        self._owner = self.group[one_of_each(self.unit)]

    def count(self, rows: Flags) -> Codes:
        """How many negotiations of each group are among `rows`."""
        groups = self.group[rows]
        if self._negotiation is not None:
            groups = groups[np.unique(self._negotiation[rows], return_index=True)[1]]
        return np.bincount(groups, minlength=self.size)

    def count_units(self, rows: Flags) -> Codes:
        return np.bincount(self._owner[total(self.unit, rows) > 0], minlength=self.size)

    def balance(self, rows: Flags) -> Floats:
        """Weights under which every condition's `rows` count the same in all."""
        return rows / np.maximum(total(self.cell, rows), 1)[self.cell]

    def weights(self, numbers: Floats, metric: Metric) -> Floats:
        known = self.scored & np.isfinite(numbers)
        weights = self.balance(self.scored) * known if metric.over_deals else self.balance(known)
        if metric.weight and has(self.frame, metric.weight):
            weights *= self.frame[metric.weight].fill_null(0).to_numpy()
        if metric.adds_money and varies(self.frame, "currency"):
            money = cross(self.group, encode(self.frame["currency"]))
            currencies = total(self.group[one_of_each(money)], total(money, known) > 0)
            weights *= (currencies == 1)[self.group]
        return weights

    def price_span(self) -> Floats:
        """For each group, its highest retail price over its lowest."""
        prices = self.frame["retail_price"].to_numpy()
        highest, lowest = np.zeros(self.size), np.full(self.size, np.inf)
        np.fmax.at(highest, self.group, prices)
        np.fmin.at(lowest, self.group, prices)
        return np.asarray(highest / lowest)

    def mean(self, numbers: Floats, weights: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            sums = total(self.group, np.where(weights > 0, numbers, 0) * weights)
            return (sums / total(self.group, weights)).round(12)

    @np.errstate(all="ignore")
    def moments(self, numbers: Floats, weights: Floats) -> Moments:
        owner, used = self._owner, weights > 0
        weighted = np.where(used, numbers, 0) * weights
        unit_weight, unit_sum = total(self.unit, weights), total(self.unit, weighted)
        weight = total(owner, unit_weight)
        mean = total(owner, unit_sum) / weight
        share = unit_weight / weight[owner]
        residual = (unit_sum - unit_weight * mean[owner]) / weight[owner]
        # Dividing by 1 - share makes up for a unit's pull on the mean. With equal shares it is Bessel's correction.
        variance = total(owner, np.where(share < 1, residual**2 / (1 - share), np.nan))
        if self.by_product:
            variance = np.maximum(variance, self._variance_if_independent(weighted, weights) / weight**2)
        rarer = np.where(mean[owner] <= 0.5, unit_sum, unit_weight - unit_sum).round(12)
        return Moments(
            mean=mean.round(12),
            variance=variance,
            skew=np.nan_to_num(total(owner, residual**2 * residual) / total(owner, residual**2) ** 1.5),
            units=1 / total(owner, share**2),
            witnesses=np.nan_to_num(total(owner, rarer) ** 2 / total(owner, rarer**2)),
            rows=total(self.group, used),
        )

    def _variance_if_independent(self, weighted: Floats, weights: Floats) -> Floats:
        """A floor: a few products may look alike by luck, but sharing a product never adds information."""
        cell_mean = np.nan_to_num(total(self.cell, weighted) / total(self.cell, weights))
        return total(self.group, (weighted - weights * cell_mean[self.cell]) ** 2)
