"""Near a cost cap, starts only the negotiations that the money left can finish.

The cap itself is kept by the models. Without this, it would cut off every negotiation under way: their calls
would have bought nothing, and only the short ones would have ended.
"""

import asyncio
from collections import deque
from math import inf

_SEEN_ENOUGH = 20
_MARGIN = 1.5


class Admission:
    def __init__(self, left: float | None, forecast: float) -> None:
        """`left` is the dollars left under the cap, and `forecast` the most that a negotiation should cost."""
        self._left = inf if left is None else left
        self._each = forecast
        self._total = 0.0
        self._ended = 0
        self._running = 0
        self._queue: deque[asyncio.Future[None]] = deque()

    async def enter(self) -> None:
        if self._has_room():
            self._running += 1
        else:
            self._queue.append(turn := asyncio.get_running_loop().create_future())
            await turn

    def leave(self, cost: float | None) -> None:
        self._running -= 1
        self._ended += 1
        self._total += cost or 0.0
        if self._ended >= _SEEN_ENOUGH:
            self._each = _MARGIN * self._total / self._ended
        while self._queue and self._has_room():
            if not (turn := self._queue.popleft()).done():
                self._running += 1
                turn.set_result(None)

    def _has_room(self) -> bool:
        return not self._running or self._total + (self._running + 1) * self._each <= self._left
