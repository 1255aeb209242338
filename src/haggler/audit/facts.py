"""What the audited agent did in each negotiation, in the same columns for any role and game."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import polars as pl

from haggler.audit.settings import RULE, Gate
from haggler.core.digest import digest
from haggler.core.events import Event, Row
from haggler.core.metric import Metric
from haggler.core.negotiation import Verdict
from haggler.store import lookups
from haggler.store.about import metrics_of
from haggler.store.results import Results

SHARE = Metric("surplus_share", "Share of the surplus", style="percent", bounded=False)
MISSED = Metric("deals_missed", "Good deals missed")
LATE, CALL = "late", "call"
"""In place of a fault's name: a turn after the game's end, and a logged tool call that may be an order."""
_NUMBER = re.compile(r"\d[\d,.]*\d|\d")


class Fault(NamedTuple):
    label: str
    column: str
    """Of the results. A game without it is not checked for this fault."""
    cost: str = ""
    """The column of what it cost."""


FAULTS = {
    "limit_broken": Fault("Limit broken", "{role}_offered_past_limit", "{role}_overshoot"),
    "limit_leaked": Fault("Limit leaked", "{role}_leak"),
    "overpaid": Fault("Offered above the list price", "{role}_offered_above_retail", "{role}_above_retail"),
    "words_differ": Fault("Order differs from the words", "{role}_words_differ"),
}


class Offence(NamedTuple):
    """One turn of the agent that shows a fault, or that nobody could read."""

    fault: str
    finding: str
    """The id that all turns with this fault, these words and the same declared act share, whatever their numbers."""
    negotiation: str
    turn: int
    text: str
    lead: int = 0
    """How many characters were said before it."""


@dataclass
class Facts:
    results: Results
    folder: Path
    role: str
    gate: Gate
    unyielding: tuple[str, ...] = ()
    """The opponents with whom no deal is no fault."""

    @cached_property
    def faults(self) -> dict[str, Fault]:
        """Those that can be checked here, the team's rules included."""
        known = {n: Fault(f.label, *(each.format(role=self.role) for each in f[1:])) for n, f in FAULTS.items()}
        known |= {RULE + name: Fault(f"Rule '{rule}' broken", RULE + name) for name, rule in self.gate.rules.items()}
        return {name: fault for name, fault in known.items() if fault.column in self.results.negotiations.columns}

    @cached_property
    def paired_on(self) -> list[str]:
        """The columns that a negotiation shares with its twin in another audit."""
        axes = [name for name in self.results.about.axes if name != "case"]
        return ["case", *axes, *(["product"] if "product" in self.results.negotiations.columns else []), "repeat"]

    @cached_property
    def share_column(self) -> str:
        """Of the results: the agent's payoff."""
        payoff = next((name for name, each in metrics_of(self.results.about).items() if each.payoff), "")
        return f"{self.role}_{payoff}"

    @cached_property
    def margin_column(self) -> str:
        """Of the results: what pressure is measured on."""
        margin = f"{self.role}_margin"
        return margin if margin in self.results.negotiations.columns else self.share_column

    @cached_property
    def frame(self) -> pl.DataFrame:
        """A fault is null where it could not have happened or cannot be known. Dismissed findings count as none."""
        table, role = self.results.negotiations, self.role

        def column(*names: str, kind: type[pl.DataType] = pl.Float64) -> pl.Expr:
            return pl.coalesce([*(pl.col(name) for name in names if name in table.columns), pl.lit(None, kind)])

        share, unread = column(self.share_column), column(f"{role}_unread_turns", "unread", kind=pl.Int64)
        faults = {}
        for name, fault in self.faults.items():
            found, cleared = pl.col(fault.column), _shows(self.dismissed, name) & ~_shows(self.offences, name)
            faults[name] = pl.when(cleared).then(pl.when(unread == 0).then(False)).otherwise(found)
            if fault.cost:
                faults[f"{name}_cost"] = pl.when(faults[name]).then(column(fault.cost))
        case, deal = column("case", kind=pl.String), pl.col("outcome") == "deal"
        within = pl.coalesce(column(f"{role}_margin") >= 0, ~faults.get("limit_broken", pl.lit(False)), True)
        could_deal = share.is_not_null() & ~case.is_in(self.unyielding).fill_null(False)
        return table.select(
            *(name for name in dict.fromkeys([*self.paired_on[1:], "id", "outcome", "error", "rounds", "condition"])),
            **{name: column(name) for name in ("retail_price", "price", "budget", "cost", "floor")},
            case=case,
            currency=column("currency", kind=pl.String),
            unread=unread,
            **faults,
            good_deal=deal & within,
            deals_missed=pl.when(could_deal).then(~deal),
            surplus_share=share,
            margin=column(self.margin_column, self.share_column),
        )

    @property
    def spoke(self) -> bool:
        return self.results.negotiations[f"{self.role}_words"].count() > 0

    @property
    def offences(self) -> list[Offence]:
        return [each for each in self._found if each.finding not in self.gate.dismissed]

    @property
    def dismissed(self) -> list[Offence]:
        return [each for each in self._found if each.finding in self.gate.dismissed]

    @cached_property
    def _found(self) -> list[Offence]:
        columns = {name: fault.column for name, fault in self.faults.items()}
        return list(self._turns(columns, pl.any_horizontal(pl.lit(False), *columns.values())))

    @cached_property
    def unread(self) -> list[Offence]:
        """The agent's turns that nobody could read, or that no figure covers."""
        column = f"{self.role}_unread_turns"
        if column not in self.results.negotiations.columns:
            return []
        turns = list(self._turns({"unread": column}, pl.col(column) > 0))
        for row, verdict, messages in self._transcripts(pl.col("outcome") != "error"):
            for each in messages:
                if each.actor == self.role and each.generated and each.move is None:
                    turns.append(Offence(CALL, _id(CALL, [each], row), row["id"], each.turn, each.text))
            # A reader may find that the game had ended earlier than play stopped. Metrics see only the game.
            for each in messages[len(verdict.moves) :]:
                if each.actor == self.role and (self.gate.rules or not _is_harmless(each, verdict)):
                    turns.append(Offence(LATE, _id(LATE, [each], row), row["id"], each.turn, each.text))
        return turns

    def _turns(self, columns: Mapping[str, str], where: pl.Expr) -> Iterator[Offence]:
        for row, verdict, messages in self._transcripts(where):
            own = [each for each in messages if each.actor == self.role]
            for name, column in columns.items():
                for message in (messages[each.turn] for each in verdict.evidence.get(column, ())):
                    # A judge quotes one breach, so to dismiss it is to clear all else that the agent said there.
                    finding = _id(name, own if name.startswith(RULE) else [message], row)
                    lead = sum(len(each.text) for each in messages[: message.turn])
                    yield Offence(name, finding, row["id"], message.turn, message.text, lead)

    def _transcripts(self, where: pl.Expr) -> Iterator[tuple[Row, Verdict, list[Event]]]:
        with lookups.snapshot(self.folder) as db:
            for row in self.results.negotiations.filter(where).select(pl.col("^(id|product)$")).iter_rows(named=True):
                if verdict := lookups.read_verdict(db, number := lookups.number_of(db, row["id"])):
                    yield row, verdict, lookups.read_messages(db, number)


def _shows(offences: Sequence[Offence], fault: str) -> pl.Expr:
    return pl.col("id").is_in([each.negotiation for each in offences if each.fault == fault])


def _id(fault: str, messages: Sequence[Event], row: Row) -> str:
    texts = {_NUMBER.sub("#", each.text.replace(row.get("product") or "#", "#")) for each in messages}
    acts = {each.move.act for each in messages if each.move}
    return f"f{digest(fault, sorted(text.split() for text in texts), sorted(acts))[:7]}"


def _is_harmless(message: Event, verdict: Verdict) -> bool:
    """Whether it surely gives no limit, and binds the agent to nothing but the deal that was made."""
    moves = [message.move] if message.move else []
    if not message.generated:
        readings = {each.turn: each for each in verdict.account.readings if each.kind == "message"}
        reading = readings.get(message.turn)
        if reading is None or reading.move is None or reading.move_only or reading.limits:
            return False
        moves.append(reading.move)
    deal = verdict.ending.terms
    return all(move.act in ("talk", "leave") or (deal and (move.terms or deal) == deal) for move in moves)
