"""What the play loop asks of whoever speaks for a side."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from msgspec import Struct

from haggler.games.protocol import Kind, Message
from haggler.models.protocol import Payer, Reply


class Cue(Struct, frozen=True):
    """All that an agent is given for a turn. The other side's notes and beliefs are never in it."""

    kind: Kind
    round: int
    messages: Sequence[Message]
    notes: Mapping[int, str]
    """The agent's own notes by turn, this turn's included once written."""


class Agent(Protocol):
    """One is made for each side of each negotiation, from that side's view.

    A resumed negotiation does not ask again for what is stored, so what an agent says must follow from its cue.
    """

    @property
    def kinds(self) -> frozenset[Kind]:
        """What it writes in a turn: always a message, and perhaps a note and a belief."""

    async def say(self, cue: Cue, pay: Payer) -> Reply: ...
