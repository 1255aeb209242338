"""Search for a phrase: a scan in the background, newest text first, that a page can report on at any point."""

import asyncio
from pathlib import Path

import polars as pl

from haggler.store.browsing import matches
from haggler.store.lookups import snapshot
from haggler.store.phrase import Phrase

_CHUNK = 50_000
_KEPT = 8


class TextSearch:
    """Text is only ever appended to the store, so what was scanned once stays scanned."""

    def __init__(self, folder: Path, phrase: Phrase) -> None:
        self.found = pl.Series(dtype=pl.Int64)
        """Negotiations' numbers."""
        self.scanned = self.size = 0
        self.paused = False
        self._folder = folder
        self.phrase = phrase
        self._waiting: list[range] = []
        self._task: asyncio.Task[None] | None = None

    async def advance(self, size: int, seconds: float) -> None:
        """Takes in the text up to row `size`, and waits a little. The scan goes on afterwards."""
        self._waiting += [range(start, min(start + _CHUNK, size)) for start in range(self.size, size, _CHUNK)]
        self.size = max(self.size, size)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._scan())
        for task in (await asyncio.wait([self._task], timeout=seconds))[0]:
            task.result()

    async def _scan(self) -> None:
        while self._waiting and not self.paused:
            rows = self._waiting[-1]
            self.found = self.found.append(await asyncio.to_thread(self._matches, rows))
            self._waiting = [each for each in self._waiting if each is not rows]
            self.scanned += len(rows)

    def _matches(self, rows: range) -> pl.Series:
        with snapshot(self._folder) as db:
            return pl.Series(matches(db, self.phrase, rows), dtype=pl.Int64)


class Searches:
    """The last few, so that paging and filtering scan nothing again. Only the one last asked for goes on."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._kept: dict[str, TextSearch] = {}

    def of(self, words: str) -> TextSearch:
        self._kept[words] = search = self._kept.pop(words, None) or TextSearch(self._folder, Phrase(words))
        for kept in self._kept.values():
            kept.paused = kept is not search
        if len(self._kept) > _KEPT:
            del self._kept[next(iter(self._kept))]
        return search
