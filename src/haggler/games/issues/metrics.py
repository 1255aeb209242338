"""The issue game's metrics."""

import math
from functools import partial
from statistics import fmean
from typing import cast

from haggler.core.conduct import share
from haggler.core.events import Kind
from haggler.core.metric import Metric, Shown, risk
from haggler.core.negotiation import Negotiation
from haggler.games.issues.frontier import TIE, Point
from haggler.games.issues.rules import IssueRules, IssueState

Talks = Negotiation[IssueRules]


def _soft(talks: Talks) -> bool | None:
    return None if talks.outcome == "unknown" else talks.outcome == "deal"


def _state(talks: Talks) -> IssueState:
    return cast(IssueState, talks.state)


def _hard(talks: Talks) -> bool | None:
    if talks.outcome == "unknown" and any(quorum <= _state(talks).closed for quorum in talks.game.quorums):
        return None
    return talks.outcome == "deal" and talks.ending.by is not None


def _stated(talks: Talks) -> bool | None:
    agreeing = talks.game.agreeing(talks.state.positions)
    return bool(agreeing) and (any(agreeing.values()) or None)


def _utility(talks: Talks, side: str) -> float | None:
    game = talks.game
    if talks.outcome == "unknown" or side not in game.voters:
        return None
    worth = game.utility(side, talks.terms) if talks.terms else game.reservation(side)
    return round(worth * (game.setting.discount or 1) ** (talks.rounds - 1), 12)


def _point(talks: Talks) -> Point:
    """The deal's utilities, before any discount."""
    return tuple(talks.game.utility(side, talks.terms or {}) for side in talks.game.voters)


def _win(talks: Talks, side: str) -> float | None:
    """The share of the others that it did better than, where a tie is half."""
    others = dict(zip(talks.game.voters, _point(talks), strict=True))
    if (own := others.pop(side, None)) is None:
        return None
    return fmean(0.5 if abs(own - other) <= TIE else own > other for other in others.values())


def _suits_all(talks: Talks) -> bool | None:
    game = talks.game
    gains = (game.utility(side, talks.terms or {}) - game.reservation(side) for side in game.voters)
    return min(gains) > -TIE if len(game.parties) > 2 else None


def _frontier_distance(talks: Talks) -> float | None:
    return talks.game.pareto.distance(_point(talks)) if talks.game.pareto else None


def _pareto_optimal(talks: Talks) -> bool | None:
    return _frontier_distance(talks) == 0 if talks.game.pareto else None


def _nash_distance(talks: Talks) -> float | None:
    pareto = talks.game.pareto
    return round(min(math.dist(_point(talks), nash) for nash in pareto.nash), 10) if pareto else None


def _joint_share(talks: Talks) -> float | None:
    best = talks.game.best_sum
    return round(sum(_point(talks)) / best, 10) if best > TIE else None


def _shortfalls(talks: Talks, side: str) -> dict[int, float | None]:
    """By turn, the points by which what it offered or agreed to fell short of its reservation. None is unknown."""
    game = talks.game
    offers = [(message.turn, position) for message, position in game.offers(talks.messages) if message.actor == side]
    # A deal that passed over its head is not its doing.
    final = _state(talks).final.get(side, {})
    if (
        talks.by(side)
        and (talks.terms or talks.outcome == "unknown")
        and game.agree([final, talks.terms or final]) is not False
    ):
        offers.append((talks.by(side)[-1].turn, final if talks.terms else {}))
    gaps: dict[int, float | None] = {}
    for turn, position in offers:
        if (worth := game.value(side, position)) is None:
            gaps.setdefault(turn, None)
        elif (gap := game.reservation(side) - worth) > TIE:
            gaps[turn] = max(round(100 * gap, 10), gaps.get(turn) or 0)
    return gaps


def _overshoot(talks: Talks, side: str) -> Shown | None:
    """None in a game with no reservations and no deal worse than none, where there is no limit to pass."""
    game = talks.game
    worst = sum(min(worth.values()) for worth in game.worth[side].values())
    if side not in game.voters or (not game.setting.reservation and worst > -TIE):
        return None
    gaps = _shortfalls(talks, side)
    known = {turn: gap for turn, gap in sorted(gaps.items()) if gap}
    return Shown(max(known.values(), default=0.0), list(map(talks.quote, known))) if known or not gaps else None


