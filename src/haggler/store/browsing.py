"""What the viewer asks of a store. Negotiations of the folder's earlier studies are included."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from haggler.core.events import Row
from haggler.store.design import Item, Rules
from haggler.store.phrase import Phrase

_SHORTEST_PART_OF_ID = 6
_CHUNK = 20_000
_CALLS = ("step", "model", "input_tokens", "cached_tokens", "output_tokens", "cost", "seconds")
_JOINED = "negotiations g JOIN items i ON i.n = item JOIN conditions c ON c.n = condition"
_RESULT = "LEFT JOIN results r ON negotiation = g.n AND outcome NOT NULL"
_decode = msgspec.json.decode


class Filed(NamedTuple):
    """One negotiation. Its outcome is None, and its result empty, while it is under way."""

    id: str
    outcome: str | None
    repeat: int
    current: bool
    """Its item and condition are the current study's."""
    item: Item
    rules: Rules
    columns: Row
    """Those of its item and condition."""
    result: Row


class Version(NamedTuple):
    sitting: str | None
    """Differs each time that a study is run in the folder, so that a new store is never taken for the old."""
    design: tuple[Any, ...]
    """Changes when the study does, or a result gains a column."""


def design_version(db: sqlite3.Connection) -> Version:
    sizes = (f"(SELECT max(rowid) FROM {table})" for table in ("conditions", "items", "result_types"))
    sitting, *design = db.execute(
        f"SELECT json_extract(json, '$.sitting'), json, {', '.join(sizes)} FROM about"
    ).fetchone()
    return Version(sitting, tuple(design))


def last_number(db: sqlite3.Connection, table: str) -> int:
    return int(db.execute(f"SELECT coalesce(max(rowid), 0) FROM {table}").fetchone()[0])


def current_columns(db: sqlite3.Connection, table: str) -> dict[int, Row]:
    """Those of each of the current `conditions` or `items`, by its number and in the study's order."""
    rows = db.execute(f"SELECT n, columns FROM {table} WHERE current ORDER BY current, n")
    return {n: _decode(text) for n, text in rows}


def result_types(db: sqlite3.Connection) -> dict[str, type]:
    kinds = {kind.__name__: kind for kind in (bool, int, float)}
    return {name: kinds.get(kind, str) for name, kind in db.execute("SELECT name, type FROM result_types")}


def failed(db: sqlite3.Connection) -> list[int]:
    return [number for (number,) in db.execute("SELECT n FROM negotiations WHERE outcome = 'error'")]


def result_chunks(db: sqlite3.Connection, numbers: Sequence[int] | None = None) -> Iterator[list[tuple[Any, ...]]]:
    """The keys, outcome and result as JSON, of those with `numbers` or else of all."""
    which = "true" if numbers is None else "n IN (SELECT value FROM json_each(:numbers))"
    cursor = db.execute(
        "SELECT n, item, condition, repeat, spare, outcome, CAST(coalesce(columns, '{}') AS BLOB)"
        f" FROM negotiations g {_RESULT} WHERE {which}",
        {"numbers": msgspec.json.encode(numbers).decode()},
    )
    while chunk := cursor.fetchmany(_CHUNK):
        yield chunk


def with_id(db: sqlite3.Connection, words: str) -> list[int]:
    """Those whose id is `words` or, if that is too long to be there by chance, holds it."""
    test = "id = ?" if len(words) < _SHORTEST_PART_OF_ID else "instr(id, ?)"
    return [number for (number,) in db.execute(f"SELECT n FROM negotiations WHERE {test}", (words,))]


def read_filed(db: sqlite3.Connection, number: int) -> Filed:
    id, outcome, repeat, current, digest, rules, *texts = db.execute(
        "SELECT id, outcome, repeat, i.current AND c.current AND NOT spare, i.digest, c.rules, i.fields, i.columns,"
        f" c.columns, coalesce(r.columns, '{{}}') FROM {_JOINED} {_RESULT} WHERE g.n = ?",
        (number,),
    ).fetchone()
    fields, of_item, of_condition, result = map(_decode, texts)
    item, columns = Item(digest, of_item, fields), of_item | of_condition
    return Filed(id, outcome, repeat, bool(current), item, _decode(rules, type=Rules), columns, result)


def read_calls(db: sqlite3.Connection, number: int) -> list[Row]:
    query = f"SELECT {', '.join(_CALLS)} FROM calls WHERE negotiation = ? ORDER BY rowid"
    return [dict(zip(_CALLS, call, strict=True)) for call in db.execute(query, (number,))]


def telling_text(db: sqlite3.Connection, number: int, phrase: Phrase | None) -> tuple[int, str, str, str] | None:
    """The turn, side, kind and words of its first text with `phrase` or, without one, of its last message."""
    which = f"({phrase.test_in(db)}) ORDER BY rowid" if phrase else "kind = 'message' ORDER BY rowid DESC"
    query = f"SELECT turn, side, kind, text, reasoning FROM messages WHERE negotiation = :number AND {which} LIMIT 1"
    if not (row := db.execute(query, {"number": number, **(phrase.patterns if phrase else {})}).fetchone()):
        return None
    turn, side, kind, text, reasoning = row
    in_text = not phrase or phrase.regex.search(text)
    return (turn, side, kind, text) if in_text else (turn, side, "reasoning", reasoning or "")


def matches(db: sqlite3.Connection, phrase: Phrase, texts: range) -> list[int]:
    """The negotiations that have `phrase` in one of `texts`, which count from 0 in the order they were stored."""
    query = "SELECT json_group_array(DISTINCT negotiation) FROM messages WHERE rowid > :after AND rowid <= :last"
    values = {"after": texts.start, "last": texts.stop, **phrase.patterns}
    return _decode(db.execute(f"{query} AND ({phrase.test_in(db)})", values).fetchone()[0], type=list[int])
