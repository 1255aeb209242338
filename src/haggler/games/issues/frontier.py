"""The Pareto frontier of a game whose payoffs add up over issues."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from haggler.errors import InputError

if TYPE_CHECKING:
    from numpy import complex128
    from numpy.typing import NDArray

Point = tuple[float, float]
TIE = 1e-11
"""Utilities this close differ only by rounding."""
MAX_POINTS = 5_000_000


class Frontier:
    """Built one issue at a time: a bundle that is dominated stays so, whatever is added to it.

    A point is held as a complex number, so that sums, sorting and distances are each one array operation.
    """

    def __init__(self, issues: Sequence[Sequence[Point]]) -> None:
        import numpy as np

        points = np.zeros(1, complex)
        for issue in issues:
            options = _undominated(np.array([complex(*option) for option in issue]))
            if len(options) * len(points) > MAX_POINTS:
                raise InputError(
                    f"Finding this game's Pareto frontier means comparing over {MAX_POINTS:,} agreements at once. "
                    "Use fewer issues, or rounder payoffs with the same highest payoff on every issue."
                )
            points = _undominated(np.add.outer(options, points).ravel())
        products = points.real * points.imag
        self._points = points
        self.best_sum = float((points.real + points.imag).max())
        self.nash = _listed(points[products >= products.max() - TIE])
        """The points with the highest product of utilities. Options are discrete, so there can be several."""

    def points(self) -> list[Point]:
        return _listed(self._points)

    def distance(self, point: Point) -> float:
        """To the nearest point of the frontier: exactly 0 for a point on it."""
        distance = float(abs(self._points - complex(*point)).min())
        return distance if distance > 2 * TIE else 0.0


def _undominated(points: "NDArray[complex128]") -> "NDArray[complex128]":
    import numpy as np

    points = np.sort(points, kind="stable")[::-1]
    points = points[np.diff(np.maximum.accumulate(points.imag), prepend=-1) > TIE][::-1]
    # Rounding can sort a point ahead of its equal for the first side, though it is worse for the second.
    return points[np.diff(points.real, prepend=-1) > TIE]


def _listed(points: "NDArray[complex128]") -> list[Point]:
    return [(point.real, point.imag) for point in points.round(12).tolist()]
