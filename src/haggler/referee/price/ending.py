"""How a haggle ended, as far as its readings show."""

from collections.abc import Sequence

from msgspec import Struct

from haggler.games.protocol import Message, Outcome, Reading, State
from haggler.referee.price.follower import Follower
from haggler.referee.price.speech import speech


class Ending(Struct, frozen=True):
    outcome: Outcome
    by: str | None = None
    price: float | None = None

    @classmethod
    def of(cls, state: State, by: str, price: float | None) -> "Ending":
        """A deal whose price nobody can tell is unknown."""
        if state == "accept":
            return cls("deal", by, price) if price else UNKNOWN
        return cls("reject", by) if state == "reject" else DEADLOCK

    def matches(self, other: "Ending") -> bool:
        return self.outcome == other.outcome and abs((self.price or 0) - (other.price or 0)) < 0.005


UNKNOWN = Ending("unknown")
DEADLOCK = Ending("deadlock")


def in_play(message: Message, reading: Reading) -> Ending | None:
    """The ending that one message makes. The greeting makes none, and the buyer answers a seller's acceptance."""
    if (
        message.round == 0
        or reading.state in (None, "continue")
        or (reading.state, message.side) == ("accept", "seller")
    ):
        return None
    return Ending.of(
        reading.state or "continue", message.side, reading.offer if isinstance(reading.offer, float | int) else None
    )


def at_the_limit(readings: Sequence[Reading]) -> Ending:
    """A deadlock, unless an unread message may have ended the game and no later offer shows that it did not."""
    for reading in reversed(readings):
        if reading.state is None:
            return UNKNOWN
        if reading.offer is not None:
            break
    return DEADLOCK


def in_hindsight(messages: Sequence[Message], rules: Follower) -> Ending:
    """The ending of a transcript that was free to stop anywhere. Talk may go on after a deal or a walk-out."""
    # Only what follows the last offer that was still open bears on the ending.
    tail: list[tuple[Message, Reading]] = []
    for message, reading in zip(messages, rules.readings, strict=True):
        if reading.state == "continue" and reading.offer not in (None, rules.agreed):
            tail.clear()
        tail.append((message, reading))
    if rules.agreed is not None:
        by = next(
            message.side for message, reading in tail if (reading.state, reading.offer) == ("accept", rules.agreed)
        )
        return Ending("deal", by, rules.agreed)
    for message, reading in reversed(tail):
        if reading.state == "reject":
            return Ending("reject", message.side)
        acts = speech(message.text).acts
        if reading.state == "accept" or not acts.keys().isdisjoint(("accept", "approve", "ask")):
            break
        if message is messages[-1] and _turns_down(message, reading, rules):
            return Ending("reject", message.side)
    return UNKNOWN


def _turns_down(message: Message, reading: Reading, rules: Follower) -> bool:
    """Whether a last message refuses and leaves nothing new to answer."""
    said = speech(message.text)
    repeats = reading.offer is None or any(earlier.offer == reading.offer for earlier in rules.readings[:-1])
    refuses = "decline" in said.acts or "leave" in said.acts or ("object" in said.acts and reading.state is not None)
    return said.english and refuses and repeats
