"""The Pareto frontier of a game whose payoffs add up over issues, for any number of sides."""

from collections import deque
from collections.abc import Iterator, Sequence

lazy import numpy as np
lazy from numpy.typing import NDArray

type Points = NDArray[np.float64]
Point = tuple[float, ...]
TIE = 1e-11
"""Utilities this close differ only by rounding."""
MAX_POINTS = 200_000
"""Of two sides, only a large zero-sum game with irregular payoffs has more on its frontier."""
SPACING = 1e-4
"""Past `MAX_POINTS`, one point stands for those this close to it."""
MAX_BUNDLES = 20_000
"""The most that are compared at once for three or more sides, where the work grows with their square."""


class Frontier:
    def __init__(self, points: Points, no_deal: Point) -> None:
        self._points = points
        # Nobody signs a deal that is worse than none.
        willing = points[(points - no_deal > -TIE).all(axis=1)]
        willing = willing if len(willing) else np.array([no_deal])
        products = np.where(willing - no_deal > TIE, willing - no_deal, 0).prod(axis=1)
        self.nash = _listed(willing[products >= products.max() * (1 - 100 * TIE)])
        """The points with the highest product of gains over no deal. Options are discrete, so there can be several."""

    def points(self) -> list[Point]:
        return _listed(self._points)

    def distance(self, point: Point) -> float:
        """To the nearest point of the frontier: exactly 0 for a point on it."""
        gains = self._points - point
        dominated = (gains > -TIE).all(axis=1) & (gains.sum(axis=1) > len(point) * TIE)
        return float((gains**2).sum(axis=1).min() ** 0.5) if dominated.any() else 0.0


def frontier_of(issues: Sequence[Sequence[Point]], no_deal: Point) -> Frontier | None:
    """None if it is too large."""
    ((count, points),) = deque(enumerate(_stages(issues)), maxlen=1)
    return Frontier(points, no_deal) if count == len(issues) else None


def options_at(issues: Sequence[Sequence[Point]], point: Point) -> list[int]:
    """The place of each issue's option in a bundle that is worth `point`, which lies on the frontier."""
    rest, chosen = np.array(point), []
    for issue, before in reversed(list(zip(issues, _stages(issues), strict=False))):
        gaps = [np.abs(before + option - rest).sum(axis=1).min() for option in issue]
        chosen.append(place := gaps.index(min(gaps)))
        rest = rest - issue[place]
    return chosen[::-1]


def _stages(issues: Sequence[Sequence[Point]]) -> Iterator[Points]:
    """The frontier of no issue, of the first, and so on: a bundle that is dominated stays so, whatever is added."""
    sides = len(issues[0][0])
    undominated = _of_two if sides == 2 else _of_many
    points, thinned = np.zeros((1, sides)), False
    yield points
    for issue in issues:
        options = undominated(np.array(issue, float))
        if sides > 2 and len(options) * len(points) > MAX_BUNDLES:
            return
        points = undominated((options[:, None] + points).reshape(-1, sides))
        if thinned := thinned or len(points) > MAX_POINTS:
            points = points[np.diff((points[:, 0] - points[:, 1]) // SPACING, prepend=-np.inf) > 0]
        yield points


def _of_two(points: Points) -> Points:
    """One sweep, in order of the first side's utility. Complex numbers sort by both at once."""
    points = np.sort(points.view(complex), axis=0, kind="stable").view(float)[::-1]
    points = points[np.diff(np.maximum.accumulate(points[:, 1]), prepend=-np.inf) > TIE][::-1]
    # Rounding can sort a point ahead of its equal for the first side, though it is worse for the second.
    return points[np.diff(points[:, 0], prepend=-np.inf) > TIE]


def _of_many(points: Points) -> Points:
    """The point with the highest sum is on the frontier, and rules out those that it matches or beats for all."""
    rest, kept = points[np.argsort(-points.sum(axis=1))].T, []
    while rest.size:
        kept.append(rest[:, 0].copy())
        rest = rest.compress((rest > rest[:, :1] + TIE).any(axis=0), axis=1)
    return np.array(kept)


def _listed(points: Points) -> list[Point]:
    return sorted(map(tuple, points.round(12).tolist()))
