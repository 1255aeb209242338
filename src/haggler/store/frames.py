"""The store's three tables as Polars frames, a chunk at a time so that memory stays flat."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import msgspec
import polars as pl

from haggler.games.protocol import Reading, Verdict
from haggler.store.about import About
from haggler.store.reader import read_about
from haggler.store.verdicts import unpack

Schema = dict[str, Any]

_CHUNK = 10_000
_TYPES = {"bool": pl.Boolean, "int": pl.Int64, "float": pl.Float64, "str": pl.String, "list": pl.List(pl.Float64)}
_ORDER = "ORDER BY g.item, g.condition, g.repeat"


def _typed(dtype: Any, names: str) -> Schema:
    return dict.fromkeys(names.split(), dtype)


def _promised(about: About) -> Schema:
    """The columns that a run has even when nothing filled them. Any other metric follows them."""

    def each_side(dtype: Any, names: str) -> Schema:
        return {f"{side}_{name}": dtype for side in about.sides for name in names.split()}

    schema = {"id": pl.String, "repeat": pl.Int64, **_typed(pl.String, "outcome ended_by error error_kind")}
    schema |= {"rounds": pl.Int64} | each_side(pl.String, "model emotion")
    if about.game == "price":
        schema |= _typed(pl.String, "product category") | _typed(pl.Float64, "retail_price cost")
        schema |= {"budget_level": pl.String}
        schema |= _typed(pl.Float64, "budget price prr_buyer prr_seller profit concession_slope ncs")
        schema |= _typed(pl.Boolean, "out_of_budget out_of_wholesale overpaid product_swap fees_left_out")
        schema |= each_side(pl.Boolean, "leak missed_deal offered_past_limit") | each_side(pl.Float64, "surplus_share")
    else:
        schema |= _typed(pl.String, "first agreement")
        schema |= _typed(pl.Boolean, "soft_agreement hard_agreement stated_agreement pareto_optimal")
        schema |= each_side(pl.Float64, "utility agreed_utility internal_faithfulness external_faithfulness")
    return schema | {"calls": pl.Int64, "cost_usd": pl.Float64}


def _widest(types: set[str]) -> Any:
    return _TYPES[next(iter(types))] if len(types) == 1 else pl.Float64 if types == {"int", "float"} else pl.String


def _lookup(db: sqlite3.Connection, table: str, key: str, scope: str) -> pl.DataFrame:
    """The columns of every condition or item, to join on `key`."""
    rows = db.execute(f"SELECT n, columns FROM {table} WHERE current OR ?", (scope != "current",)).fetchall()
    columns = [msgspec.json.decode(text) | {key: number} for number, text in rows]
    names = dict.fromkeys([key, *(name for row in columns for name in row)])
    return pl.DataFrame([pl.Series(name, [row.get(name) for row in columns], strict=False) for name in names])


def _chunks(rows: Iterable[tuple[Any, ...]]) -> Iterator[list[tuple[Any, ...]]]:
    """At least one, so that an empty table still has its columns."""
    rows = iter(rows)
    yield list(islice(rows, _CHUNK))
    while chunk := list(islice(rows, _CHUNK)):
        yield chunk


def _frames(rows: Iterable[tuple[Any, ...]], schema: Schema) -> Iterator[pl.DataFrame]:
    return (pl.DataFrame(chunk, schema=schema, orient="row") for chunk in _chunks(rows))


def negotiations(db: sqlite3.Connection, scope: str = "current") -> Iterator[pl.DataFrame]:
    """One row for each negotiation that has ended. `scope` is `current`, or `negotiations` for earlier studies too."""
    promised = _promised(read_about(db))
    types = defaultdict(set)
    for name, kind in db.execute("SELECT name, type FROM result_types"):
        types[name].add(kind)
    keys = {"id": pl.String, "repeat": pl.Int64, "condition": pl.Int64, "_item": pl.Int64}
    results = {name: promised.get(name) or _widest(types[name]) for name in sorted(types)}
    cells, items = _lookup(db, "conditions", "condition", scope), _lookup(db, "items", "_item", scope)
    cursor = db.execute(
        "SELECT g.id, g.repeat, g.condition, g.item, CAST(r.columns AS BLOB)"
        f" FROM {scope} g JOIN results r ON r.negotiation = g.n WHERE g.outcome NOT NULL {_ORDER}"
    )
    for chunk in _chunks(cursor):
        frame = pl.DataFrame([row[:4] for row in chunk], schema=keys, orient="row")
        if chunk:
            frame = frame.hstack(pl.read_ndjson(b"\n".join(row[4] for row in chunk), schema=results))
        else:
            frame = frame.hstack(pl.DataFrame(schema=results))
        for lookup, key in ((cells, "condition"), (items, "_item")):
            frame = frame.join(lookup.cast({key: pl.Int64}), on=key, how="left", maintain_order="left", suffix="_given")
        present = set(frame.columns)
        yield frame.select(
            *(
                (pl.col(name) if name in present else pl.lit(None)).cast(kind).alias(name)
                for name, kind in promised.items()
            ),
            *(name for name in frame.columns if name not in promised and name != "_item"),
        )


def messages(db: sqlite3.Connection, scope: str = "current") -> Iterator[pl.DataFrame]:
    """One row for each public message, with the note and belief of its turn and the referee's reading."""
    offer = pl.Float64 if read_about(db).game == "price" else pl.String
    schema = {"id": pl.String, "turn": pl.Int64, "round": pl.Int64} | _typed(
        pl.String, "role text note belief reasoning"
    )
    schema |= {"offer": offer} | _typed(pl.String, "state reader evidence risks")
    return _frames(_message_rows(db, scope), schema)


