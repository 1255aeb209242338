"""Issues, and whether their payoffs are weighed or add up as written."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from operator import lt

from msgspec import Struct

Weights = tuple[tuple[float, ...], ...]


class Issue(Struct, frozen=True):
    name: str
    options: tuple[str, ...]
    payoffs: tuple[tuple[float, ...], ...]
    descriptions: tuple[str, ...] = ("", "")
    """Each is private to its side."""

    @property
    def distributive(self) -> bool:
        """Whatever one side gains, another loses."""
        pairs = combinations(set(zip(*self.payoffs, strict=True)), 2)
        return all(any(map(lt, a, b, strict=True)) and any(map(lt, b, a, strict=True)) for a, b in pairs)


class PointsIssue(Issue, frozen=True):
    """An issue whose payoffs the user wrote as points. It is stored as any other."""


def default_weights(issues: Sequence[Issue], reserved: bool = False) -> Weights | None:
    """For a game that gives none: equal weights, or None where written points would not add up under them.

    Written points also keep their scale in a game that is `reserved`, since its reservations are on that scale.
    """
    points = [issue.name for issue in issues if isinstance(issue, PointsIssue)]
    if reserved and len(points) == len(issues):
        return None
    tables = list(zip(*(issue.payoffs for issue in issues), strict=True))
    alike = all(len(set(map(max, table))) == 1 and not any(map(unweighable, table)) for table in tables)
    if alike or not points:
        return ((1.0,) * len(issues),) * len(tables)
    if others := [issue.name for issue in issues if issue.name not in points]:
        raise ValueError(
            f"The payoffs of '{points[0]}' are points and those of '{others[0]}' are only an order, so it is unclear "
            "which matters more. Give `weights` for the issues, or `options` and `payoffs` in points for every one."
        )
    return None


def unweighable(payoffs: Sequence[float]) -> str | None:
    """Why these payoffs cannot be scaled to a weight, if so."""
    if min(payoffs) < 0:
        return f"{min(payoffs):g} cannot be a payoff of an issue that is weighed. Give 0 or more."
    if not any(payoffs):
        return "All of this side's payoffs are 0. If it does not care, give the issue payoffs and a weight of 0."
    return None


def check_weights(side: str, weights: Sequence[float], payoffs: Mapping[str, Sequence[float]]) -> None:
    if len(weights) != len(payoffs):
        raise ValueError(f"{side} has {len(weights)} weights. Give one for each of: {', '.join(payoffs)}.")
    if min(weights) < 0 or not 0 < sum(weights) < math.inf:
        raise ValueError(f"The weights of {side} must be 0 or more, and at least one must be above 0.")
    for issue, own in payoffs.items():
        if why := unweighable(own):
            raise ValueError(f"{issue}, for {side}: {why} Or give no `weights`, and the points add up as written.")
