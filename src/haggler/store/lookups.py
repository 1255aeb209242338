"""Things read back from a store: its description, its design, its progress, and one negotiation."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec

from haggler.core.events import Event, Move
from haggler.core.negotiation import Verdict
from haggler.errors import InputError
from haggler.store import format1
from haggler.store.about import About
from haggler.store.design import ConditionRow, Item, Rules
from haggler.store.schema import POSSIBLY_BILLED, connect
from haggler.store.verdicts import unpack

_decode = msgspec.json.decode
_decode_move = msgspec.json.Decoder(Move).decode


class Stored(NamedTuple):
    """A current negotiation. `condition` and `item` are keys of `read_conditions` and `read_items`."""

    number: int
    id: str
    condition: int
    item: int
    repeat: int
    outcome: str | None


class Progress(NamedTuple):
    done: int = 0
    to_read_again: int = 0
    """Played already, under another reader."""


@contextmanager
def snapshot(folder: Path) -> Iterator[sqlite3.Connection]:
    """A reading connection that sees one state of the store, even while a run is writing."""
    with closing(connect(folder)) as db:
        db.execute("BEGIN")
        yield db


def read_about(db: sqlite3.Connection) -> About:
    return _decode(db.execute("SELECT json FROM about").fetchone()[0], type=About)


def read_conditions(db: sqlite3.Connection) -> dict[int, ConditionRow]:
    query = "SELECT n, digest, coalesce(play, digest), reader, columns, rules FROM conditions WHERE current"
    return {
        number: ConditionRow(
            digest=digest, play=play, reader=reader, columns=_decode(columns), rules=_decode(rules, type=Rules)
        )
        for number, digest, play, reader, columns, rules in db.execute(query)
    }


def read_items(db: sqlite3.Connection) -> dict[int, Item]:
    """In the study's order."""
    return dict(_items(db))


def first_item(db: sqlite3.Connection) -> Item:
    return next(_items(db))[1]


def _items(db: sqlite3.Connection) -> Iterator[tuple[int, Item]]:
    rows = db.execute("SELECT n, digest, columns, fields FROM items WHERE current ORDER BY current, n")
    return ((number, Item(digest, _decode(columns), _decode(fields))) for number, digest, columns, fields in rows)


def read_negotiations(db: sqlite3.Connection) -> Iterator[Stored]:
    query = "SELECT n, id, condition, item, repeat, outcome FROM current ORDER BY item, condition, repeat"
    return map(Stored._make, db.execute(query))


def number_of(db: sqlite3.Connection, id: str) -> int:
    """Of the current study's negotiation with this id, or else of an earlier study's. Raises `KeyError`."""
    # Not through the view `current`, which goes over every item each time that it is asked.
    query = (
        "SELECT g.n FROM negotiations g JOIN items i ON i.n = item JOIN conditions c ON c.n = condition"
        " WHERE id = ? ORDER BY i.current AND c.current DESC, g.n DESC"
    )
    if not (found := db.execute(query, (id,)).fetchone()):
        raise KeyError(id)
    return int(found[0])


def read_events(db: sqlite3.Connection, number: int) -> list[Event]:
    """All that was said, in order, with the moves that were declared."""
    rows = db.execute(
        "SELECT turn, side, kind, text, audience, move, round, generated, emotion FROM messages WHERE negotiation = ?"
        " ORDER BY turn, kind = 'message', kind = 'belief'",
        (number,),
    )
    return [
        Event(
            *(turn, side, kind, text, _audience(kind, audience), move and _decode_move(move), round, bool(generated)),
            emotion=emotion,
        )
        for turn, side, kind, text, audience, move, round, generated, emotion in rows
    ]


def read_messages(db: sqlite3.Connection, number: int) -> list[Event]:
    """The same without notes and beliefs."""
    return [event for event in read_events(db, number) if event.kind == "message"]


def read_reasoning(db: sqlite3.Connection, number: int) -> dict[tuple[int, str], str]:
    """By turn and kind."""
    query = "SELECT turn, kind, reasoning FROM messages WHERE negotiation = ? AND reasoning NOT NULL"
    return {(turn, kind): text for turn, kind, text in db.execute(query, (number,))}


def _audience(kind: str, stored: str | None) -> tuple[str, ...] | None:
    return () if kind != "message" else None if stored is None else tuple(_decode(stored))


def read_verdict(db: sqlite3.Connection, number: int) -> Verdict | None:
    """None unless the negotiation has been read to an outcome."""
    row = db.execute(
        "SELECT packed, r.reader FROM negotiations g JOIN readings r ON r.negotiation = g.n AND r.reader = g.reader"
        " WHERE g.n = ? AND outcome != 'error'",
        (number,),
    ).fetchone()
    return unpack(*row) if row else None


def read_answer(db: sqlite3.Connection, question: str) -> str | None:
    row = db.execute("SELECT text FROM answers WHERE question = ?", (question,)).fetchone()
    return row[0] if row else None


def spent_at_most(db: sqlite3.Connection, cost: Callable[[str, float, float], float]) -> float:
    """What counts against a cap. A call of unknown cost counts as its ceiling, or else by `cost`."""
    spent, unpriced = db.execute("SELECT total(cost), total(unpriced) FROM spending").fetchone()
    spent += db.execute(f"SELECT total(ceiling) FROM ({POSSIBLY_BILLED})").fetchone()[0]
    if unpriced:
        for model, calls, read, written in db.execute(
            "SELECT model, count(*), avg(input_tokens), avg(output_tokens) FROM calls"
            " WHERE cost IS NULL AND ceiling IS NULL GROUP BY model"
        ):
            spent += calls * cost(model, read or 0, written or 0)
    return float(spent)


def first_error(db: sqlite3.Connection) -> str:
    query = "SELECT columns FROM current JOIN results ON negotiation = n WHERE outcome = 'error'"
    return str(_decode(db.execute(query).fetchone()[0])["error"])


def progress(folder: Path, conditions: Sequence[ConditionRow], items: Sequence[Item], repeats: int) -> Progress:
    """How much of this design the folder already holds. Changes nothing."""
    try:
        db = connect(folder)
    except InputError:  # Either there is no run yet, or the writer will say what is wrong with it.
        return Progress()
    query = """
        SELECT condition, reader, outcome != 'error', count(*) FROM negotiations WHERE stopped AND repeat < ?
        AND +item IN (SELECT n FROM items WHERE digest IN (SELECT value FROM json_each(?))) GROUP BY 1, 2, 3
    """
    with closing(db):
        numbers = dict(db.execute("SELECT digest, n FROM conditions"))
        readers = {numbers[row.digest]: row.reader for row in conditions if row.digest in numbers}
        readers |= {number: row.reader for row, number in format1.matches(db, conditions)}
        counts = db.execute(query, (repeats, msgspec.json.encode([item.digest for item in items]).decode())).fetchall()
    done = sum(count for number, reader, ended, count in counts if ended and readers.get(number) == reader)
    return Progress(done, sum(count for number, _, _, count in counts if number in readers) - done)
