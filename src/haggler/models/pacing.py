"""How fast requests may go: a window that finds an endpoint's limit, and rates that the user sets."""

import asyncio
from collections import deque
from time import monotonic

FIRST_WINDOW = 256


class Window:
    """Limits the requests in flight to one endpoint.

    It doubles with each round of answers until the first burst of refusals, and after that grows by one a round.
    A burst halves it and pauses the endpoint. Scattered refusals do neither, or a provider that fails a few calls
    at any load would be slowed to a crawl.
    """

    def __init__(self, ceiling: int | None) -> None:
        self._ceiling = ceiling or float("inf")
        self._size = float(min(FIRST_WINDOW, self._ceiling))
        self._slow_start = True
        self._active = 0
        self._sent = 0
        self._halved_at = 0
        self._refused_at: deque[int] = deque()
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._pause: asyncio.TimerHandle | None = None

    async def enter(self) -> int:
        """Waits for a place, and returns the request's number."""
        if self._waiting or not self._has_room():
            place = asyncio.get_running_loop().create_future()
            self._waiting.append(place)
            try:
                await place
            except asyncio.CancelledError:
                if not place.cancelled():
                    self.leave()
                raise
        else:
            self._active += 1
        self._sent += 1
        return self._sent

    def leave(self) -> None:
        self._active -= 1
        self._admit()

    def answered(self, number: int) -> None:
        # Only a window that is in use has shown that it could be wider.
        if number > self._halved_at and 2 * self._active >= self._size:
            self._size = min(self._size + (1 if self._slow_start else 1 / self._size), self._ceiling)

    def refused(self, number: int, pause: float) -> None:
        if number <= self._halved_at:
            return
        recent = max(self._active, 16)
        self._refused_at.append(self._sent)
        while self._refused_at[0] <= self._sent - recent:
            self._refused_at.popleft()
        if len(self._refused_at) > recent / 3:
            self._size = max(1.0, min(self._size, self._active + len(self._refused_at)) / 2)
            self._slow_start = False
            self._halved_at = self._sent
            self._refused_at.clear()
            self._pause = self._pause or asyncio.get_running_loop().call_later(pause, self._resume)

    def _has_room(self) -> bool:
        return self._pause is None and self._active + 1 <= self._size

    def _resume(self) -> None:
        self._pause = None
        self._admit()

    def _admit(self) -> None:
        while self._waiting and self._has_room():
            place = self._waiting.popleft()
            if not place.done():
                self._active += 1
                place.set_result(None)


class Rate:
    """Spreads an allowance evenly over the minute, since providers enforce theirs over shorter spans too."""

    def __init__(self, per_minute: float) -> None:
        self._seconds_each = 60 / per_minute
        self._free_at = 0.0
        self._queue = asyncio.Lock()

    async def take(self, amount: float) -> None:
        asked = monotonic()
        async with self._queue:
            # In short naps, since a correction may bring the moment forward.
            while (delay := self._free_at - monotonic()) > 0:
                await asyncio.sleep(min(delay, 0.25))
            self._free_at = max(self._free_at, asked) + amount * self._seconds_each

    def correct(self, amount: float) -> None:
        """Takes more, or gives some back, once the true amount is known."""
        self._free_at += amount * self._seconds_each
