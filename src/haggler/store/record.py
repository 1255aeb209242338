"""One negotiation's part of the store: what it has already said, and where the rest goes."""

from collections.abc import Awaitable
from functools import partial

from haggler.games.protocol import Kind, Row, Verdict
from haggler.models.protocol import Bill, Payer, Reply
from haggler.store.identity import Cell, Item
from haggler.store.verdicts import pack
from haggler.store.writer import Writer, to_json


class Record:
    def __init__(self, writer: Writer, number: int, key: tuple[str, int, int, int]) -> None:
        self._writer = writer
        self._number = number
        self._key = key
        self._said: dict[tuple[int, str], str] = {}
        self._answers: dict[str, str] = {}
        self.calls = 0
        self.cost: float | None = 0.0

    @classmethod
    def open(cls, writer: Writer, id: str, cell: Cell, item: Item, repeat: int) -> "Record | None":
        """None if the negotiation is over. One that ended in an error opens where it stopped."""
        key = (writer.items[item.digest], writer.cells[cell.digest], repeat)
        query = "SELECT n, outcome FROM negotiations WHERE item = ? AND condition = ? AND repeat = ?"
        number, outcome = writer.db.execute(query, key).fetchone() or (None, None)
        if outcome not in (None, "error"):
            return None
        record = cls(writer, number or writer.new_number(), (id, *key))
        if number:
            record._recall_all()
        return record

    def begin(self) -> None:
        """Marks it as under way, which also clears an earlier error."""
        self._set_outcome(None)

    def _recall_all(self) -> None:
        db, number = self._writer.db, (self._number,)
        said = db.execute("SELECT turn, kind, text FROM messages WHERE negotiation = ?", number)
        self._said = {(turn, kind): text for turn, kind, text in said}
        self._answers = dict(db.execute("SELECT step, text FROM answers WHERE negotiation = ? ORDER BY rowid", number))
        costs = [cost for (cost,) in db.execute("SELECT cost FROM calls WHERE negotiation = ?", number)]
        self.calls, self.cost = len(costs), None if None in costs else float(sum(costs))

    def said(self, turn: int, kind: Kind) -> str | None:
        return self._said.get((turn, kind))

    def answered(self, step: str) -> str | None:
        return self._answers.get(step)

    def write(self, turn: int, kind: Kind, side: str, round: int, reply: Reply) -> None:
        values = (self._number, turn, kind, side, round, reply.text, reply.reasoning)
        self._writer.add("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?)", *values)

    def write_answer(self, step: str, text: str) -> None:
        self._writer.add("INSERT INTO answers VALUES (?, ?, ?)", self._number, step, text)

    def committed(self) -> Awaitable[None]:
        return self._writer.committed()

    def payer(self, step: str) -> Payer:
        return partial(self._pay, step)

    def _pay(self, step: str, bill: Bill) -> None:
        self.calls += 1
        self.cost = None if self.cost is None or bill.cost is None else self.cost + bill.cost
        self._writer.calls += 1
        self._writer.cost += bill.cost or 0.0
        self._writer.add(
            "INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(self._number, step, bill.model, bill.input_tokens, bill.cached_tokens, bill.output_tokens),
            *(bill.cost, bill.ceiling, bill.seconds, bill.settings),
        )

    def end(self, row: Row, verdict: Verdict | None) -> None:
        """Without a verdict, the negotiation ended in an error."""
        row = {**row, "calls": self.calls} | ({} if self.cost is None else {"cost_usd": self.cost})
        self._writer.note_types(row)
        self._set_outcome(row["outcome"])
        self._writer.add("REPLACE INTO results VALUES (?, ?)", self._number, to_json(row))
        if verdict:
            self._writer.add("REPLACE INTO verdicts VALUES (?, ?)", self._number, pack(verdict))

    def _set_outcome(self, outcome: str | None) -> None:
        # One statement for the start and the end, so that the two keep their order within a commit.
        self._writer.add(
            "INSERT INTO negotiations VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET outcome = excluded.outcome",
            *(self._number, *self._key, outcome),
        )
