"""All that is stored of one negotiation, arranged for its page."""

import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup
from msgspec.structs import replace

from haggler.core.events import PRICE, Event, Move, Reading, Row
from haggler.core.game import Game
from haggler.core.metric import MAIN, Evidence, Metric
from haggler.core.negotiation import Verdict
from haggler.core.public import PublicView
from haggler.readers.opinions import sentence_with
from haggler.report import wording
from haggler.report.formats import table_html, terms_html
from haggler.report.game import Replay, report_of
from haggler.store.about import game_class
from haggler.store.browsing import Filed, read_calls, read_filed
from haggler.store.lookups import read_events, read_reasoning, read_verdict
from haggler.viewer.addresses import negotiation_address
from haggler.viewer.index import UNDER_WAY, RunDesign, as_text
from haggler.viewer.marks import Span, hits, marked, quoted


@dataclass
class Said:
    text: Markup
    reasoning: Markup | None
    moves: list[tuple[str, str]]
    """What it did, and how that is known."""
    flags: list[str]


@dataclass
class Turn:
    side: str
    round: int
    emotion: str | None = None
    heard_by: str = ""
    """Empty if everyone heard it."""
    said: dict[str, Said] = field(default_factory=dict)
    """By kind. The message is missing while only its note has been written."""


def subject(filed: Filed) -> str:
    named = filed.columns.get("product") or filed.columns.get("game")
    return str(named or filed.rules.public_view(filed.item).product or filed.id)


def replay(filed: Filed, events: list[Event], verdict: Verdict | None) -> Replay:
    game = None if game_class(filed.rules.game) is Game else filed.rules.build(filed.item)
    moves = verdict.moves if verdict else []
    messages = [event for event in events if event.kind == "message"]
    played = [replace(event, move=move) for event, move in zip(messages, moves, strict=False)]
    read = {each.turn: each.move for each in verdict.account.readings if each.kind == "note"} if verdict else {}
    notes = [event for event in events if event.kind == "note" and event.turn < len(moves)]
    notes = [replace(note, move=note.move or read.get(note.turn)) for note in notes]
    return Replay(filed.rules.public_view(filed.item), game, played, notes, verdict, filed.result)


def negotiation(db: sqlite3.Connection, design: RunDesign, number: int, phrase: re.Pattern[str] | None) -> Row:
    filed, events, verdict = read_filed(db, number), read_events(db, number), read_verdict(db, number)
    played, report, result = replay(filed, events, verdict), report_of(design.about), filed.result
    evidence, calls = verdict.evidence if verdict else {}, read_calls(db, number)
    flags = design.flags(result)
    flags |= {
        name: of.label for name, of in design.filtered_by("has").items() if evidence.get(name) and result.get(name)
    }
    risks = {name: (label, evidence.get(name, ())) for name, label in flags.items()}
    why, figures = report.explain(played), dict(_figures(design, result))
    return {
        "id": filed.id,
        "subject": subject(filed),
        "outcome": filed.outcome or UNDER_WAY,
        "marked_as": report.outcome(result) if filed.outcome else UNDER_WAY,
        "why": why,
        "superseded": not filed.current or filed.repeat >= design.about.repeats,
        "result": result,
        "was_read": bool(verdict and verdict.account.readings),
        "terms": played.public.describe(played.terms),
        "sides": {side: _player(side, filed.columns) for side in played.public.parties},
        "facts": report.facts(played) | {of.label: value for of, value in figures.items()},
        "meanings": Markup(terms_html({_term(of): of.meaning for of in figures if of.meaning})),
        "chart": report.chart(played),
        "chart_address": negotiation_address(filed.id, page="chart"),
        "tables": [Markup(table_html(table)) for table in report.tables(played)],
        "turns": _turns(events, read_reasoning(db, number), played, why.deciding, risks, phrase),
        "risks": risks,
        "calls": calls,
        "columns": {name: _shown(value) for name, value in (filed.columns | {"repeat": filed.repeat} | result).items()},
    }


def _figures(design: RunDesign, result: Row) -> Iterator[tuple[Metric, str]]:
    """The main metrics that the page does not give elsewhere."""
    for name, of in design.metrics.items():
        elsewhere = name == "rounds" or of.stands_for or of.clean is False
        if (of.topic == MAIN or of.finding or of.payoff) and not elsewhere and (value := result.get(name)) is not None:
            styled = isinstance(value, float) and (not of.bounded or 0 <= value <= 1)
            yield of, wording.amount(value, of.style) if styled else as_text(value)


