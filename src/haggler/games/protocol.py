"""The words that both games are made of: what was said, how it was read, and what a game must answer."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, Protocol

from msgspec import Struct, field

Kind = Literal["message", "note", "belief"]
"""A public message, the private note before it, or the speaker's private guess at what the other would accept."""
State = Literal["accept", "reject", "continue"]
Outcome = Literal["deal", "reject", "deadlock", "unknown"]
Offer = float | dict[str, str]
"""A price, or an option for each issue named. An unlisted option stays as it was said."""
Row = dict[str, Any]
"""Columns of the `negotiations` table."""


class Message(Struct, frozen=True, gc=False):
    side: str
    round: int
    text: str


class Transcript(Struct):
    """Everything said. A message's index is its turn, which is also the key of its note and belief."""

    messages: list[Message] = field(default_factory=list)
    notes: dict[int, str] = field(default_factory=dict)
    beliefs: dict[int, str] = field(default_factory=dict)


class Reading(Struct, frozen=True, omit_defaults=True, gc=False):
    """What the referee made of one message, note or belief."""

    turn: int
    state: State | None
    """None when nobody could read it."""
    offer: Offer | None = None
    """What the speaker would settle for now, whether by naming it or by taking the other side's offer."""
    reader: Literal["rules", "model"] = "rules"
    evidence: str = ""
    """The words that the reading rests on."""
    kind: Kind = "message"


class Evidence(Struct, frozen=True):
    turn: int
    words: str


class Verdict(Struct, kw_only=True, omit_defaults=True):
    """The referee's account of a whole negotiation."""

    outcome: Outcome
    readings: list[Reading]
    ended_by: str | None = None
    terms: Offer | None = None
    """What was agreed. None without a deal."""
    risks: dict[str, Evidence | None] = field(default_factory=dict)
    """By column name: the words that show it, or None if it was looked for and not found."""
    checked: int = 0
    """How many of the rules' readings the model re-read as a sample."""
    disagreed: int = 0
    disputed: bool = False
    """The rules and the model read the ending differently, and a reading of the whole transcript settled it."""


class View(Protocol):
    """All that one side may know. A frozen dataclass, whose fields are also the variables of its prompts."""

    @property
    def side(self) -> str: ...
    @property
    def other(self) -> str: ...
    @property
    def max_rounds(self) -> int: ...


class Game(Protocol):
    """The rules of one negotiation. It does not know who is playing."""

    @property
    def sides(self) -> tuple[str, str]: ...

    def turns(self) -> Iterator[tuple[str, int]]:
        """Who speaks, and in which round, up to the round limit."""

    def view(self, side: str) -> View: ...

    def keeps_to(self, side: str, offer: Offer, acceptable: Offer) -> bool | None:
        """Whether `offer` is worth at least `acceptable` to `side`. None when there is nothing to compare."""

    def score(self, transcript: Transcript, verdict: Verdict) -> Mapping[str, Any]:
        """The game's own columns. Those that all games share come from `conduct`."""
