"""A language model reads the whole transcript, with the rules as a second opinion."""

import asyncio
from collections.abc import Awaitable, Iterable, Mapping, Sequence
from random import Random

from haggler.core.events import Account, Event, Reading
from haggler.core.public import PublicView
from haggler.readers.grounding import Found
from haggler.readers.labels import LabelReader, terms_in
from haggler.readers.opinions import differences, stale, unoffered, with_evidence
from haggler.readers.protocol import Answers
from haggler.readers.questions import Part, label, parts, question, quoted
from haggler.readers.rules import Lookout
from haggler.readers.settings import RefereeSettings

_PART_BYTES = 32_000
_PART_MESSAGES = 48
_SMALL_PART_BYTES = 6_000
"""For models on the user's machine, whose context is 4,096 tokens unless it is raised."""
_CHECK = "Check it."
_REPEATED = 400
"""A message up to this long is set beside the request to read it again."""


class ModelReader:
    """In `paper` mode each message has a call of its own, and the rules give no opinion on it."""

    def __init__(self, settings: RefereeSettings, public: PublicView, answers: Answers, seed: int) -> None:
        self._settings, self._public, self._answers, self._seed = settings, public, answers, seed
        self._lookout = Lookout(public)
        self._labels = LabelReader(public)
        self._size = _SMALL_PART_BYTES if str(settings.model).startswith(("local/", "ollama/")) else _PART_BYTES
        self._alone = settings.mode == "paper"

    async def glance(self, events: Sequence[Event], *, exact: bool) -> Reading:
        reading = self._lookout.glance(events, guess=not exact)
        if reading.move or not exact:
            return reading
        messages = [event for event in events if event.kind == "message"]
        *_, part = self._parts(messages)
        found = terms_in([*self._lookout.moves.values(), *(event.move for event in messages)])
        part = Part([*part.earlier, *part.events[:-1]], part.events[-1:])
        reading = await self._read_one(part, messages, reading, found)
        self._lookout.correct([reading])
        return reading

    async def review(self, events: Sequence[Event]) -> Account:
        by_rules = {(each.turn, each.kind): each for each in self._lookout.unaided.read(events)}
        messages = [event for event in events if event.kind == "message"]
        opinions = {turn: reading for (turn, kind), reading in by_rules.items() if kind == "message"}
        account = await self._read_messages(messages, opinions)
        self._lookout.correct(account.readings)
        unread = [each for each in events if each.kind != "message" and not each.generated]
        unread = [each for each in unread if by_rules[each.turn, each.kind].move is None]
        private = await _all(
            self._read_one(Part((), [each]), [each], by_rules[each.turn, each.kind], set()) for each in unread
        )
        account.readings = list(
            (by_rules | {(each.turn, each.kind): each for each in account.readings + private}).values()
        )
        return account

    async def _read_messages(self, messages: Sequence[Event], by_rules: Mapping[int, Reading]) -> Account:
        shown = [part for part in self._parts(messages) if part.to_read]
        found = terms_in(event.move for event in messages)
        first, doubts = await self._ask(shown, messages, found, by_rules)
        compared = {} if self._alone else dict(differences(self._public, messages, first, by_rules))
        disputed = [turn for turn in compared if compared[turn]]
        doubts |= {turn: self._dispute(by_rules[turn], first[turn]) for turn in disputed}
        doubts = dict.fromkeys(_acceptances_of(disputed, first), _CHECK) | doubts
        if not self._alone:
            unconfirmed = {turn: each for turn, each in first.items() if each.move != by_rules[turn].move}
            doubts = dict(unoffered(messages, first)) | dict(stale(self._public, messages, unconfirmed)) | doubts
        standing = {turn: reading for turn, reading in first.items() if turn not in doubts}
        # A move that the rules bear out outlasts a second reading that is of no use.
        borne_out = {turn: each for turn, each in first.items() if each.move_only}
        sampled = self._sample([turn for turn in compared if turn not in doubts])
        second, _ = await self._ask(shown, messages, found, by_rules, doubts | dict.fromkeys(sampled, _CHECK))
        if sampled:
            checks = {turn: second[turn] for turn in sampled if turn in second}
            disputed += [turn for turn, differ in differences(self._public, messages, first, checks) if differ]
        readings = with_evidence(messages, borne_out | second | standing, by_rules)
        return Account(
            readings=[readings.get(turn) or _unread(reading) for turn, reading in by_rules.items()],
            flags_checked=True,
            checked=len(compared),
            disagreed=len(disputed),
            disputes=[(by_rules[turn], first[turn]) for turn in disputed if turn in doubts],
        )

    async def _read_one(self, part: Part, said: Sequence[Event], by_rules: Reading, found: Found) -> Reading:
        readings, doubts = await self._ask([part], said, found, {})
        readings |= (await self._ask([part], said, found, {}, doubts))[0]
        return readings.get(by_rules.turn) or _unread(by_rules)

    async def _ask(
        self,
        shown: Sequence[Part],
        said: Sequence[Event],
        found: Found,
        by_rules: Mapping[int, Reading],
        doubts: Mapping[int, str] | None = None,
    ) -> tuple[dict[int, Reading], dict[int, str]]:
        """Has every text read, or else those in `doubts`. Returns the readings, and the problems with the rest."""
        asked, calls = [], []
        for part in shown:
            if events := [event for event in part.to_read if doubts is None or event.turn in doubts]:
                last = events[-1]
                place = last.turn if last.kind == "message" else f"{last.kind}.{last.turn}"
                step = f"{'read' if doubts is None else 'reread'}.{place}"
                hints = doubts and {event.turn: _beside(event, doubts[event.turn]) for event in events}
                asked.append(events)
                calls.append(self._answers.ask(question(self._public, part, step, hints)))
        readings: dict[int, Reading] = {}
        problems: dict[int, str] = {}
        for events, reply in zip(asked, await _all(calls), strict=True):
            good, bad = self._labels.read(reply, events, said, found, by_rules)
            readings |= good
            problems |= bad
        return readings, problems

    def _parts(self, messages: Sequence[Event]) -> Iterable[Part]:
        return parts(messages, self._size, 1 if self._alone else _PART_MESSAGES)

    def _dispute(self, by_rules: Reading, by_model: Reading) -> str:
        one, two = (
            label(self._public, each.move, each.limits, *(["closes"] if each.closes else []))
            for each in (by_rules, by_model)
        )
        return f"Is it `{one}`, `{two}`, or neither?"

    def _sample(self, agreed: Sequence[int]) -> list[int]:
        if not (agreed and self._settings.sample):
            return []
        random = Random(self._seed)
        return [random.choice(agreed)] if random.random() < self._settings.sample else []


def _acceptances_of(disputed: Sequence[int], readings: Mapping[int, Reading]) -> list[int]:
    """The turns that accept terms which are in dispute, and so may have been misread along with them."""
    if not disputed:
        return []
    terms = terms_in(readings[turn].move for turn in disputed)
    moves = {turn: each.move for turn, each in readings.items() if turn > disputed[0] and each.move}
    return [turn for turn, move in moves.items() if move.act == "accept" and terms & terms_in([move])]


def _beside(event: Event, doubt: str) -> str:
    return f"{quoted(event.text)} {doubt}" if len(event.text) <= _REPEATED else doubt


def _unread(by_rules: Reading) -> Reading:
    return Reading(by_rules.turn, None, "model", kind=by_rules.kind, closes=by_rules.closes)


async def _all[T](calls: Iterable[Awaitable[T]]) -> list[T]:
    """Runs the calls together. If one fails, the others still finish, since they are paid for."""
    calls = list(calls)
    if len(calls) < 2:
        return [await call for call in calls]
    results = []
    for result in await asyncio.gather(*calls, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
        results.append(result)
    return results
