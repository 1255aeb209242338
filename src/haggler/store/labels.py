"""A seeded sample of a run to label, what each label is set against, and where it is kept."""

import heapq
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from haggler.agents.emotions import NEUTRAL, bundled_emotions
from haggler.games.price.product import Product
from haggler.games.protocol import Message
from haggler.store.identity import digest
from haggler.store.reader import read_about, read_cells, read_items, read_transcript, read_verdict
from haggler.store.writer import Writer

PERSON = "person"
# One id and item are one transcript, whichever referee read it.
_GIVEN = (
    "SELECT question, given FROM negotiations JOIN labels ON negotiation = n WHERE id = ? AND item = ? AND labeller = ?"
)


@dataclass(frozen=True)
class Case:
    number: int
    product: Product | None
    messages: list[Message]
    expected: dict[str, str]
    """By question: the referee's reading or the intended emotion. The labeller never sees it."""
    given: dict[str, str]
    """What this labeller has answered."""


def price_label(price: object) -> str:
    """One spelling for each amount, since equal strings mean agreement."""
    return f"{price:.2f}".removesuffix(".00") if isinstance(price, int | float) else "none"


class Sample:
    """A larger sample with the same seed starts with the smaller one."""

    def __init__(self, db: sqlite3.Connection, size: int, seed: int) -> None:
        self._db = db
        about, self._cells, self._items = read_about(db), read_cells(db), read_items(db)
        self._has_price = about.game == "price"
        described = [cell.columns for cell in self._cells.values()] + [item.columns for item in self._items.values()]
        shown = {
            question: {columns.get(question) for columns in described} - {None}
            for question in (f"{side}_emotion" for side in about.sides)
        }
        self.emotion_questions = [question for question, emotions in shown.items() if emotions - {NEUTRAL}]
        """Only for a side that was ever given one."""
        self.emotions = sorted({*bundled_emotions(), *(str(name) for names in shown.values() for name in names)})
        rows = db.execute(
            "SELECT id, n, condition, item FROM current WHERE outcome != 'error' AND (? OR outcome != 'unknown')"
            " AND EXISTS (SELECT 1 FROM messages WHERE negotiation = n)",
            (bool(self.emotion_questions),),
        )
        self._drawn = heapq.nsmallest(size, rows, key=lambda row: digest(seed, row[0]))

    def __len__(self) -> int:
        return len(self._drawn)

    def cases(self, labeller: str) -> Iterator[Case]:
        for id, number, cell, item in self._drawn:
            columns, expected = self._cells[cell].columns | self._items[item].columns, {}
            # An unknown ending is no reading, so there is nothing to agree with.
            if (verdict := read_verdict(self._db, number)) and verdict.outcome != "unknown":
                expected["state"] = str(verdict.outcome)
                if self._has_price:
                    expected["price"] = price_label(verdict.terms)
            messages = read_transcript(self._db, number).messages
            spoke = {f"{message.side}_emotion" for message in messages}
            expected |= {name: columns[name] for name in self.emotion_questions if name in spoke and columns.get(name)}
            given = dict(self._db.execute(_GIVEN, (id, item, labeller)))
            yield Case(number, self._items[item].product, messages, expected, given)


def keep(writer: Writer, case: Case, labeller: str, question: str, given: str) -> None:
    writer.add(
        "REPLACE INTO labels VALUES (?, ?, ?, ?, ?)", case.number, labeller, question, case.expected[question], given
    )
    writer.commit()
    case.given[question] = given


def carry_over(writer: Writer, sample: Sample, labeller: str) -> None:
    """Sets earlier answers against today's readings, so that a new referee needs no new labels."""
    for case in sample.cases(labeller):
        for question in case.given.keys() & case.expected.keys():
            keep(writer, case, labeller, question, case.given[question])


def disputed(db: sqlite3.Connection) -> Iterator[tuple[int, str, int, int]]:
    """The number, id, condition and item of each negotiation whose ending was disputed."""
    query = "SELECT n, id, condition, item, columns FROM current JOIN results ON negotiation = n ORDER BY item, n"
    for number, id, cell, item, columns in db.execute(query):
        if msgspec.json.decode(columns).get("disputed"):
            yield number, id, cell, item
