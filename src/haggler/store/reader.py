"""Single things read back from a store: its description, its design, and one negotiation."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import msgspec

from haggler.errors import InputError
from haggler.games.price.product import Product
from haggler.games.protocol import Message, Transcript, Verdict
from haggler.games.rules import Rules
from haggler.store.about import About
from haggler.store.identity import Cell, Item
from haggler.store.schema import connect
from haggler.store.verdicts import unpack


def read_about(db: sqlite3.Connection) -> About:
    return msgspec.json.decode(db.execute("SELECT json FROM about").fetchone()[0], type=About)


def read_cells(db: sqlite3.Connection) -> dict[int, Cell]:
    rows = db.execute("SELECT n, digest, columns, rules FROM conditions WHERE current")
    return {
        number: Cell(digest, msgspec.json.decode(columns), msgspec.json.decode(rules, type=Rules))
        for number, digest, columns, rules in rows
    }


def read_items(db: sqlite3.Connection) -> dict[int, Item]:
    decode = msgspec.json.Decoder(Product | None).decode
    rows = db.execute("SELECT n, digest, columns, product, budget FROM items WHERE current")
    return {
        number: Item(digest, msgspec.json.decode(columns), decode(product), budget)
        for number, digest, columns, product, budget in rows
    }


def read_transcript(db: sqlite3.Connection, number: int) -> Transcript:
    """A note or belief whose message was never spoken is left out."""
    query = "SELECT turn, kind, side, round, text FROM messages WHERE negotiation = ? ORDER BY turn"
    rows = db.execute(query, (number,)).fetchall()
    messages = [Message(side, round, text) for _, kind, side, round, text in rows if kind == "message"]
    notes, beliefs = (
        {turn: text for turn, kind, _, _, text in rows if kind == wanted and turn < len(messages)}
        for wanted in ("note", "belief")
    )
    return Transcript(messages, notes, beliefs)


def read_verdict(db: sqlite3.Connection, number: int) -> Verdict | None:
    row = db.execute("SELECT packed FROM verdicts WHERE negotiation = ?", (number,)).fetchone()
    return unpack(row[0]) if row else None


def first_error(db: sqlite3.Connection) -> str:
    query = "SELECT columns FROM current JOIN results ON negotiation = n WHERE outcome = 'error'"
    return str(msgspec.json.decode(db.execute(query).fetchone()[0])["error"])


def count_ended(folder: Path, cells: Sequence[Cell], items: Sequence[Item], repeats: int) -> int:
    """How many of these negotiations the folder already holds whole. Changes nothing."""
    try:
        db = connect(folder)
    except InputError:  # Either there is no run yet, or the writer will say what is wrong with it.
        return 0
    query = """
        SELECT count(*) FROM negotiations WHERE outcome != 'error' AND repeat < ?
        AND +condition IN (SELECT n FROM conditions WHERE digest IN (SELECT value FROM json_each(?)))
        AND +item IN (SELECT n FROM items WHERE digest IN (SELECT value FROM json_each(?)))
    """
    digests = (msgspec.json.encode([each.digest for each in group]).decode() for group in (cells, items))
    with closing(db):
        return int(db.execute(query, (repeats, *digests)).fetchone()[0])
