"""How much of its grid a study with `precision` is likely to play. It needs no data and no heavy import."""

from collections.abc import Sequence
from math import ceil, log, prod
from typing import NamedTuple

from haggler.analysis.metrics import metric, run_metrics
from haggler.store.about import About

_MINIMUM = 20
"""No study stops on fewer units unless it asks to: their spread is too poorly known."""
_LIKENESS = 0.1
"""The correlation between two negotiations over one product that the forecast's upper end allows for."""


class Bracket(NamedTuple):
    """A 90% range, and the figure with the best chance of being within 25% of the truth."""

    low: float
    likely: float
    high: float


def groupings(about: About, by: Sequence[str] | None) -> list[list[str]]:
    """The groups that an aim covers: the cells of `by`, or else each level of each axis."""
    return [list(by)] if by is not None else [[axis] for axis in about.axes] or [[]]


def first_wave(units: int, minimum: int | None) -> int:
    """How many of the grid's `units` every condition plays before the study may stop."""
    return min(minimum or _MINIMUM, units)


def forecast_units(
    about: About,
    width: float,
    metrics: Sequence[str] = ("deal_rate",),
    by: Sequence[str] | None = None,
    minimum: int | None = None,
    conditions: int | None = None,
) -> tuple[int, int]:
    """A lower bound on the units that a run plays, and those needed if a rate is near a half.

    A unit plays every condition once. `conditions` is their number, where that is not the product of the axes' sizes.
    """
    crossed = prod(len(levels) for levels in about.axes.values())
    conditions = conditions or crossed
    units = max(about.planned // conditions, 1)
    groups = max(prod(len(about.axes.get(name, [None])) for name in names) for names in groupings(about, by))
    each = max(conditions / groups, 1)
    # The rule of three: no yes-or-no is known well enough from fewer negotiations, even if it never happened.
    at_zero, at_half = log(0.05) / log(1 - min(2 * width, 0.975)), (0.98 / width) ** 2 + 1 / width
    # A grid that is not fully crossed may lack some of the groups.
    low, high = (at_zero / each if conditions == crossed else min(at_zero, units) / conditions), at_half / each
    if units > about.repeats:  # It has several products, and repeats add none.
        high = units if at_zero > units / about.repeats else at_half * (_LIKENESS + (1 - _LIKENESS) / each)
    aims = [metric(name, run_metrics(about)) for name in metrics]
    if not all(of.bounded and not of.needs_deal and not of.sided for of in aims):
        low, high = 0, units
    elif not set(by or ()) <= set(about.axes):
        high = units
    if not any(of.outcome or of.type is bool for of in aims):
        low = 0
    fewest = min(max(int(low), first_wave(units, minimum)), units)
    return fewest, min(max(ceil(high), fewest), units)
