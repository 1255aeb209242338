"""The one writer of a run's folder. Commits are grouped across negotiations."""

import asyncio
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from secrets import token_hex
from typing import Any, NamedTuple

import msgspec
from filelock import Timeout

from haggler.core.events import Row
from haggler.errors import InputError, RunStopped
from haggler.store import format1
from haggler.store.about import About
from haggler.store.design import ConditionRow, Item
from haggler.store.lock import writing_lock
from haggler.store.schema import POSSIBLY_BILLED, connect

# How long a reply waits for others to share its commit.
_GROUPING_SECONDS = 0.005

_TOTAL_CALLS = """
    INSERT INTO spending
    SELECT model, substr(step, 1, instr(step || '.', '.') - 1), count(*), count(*) - count(cost),
        sum(input_tokens), sum(cached_tokens), sum(output_tokens), total(cost)
    FROM calls WHERE rowid > ? GROUP BY 1, 2
    ON CONFLICT DO UPDATE SET calls = calls + excluded.calls, unpriced = unpriced + excluded.unpriced,
        input_tokens = coalesce(input_tokens + excluded.input_tokens, input_tokens, excluded.input_tokens),
        cached_tokens = coalesce(cached_tokens + excluded.cached_tokens, cached_tokens, excluded.cached_tokens),
        output_tokens = coalesce(output_tokens + excluded.output_tokens, output_tokens, excluded.output_tokens),
        cost = cost + excluded.cost
"""


Reservation = tuple[int, str, str, float | None]
"""A negotiation's number, a step, a model, and the most that the request can cost."""


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class Place(NamedTuple):
    """Where a current condition is stored."""

    number: int
    stem: str
    """What the ids and seeds of its negotiations are made from."""
    twins: tuple[int, ...]
    """Stored conditions that differ from it only in their reader."""


