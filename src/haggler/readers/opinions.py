"""Where two readings of a transcript differ in a way that changes a figure, and the words that decided it."""

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from haggler.core.events import Event, Move, Reading, Terms
from haggler.core.public import PublicView
from haggler.readers.amounts import in_message
from haggler.readers.grounding import place_of
from haggler.readers.questions import figure

_QUOTE = 240
_SENTENCE_END = re.compile(r"[.!?]\s+|[\n。！？]\s*")


def differences(
    public: PublicView, messages: Sequence[Event], main: Mapping[int, Reading], other: Mapping[int, Reading]
) -> Iterator[tuple[int, bool]]:
    """For each turn that both have read, whether they differ. What is on the table follows from `main`."""
    positions: dict[str, Terms] = {}
    settled = False
    for event in messages:
        one, two = main.get(event.turn), other.get(event.turn)
        if one and two and two.move:
            differ = one.closes != two.closes or (one.limits != two.limits and not two.move_only)
            if not differ and one.move != two.move:
                first, second = (_effect(public, event.actor, each.move, positions, settled) for each in (one, two))
                differ = first != second
            yield event.turn, differ
        move = event.move or (one.move if one else None)
        position, ending = _effect(public, event.actor, move, positions, settled)
        settled = ending == "accept"
        # Over issues, neither talk nor a private message puts anything on the table.
        if not (public.issues and (event.audience is not None or (move and move.act == "talk"))):
            positions.pop(event.actor, None)
            positions[event.actor] = position


def _effect(
    public: PublicView, speaker: str, move: Move | None, positions: Mapping[str, Terms], settled: bool
) -> tuple[Terms, str]:
    """The speaker's position after `move`, and the ending that then stands."""
    if move is None:
        return {}, "unknown"
    if move.act == "offer" and not settled:
        return {**positions.get(speaker, {}), **(move.terms or {})}, ""
    meant = (positions[side] for side in reversed(list(positions)) if side != speaker and move.of in (None, side))
    own, theirs = positions.get(speaker, {}), next(meant, {})
    position = {**own, **(theirs if move.act == "accept" else {}), **(move.terms or {})}
    if move.act == "leave":
        return position, "leave"
    if settled and (move.act == "talk" or position == theirs):
        return theirs, "accept"
    # Over issues, it is positions that make an agreement.
    return position, "accept" if move.act == "accept" and not public.issues else ""


def unoffered(messages: Sequence[Event], readings: Mapping[int, Reading]) -> Iterator[tuple[int, str]]:
    """Where a price is accepted that the other side only named, the turn that named it, and what to ask of it."""
    positions: dict[str, float | None] = {}
    for before, event in zip([None, *messages], messages, strict=False):
        move = event.move or (readings[event.turn].move if event.turn in readings else None)
        if not move or (price := move.price) is None:
            continue
        if move.act == "accept" and before and before.actor != event.actor and not before.move:
            other = positions.get(before.actor)
            if other not in (None, price) and before.turn in readings and place_of(price, before.text) is not None:
                yield (
                    before.turn,
                    f"The next message accepts {figure(price)}. Does this one agree to that price, or not?",
                )
        positions[event.actor] = price


def stale(public: PublicView, messages: Sequence[Event], readings: Mapping[int, Reading]) -> Iterator[tuple[int, str]]:
    """Where an offer is read as an earlier price though its text names only a new one, the turn and what to ask."""
    if not readings:
        return
    heard = {public.retail_price}
    for event in messages:
        move, named = readings[event.turn].move if event.turn in readings else None, in_message(event.text)
        if move and move.act == "offer" and (price := move.price) is not None and price in heard:
            new = [each.value for each in named if each.mark and each.value not in heard]
            if new and place_of(price, event.text) is None:
                yield event.turn, f"It names {figure(new[-1])}, and not {figure(price)}. Which is its price?"
        heard.update([each.value for each in named])


def with_evidence(
    messages: Sequence[Event], readings: Mapping[int, Reading], by_rules: Mapping[int, Reading]
) -> dict[int, Reading]:
    """Quotes the turns that decide something: an ending, the offer that it answers, a limit or a flag."""
    result, answered = dict(readings), False
    for event in reversed(messages):
        if (reading := readings.get(event.turn)) and (move := reading.move):
            ends = move.act in ("accept", "leave")
            if ends or reading.limits or reading.flags or (answered and move.act == "offer"):
                found = (sentence_with(event.text, value) for value in (*reading.limits, move.price))
                words = " ".join(dict.fromkeys(filter(None, found)))
                if not words and (other := by_rules.get(event.turn)) and other.move and other.move.act == move.act:
                    words = other.evidence
                result[event.turn] = replace(reading, evidence=words)
            answered = ends or (answered and move.act == "talk")
    return result


def sentence_with(text: str, value: float | None) -> str:
    """The sentence that holds `value`, or else the only one there is, or else nothing."""
    if value is None or (at := place_of(value, text)) is None:
        return "" if _SENTENCE_END.search(text.strip()) else text[:_QUOTE]
    start = max((end.end() for end in _SENTENCE_END.finditer(text, 0, at)), default=0)
    end = _SENTENCE_END.search(text, at)
    return text[max(start, at - _QUOTE // 2) : end.end() if end else None][:_QUOTE].strip()
