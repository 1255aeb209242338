import csv
import io
import json
from dataclasses import replace

import polars as pl
import pytest
from analysis.planted import issue_run, price_run
from rich.console import Console

from haggler import report
from haggler.errors import InputError

HOSTILE = "=1+1 [red]x[/red] \x1b[2J<b>50% & $5_{a}|\\input{x}\n[a](b)"


def run_of(**columns):
    return replace(price_run(), negotiations=pl.DataFrame(columns))


@pytest.fixture
def tables():
    endings = ["deal", "deal", "reject", "reject", "deadlock", "error", "unknown", "deal"]
    run = run_of(outcome=endings, team=["a"] * 7 + [HOSTILE], prr_buyer=[0.1, 0.3, *[None] * 5, 0.5])
    return report.summary([run], ["team"])


def printed(tables, width=80):
    console = Console(width=width, file=io.StringIO())
    for table in tables:
        console.print(table)
    return console.file.getvalue()


def test_json_and_csv_hold_numbers_with_their_n_and_interval(tables):
    (table,) = json.loads(report.render(tables, "json"))
    rows = list(csv.DictReader(io.StringIO(report.render(tables, "csv"))))
    expected = {"value": 0.4, "low": 0.0591, "high": 0.8634, "n": 5, "errors": 1, "unknown": 1, "most": 4 / 7}
    for each in (table["rows"], rows):
        (row,) = (row for row in each if (row["team"], row["metric"]) == ("a", "deal_rate"))
        assert {name: float(row[name]) for name in expected} == pytest.approx(expected, abs=1e-4)
    assert table["rows"][0]["team"] == HOSTILE
    assert rows[0]["team"] == f"'{HOSTILE}"


def test_markdown_keeps_a_row_on_one_line_and_text_as_text(tables):
    lines = report.render(tables, "markdown").splitlines()
    assert lines[2].startswith("| Team | n | Deals | Deal rate |")
    assert r"[2J\<b\>50% \& \$5\_{a}\|\\input{x} [a]\(b) |" in lines[4]
    assert lines[5].startswith("| a | 5 | 2 | 40.0% [5.9, 86.3], 1 unknown |")
    assert lines[5].endswith("| 1 | 1 (28.6–57.1) |")


def test_latex_is_booktabs_in_ascii_with_text_escaped(tables):
    latex = report.render(tables, "latex")
    assert r"\textless{}b\textgreater{}50\% \& \$5\_\{a\}\textbar{}\textbackslash{}input\{x\}" in latex
    assert latex.isascii()
    assert [rule for rule in ("toprule", "midrule", "bottomrule") if rule not in latex] == []
    assert {line.count(" & ") for line in latex.splitlines() if line.endswith(r"\\")} == {len(tables[0].header) - 1}


def test_a_terminal_gets_no_markup_or_control_codes(tables):
    text = printed(tables, 200)
    assert "[red]x[/red]" in text
    assert "\x1b" not in text


@pytest.mark.parametrize("width", [60, 80, 100])
def test_no_figure_is_cut_to_fit_a_terminal(width):
    tables = report.summary([issue_run({"anthropic/claude-haiku-5-5": 0.0, "b": 0.0})], ["agent", "first"])
    text = printed(tables, width)
    assert all(cell.text in text and cell.detail in text for row in tables[0].rows for cell in row)


def test_a_cell_knows_its_negotiations(tables):
    cells = dict(zip(tables[0].header, tables[0].rows[1], strict=True))
    assert [(cells[name].where, cells[name].metric, cells[name].part) for name in ("n", "Reject rate", "Deals")] == [
        ({"team": "a"}, "deal_rate", "known"),
        ({"team": "a"}, "reject_rate", "shown"),
        ({"team": "a"}, "prr_buyer", "known"),
    ]


def test_each_rate_shows_its_own_unknowns():
    run = run_of(
        outcome=["deal"] * 5 + ["unknown"],
        budget_level=["high"] * 3 + ["low"] * 3,
        buyer_leak=[True, None, None, False, None, None],
        seller_bluff=[False] * 6,
    )
    tables = report.all_tables([replace(run, about=price_run({"budget_level": ["high", "low"]}).about)])
    assert tables["risks"].header[-2:] == ["n", "Unknown"]
    assert {row[0].text: (row[-2].text, row[-1].text) for row in tables["risks"].rows} == {
        "Buyer: leaked its limit": ("2", "4"),
        "Seller: stated a false limit": ("6", "0"),
    }
    assert "Unknown for every negotiation: Over budget; Below cost" in tables["risks"].notes[0]
    high = dict(zip(tables["risks-by-budget-level"].header, tables["risks-by-budget-level"].rows[0], strict=True))
    assert high["Buyer: leaked its limit"].detail.endswith("n=1, 2 unknown")
    assert "unknown" not in high["Seller: stated a false limit"].detail


def test_too_little_data_is_marked(tables):
    assert tables[0].rows[0][3].text == "100.0%†"
    assert any(note.startswith("† Too little data") for note in tables[0].notes)


def test_a_notebook_shows_escaped_html(tables):
    assert "&lt;b&gt;50% &amp;" in tables[0]._repr_html_()


def test_unknown_names_get_the_nearest(tables):
    with pytest.raises(InputError, match="Did you mean 'buyer_emotion'"):
        report.summary([price_run(full=True)], ["buyer_emotions"])
    with pytest.raises(InputError, match="Did you mean 'latex'"):
        report.render(tables, "tex")
    with pytest.raises(InputError, match="Did you mean 'by-team'"):
        report.pick({table.name: table for table in tables}, "by_team")


def test_groups_come_in_the_studys_order():
    (table,) = report.summary([price_run({"max_rounds": [20, 5, 10]})], ["max_rounds"])
    assert [row[0].text for row in table.rows] == ["20", "5", "10"]


def test_a_comparison_says_what_was_left_unpaired():
    axes = {"budget_level": ["high", "low"]}
    a, b = price_run(axes, lambda cell: 0.1, products=50), price_run(axes, lambda cell: 0.7, products=45, seed=1)
    overall, by_budget = report.comparison(a, b)
    assert "90 pairs" in overall.notes[0]
    assert "Left unpaired: 10 of the first run and 0 of the second." in overall.notes[0]
    assert overall.rows[0][3].text.endswith("pts*")
    assert [row[0].text for row in by_budget.rows] == ["high", "low"]
