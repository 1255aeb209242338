"""Turns the lines that a model wrote into readings."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from haggler.core.events import PRICE, Event, Kind, Move, Reading, Terms
from haggler.core.public import PublicView, slug
from haggler.readers.grounding import Found, Ground, Unfounded, is_plain
from haggler.readers.questions import holds_phrase

# No quotation mark may come before the act, so a line of the transcript that is echoed is no label.
_LINE = re.compile(r"^[ \t>*`-]*(\d{1,6})\b[^\"\n]{0,60}?\b(offer|accept|leave|talk|unclear)\b(.*)", re.M | re.I)
_QUOTE = re.compile(r'"([^"]*)"')
_DRESSING = re.compile(r"(?<=\d),(?=\d{3}\b)|[$€£¥₹₩`:]|\*\*")
_SUM = r"[\d(][\d.()%*/+ -]*"
_RESULT = r"(?:= ?[\d.]+)?"
_PRICES = re.compile(
    rf" *(?:({_SUM}){_RESULT})? *(?:[a-z]{{3}}\b)?[ ,;]*(?:limit ({_SUM}){_RESULT}(?: ?to ({_SUM}){_RESULT})?)?[ .,;]*"
)
_DECODER = json.JSONDecoder()
_MALFORMED = "Write one line in the form of the example."


class _UnfoundedLimit(Unfounded):
    def __init__(self, problem: Unfounded, reading: Reading) -> None:
        super().__init__(problem)
        self.reading = reading


class LabelReader:
    """Reads the replies about one negotiation, and checks no line twice."""

    def __init__(self, public: PublicView) -> None:
        self._public = public
        self._checked: dict[tuple[int, Kind, str, str], Reading] = {}

    def read(
        self, reply: str, asked: Sequence[Event], said: Sequence[Event], found: Found, by_rules: Mapping[int, Reading]
    ) -> tuple[dict[int, Reading], dict[int, str]]:
        """By turn, the readings of `asked` that hold up, and what is wrong with each that does not.

        One whose limit does not hold up is in both, as a reading of the move only, if the rules give the same move.

        `said` is the transcript. `found` gains the terms that were read. A price in `by_rules` needs no check.
        """
        lines: dict[int, tuple[str, str] | None] = {}
        for number, act, rest in _LINE.findall(reply):
            turn, line = int(number) - 1, (act.lower(), rest.strip())
            lines[turn] = line if lines.get(turn, line) == line else None
        readings, problems = {}, {}
        for event in asked:
            try:
                if not (given := lines.get(event.turn)):
                    raise Unfounded(_MALFORMED)
                reading = _confirmed(by_rules.get(event.turn), *given) or self._check(event, said, found, *given)
            except Unfounded as problem:
                problems[event.turn] = str(problem)
                second = by_rules[event.turn].move if event.turn in by_rules else None
                if not (isinstance(problem, _UnfoundedLimit) and second and problem.reading.move == second):
                    continue
                reading = problem.reading
            readings[event.turn] = reading
            if reading.move and reading.move.terms:
                found.update(reading.move.terms.items())
        return readings, problems

    def _check(self, event: Event, said: Sequence[Event], found: Found, act: str, rest: str) -> Reading:
        if (key := (event.turn, event.kind, act, rest)) not in self._checked:
            self._checked[key] = _reading(self._public, event, Ground(self._public, event, said, found), act, rest)
        return self._checked[key]


def _confirmed(by_rules: Reading | None, act: Any, rest: str) -> Reading | None:
    """The reading of a line that gives the rules' own act and price, and nothing more."""
    if by_rules and is_plain(rest) and by_rules.move == Move(act, {PRICE: float(rest)}):
        return Reading(by_rules.turn, by_rules.move, "model", kind=by_rules.kind)
    return None


def terms_in(moves: Iterable[Move | None]) -> Found:
    return {term for move in moves if move and move.terms for term in move.terms.items()}


def _reading(public: PublicView, event: Event, ground: Ground, act: Any, rest: str) -> Reading:
    if act in ("offer", "accept") and is_plain(rest) and not public.issues:
        return Reading(event.turn, Move(act, {PRICE: ground.price(rest)}), "model", kind=event.kind)
    stated: dict[str, Any] = {}
    whose = _whose(public, rest) if act == "accept" and public.issues and len(public.parties) > 2 else None
    if public.issues and "{" in rest:
        try:
            stated, end = _DECODER.raw_decode(rest, rest.index("{"))
        except ValueError, RecursionError:
            raise Unfounded(_MALFORMED) from None
        rest = rest[end:]
    words, rest = _QUOTE.findall(rest), _QUOTE.sub("", rest).lower()
    flags = tuple(name for name, _ in public.flags if name.lower() in rest)
    for flag in flags:
        rest = rest.replace(flag.lower(), "")
    has_terms = act in ("offer", "accept")
    terms: Terms = {}
    ends: list[str] = []
    if public.issues:
        terms = _options(public, ground, stated, words) if has_terms else {}
    elif prices := _PRICES.fullmatch(" ".join(_DRESSING.sub("", rest).split())):
        price, *ends = (working and working.strip(" .") for working in prices.groups())
        terms = {PRICE: ground.price(price, words)} if price and has_terms else {}
    else:
        raise Unfounded(_MALFORMED)
    if act == "offer" and not terms:
        if not stated:
            raise Unfounded("An offer needs its terms. If there are none, it is talk.")
        act = "talk"  # It is about nothing that the game lists.
    move = None if act == "unclear" else Move(act, terms or None, whose)
    closes = "closes" in rest and holds_phrase(public, event.text)
    reading = Reading(event.turn, move, "model", kind=event.kind, closes=closes, flags=flags)
    try:
        return replace(reading, limits=ground.limits([end for end in ends if end], words))
    except Unfounded as problem:
        raise _UnfoundedLimit(problem, replace(reading, move_only=True)) from None


def _whose(public: PublicView, rest: str) -> str | None:
    """The party after `from`, outside the terms and any quotation."""
    if not (found := re.search(r"\bfrom (.*)", _QUOTE.sub("", rest), re.IGNORECASE)):
        return None
    named = [party for party in public.parties if f"{slug(found[1])}_".startswith(f"{slug(party)}_")]
    if not named:
        raise Unfounded(f"After `from`, write one of: {', '.join(public.parties)}.")
    return max(named, key=len)


def _options(public: PublicView, ground: Ground, stated: dict[str, Any], words: Sequence[str]) -> Terms:
    names = {topic.name.casefold(): topic.name for topic in public.issues}
    terms = {}
    for name, value in stated.items():
        with suppress(KeyError):
            issue = names[name.strip().casefold()]
            if value not in (None, ""):
                terms[issue] = ground.option(issue, str(value), words)
    return terms
