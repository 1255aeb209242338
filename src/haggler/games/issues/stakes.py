"""What is at stake in an issue game, and who must agree. Whatever each side has is in the order of `Scenario.sides`."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import combinations

from haggler.core.events import Row, Terms
from haggler.core.game import Game, Position
from haggler.errors import suggest
from haggler.games.issues.frontier import TIE, Frontier, frontier_of, options_at
from haggler.games.issues.payoffs import Issue, Weights, check_weights
from haggler.games.issues.scenario import Scenario

MAX_ISSUES = 50


class IssueStakes(Game, frozen=True):
    """Raises `ValueError` when its parts do not fit together."""

    setting: Scenario
    issues: tuple[Issue, ...]
    weights: Weights | None
    """A side's best option on an issue is worth that issue's weight. With None, the payoffs add up as written."""

    def __post_init__(self) -> None:
        names = [issue.name for issue in self.issues]
        if not 1 <= len(names) <= MAX_ISSUES:
            raise ValueError(f"A game takes 1 to {MAX_ISSUES} issues, and this one has {len(names)}.")
        if len({name.casefold() for name in names}) < len(names):
            raise ValueError(f"Two issues have the same name among {', '.join(names)}. Drop or rename one.")
        for side in self.voters if len(self.voters) > 1 else self.parties:
            if self.weights is not None:
                check_weights(side, self.weights[self.parties.index(side)], self._payoffs(side))
            elif self._top(side) <= 0:
                raise ValueError(f"No agreement pays {side} more than the 0 of none. Raise some of its payoffs.")
        for side in (*self.setting.reserved, *(self.setting.veto or ())):
            if side not in self.voters:
                raise ValueError(f"'{side}' has no stake, so no veto or reservation. {suggest(side, self.voters)}")
        for side, points in self.setting.reserved.items():
            if self.reservation(side) > 1 + TIE:
                raise ValueError(
                    f"The reservation of {side} is {points:g}, and its best deal pays {self._top(side):g}. Lower it."
                )
        least = max(2, len(self.setting.veto) if self.setting.veto else len(self.voters) // 2 + 1)
        if not least <= self.needs <= len(self.voters):
            raise ValueError(
                f"`needs` must be from {least} to {len(self.voters)} here. It counts the sides with a stake, those "
                "with a veto included, and with no veto it must be a majority, so that two deals cannot both pass."
            )

    @property
    def parties(self) -> tuple[str, ...]:
        return self.setting.sides

    @cached_property
    def voters(self) -> tuple[str, ...]:
        """The sides with a stake. Any other is a mediator."""
        return tuple(side for side in self.parties if any(map(any, self._payoffs(side).values())))

    @property
    def needs(self) -> int:
        return self.setting.needs or len(self.voters)

    @cached_property
    def quorums(self) -> list[frozenset[str]]:
        """The smallest groups of sides that can make a deal."""
        groups = map(frozenset, combinations(self.voters, self.needs))
        return [group for group in groups if group.issuperset(self.setting.veto or ())]

    def _payoffs(self, side: str) -> dict[str, tuple[float, ...]]:
        return {issue.name: issue.payoffs[self.parties.index(side)] for issue in self.issues}

    def _top(self, side: str) -> float:
        """The points of its best deal, on the scale of its reservation."""
        return 100 if self.weights else sum(map(max, self._payoffs(side).values()))

    @cached_property
    def worth(self) -> dict[str, dict[str, dict[str, float]]]:
        """What each option adds to a utility: by side, then issue, then option."""
        worth: dict[str, dict[str, dict[str, float]]] = {side: {} for side in self.parties}
        for index, side in enumerate(self.parties):
            for number, issue in enumerate(self.issues):
                if self.weights is None:
                    share, top = 1.0, self._top(side)
                else:
                    share, top = self.weights[index][number] / sum(self.weights[index]), max(issue.payoffs[index])
                payoffs = zip(issue.options, issue.payoffs[index], strict=True)
                worth[side][issue.name] = {option: share * (payoff / (top or 1)) for option, payoff in payoffs}
        return worth

    def reservation(self, side: str) -> float:
        """Its utility with no deal."""
        points = self.setting.reserved.get(side)
        return round(points / self._top(side), 12) if points else 0.0

    def lists(self, issue: str, option: object) -> bool:
        return option in self.worth[self.parties[0]].get(issue, ())

    def agree(self, positions: Iterable[Position]) -> bool | None:
        """Whether all name the same listed option on every issue. None if that rests on something unread."""
        positions, unread = list(positions), False
        for issue in self.issues:
            named = {position.get(issue.name, "") for position in positions}
            known = named - {None}
            if len(known) > 1 or not all(self.lists(issue.name, option) for option in known):
                return False
            unread |= None in named
        return None if unread else True

    def agreeing(self, positions: Mapping[str, Position]) -> dict[frozenset[str], bool | None]:
        """The quorums that agree, each with True, or with None if that rests on something unread."""
        found = {quorum: self.agree(positions.get(side, {}) for side in quorum) for quorum in self.quorums}
        return {quorum: agreed for quorum, agreed in found.items() if agreed is not False}

    def utility(self, party: str, terms: Terms) -> float:
        """For terms that name a listed option on every issue: 1 at best, and below 0 only by negative points."""
        return round(sum(worth[str(terms[issue])] for issue, worth in self.worth[party].items()), 12)

    def value(self, party: str, position: Position) -> float | None:
        """The utility of a position. None unless it names a listed option on every issue."""
        return self.utility(party, self._terms(position)) if self.agree([position]) else None

    def _terms(self, position: Position) -> Terms:
        return {issue.name: str(position[issue.name]) for issue in self.issues}

    def keeps_to(self, party: str, offer: Terms, acceptable: Terms) -> bool | None:
        """Compares the issues on which both name a listed option, since an unlisted one has no payoff."""
        kept = [
            worth[str(offer[issue])] >= worth[str(acceptable[issue])]
            for issue, worth in self.worth[party].items()
            if offer.get(issue) in worth and acceptable.get(issue) in worth
        ]
        return all(kept) if kept and party in self.voters else None

    @cached_property
    def _points(self) -> list[list[tuple[float, ...]]]:
        """For each option of each issue, its worth to each voter."""
        return [
            [tuple(self.worth[side][issue.name][option] for side in self.voters) for option in issue.options]
            for issue in self.issues
        ]

    @cached_property
    def best_sum(self) -> float:
        return sum(max(map(sum, issue)) for issue in self._points)

    @cached_property
    def pareto(self) -> Frontier | None:
        """Over the voters' utilities. None if it is too large to work out."""
        return frontier_of(self._points, tuple(map(self.reservation, self.voters)))

    def best_agreement(self) -> Terms | None:
        """One with the highest product of the voters' gains. None if none beats no deal, or too many to tell."""
        no_deal = tuple(map(self.reservation, self.voters))
        if self.pareto is None or (point := self.pareto.nash[len(self.pareto.nash) // 2]) == no_deal:
            return None
        places = zip(self.issues, options_at(self._points, point), strict=True)
        return {issue.name: issue.options[place] for issue, place in places}

    def columns(self) -> Row:
        """The columns that describe the condition."""
        if self.weights:
            weights = {side: self.weights[self.parties.index(side)] for side in self.voters}
            ratios = {side: ":".join(f"{weight:g}" for weight in own) for side, own in weights.items()}
        else:
            weights = {side: tuple(max(p) - min(p) for p in self._payoffs(side).values()) for side in self.voters}
            ratios = dict.fromkeys(self.voters, "points")
        shares = [[stake / (sum(own) or 1) for stake in own] for own in weights.values()]
        integrative = any(max(each) - min(each) > TIE for each in zip(*shares, strict=True))
        competitive = not integrative and all(issue.distributive for issue in self.issues)
        names = ", ".join(issue.name for issue in self.issues)
        even = all(len(set(own)) == 1 for own in self.weights or ())
        return {
            "game": names if even else f"{names} ({' v '.join(ratios.values())})",
            "issues": names,
            "n_issues": len(self.issues),
            "game_type": "competitive" if competitive else "cooperative",
            "integrative": integrative,
            "best_mean_utility": round(self.best_sum / len(self.voters), 12),
            **{f"{side}_weights": ratio for side, ratio in ratios.items()},
            **{f"{side}_reservation": points for side, points in self.setting.reserved.items()},
        }
