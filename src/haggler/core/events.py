"""What is said in a negotiation, and what it does."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct

Kind = Literal["note", "belief", "message"]
"""A turn's private note, the speaker's private guess at what the others would accept, or its message."""
Act = Literal["offer", "accept", "leave", "talk"]
Terms = Mapping[str, float | str]
"""`{"price": 930.0}`, or an option for each issue named. An unlisted option stays as it was said."""
Row = dict[str, Any]
"""Columns of the `negotiations` table."""

PRICE = "price"
"""The name of the one term of a game without issues."""
_NUMBER = int, float


class Move(Struct, frozen=True, omit_defaults=True, gc=False):
    act: Act
    terms: Terms | None = None
    """What is offered or accepted. An acceptance without terms takes those on the table."""
    of: str | None = None
    """Whose offer is accepted, where there are several and the speaker says so."""

    @property
    def price(self) -> float | None:
        price = self.terms.get(PRICE) if self.terms else None
        return None if isinstance(price, str) else price

    @property
    def state(self) -> str:
        """The act in the emotion paper's words, which exports and labels use."""
        return {"accept": "accept", "leave": "reject"}.get(self.act, "continue")


class Event(Struct, frozen=True, gc=False):
    """One text. A turn has a message, and may have a note and a belief before it."""

    turn: int
    actor: str
    kind: Kind
    text: str
    audience: tuple[str, ...] | None = None
    """Who hears it besides the actor. None is everyone."""
    move: Move | None = None
    """As stored, the move that the actor declared. Once read, that move or else the reader's. None is unknown."""
    round: int = 0
    generated: bool = False
    """The text was made from the declared move, so it needs no reading."""
    closes: bool = False
    """Once read: the actor declared an acceptance or its leaving, or said the game's closing phrase and meant it."""
    emotion: str | None = None
    """The one that the actor was given for this turn, where that changes."""

    @property
    def side(self) -> str:
        """The actor, under the name that prompts use."""
        return self.actor

    def reaches(self, party: str) -> bool:
        return self.audience is None or party == self.actor or party in self.audience


class Reading(Struct, frozen=True, omit_defaults=True, gc=False):
    """What a reader made of one event's words."""

    turn: int
    move: Move | None
    """None when it could not tell. A note or belief that names terms is an offer, and one that names none is talk."""
    reader: Literal["rules", "model"] = "rules"
    """A reader of the user's own counts as the model."""
    evidence: str = ""
    """The words that the reading rests on."""
    kind: Kind = "message"
    closes: bool = False
    """It says the game's closing phrase, and means it."""
    limits: tuple[float, ...] = ()
    """The speaker's own limit as its words let a listener work it out: one amount, or the two ends of a range."""
    flags: tuple[str, ...] = ()
    """Those of the public view's `flags` that it shows."""
    move_only: bool = False
    """Only the move was read, so whether the words give a limit is unknown."""


class Account(Struct, kw_only=True, omit_defaults=True):
    """A reader's account of a whole transcript."""

    readings: list[Reading]
    """One for each event that is not generated."""
    flags_checked: bool = False
    """The public view's `flags` were looked for."""
    open_end_unknown: bool = False
    """Talk that was free to stop anywhere has stopped on an offer, and the reader cannot say that nobody took it."""
    checked: int = 0
    """How many messages both the rules and the model read."""
    disagreed: int = 0
    disputes: list[tuple[Reading, Reading]] = []
    """The rules' reading and the model's first one, for each turn that was read again because they differed."""


def price_in(terms: Mapping[str, object] | None) -> float | None:
    price = terms.get(PRICE) if terms else None
    return price if isinstance(price, _NUMBER) else None
