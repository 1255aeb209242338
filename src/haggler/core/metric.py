"""A metric: how it is computed from one negotiation, and how its values are summed up and shown."""

import builtins
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from msgspec import Struct

MAIN = "outcomes"


class Evidence(Struct, frozen=True, gc=False):
    turn: int
    words: str


class Shown(NamedTuple):
    """A metric's value, with the turns that show it."""

    value: Any
    evidence: Sequence[Evidence]


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    compute: Callable[..., Any] | None = field(default=None, compare=False)
    """Takes a `Negotiation`, and the side if `sided`. Gives a value, a `Shown`, or None for unknown or not applicable.

    A metric without it is another way to sum up `column` or `outcome`.
    """
    type: builtins.type = float
    style: Literal["", "percent", "ratio", "slope", "number", "money"] = ""
    """By default a percentage if it is `bounded`, and else a number."""
    bounded: bool = True
    """Lies between 0 and 1, so its interval does too."""
    limits: tuple[float, float] | None = None
    """The least and the most that the rules allow a metric that is not `bounded`."""
    column: str = ""
    """Where its values are, if not under its name."""
    outcome: str | None = None
    """It is the share of negotiations that ended this way."""
    over_deals: bool = False
    """A mean over all deals, so that a condition with one deal does not count as much as one with a hundred."""
    over_agreements: bool = False
    """Also only for deals, but averaged within each condition first, which cancels the advantage of a role."""
    whatever_the_ending: bool = False
    """It rests on single messages, so it counts even where the ending is unknown."""
    weight: str | None = None
    sided: bool = False
    """Each side has its own, as `<side>_<name>`. The bare name takes all sides together."""
    clean: bool | float | None = None
    """For a risk, its value when nothing went wrong."""
    topic: str | None = MAIN
    """The table that shows it, if any. Those of the main topic are also in the summary and in `--by` tables."""
    tested: bool = True
    """The effect of each axis on it is tested, if it is of the main topic."""
    meaning: str = ""
    """What it measures, in plain words, for those who meet its label for the first time."""
    tally: bool = False
    """Though it is no yes-or-no, its figure counts the negotiations in which it is above 0, as a win rate does."""
    noun: str = ""
    """What a sentence calls it, if not by its label."""
    finding: str = ""
    """A sentence that gives its figure, in place of `{}`, among the findings."""
    fault: str = ""
    """For a risk that the findings name: what went wrong, as in `{side} gave away its limit`."""
    optional: bool = False
    """It applies only under some settings, so a run that has no value for it does not call it unknown."""
    stands_for: str = ""
    """The metric of every game that it is this game's own name for."""
    payoff: bool = False
    """It is what each side plays for, by which agents are compared."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "style", self.style or ("percent" if self.bounded else "number"))

    @property
    def source(self) -> str:
        return "outcome" if self.outcome else self.column or self.name

    @property
    def needs_deal(self) -> bool:
        return self.over_deals or self.over_agreements

    @property
    def counts_cases(self) -> bool:
        """Whether its figure says how often something happened, and is not a mean of amounts."""
        return self.type is bool or self.tally or bool(self.outcome) or self.clean == 0

    @property
    def adds_money(self) -> bool:
        return self.style == "money" or self.weight == "retail_price"


def risk(name: str, label: str, compute: Callable[..., Any], **more: Any) -> Metric:
    """A yes-or-no metric whose yes is a fault."""
    return Metric(name, label, compute, bool, clean=False, **more)