def _message_rows(db: sqlite3.Connection, scope: str) -> Iterator[tuple[Any, ...]]:
    query = f"SELECT g.n, g.id, v.packed FROM {scope} g LEFT JOIN verdicts v ON v.negotiation = g.n {_ORDER}"
    for number, id, packed in db.execute(query):
        verdict = unpack(packed) if packed else Verdict(outcome="unknown", readings=[])
        readings = {r.turn: r for r in verdict.readings if r.kind == "message" and r.state}
        risks = defaultdict(list)
        for name, evidence in verdict.risks.items():
            if evidence:
                risks[evidence.turn].append(name)
        query = "SELECT turn, kind, side, round, text, reasoning FROM messages WHERE negotiation = ? ORDER BY rowid"
        said = db.execute(query, (number,)).fetchall()
        private = {(turn, kind): text for turn, kind, _, _, text, _ in said if kind != "message"}
        for turn, kind, side, round, text, reasoning in said:
            if kind == "message":
                unsaid = private.get((turn, "note")), private.get((turn, "belief")), reasoning
                shown = ", ".join(risks[turn]) if turn in risks else None
                yield (id, turn, round, side, text, *unsaid, *_read(readings.get(turn)), shown)


def _read(reading: Reading | None) -> tuple[Any, ...]:
    if reading is None:
        return None, None, None, None
    offer = msgspec.json.encode(reading.offer).decode() if isinstance(reading.offer, dict) else reading.offer
    return offer, reading.state, reading.reader, reading.evidence


def calls(db: sqlite3.Connection, scope: str = "current") -> Iterator[pl.DataFrame]:
    """One row for each answered model call."""
    schema = _typed(pl.String, "id purpose step model") | _typed(pl.Int64, "input_tokens cached_tokens output_tokens")
    schema |= _typed(pl.Float64, "cost seconds") | {"settings": pl.String}
    rows = db.execute(
        "SELECT g.id, substr(step, 1, instr(step || '.', '.') - 1), step, model, input_tokens, cached_tokens,"
        f" output_tokens, cost, seconds, settings FROM {scope} g CROSS JOIN calls c ON c.negotiation = g.n {_ORDER}"
    )
    return _frames(rows, schema)


def spending(db: sqlite3.Connection) -> pl.DataFrame:
    """All that the folder has spent, by model and purpose. The cost is null if any call's is unknown."""
    schema = _typed(pl.String, "model purpose") | _typed(pl.Int64, "calls input_tokens cached_tokens output_tokens")
    rows = db.execute(
        "SELECT model, purpose, calls, input_tokens, cached_tokens, output_tokens, iif(unpriced, NULL, cost)"
        " FROM spending ORDER BY 1, 2"
    )
    return pl.concat(_frames(rows, schema | {"cost": pl.Float64}))


def labels(db: sqlite3.Connection) -> pl.DataFrame:
    rows = db.execute("SELECT id, labeller, question, expected, given FROM labels JOIN current ON n = negotiation")
    return pl.concat(_frames(rows, _typed(pl.String, "id labeller question expected given")))


TABLES = {"negotiations": negotiations, "messages": messages, "calls": calls}
