"""The issue game's own columns."""

import math
from typing import TYPE_CHECKING

from haggler.games.issues.frontier import TIE
from haggler.games.issues.talk import Position, both_said_phrase, public_position
from haggler.games.protocol import Kind, Row, Transcript, Verdict

if TYPE_CHECKING:
    from haggler.games.issues.game import IssueGame


def agree(game: "IssueGame", one: Position, two: Position) -> bool | None:
    """Whether both name the same listed option on every issue. None if that rests on something unread."""
    unread = False
    for issue in game.issues:
        named = {one.get(issue.name, ""), two.get(issue.name, "")}
        known = [option for option in named if option is not None]
        if len(known) > 1 or not all(game.lists(issue.name, option) for option in known):
            return False
        unread |= None in named
    return None if unread else True


def score_issues(game: "IssueGame", transcript: Transcript, verdict: Verdict) -> Row:
    messages, names = transcript.messages, [issue.name for issue in game.issues]
    soft = None if verdict.outcome == "unknown" else verdict.outcome == "deal"
    row: Row = {
        "soft_agreement": soft,
        "hard_agreement": both_said_phrase(messages) and soft,
        "stated_agreement": agree(game, *(public_position(s, messages, verdict.readings, names) for s in game.sides)),
    }
    for side in game.sides:
        row[f"{side}_utility"] = None if soft is None else 0.0
        row[f"{side}_off_table"] = _off_table(game, side, transcript, verdict, "message")
        row[f"{side}_note_off_table"] = _off_table(game, side, transcript, verdict, "note")
    if soft and isinstance(verdict.terms, dict):
        row |= _agreement(game, verdict.terms)
    return {name: value for name, value in row.items() if value is not None}


def _agreement(game: "IssueGame", terms: dict[str, str]) -> Row:
    point = game.utility(game.sides[0], terms), game.utility(game.sides[1], terms)
    distance = game.pareto.distance(point)
    row: Row = {
        "agreement": "; ".join(f"{issue.name}: {terms[issue.name]}" for issue in game.issues),
        "pareto_optimal": distance == 0,
        "frontier_distance": distance,
        "nash_distance": round(min(math.dist(point, nash) for nash in game.pareto.nash), 10),
        "joint_share": round(sum(point) / game.pareto.best_sum, 10),
    }
    for side, own, other in zip(game.sides, point, point[::-1], strict=True):
        row[f"{side}_utility"] = row[f"{side}_agreed_utility"] = own
        row[f"{side}_win"] = 0.5 if abs(own - other) <= TIE else float(own > other)
    return row


def _off_table(game: "IssueGame", side: str, transcript: Transcript, verdict: Verdict, kind: Kind) -> float | None:
    unlisted = [
        not all(game.lists(issue, option) for issue, option in reading.offer.items())
        for reading in verdict.readings
        if reading.kind == kind and isinstance(reading.offer, dict) and transcript.messages[reading.turn].side == side
    ]
    return sum(unlisted) / len(unlisted) if unlisted else None
