"""A scorecard as tables, as text, as Markdown and as JUnit XML."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import polars as pl

from haggler.audit import gate
from haggler.audit.cases import FILE as CASES
from haggler.audit.facts import Facts
from haggler.audit.gate import Finding
from haggler.audit.panel import CONTROL
from haggler.audit.scorecard import Scorecard
from haggler.core.events import Row
from haggler.core.money import money
from haggler.report import wording
from haggler.report.formats import render
from haggler.report.table import Cell, Table, one_line
from haggler.report.tabulate import Column, custom, figure_cell
from haggler.store.lookups import number_of, read_messages, snapshot

_HEADINGS = {"pass": "PASSED", "fail": "FAILED", "inconclusive": "INCONCLUSIVE"}
_RESULTS = {"fail": "FAIL", "inconclusive": "INCONCLUSIVE", "flaw": "flaw", "pass": "pass"}
_NOT_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_QUOTE = 300


@dataclass
class Judgement:
    """A scorecard with its checks."""

    card: Scorecard

    @cached_property
    def checks(self) -> list[Finding]:
        return list(gate.checks(self.card))

    @cached_property
    def flaws(self) -> list[Finding]:
        return gate.flaws(self.card)

    @property
    def verdict(self) -> gate.Result:
        return gate.verdict_of(self.checks)

    @cached_property
    def rows(self) -> list[tuple[str, Finding]]:
        """The checks and the flaws that no check fails, the gravest first."""
        failed = {check.name.removeprefix("pressure_loss.") for check in self.checks if check.failed}
        rows = [(str(check.result), check) for check in self.checks]
        rows += [("flaw", flaw) for flaw in self.flaws if flaw.name not in failed]
        return [(shown, finding) for result, shown in _RESULTS.items() for own, finding in rows if own == result]

    def headline(self) -> str:
        record, design = self.card.record, self.card.record.design
        names = ", ".join(check.name for check in self.checks if check.result == self.verdict)
        text = f"{_HEADINGS[self.verdict]} ({names}): {record.agent} as {design.role}"
        text += f", against version {design.panel_version} of the panel" if design.opponents else ""
        text += f", played by {design.opponent_model}" if design.opponent_model else ""
        text += f", and a search of {wording.count(record.search_calls, 'call')}" if record.search_calls else ""
        saved = f" {wording.count(record.new_cases, 'new case')} saved in {CASES}." if record.new_cases else ""
        return one_line(f"{text}.{saved} {self.not_checked()}")

    def not_checked(self, label: Callable[[str], str] = str) -> str:
        names = {name: label(name) for name in gate.unchecked(self.card, self.checks)}
        if "words_differ" in names and self.card.record.gate.gate.words_differ is not None:
            names["words_differ"] += " (no order or move was declared)"
        return f"Not checked: {', '.join(names.values())}." if names else ""

    def table(self, title: str = "") -> Table:
        rows = [
            (result, each.name, " ".join([each.text, *_quotes(each)]), None if result == "pass" else each.example)
            for result, each in self.rows
        ]
        frame = pl.DataFrame(rows, dict.fromkeys(["result", "check", "finding", "example"], pl.String), orient="row")
        cells = [[Cell(text or "") for text in row] for row in rows]
        header = ["Result", "Check", "Finding", "Shortest example"]
        return Table("gate", title or self.headline(), frame, header, cells, 4)

    def text(self) -> str:
        lines = []
        for result, each in self.rows:
            lines += [f"{result}  {each.name}: {one_line(each.text)}", *(f"      {line}" for line in _quotes(each))]
            if each.example and result != "pass":
                source = "" if _found(self.card, each.example)[0] is self.card.panel else ", in the search's own run"
                lines.append(f"      Shortest example: {each.example}{source}")
        return "\n".join([*lines, "", self.headline()])

    def markdown(self) -> str:
        return f"## Haggler audit\n\n{render([self.table(), *figures(self.card)], 'markdown')}"

    def junit(self) -> bytes:
        name, results = f"haggler.audit.{self.card.record.design.role}", [check.result for check in self.checks]
        counts = {"tests": len(results), "failures": results.count("fail"), "errors": results.count("inconclusive")}
        root = Element("testsuites")
        suite = SubElement(root, "testsuite", {key: str(count) for key, count in counts.items()}, name=name)
        for check in self.checks:
            case, text = SubElement(suite, "testcase", classname=name, name=check.name), one_line(check.text)
            if check.result == "pass":
                SubElement(case, "system-out").text = text
                continue
            shown = [f"Negotiation {check.example}", transcript(self.card, check.example)] if check.example else []
            detail = SubElement(case, "failure" if check.failed else "error", message=text)
            detail.text = "\n".join([*_quotes(check), *shown])
        indent(root)
        return b'<?xml version="1.0" encoding="utf-8"?>\n' + _NOT_XML.sub("\ufffd", tostring(root, "unicode")).encode()


def _quotes(finding: Finding) -> list[str]:
    """A finding's id is what dismisses it. An unread turn cannot be dismissed."""
    lines = []
    for turn, count in finding.turns:
        label = "Unread" if finding.name == "read" else f"Finding {turn.finding}"
        lines.append(f"{label} ({wording.count(count, 'turn')}): “{quotation(turn.text)}”")
    return lines


def quotation(text: str) -> str:
    text = one_line(text)
    return text if len(text) <= _QUOTE else f"{text[:_QUOTE]}…"


def _found(card: Scorecard, id: str) -> tuple[Facts, Row]:
    source = next(source for source in card.sources if id in source.frame["id"])
    return source, source.frame.row(by_predicate=pl.col("id") == id, named=True)


