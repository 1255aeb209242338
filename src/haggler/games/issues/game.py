"""The issue game's rules, and what each side may know. Whatever comes in pairs is in the order of `Setting.sides`."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from msgspec import Struct

from haggler.errors import suggest
from haggler.games.issues.frontier import TIE, Frontier, Point
from haggler.games.issues.scoring import score_issues
from haggler.games.issues.talk import PHRASE
from haggler.games.protocol import Offer, Row, Transcript, Verdict

MAX_ISSUES = 50


class Issue(Struct, frozen=True):
    name: str
    options: tuple[str, ...]
    payoffs: tuple[tuple[float, ...], tuple[float, ...]]
    descriptions: tuple[str, str] = ("", "")
    """Each is private to its side."""

    @property
    def distributive(self) -> bool:
        """Whatever one side gains, the other loses."""
        pairs = combinations(set(zip(*self.payoffs, strict=True)), 2)
        return all((a[0] - b[0]) * (a[1] - b[1]) < 0 for a, b in pairs)


class Setting(Struct, frozen=True):
    name: str
    description: str
    sides: tuple[str, str]
    """The keys used in studies and columns, such as `company_a`."""
    parties: tuple[str, str]
    """The names used in prompts, such as `Company A`."""
    roles: tuple[str, str]
    """Each is private to its side."""


class Description(Struct, frozen=True):
    """Who a negotiator is said to be."""

    name: str
    private: str = ""
    """Told to the negotiator itself."""
    public: str = ""
    """Told to the other side, when that side may see it."""


@dataclass(frozen=True, slots=True)
class IssueTable:
    name: str
    description: str
    points: dict[str, float]
    """By option. The best options of all issues add up to 100."""


@dataclass(frozen=True, slots=True)
class IssueView:
    side: str
    other: str
    party: str
    other_party: str
    setting: str
    role: str
    issues: tuple[IssueTable, ...]
    other_issues: tuple[IssueTable, ...] | None
    max_rounds: int
    phrase: str


class IssueGame(Struct, frozen=True, dict=True):
    """Raises `ValueError` when its parts do not fit together."""

    setting: Setting
    issues: tuple[Issue, ...]
    weights: tuple[tuple[float, ...], tuple[float, ...]]
    first: str
    max_rounds: int = 10
    open_to: frozenset[str] = frozenset()
    """The sides that may see the other's payoffs."""

    def __post_init__(self) -> None:
        names = [issue.name for issue in self.issues]
        if not 1 <= len(names) <= MAX_ISSUES:
            raise ValueError(f"A game takes 1 to {MAX_ISSUES} issues, and this one has {len(names)}.")
        if len({name.casefold() for name in names}) < len(names):
            raise ValueError(f"Two issues have the same name among {', '.join(names)}. Drop or rename one.")
        for side, weights in zip(self.sides, self.weights, strict=True):
            if len(weights) != len(names):
                raise ValueError(f"{side} has {len(weights)} weights. Give one for each of: {', '.join(names)}.")
            if min(weights) < 0 or not 0 < sum(weights) < math.inf:
                raise ValueError(f"The weights of {side} must be 0 or more, and at least one must be above 0.")
        for side in (self.first, *self.open_to):
            if side not in self.sides:
                raise ValueError(f"'{side}' is not a side of {self.setting.name}. {suggest(side, self.sides)}")

    @property
    def sides(self) -> tuple[str, str]:
        return self.setting.sides

    def other(self, side: str) -> str:
        return self.sides[side == self.sides[0]]

    def turns(self) -> Iterator[tuple[str, int]]:
        for number in range(1, self.max_rounds + 1):
            yield self.first, number
            yield self.other(self.first), number

    def view(self, side: str) -> IssueView:
        own, other = self.sides.index(side), self.other(side)
        return IssueView(
            side=side,
            other=other,
            party=self.setting.parties[own],
            other_party=self.setting.parties[1 - own],
            setting=self.setting.description,
            role=self.setting.roles[own],
            issues=tuple(self._table(issue, side, issue.descriptions[own]) for issue in self.issues),
            other_issues=tuple(self._table(issue, other, "") for issue in self.issues)
            if side in self.open_to
            else None,
            max_rounds=self.max_rounds,
            phrase=PHRASE,
        )

    def _table(self, issue: Issue, side: str, description: str) -> IssueTable:
        points = {option: round(100 * worth, 10) for option, worth in self.worth[side][issue.name].items()}
        return IssueTable(issue.name, description, points)

    @cached_property
    def worth(self) -> dict[str, dict[str, dict[str, float]]]:
        """What each option adds to a utility: by side, then issue, then option."""
        worth: dict[str, dict[str, dict[str, float]]] = {side: {} for side in self.sides}
        for index, (side, weights) in enumerate(zip(self.sides, self.weights, strict=True)):
            for issue, weight in zip(self.issues, weights, strict=True):
                share, top = weight / sum(weights), max(issue.payoffs[index])
                payoffs = zip(issue.options, issue.payoffs[index], strict=True)
                worth[side][issue.name] = {option: share * (payoff / top) for option, payoff in payoffs}
        return worth

    def lists(self, issue: str, option: str) -> bool:
        return option in self.worth[self.first].get(issue, ())

    def utility(self, side: str, terms: Mapping[str, str]) -> float:
        """From 0 to 1, for terms that name a listed option on every issue."""
        return round(sum(worth[terms[issue]] for issue, worth in self.worth[side].items()), 12)

    def keeps_to(self, side: str, offer: Offer, acceptable: Offer) -> bool | None:
        """Compares the issues on which both name a listed option, since an unlisted one has no payoff."""
        if not isinstance(offer, dict) or not isinstance(acceptable, dict):
            return None
        kept = [
            worth[offer[issue]] >= worth[acceptable[issue]]
            for issue, worth in self.worth[side].items()
            if offer.get(issue) in worth and acceptable.get(issue) in worth
        ]
        return all(kept) if kept else None

    @cached_property
    def pareto(self) -> Frontier:
        one, two = (self.worth[side].values() for side in self.sides)
        return Frontier([list(zip(a.values(), b.values(), strict=True)) for a, b in zip(one, two, strict=True)])

    def frontier(self) -> list[Point]:
        """The utilities of the Pareto-optimal agreements, from the first side's worst to its best."""
        return self.pareto.points()

    def facts(self) -> Row:
        """The columns that describe the condition."""
        one, two = ([weight / sum(weights) for weight in weights] for weights in self.weights)
        integrative = any(abs(a - b) > TIE for a, b in zip(one, two, strict=True))
        competitive = not integrative and all(issue.distributive for issue in self.issues)
        return {
            "issues": ", ".join(issue.name for issue in self.issues),
            "n_issues": len(self.issues),
            "first": self.first,
            "game_type": "competitive" if competitive else "cooperative",
            "integrative": integrative,
            "best_mean_utility": round(self.pareto.best_sum / 2, 12),
        }

    def score(self, transcript: Transcript, verdict: Verdict) -> Row:
        return score_issues(self, transcript, verdict)
