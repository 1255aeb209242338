"""When a study knows enough. A unit is one product in one repeat, or one repeat, played in every condition."""

from collections.abc import Sequence
from math import ceil, inf

from haggler.analysis.dataset import Dataset
from haggler.analysis.forecast import MINIMUM, groupings
from haggler.store.results import Results


def units_wanted(
    results: Results,
    *,
    width: float,
    metrics: Sequence[str] = ("deal_rate",),
    by: Sequence[str] | None = None,
    minimum: int | None = None,
    played: int,
) -> int:
    """How many more units to play after `played`, or 0 once every interval aimed at is within +-`width`.

    The caller stops at the end of the grid.
    """
    if (short := max(minimum or MINIMUM, 2) - played) > 0:
        return short
    excess = widest(Dataset(results), metrics, by) / width
    if excess <= 1:
        return 0
    # A half-width falls as the root of the units, but as the units themselves while a rate has barely been seen.
    # Far from the aim, assume the faster fall, so that a wave does not overshoot.
    growth = 2 if excess == inf else min(excess**2, max(excess, 1.5), 4)
    return max(ceil(played * (growth - 1)), ceil(played / 20))


def widest(data: Dataset, metrics: Sequence[str] = ("deal_rate",), by: Sequence[str] | None = None) -> float:
    """The largest half-width among the figures aimed at. Infinite while one of them has no interval."""
    halves = []
    for names in groupings(data.about, by):
        for name in metrics:
            figures = data.estimate(name, names)
            halves += ((figures["high"] - figures["low"]) / 2).fill_null(inf).to_list()
    return float(max(halves, default=inf))