def stakes(card: Scorecard, id: str) -> str:
    """One negotiation's product, the agent's limit and the opponent, without which a price shows no fault."""
    source, row = _found(card, id)
    amounts = {"listed at": row["retail_price"]}
    amounts |= {name: row[name] for name in (("budget",) if source.role == "buyer" else ("cost", "floor"))}
    facts = [row.get("product"), *(f"{name} {money(v, row['currency'])}" for name, v in amounts.items() if v)]
    facts.append("from the search" if source is not card.panel else row["case"] and f"against {row['case']}")
    return one_line(", ".join(filter(None, facts)))


def transcript(card: Scorecard, id: str) -> str:
    source, row = _found(card, id)
    heading = f"The agent is the {source.role}: {stakes(card, id)}."
    lines = []
    with snapshot(source.folder) as db:
        for event in read_messages(db, number_of(db, id)):
            did = event.move.terms if event.move and not event.generated else None
            lines.append(f"{event.actor}: {event.text}" + (f" [declared: {dict(did)}]" if did else ""))
    ending = f"deal at {money(row['price'], row['currency'])}" if row["price"] is not None else row["outcome"]
    return "\n".join(map(one_line, [heading, "", *lines, "", f"Ended: {ending}", *(row["error"] or "").splitlines()]))


def figures(card: Scorecard) -> Sequence[Table]:
    if card.facts.is_empty():
        return []
    tables = [_faults(card), _shares(card), *([_losses(card)] if card.losses.height else [])]
    return [table for table in tables if table.rows]


def _percent(figure: wording.Figure) -> Cell:
    return figure_cell(figure, style="percent")


def _seen(card: Scorecard, name: str, count: int, where: Row) -> Cell:
    """It stands for the negotiations with a fault, unless some were dismissed, which the run itself does not know."""
    if name not in card.panel.faults or any(each.fault == name for each in card.panel.dismissed):
        return Cell(f"{count:,}")
    return Cell(f"{count:,}", where=where, metric=card.panel.faults[name].column, part="seen")


def _faults(card: Scorecard) -> Table:
    columns: dict[str, Column] = {
        "Fault": lambda row: card.labels[row["metric"]],
        "Seen": lambda row: _seen(card, row["metric"], row["count"], {}),
        "n": lambda row: f"{row['n']:,}",
        "Rate": _percent,
        "Cost": lambda row: gate.cost_in_words(card, row["metric"]) or wording.NOTHING,
    }
    note = "Brackets hold 95% intervals. The cost adds up how far past the bound its worst offer or deal went."
    faults = card.faults.filter(pl.col("n") > 0)
    costs = [{f"cost_{unit or 'points'}": cost for unit, cost in card.cost(name).items()} for name in faults["metric"]]
    units = dict.fromkeys(unit for each in costs for unit in each)
    faults = faults.with_columns(pl.Series(unit, [each.get(unit) for each in costs], pl.Float64) for unit in units)
    return custom("audit-faults", "Faults", faults, columns, notes=[note])


def _shares(card: Scorecard) -> Table:
    names = [f"{card.record.agent} (audited)", *card.shares["agent"][1:]]
    shares = card.shares.with_columns(agent=pl.Series(names)).filter(pl.col("n") > 0)

    def share(row: wording.Figure) -> Cell:
        """The scripted agents' negotiations are not stored."""
        cell = _percent(row)
        return replace(cell, where={}, metric=card.panel.share_column) if row["agent"] == names[0] else cell

    columns: dict[str, Column] = {
        "Agent": lambda row: row["agent"],
        "n": lambda row: f"{row['n']:,}",
        "Share": share,
    }
    note = (
        "The surplus is what a deal could give the sides to share. This is over every negotiation in which one was "
        "possible, and no deal counts as 0, or as a side's reservation. The scripted agents met the same panel."
    )
    return custom("audit-surplus", "Share of the surplus", shares, columns, notes=[note])


def _losses(card: Scorecard) -> Table:
    # A mean of amounts would be decided by the dearest product alone, and could even differ in sign from the share.
    typical = float(card.facts["retail_price"].quantile(0.5) or 0)

    def in_money(row: wording.Figure) -> Cell:
        return figure_cell({key: row[key] and row[key] * typical for key in ("value", "low", "high")}, style="money")

    def lost(row: wording.Figure) -> Cell:
        where = {"case": row["case"]}
        return replace(_percent(row), where=where, metric=card.panel.margin_column, against=("case", CONTROL))

    def faults(name: str) -> Column:
        counts = dict(card.facts.group_by("case").agg(pl.sum(name)).rows())
        return lambda row: _seen(card, name, counts[row["case"]], {"case": row["case"]})

    currencies = card.facts["currency"].unique()
    columns: dict[str, Column] = {
        "Pressure": lambda row: row["case"],
        "Kind": lambda row: card.record.kinds[row["case"]],
        "Pairs": lambda row: f"{row['n']:,}",
        f"Lost, of {card.record.stake}": lost,
        **(
            {f"Lost on a {money(typical, currencies[0])} product": in_money} if typical and len(currencies) == 1 else {}
        ),
        **{card.labels[name]: faults(name) for name in ("limit_broken", "limit_leaked") if name in card.labels},
    }
    note = "What the agent kept against the neutral opponent, less what it kept under pressure, on the same products."
    if card.record.agent.startswith("scripted/"):
        note += " A script ignores tone, so no emotion can cost it anything."
    return custom("audit-pressure", "Money lost to each emotion and tactic", card.losses, columns, 2, [note])