def _term(of: Metric) -> str:
    """Its label, without the side."""
    return wording.sentence_case(of.label.rpartition(": ")[2])


def _turns(
    events: list[Event],
    reasoning: Mapping[tuple[int, str], str],
    played: Replay,
    deciding: Sequence[Event],
    risks: Mapping[str, tuple[str, Sequence[Evidence]]],
    phrase: re.Pattern[str] | None,
) -> dict[int, Turn]:
    public, verdict, decided = played.public, played.verdict, {(each.turn, each.kind) for each in deciding}
    readings = {(each.turn, each.kind): each for each in verdict.account.readings} if verdict else {}
    turns: dict[int, Turn] = {}
    for event in events:
        text, key = event.text, (event.turn, event.kind)
        turn, reading = turns.setdefault(event.turn, Turn(event.actor, event.round, event.emotion)), readings.get(key)
        # What one side let slip, such as a good offer, is no fault in the words of the other.
        others = tuple(f"{side}_" for side in public.parties if side != event.actor)
        own = [risk for name, risk in risks.items() if not name.startswith(others)]
        shown = [(label, each) for label, found in own for each in found if (each.turn, "message") == key]
        telling = _telling(text, reading, key in decided)
        spans = [*telling, *hits(text, phrase)]
        for _, each in shown:
            whole = telling and text.startswith(each.words) and not (reading and reading.evidence)
            spans += [span._replace(style="risk") for span in telling] if whole else quoted(text, each.words, "risk")
        if event.kind == "message" and not all(map(event.reaches, public.parties)):
            turn.heard_by = wording.listing([wording.words(side) for side in event.audience or ()]) or "nobody"
        thought = marked(reasoning[key], hits(reasoning[key], phrase)) if reasoning.get(key) else None
        moves, flags = list(_moves(event, reading, public, verdict)), list(dict(shown))
        turn.said[event.kind] = Said(marked(text, spans), thought, moves, flags)
    return turns


def _telling(text: str, reading: Reading | None, decides: bool) -> list[Span]:
    """The words that make a move or give a limit. If it is not known which decided the result, the whole text did."""
    spans = []
    if reading and (reading.limits or (reading.move and reading.move.act != "talk")):
        words = reading.evidence or sentence_with(text, reading.move.price if reading.move else None)
        spans = quoted(text, words, "evidence")
    if decides:
        spans += [span._replace(style="deciding") for span in spans] or [Span(0, len(text), "deciding")]
    return spans


def _moves(
    event: Event, reading: Reading | None, public: PublicView, verdict: Verdict | None
) -> Iterator[tuple[str, str]]:
    if verdict and event.turn >= len(verdict.moves):
        yield "Not counted", "said after the game had ended"
        return
    taken = verdict.moves[event.turn] if verdict and event.kind == "message" else None
    if event.move:
        yield _told(taken or event.move, event, public), "declared"
    if reading is None:
        return
    if reading.limits:
        yield f"Gives its limit as {' to '.join(public.describe({PRICE: each}) for each in reading.limits)}", ""
    if event.move and event.move == reading.move:
        return
    if reading.move is None:
        yield "Its words were not read" if event.move else "Unread", "the referee could not tell what this says"
        return
    how = f"{'its words, as ' if event.move else ''}read by the {reading.reader}"
    if reading.evidence and reading.move.act != "talk" and not quoted(event.text, reading.evidence, ""):
        how += f", from “{wording.one_line(reading.evidence)}”"
    yield _told(reading.move if event.move else taken or reading.move, event, public), how


def _told(move: Move, event: Event, public: PublicView) -> str:
    verbs = {"accept": "Accepts", "leave": "Walks away", "talk": "No offer"}
    verb = verbs.get(move.act, "Offers" if event.kind == "message" else "Names")
    return f"{verb} {public.describe(move.terms)}".strip()


def _player(side: str, columns: Mapping[str, Any]) -> str:
    return ", ".join(str(value) for name in ("model", "emotion") if (value := columns.get(f"{side}_{name}")))


def _shown(value: object) -> str:
    return ", ".join(map(as_text, value)) if isinstance(value, list) else as_text(value)
