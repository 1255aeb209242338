"""Which request has which of the engine's sequences, so that as little of each prompt as possible is read twice."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

_FOLLOW_UP_SECONDS = 0.05
"""Time enough for an answer to be stored and checked, and for a second question about it to arrive."""


class Sequences:
    """Gives each conversation the sequence that holds its prompt, or else the one longest unused."""

    def __init__(self, count: int, at_once: int) -> None:
        self._idle = dict.fromkeys(range(count), "")  # Each one's last conversation, longest unused first.
        # The first request goes alone, so that there is something to read while the other prompts are being read.
        self._room = asyncio.Semaphore(1)
        self._held_back = at_once - 1
        self._queues: WeakValueDictionary[str, _Queue] = WeakValueDictionary()

    @asynccontextmanager
    async def hold(self, conversation: str, text: str) -> AsyncIterator[int]:
        """`text` is the request's last turn."""
        queue = self._queues.setdefault(conversation, _Queue()) if conversation else _Queue()
        async with queue.turn(text), self._room:
            own = (sequence for sequence, last in self._idle.items() if last == conversation)
            sequence = next(own, next(iter(self._idle)))
            del self._idle[sequence]
            try:
                yield sequence
            finally:
                self._idle[sequence] = conversation
                while self._held_back:
                    self._held_back -= 1
                    self._room.release()


class _Queue:
    """Requests of one conversation take turns: waiting costs less than reading their shared front again.

    They go in order, but one that adds to the last, as a referee's second look at a transcript does, goes first.
    """

    def __init__(self) -> None:
        self._waiting: list[tuple[str, asyncio.Future[None]]] = []
        self._front: str | None = None
        """All but the last line of the text whose turn it is. None when it is nobody's."""

    @asynccontextmanager
    async def turn(self, text: str) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        if self._front is not None:
            self._waiting.append((text, mine := loop.create_future()))
            try:
                await mine
            except asyncio.CancelledError:
                if not mine.cancelled():
                    self._pass_on()
                raise
        self._front = text.rpartition("\n")[0]
        try:
            yield
        finally:
            loop.call_later(_FOLLOW_UP_SECONDS if self._waiting else 0, self._pass_on)

    def _pass_on(self) -> None:
        self._waiting = [(text, turn) for text, turn in self._waiting if not turn.done()]
        if not self._waiting:
            self._front = None
            return
        _, turn = max(self._waiting, key=lambda each: each[0].startswith(self._front or ""))
        turn.set_result(None)
