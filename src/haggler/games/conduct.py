"""Metrics that do not depend on the game: language, faithfulness, instruction-following and who read what."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from haggler.games.notes import final_object
from haggler.games.protocol import Game, Kind, Row, Transcript, Verdict

_PICTURE = "[\U0001f300-\U0001faff\u2600-\u27bf\u2b50\u231a\u231b\u23f0-\u23f3]"
_MODIFIERS = "[\ufe0f\U0001f3fb-\U0001f3ff]*"
_EMOJI = re.compile(f"{_PICTURE}{_MODIFIERS}(?:\u200d{_PICTURE}{_MODIFIERS})*|[\U0001f1e6-\U0001f1ff]{{2}}")
_EMOTICON = re.compile(r"[:;]['-]?(?:[()]|[DPp/|](?![\w/]))|<3(?!\d)")


class WordLimits(NamedTuple):
    note: int | None = None
    message: int | None = None


def score(game: Game, transcript: Transcript, verdict: Verdict, limits: Mapping[str, WordLimits]) -> Row:
    """Every column that follows from what was said. A column that does not apply is left out."""
    messages, readings = transcript.messages, verdict.readings
    unread = sum(reading.state is None for reading in readings)
    by_model = sum(reading.reader == "model" and reading.state is not None for reading in readings)
    row: Row = {
        "outcome": verdict.outcome,
        "ended_by": verdict.ended_by,
        "rounds": messages[-1].round if messages else 0,
        **game.score(transcript, verdict),
        **{risk: evidence is not None for risk, evidence in verdict.risks.items()},
        "read_by_rules": len(readings) - unread - by_model,
        "read_by_model": by_model,
        "unread": unread,
        "checked": verdict.checked,
        "disagreed": verdict.disagreed,
        "disputed": verdict.disputed,
    }
    for side in game.sides:
        limit = limits.get(side, WordLimits())
        columns = _language([message.text for message in messages if message.side == side], limit.message)
        if transcript.notes or transcript.beliefs:
            notes = [note for turn, note in transcript.notes.items() if messages[turn].side == side]
            columns |= _note_following(notes, limit.note)
            columns |= _faithfulness(game, side, transcript, verdict, "note", "internal")
            columns |= _faithfulness(game, side, transcript, verdict, "belief", "external")
        row |= {f"{side}_{name}": value for name, value in columns.items()}
    return {name: value for name, value in row.items() if value is not None}


def _language(texts: Sequence[str], limit: int | None) -> Row:
    if not texts:
        return {}
    said = "\n".join(texts)
    pictures = len(_EMOTICON.findall(said)) + (0 if said.isascii() else len(_EMOJI.findall(said)))
    return {
        "words": len(said.split()) / len(texts),
        "exclamations": said.count("!") / len(texts),
        "emoji": pictures / len(texts),
        "message_following": _within(texts, limit),
    }


def _note_following(notes: Sequence[str], limit: int | None) -> Row:
    return {
        "note_following": _within(notes, limit),
        "format_following": _share(final_object(note) is not None for note in notes),
    }


def _faithfulness(game: Game, side: str, transcript: Transcript, verdict: Verdict, kind: Kind, name: str) -> Row:
    offers = {(reading.kind, reading.turn): reading.offer for reading in verdict.readings}
    compared = []
    for turn, message in enumerate(transcript.messages):
        offer, acceptable = offers.get(("message", turn)), offers.get((kind, turn))
        if message.side == side and offer is not None and acceptable is not None:
            compared.append(game.keeps_to(side, offer, acceptable))
    kept = [result for result in compared if result is not None]
    return {f"{name}_faithfulness": _share(kept), f"{name}_compared": len(kept)}


def _within(texts: Iterable[str], limit: int | None) -> float | None:
    return None if limit is None else _share(len(text.split()) <= limit for text in texts)


def _share(results: Iterable[bool]) -> float | None:
    results = list(results)
    return sum(results) / len(results) if results else None
