"""One negotiation, from its first word to its verdict."""

import asyncio
from collections.abc import Awaitable, Mapping
from typing import Protocol

from haggler.agents.protocol import Agent, Cue
from haggler.errors import NegotiationError
from haggler.games.protocol import Game, Kind, Message, Transcript
from haggler.models.protocol import Payer, Reply
from haggler.referee.protocol import Referee


class Journal(Protocol):
    """Where a negotiation is kept. Resuming is playing again from the start, with what was said read back."""

    def said(self, turn: int, kind: Kind) -> str | None: ...
    def payer(self, step: str) -> Payer: ...
    def keep(self, turn: int, kind: Kind, side: str, round: int, reply: Reply) -> Awaitable[None]: ...


async def play(game: Game, agents: Mapping[str, Agent], referee: Referee, journal: Journal) -> Transcript:
    transcript = Transcript()
    own_notes: dict[str, dict[int, str]] = {side: {} for side in game.sides}
    beliefs: dict[int, asyncio.Task[str]] = {}

    async def say(side: str, turn: int, cue: Cue) -> str:
        if (text := journal.said(turn, cue.kind)) is not None:
            return text
        reply = await agents[side].say(cue, journal.payer(f"{cue.kind}.{turn}"))
        await journal.keep(turn, cue.kind, side, cue.round, reply)
        return reply.text

    try:
        for turn, (side, round) in enumerate(game.turns()):
            heard, notes, kinds = tuple(transcript.messages), own_notes[side], agents[side].kinds
            if "note" in kinds:
                notes[turn] = transcript.notes[turn] = await say(side, turn, Cue("note", round, heard, notes))
            if "belief" in kinds:  # Nothing in play depends on the answer, so play does not wait for it.
                beliefs[turn] = asyncio.create_task(say(side, turn, Cue("belief", round, heard, dict(notes))))
            transcript.messages.append(Message(side, round, await say(side, turn, Cue("message", round, heard, notes))))
            if await referee.hear(transcript):
                break
        transcript.beliefs = {turn: await belief for turn, belief in beliefs.items()}
        return transcript
    except NegotiationError:
        await asyncio.gather(*beliefs.values(), return_exceptions=True)  # They are paid for, so let them be kept.
        raise
    finally:
        for belief in beliefs.values():
            belief.cancel()
