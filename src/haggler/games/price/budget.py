"""Budget levels: the buyer's limit, in terms of a product's retail price and cost."""

import re
from collections.abc import Callable

from haggler.errors import suggest

LEVELS: dict[str, Callable[[float, float], float]] = {
    "high": lambda retail, cost: 1.2 * retail,
    "retail": lambda retail, cost: retail,
    "mid": lambda retail, cost: (retail + cost) / 2,
    "wholesale": lambda retail, cost: cost,
    "low": lambda retail, cost: 0.8 * cost,
}
_MULTIPLE = re.compile(r"(\d{0,4}\.?\d{1,4}) ?[x×]")


def budget_level(value: object) -> str:
    """The level that `value` names, in its one spelling."""
    name = str(value).strip().lower()
    if name in LEVELS:
        return name
    if (multiple := _MULTIPLE.fullmatch(name)) and float(multiple[1]) > 0:
        return f"{float(multiple[1]):g}x"
    if re.fullmatch(r"\W?[\d.,]+%?", name):
        raise ValueError(f"{value} could be an amount or a multiple. Write a multiple of the retail price, as in 0.9x.")
    raise ValueError(f"'{value}' is not a budget level. {suggest(name, [*LEVELS, '0.9x'])}")


def budget_for(level: str, retail: float, cost: float) -> float:
    """Rounded to the cent, since that is the figure the buyer is told."""
    return round(LEVELS[level](retail, cost) if level in LEVELS else float(level[:-1]) * retail, 2)
