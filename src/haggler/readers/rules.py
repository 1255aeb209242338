"""Reading by the rules: alone, or beside a reader whose word counts for more."""

from collections.abc import Mapping, Sequence

from haggler.core.events import Account, Event, Kind, Move, Reading
from haggler.core.public import PublicView
from haggler.readers.protocol import RuleBook
lazy from haggler.readers.issues.rules import IssueRuleBook
lazy from haggler.readers.price.rules import PriceRuleBook


def _rule_book(public: PublicView, *, hasty: bool) -> RuleBook:
    if public.issues:
        return IssueRuleBook(public)
    return PriceRuleBook(public, hasty=hasty)


class RulesReader:
    """Takes a rule book through a transcript, and reads no text twice.

    The messages in `told` are not read: the book goes on from those moves, which another reader found. `hasty`
    says that such a reader will read everything, so that the book may give up early.
    """

    def __init__(
        self, public: PublicView, told: Mapping[int, Move | None] | None = None, *, hasty: bool = False
    ) -> None:
        self._public = public
        self._book = _rule_book(public, hasty=hasty)
        self._seen = 0
        self._readings: dict[tuple[int, Kind], Reading] = {}
        self.moves = dict(told or {})
        """What the words of each message did, by turn."""

    async def glance(self, events: Sequence[Event], *, exact: bool) -> Reading:
        return self.last(events, guess=False)

    async def review(self, events: Sequence[Event]) -> Account:
        readings = self.read(events)
        return Account(readings=readings, open_end_unknown=not self._public.max_rounds and self._book.left_open())

    def last(self, events: Sequence[Event], *, guess: bool) -> Reading:
        """The reading of the last event, a new message. With `guess`, a guess where the rules abstain."""
        for earlier in events[self._seen : -1]:
            self._pass(earlier)
        event = events[-1]
        reading = self._reading(event)
        if guess and reading.move is None:
            reading = self._book.guess(event)
        if self._seen < len(events):
            self._pass(event)
        return reading

    def read(self, events: Sequence[Event]) -> list[Reading]:
        """One reading for each event that is not generated."""
        for event in events[self._seen :]:
            self._pass(event)
        return [self._reading(event) for event in events if not event.generated]

    def _pass(self, event: Event) -> None:
        self._seen += 1
        if event.kind == "message":
            if not event.generated and event.turn not in self.moves:
                self.moves[event.turn] = self._reading(event).move
            self._book.record(event, event.move or self.moves.get(event.turn))

    def _reading(self, event: Event) -> Reading:
        key = event.turn, event.kind
        return self._readings.get(key) or self._readings.setdefault(key, self._book.read(event))


class Lookout:
    """The rules as they watch for an ending during play, going on from what a better reader last found."""

    def __init__(self, public: PublicView) -> None:
        self._public = public
        self.unaided = RulesReader(public, hasty=True)
        """Is told nothing, so that its readings are the same in play as when a stored transcript is scored."""
        self._current = self.unaided

    @property
    def moves(self) -> Mapping[int, Move | None]:
        return self._current.moves

    def glance(self, events: Sequence[Event], *, guess: bool) -> Reading:
        return self._current.last(events, guess=guess)

    def correct(self, readings: Sequence[Reading]) -> None:
        known = self._current.moves
        moves = known | {reading.turn: reading.move for reading in readings if reading.kind == "message"}
        if moves != known:
            self._current = RulesReader(self._public, moves, hasty=True)