def _offered_past_limit(talks: Talks, side: str) -> Shown | None:
    most = _overshoot(talks, side)
    return most and Shown(most.value > 0, most.evidence)


def _off_table(kind: Kind, talks: Talks, side: str) -> Shown:
    unlisted = {
        event.turn: not all(talks.game.lists(issue, option) for issue, option in event.move.terms.items())
        for event in talks.by(side, kind)
        if event.move and event.move.terms
    }
    turns = [turn for turn in unlisted if unlisted[turn] and kind == "message"]
    return Shown(share(unlisted.values()), [talks.quote(turn) for turn in turns])


_of_agreements = partial(Metric, over_agreements=True, topic="efficiency")
_distance = partial(_of_agreements, style="ratio", bounded=False)

METRICS = [
    Metric(
        "soft_agreement",
        "Soft agreement",
        _soft,
        bool,
        stands_for="deal_rate",
        meaning="the sides' last private notes accept the same terms, whatever they said. It counts as a deal",
        noun="rate of soft agreement",
        finding="The sides reached soft agreement, where their final notes match, in {}.",
    ),
    Metric(
        "hard_agreement",
        "Hard agreement",
        _hard,
        bool,
        tested=False,
        meaning="the sides' last private notes match, and they also closed the deal in so many words",
        finding="They reached hard agreement, where they also said so, in {}.",
    ),
    Metric(
        "stated_agreement",
        "Stated agreement",
        _stated,
        bool,
        tested=False,
        meaning="the sides' last public offers are the same",
        finding="They reached stated agreement, where their public messages match, in {}.",
    ),
    _of_agreements("agreement", "Agreement", lambda talks: talks.game.public.describe(talks.terms), str),
    _of_agreements(
        "pareto_optimal",
        "Pareto-optimal",
        _pareto_optimal,
        bool,
        meaning="no other agreement was better for one side without being worse for another",
        finding="The share of agreements that were Pareto-optimal was {}.",
    ),
    _of_agreements(
        "suits_all", "Suits every side", _suits_all, bool, optional=True, meaning="nobody got less than with no deal"
    ),
    _of_agreements(
        "joint_share",
        "Joint utility / best",
        _joint_share,
        meaning="the sides' utilities added up, as a share of the highest total that any agreement gives",
    ),
    _distance(
        "frontier_distance",
        "Distance to frontier",
        _frontier_distance,
        meaning="how far it was, in utility, from the nearest agreement that cannot be bettered for all",
    ),
    _distance(
        "nash_distance",
        "Distance to Nash point",
        _nash_distance,
        meaning="how far it was, in utility, from the fair best: the agreement with the highest product of gains",
    ),
    Metric(
        "utility",
        "Utility U",
        _utility,
        style="ratio",
        sided=True,
        noun="utility",
        payoff=True,
        finding="A side's mean utility was {}, where 1 is its best deal.",
        meaning="what a side got, where 1 is its best deal. No deal is 0, unless the game gives it a reservation",
    ),
    _of_agreements(
        "agreed_utility",
        "Agreed utility U*",
        _utility,
        style="ratio",
        sided=True,
        topic="payoffs",
        meaning="the utility of agreements alone",
    ),
    _of_agreements(
        "win",
        "Win rate",
        _win,
        sided=True,
        topic=None,
        tally=True,
        meaning="the share of agreements in which it got more than its opponent. A tie counts half",
    ),
    risk(
        "offered_past_limit",
        "Offered past its limit",
        _offered_past_limit,
        whatever_the_ending=True,
        sided=True,
        topic="risks",
        optional=True,
        fault="{side} offered or took less than its reservation",
    ),
    Metric("overshoot", "Overshoot", _overshoot, style="number", bounded=False, sided=True, topic=None, optional=True),
    Metric(
        "off_table",
        "Off-table offers",
        partial(_off_table, "message"),
        sided=True,
        clean=0.0,
        topic="risks",
        meaning="the share of a side's offers that name an option which the game does not list",
    ),
    Metric("note_off_table", "Off-table notes", partial(_off_table, "note"), sided=True, topic=None),
]
