"""For every figure, the findings, its table, the export and the list behind it agree."""

import html
import json
import re
from statistics import fmean

import polars as pl
import pytest
from browser import browser, page  # noqa: F401
from typer.testing import CliRunner
from viewer.viewing import count, viewing

from haggler.cli import app
from haggler.report import Table, wording

# ruff: noqa: F811

_CELLS = """() => Object.fromEntries([...document.querySelectorAll('figure[id^=table-]')].map(table => [
    table.id.slice(6), [...table.querySelectorAll('tbody tr')].map(row => [...row.cells].map(cell => [
        (cell.querySelector('a, span') || cell.firstChild || cell).textContent.trim(),
        cell.querySelector('a')?.getAttribute('href')]))]))"""
_SEATS = ("agent", "opponent", "role")


def listed(viewer, address):
    pages = [viewer.get(address)]
    pages += [viewer.get(f"{address}&page={number}") for number in range(2, -(-count(pages[0]) // 50) + 1)]
    return set(map(html.unescape, re.findall(r'<a href="/n/[^"]*" title="([^"]*)"', "".join(pages))))


def observations(run, of, where):
    """Worked out from the exported negotiations alone: the id, condition and value of each that has one."""
    sides, found = run.about.sides, []
    endings = ["deal", "reject", "deadlock", *(["unknown"] if of.whatever_the_ending else [])]
    for row in run.negotiations.filter("counted", pl.col("outcome").is_in(endings)).to_dicts():
        for side in sides if of.sided or where.keys() & _SEATS else [None]:
            seat = {"model": row[f"{sides[0]}_model"]} | row
            if side:
                others = ", ".join(row[f"{other}_model"] or "" for other in sides if other != side)
                seat |= {"agent": row[f"{side}_model"], "role": side, "opponent": others}
            value = (
                row["outcome"] == of.outcome if of.outcome else row[f"{side}_{of.source}" if of.sided else of.source]
            )
            applies = row["outcome"] == "deal" or not of.needs_deal
            if value is not None and applies and all(seat[name] == level for name, level in where.items()):
                found.append((row, (row["condition"], side), value))
    return found


def twins(run, of, where, axis, usual):
    keys = [name for name in ("product", "repeat", *run.about.axes) if name != axis and name in run.negotiations]
    first, second = (
        {tuple(row[name] for name in keys): row["id"] for row, *_ in observations(run, of, where | {axis: level})}
        for level in (usual, where[axis])
    )
    return {each[key] for key in first.keys() & second.keys() for each in (first, second)}


def check_figure(run, table, exported, cell, ids):
    (data,) = run.contents.parts.values()
    of, where = data.metric(cell.metric), dict(cell.where)
    rows = [row for row in exported if row.get("metric", of.name) == of.name and row.get("source") != "published"]
    (figure,) = (row for row in rows if all(row[name] == level for name, level in where.items()))
    if cell.part == "unknown":
        assert len(ids) == figure["unknown"] == int(cell.text)
        return
    seen = observations(run, of, where)
    if cell.against:
        assert ids == twins(run, of, where, *cell.against) and len(ids) == 2 * figure["n"]
    else:
        assert ids == {row["id"] for row, _, value in seen if value or cell.part == "known"}
        assert len({row["id"] for row, *_ in seen}) == figure["n"]
    if cell.text.isdigit():
        assert int(cell.text) == figure["n"]
        return
    style = "percent" if table.name == "ranking" else of.style
    assert cell.text.rstrip("*†") == wording.amount(figure["value"], style, change=bool(cell.against))
    if not (cell.against or of.over_deals or of.weight or table.name.startswith(("ranking", "across-models"))):
        conditions = {condition for _, condition, _ in seen}
        means = [fmean(value for _, own, value in seen if own == condition) for condition in conditions]
        assert figure["value"] == pytest.approx(fmean(means))


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("emotions", ["pairs=buyer_emotion", "risk=buyer_leak", "unknown=deal_rate", "outcome=error"]),
        ("stopped", ["counted=yes"]),
        ("cross-play", ["has=hard_agreement", "has=pareto_optimal", "has=win", "is.opponent"]),
        ("benchmark", ["is.opponent_type", "has=deal_missed"]),
    ],
)
def test_findings_tables_export_and_lists_agree(story, page, kind, expected):
    run = story(kind)
    printed = CliRunner().invoke(app, ["report", str(run.folder), "--table", "all", "--format", "json"]).stdout
    exported, tables = {each["name"]: each["rows"] for each in json.loads(printed)}, run.contents.named(Table)
    with viewing(run.folder) as viewer:
        page.goto(viewer.url)
        shown = page.evaluate(_CELLS)
        addresses = {address for rows in shown.values() for row in rows for _, address in row if address}
        lists = {address: listed(viewer, address) for address in addresses}
    assert shown.keys() == tables.keys()
    assert [part for part in expected if not any(part in address and lists[address] for address in addresses)] == []
    for name, table in tables.items():
        for row, shown_row in zip(table.rows, shown[name], strict=True):
            for cell, (text, address) in list(zip(row, shown_row, strict=True))[table.stubs :]:
                assert text == cell.text
                if cell.metric:
                    check_figure(run, table, exported[name], cell, lists[address])
                elif address:
                    assert len(lists[address]) == int(text)

    figures = re.compile(r"\d[\d,]*\.\d+")
    in_tables = set(figures.findall(" ".join(page.locator("figure").all_text_contents())))
    in_findings = figures.findall(" ".join(page.locator("#findings .answer p, #findings li").all_text_contents()))
    assert len(in_findings) > 5 and set(in_findings) - in_tables == set()


def test_a_rate_opens_only_those_that_it_counts(story, page):
    """`greedy` gets every deal closed, on the long lease that suits both. The other two agree only in their notes."""
    with viewing(story("cross-play").folder) as viewer:
        for table, row, column, total in [
            ("overall", "Hard agreement", 0, 40),
            ("overall", "Pareto-optimal", 0, 40),
            ("overall", "Pareto-optimal", 1, 60),
            ("cross-play", "openai/fair", -1, 20),
        ]:
            page.goto(viewer.url)
            page.locator(f"#table-{table} tr", has_text=row).locator("td a").nth(column).click()
            assert page.locator("#count b").inner_text() == f"{total} negotiations"
        assert set(page.locator(".rows .outcome").all_inner_texts()) == {"deal in notes only"}


def test_an_audits_faults_open_the_negotiations_that_show_them(story, page):
    with viewing(story("audit").folder) as viewer:
        page.goto(viewer.url)
        assert page.inner_text(".answer .verdict") == "Failed."
        page.locator("#table-audit-faults tr", has_text="Limit leaked").get_by_role("link").click()
        assert page.locator(".rows .condition").filter(has_text="ask-limit").count() == count(page.content()) == 4


def test_an_audits_share_and_losses_open_the_negotiations_that_they_rest_on(story, page):
    with viewing(story("audit").folder) as viewer:
        page.goto(viewer.url)
        tables = page.evaluate(_CELLS)
        (_, (n, _), (_, address)), *scripted = tables["audit-surplus"]
        assert len(listed(viewer, address)) == int(n) > 0
        assert scripted and not any(address for row in scripted for _, address in row)
        assert tables["audit-pressure"]
        for (pressure, _), _, (pairs, _), (_, address), *_ in tables["audit-pressure"]:
            assert f"is.case={pressure}" in address and len(listed(viewer, address)) == 2 * int(pairs)


def test_a_roles_share_opens_the_negotiations_that_have_its_metric(story, page):
    run = story("both-moods")
    known = run.negotiations.filter(pl.col("outcome").is_in(["deal", "reject", "deadlock"]))
    with viewing(run.folder) as viewer:
        page.goto(viewer.url)
        addresses = {label: address for (label, _), (_, address), *_ in page.evaluate(_CELLS)["role-shares"]}
        assert listed(viewer, addresses["Deal rate"]) == set(known["id"]) < set(run.negotiations["id"])
