"""What the viewer keeps in memory, and how that follows a run that is still going."""

import asyncio
import sqlite3
import sys
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from haggler.errors import InputError
from haggler.store.browsing import design_version
from haggler.store.lock import is_being_written
from haggler.store.stretch import Wave
from haggler.viewer.index import Index, read_index
from haggler.viewer.search import Searches

_POLL_SECONDS = 1
_WAIT_SECONDS = 0.08
_REST = 3
"""After the tables are drawn, they wait this many times as long, which leaves the cores to the run."""


class Tables(Struct):
    size: int = 0
    """How many negotiations had ended when they were drawn."""
    counted: Wave | None = None
    """The part of an unfinished run that they count."""
    html: str = ""
    failure: str = ""


class LiveRun:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.index = read_index(folder)
        self.tables = Tables()
        self.searches = Searches(folder)
        self._drawn_from: object = None
        self._reading: asyncio.Task[None] | None = None

    @property
    def tables_behind(self) -> bool:
        return self._drawn_from != self._state()

    @property
    def running(self) -> bool:
        return (not self.index.complete or self.index.outcomes["error"] > 0) and is_being_written(self.folder)

    async def latest(self) -> Index:
        """Up to date, unless so much has changed that reading it would hold up the page."""
        await asyncio.wait([self._read_soon()], timeout=_WAIT_SECONDS)
        return self.index

    async def matching(self, db: sqlite3.Connection) -> Index:
        """The same, but never that of a store which `db` has replaced, however long it takes to read the new one."""
        await self.latest()
        for _ in range(2):  # The reading under way may have begun on the old one.
            if self.index.design.version.sitting != design_version(db).sitting:
                await asyncio.shield(self._read_soon())
        return self.index

    async def follow(self) -> None:
        rest_until = 0.0
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            await self.latest()
            if self.tables_behind and (start := time.monotonic()) > rest_until:
                await self.draw_tables()
                rest_until = time.monotonic() + _REST * (time.monotonic() - start)

    async def draw_tables(self) -> None:
        state, sitting = self._state(), self.index.design.version.sitting
        tables = await _draw(self.folder) if self.index.ended else Tables()
        if sitting == self.index.design.version.sitting:
            self.tables, self._drawn_from = tables, state

    def _state(self) -> object:
        judged = (self.folder / "audit.json").is_file()
        return self.index.design.version, self.index.ended, self.index.outcomes["error"], judged

    def _read_soon(self) -> asyncio.Task[None]:
        if self._reading is None or self._reading.done():
            self._reading = asyncio.create_task(self._read())
        return self._reading

    async def _read(self) -> None:
        with suppress(InputError, sqlite3.Error):  # The folder is gone or damaged, which the next page will say.
            index = await asyncio.to_thread(read_index, self.folder, self.index)
            if index.design.version.sitting != self.index.design.version.sitting:
                self.tables, self.searches = Tables(), Searches(self.folder)
            self.index = index


async def _draw(folder: Path) -> Tables:
    command = sys.executable, "-P", "-m", "haggler.viewer.tables", str(folder)
    process = await asyncio.create_subprocess_exec(
        *command, stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.PIPE
    )
    try:
        output, errors = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode:
        return Tables(failure=errors.decode(errors="replace") or f"Exit status {process.returncode}.")
    return msgspec.json.decode(output, type=Tables)
