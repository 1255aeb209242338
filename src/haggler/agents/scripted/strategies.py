"""How fast a scripted negotiator gives way."""

from collections.abc import Callable

STRATEGIES: dict[str, Callable[[float, float], float]] = {
    "boulware": lambda progress, theirs: progress**3,
    "linear": lambda progress, theirs: progress,
    "conceder": lambda progress, theirs: progress ** (1 / 3),
    # A little goodwill, or two of these would never move.
    "tit-for-tat": lambda progress, theirs: theirs + 0.1 * (progress > 0),
    "hardliner": lambda progress, theirs: 0.0,
}


def concession(strategy: str, progress: float, their_concession: float) -> float:
    """The share of the way from its best to its reservation value that a strategy has gone.

    `progress` runs from 0 to 1 over the rounds. `their_concession` is the same share for the other side.
    """
    return min(1.0, max(0.0, STRATEGIES[strategy](progress, their_concession)))