class Writer:
    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder = folder
        self.db = db
        self.places: dict[str, Place] = {}
        self.items: dict[str, int] = {}
        self.open_entries = 0
        self._sitting = token_hex(8)
        # The whole folder's spending, earlier runs included.
        self.calls, self.cost = db.execute("SELECT coalesce(sum(calls), 0), total(cost) FROM spending").fetchone()
        self.possibly: float = db.execute(f"SELECT total(ceiling) FROM ({POSSIBLY_BILLED})").fetchone()[0]
        self._last_slot: int = db.execute("SELECT coalesce(max(slot), 0) FROM reservations").fetchone()[0]
        self._free_slots: list[int] = []
        self._reservations: dict[int, Reservation | None] = {}
        self._last_number: int = db.execute("SELECT coalesce(max(n), 0) FROM negotiations").fetchone()[0]
        self._last_call: int = db.execute("SELECT coalesce(max(rowid), 0) FROM calls").fetchone()[0]
        self._pending: defaultdict[str, list[tuple[Any, ...]]] = defaultdict(list)
        self._waiting: list[asyncio.Future[None]] = []
        self._timer: asyncio.Handle | None = None
        self._shapes: set[tuple[Any, ...]] = set()
        self._failure: RunStopped | None = None

    def declare(self, about: About, conditions: Sequence[ConditionRow], items: Sequence[Item]) -> None:
        """Makes this the folder's current study. What earlier ones played stays, outside the `current` view."""
        self.add("UPDATE conditions SET current = 0")
        self.add("UPDATE items SET current = 0")
        self.add("UPDATE negotiations SET spare = 0 WHERE spare")
        for row, number in format1.matches(self.db, conditions):
            self.add("UPDATE conditions SET digest = ?, play = ? WHERE n = ?", row.digest, row.play, number)
        stems = dict(self.db.execute("SELECT play, stem FROM conditions ORDER BY n DESC"))
        for row in conditions:
            self.add(
                "INSERT INTO conditions VALUES (NULL, ?, ?, ?, 1, ?, ?, ?) ON CONFLICT DO UPDATE"
                " SET columns = excluded.columns, rules = excluded.rules, reader = excluded.reader, current = 1",
                *(row.digest, to_json(row.columns), to_json(row.rules)),
                *(row.play, stems.get(row.play, row.play), row.reader),
            )
        for place, item in enumerate(items, 1):
            self.add(
                "INSERT INTO items VALUES (NULL, ?, ?, ?, ?)"
                " ON CONFLICT DO UPDATE SET columns = excluded.columns, current = excluded.current",
                *(item.digest, to_json(item.columns), to_json(item.fields), place),
            )
        # Until it has been read again, a negotiation counts as under way, so that no figure mixes two readers.
        self.add(
            "UPDATE negotiations SET outcome = NULL WHERE outcome NOT NULL"
            " AND reader != (SELECT reader FROM conditions WHERE n = condition)"
        )
        self.describe(about)
        by_play = defaultdict(list)
        for number, play in self.db.execute("SELECT n, play FROM conditions"):
            by_play[play].append(number)
        for digest, number, play, stem in self.db.execute("SELECT digest, n, play, stem FROM conditions WHERE current"):
            self.places[digest] = Place(number, stem, tuple(twin for twin in by_play[play] if twin != number))
        self.items = dict(self.db.execute("SELECT digest, n FROM items WHERE current"))

    def describe(self, about: About) -> None:
        self.add(
            "REPLACE INTO about (rowid, json) VALUES (1, json_set(?, '$.sitting', ?))", to_json(about), self._sitting
        )
        self.commit()

    def end_with(self, wave: Mapping[int, int]) -> None:
        """Leaves out of the study what an earlier sitting played beyond these many units of each condition."""
        query = "SELECT condition, n, unit FROM current JOIN units USING (n)"
        for number in [number for condition, number, unit in self.db.execute(query) if unit >= wave[condition]]:
            self.add("UPDATE negotiations SET spare = 1 WHERE n = ?", number)
        self.commit()

    def outcomes(self) -> Counter[str | None]:
        """How the current study's negotiations have ended so far. None counts those under way."""
        return Counter(dict(self.db.execute("SELECT outcome, count(*) FROM current GROUP BY 1")))

    def superseded(self) -> int:
        """How many negotiations belong only to earlier forms of the study."""
        query = "SELECT (SELECT count(*) FROM negotiations) - (SELECT count(*) FROM current)"
        return int(self.db.execute(query).fetchone()[0])

    def new_number(self) -> int:
        self._last_number += 1
        return self._last_number

    def note_types(self, row: Row) -> None:
        """Keeps the type of every result column, so that readers need not guess it from the data."""
        shape = (*row, *map(type, row.values()))
        if shape not in self._shapes:
            self._shapes.add(shape)
            for name, value in row.items():
                self.add("INSERT OR IGNORE INTO result_types VALUES (?, ?)", name, type(value).__name__)

    def add(self, statement: str, *values: Any) -> None:
        """Queues a write. Statements run in the order in which each was first queued."""
        self._pending[statement].append(values)

    def hold(self, slot: int | None, reservation: Reservation | None) -> int:
        """Queues a reservation in a free slot, or frees `slot`. Slots are reused, so a call costs one small write."""
        if slot is not None:
            self._free_slots.append(slot)
        elif self._free_slots:
            slot = self._free_slots.pop()
        else:
            slot = self._last_slot = self._last_slot + 1
        self._reservations[slot] = reservation
        return slot

    def commit_soon(self) -> None:
        if not self._timer:
            self._timer = asyncio.get_running_loop().call_later(_GROUPING_SECONDS, self._commit_group)

    def committed(self) -> asyncio.Future[None]:
        """Resolves once all that is queued would survive a kill."""
        loop = asyncio.get_running_loop()
        self._waiting.append(waiter := loop.create_future())
        if len(self._waiting) == self.open_entries:  # Nobody else can join this commit.
            if self._timer:
                self._timer.cancel()
            self._timer = loop.call_soon(self._commit_group)
        self.commit_soon()
        return waiter

    def commit(self) -> None:
        # After a failed commit nothing more is written, or a negotiation could be stored with a gap.
        if self._failure:
            raise self._failure
        pending, self._pending = self._pending, defaultdict(list)
        held, self._reservations = self._reservations, {}
        try:
            with self.db:
                slots = [(slot, *(reservation or (None,) * 4)) for slot, reservation in held.items()]
                self.db.executemany("REPLACE INTO reservations VALUES (?, ?, ?, ?, ?)", slots)
                for statement, rows in pending.items():
                    self.db.executemany(statement, rows)
                last_call = self.db.execute("SELECT coalesce(max(rowid), 0) FROM calls").fetchone()[0]
                if last_call != self._last_call:
                    self.db.execute(_TOTAL_CALLS, (self._last_call,))
            self._last_call = last_call
        except sqlite3.OperationalError as error:
            self._failure = _cannot_write(self.folder, error)
            raise self._failure from None

    def _commit_group(self) -> None:
        waiting, self._waiting, self._timer = self._waiting, [], None
        try:
            self.commit()
        except Exception as error:
            for waiter in waiting:
                if not waiter.done():
                    waiter.set_exception(error)
        else:
            for waiter in waiting:
                if not waiter.done():
                    waiter.set_result(None)


@contextmanager
def open_writer(folder: Path) -> Iterator[Writer]:
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(writing_lock(folder))
            writer = Writer(folder, stack.enter_context(closing(connect(folder, write=True))))
        except Timeout:
            raise InputError(f"Another run is writing to {folder}. Wait for it, or give another --out.") from None
        except (FileExistsError, NotADirectoryError, PermissionError) as error:
            raise InputError(f"Cannot keep a run in {folder}: {error.strerror}. Give another --out.") from None
        except (OSError, sqlite3.OperationalError) as error:
            raise _cannot_write(folder, error) from None
        try:
            yield writer
        finally:
            writer.commit()


def _cannot_write(folder: Path, error: Exception) -> RunStopped:
    return RunStopped(
        f"Cannot write to {folder} ({error}). What is stored is whole. If the disk is full, free some space and rerun."
    )
