"""A transcript folded through its game, and its score."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Final, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from haggler.core.events import Account, Event, Kind, Move, Reading, Row, Terms
from haggler.core.game import UNKNOWN, Ending, Game, Outcome, State
from haggler.core.metric import Evidence, Metric, Shown

_QUOTE = 240


class WordLimits(NamedTuple):
    note: int | None = None
    message: int | None = None


class Verdict(Struct, kw_only=True, omit_defaults=True):
    """What is stored of a negotiation's reading."""

    ending: Ending
    moves: list[Move | None]
    """What each message did, up to the ending."""
    account: Account
    evidence: dict[str, Sequence[Evidence]] = {}
    """By column."""


def advance(game: Game, state: State, event: Event, reading: Reading | None) -> tuple[State, Event]:
    """Applies one event, and returns it as the game took it. A declared move comes before the reading of its words."""
    if move := event.move:
        closes = move.act in ("accept", "leave") or bool(reading and reading.closes)
    else:
        move, closes = (reading.move, reading.closes) if reading else (None, False)
    event = replace(event, move=move, closes=closes)
    before, state = state, game.apply(state, event)
    # A private acceptance that moved no position took nothing from the table.
    if move and move.act == "accept" and (event.audience is None or state.positions != before.positions):
        taken = {name: value for name, value in state.positions.get(event.actor, {}).items() if value is not None}
        event = replace(event, move=Move("accept", taken or move.terms, move.of))
    return state, event


class Negotiation[G: Game]:
    """What a metric is given. Anything said after the game's end is left out."""

    def __init__(self, game: G, said: Iterable[Event], account: Account) -> None:
        self.game: Final = game
        self.account = account
        self.readings: dict[tuple[int, Kind], Reading] = {(each.turn, each.kind): each for each in account.readings}
        self.word_limits: Mapping[str, WordLimits] = {}
        self.judged: dict[str, Shown | None] = {}
        """By column, the referee's answers to the study's questions."""
        self.state = game.start()
        self.events: list[Event] = []
        """Each with its move."""
        self.declared: set[int] = set()
        """The turns whose move was declared beside words of the actor's own."""
        for event in sorted(said, key=lambda event: (event.turn, event.kind == "message")):
            if self.state.over:
                break
            if event.move and not event.generated:
                self.declared.add(event.turn)
            self.state, event = advance(game, self.state, event, self.readings.get((event.turn, event.kind)))
            self.events.append(event)
        self.messages = [event for event in self.events if event.kind == "message"]

    @cached_property
    def ending(self) -> Ending:
        """Unknown for a played game that stopped short of its end, since it might have gone on in any way."""
        ending = self.state.ending
        if not self.state.over and (self.game.public.max_rounds or not self.messages):
            return UNKNOWN
        return UNKNOWN if ending.outcome == "deadlock" and self.account.open_end_unknown else ending

    @property
    def outcome(self) -> Outcome:
        return self.ending.outcome

    @property
    def terms(self) -> Terms | None:
        return self.ending.terms

    @property
    def rounds(self) -> int:
        return self.messages[-1].round if self.messages else 0

    @property
    def chat(self) -> list[dict[str, str]]:
        """The messages as a Python agent gets them."""
        return chat_of(self.messages)

    def by(self, side: str, kind: Kind = "message") -> Sequence[Event]:
        return self._grouped.get((side, kind), ())

    @cached_property
    def _grouped(self) -> dict[tuple[str, Kind], list[Event]]:
        grouped: dict[tuple[str, Kind], list[Event]] = {}
        for event in self.events:
            grouped.setdefault((event.actor, event.kind), []).append(event)
        return grouped

    def quote(self, turn: int) -> Evidence:
        """The words that a message's reading rests on."""
        reading = self.readings.get((turn, "message"))
        return Evidence(turn, (reading and reading.evidence) or self.messages[turn].text[:_QUOTE])

    def score(self, metrics: Iterable[Metric]) -> tuple[Row, Verdict]:
        """A column that is unknown or does not apply is left out."""
        row: Row = {"outcome": self.outcome}
        evidence = {}
        for metric in metrics:
            if (compute := metric.compute) is None or (metric.needs_deal and self.outcome != "deal"):
                continue
            for side in self.game.parties if metric.sided else ("",):
                name, value = (f"{side}_{metric.name}", compute(self, side)) if side else (metric.name, compute(self))
                if isinstance(value, Shown):
                    value, evidence[name] = value
                if value is not None:
                    row[name] = value
        moves = [message.move for message in self.messages]
        return row, Verdict(ending=self.ending, moves=moves, account=self.account, evidence=evidence)


def chat_of(events: Iterable[Event]) -> list[dict[str, str]]:
    """A message that not everyone hears also has `to`: its listeners, joined by commas."""
    return [
        {"role": each.actor, "text": each.text} | ({} if each.audience is None else {"to": ", ".join(each.audience)})
        for each in events
        if each.kind == "message"
    ]
