import re
import statistics
from dataclasses import replace
from functools import cache

import msgspec
import polars as pl
import pytest
from analysis.planted import PAPER_AXES, issue_run, paper_rate, price_run

from haggler import report
from haggler.errors import InputError

MOODS = {"buyer_emotion": ["neutral", "anger"]}
NOT_A_NUMBER = re.compile(r"(?<![a-z])(?:nan|inf)(?![a-z])", re.IGNORECASE)


def described(run, **about):
    return replace(run, about=msgspec.structs.replace(run.about, **about))


@pytest.fixture(scope="module")
def paper():
    return price_run({"model": ["a", "b"]} | PAPER_AXES, paper_rate, products=40, full=True, lost=0.01)


@pytest.fixture(scope="module")
def tables(paper):
    return report.all_tables([paper])


def test_the_findings_answer_the_papers_four_questions(paper):
    text = "\n".join(report.findings([paper]))
    assert "Compared with a neutral buyer, happiness raised the deal rate" in text
    assert "anger raised the pace of concession" in text
    assert "The buyer's emotion matters more to the deal rate" in text
    assert "Every model moved the same way" in text
    assert "No effect of model on the deal rate was established" in text
    assert "The deal rate could be from" in text


def test_models_means_are_averaged_with_their_standard_deviation(paper, tables):
    deals = paper.negotiations.filter(buyer_emotion="fear", outcome="deal").group_by("model").agg(pl.mean("prr_buyer"))
    figure = tables["across-models-buyer-emotion"].frame.filter(buyer_emotion="fear", metric="prr_buyer")
    expected = statistics.mean(deals["prr_buyer"]), statistics.stdev(deals["prr_buyer"])
    assert figure["value", "sd"].row(0) == pytest.approx(expected, abs=5e-4)


def test_published_figures_stand_only_beside_a_matching_study(tables):
    anger = tables["published-buyer-emotion"].frame.filter(buyer_emotion="anger", metric="deal_rate")
    assert anger["source"].to_list() == ["this run", "published"]
    assert anger["value", "low"].row(1) == (0.0039, None)
    rows = [[cell.text for cell in row[:4]] for row in tables["published-model"].rows]
    assert ["GPT-4o-mini", "published", "", "12.53%"] in rows
    assert not [name for name in report.all_tables([price_run(MOODS, full=True)]) if "published" in name]


def test_an_unknown_cost_is_not_taken_as_nothing(tables):
    assert [row[-1].text for row in tables["cost"].rows] == ["unknown", "$6.34"]
    assert "at least $6.34" in tables["cost"].notes[0]


def test_the_check_for_nan_finds_it_in_any_format():
    assert NOT_A_NUMBER.findall("x,NaN\n| nan% | [−inf, 1] tenant, financial") == ["NaN", "nan", "inf"]


@pytest.mark.parametrize("format", ["json", "csv", "markdown", "latex"])
def test_every_table_has_every_format(tables, format):
    assert all(len(row) == len(table.header) for table in tables.values() for row in table.rows)
    text = report.render(tables.values(), format)
    assert NOT_A_NUMBER.findall(text) == []
    assert all((table.title if format == "markdown" else name) in text for name, table in tables.items())


def test_the_issue_game_has_the_papers_tables():
    cross, alone = (issue_run({"a": 1.0, "b": -1.0}, cross=cross) for cross in (True, False))
    assert {"cross-play", "ranking", "head-to-head", "payoffs-by-game-type", "conduct"} <= set(
        report.all_tables([cross])
    )
    assert {"self-play", "efficiency", "qualifier", "published-model"} & set(report.all_tables([alone])) == {
        "self-play",
        "efficiency",
    }
    assert report.findings([cross])[0].startswith("a is the strongest.")


@pytest.mark.parametrize(("study", "table"), [("self-play", "published-model"), ("qualifier", "qualifier")])
def test_a_papers_design_is_known_under_any_name(play, study, table):
    run = play(study, set={"model": "scripted/conceder", "repeats": 1, "max_rounds": 2, "agents.beliefs": False})
    assert {"published-model", "qualifier"} & set(report.all_tables([described(run.results, name="mine")])) == {table}


def test_a_model_qualifies_with_one_agreement_in_ten():
    run = issue_run({"a": 0.0}, cross=False)
    outcomes = {"yes": ["deal"] + ["deadlock"] * 9, "no": ["deadlock"] * 10, "too few games": ["deadlock", "error"] * 5}
    rows = [
        {"landlord_model": name, "tenant_model": name, "outcome": each} for name in outcomes for each in outcomes[name]
    ]
    frame = pl.DataFrame(rows).with_columns(soft_agreement=pl.col("outcome") == "deal", n_issues=1)
    table = report.all_tables([described(replace(run, negotiations=frame), axes={})])["qualifier"]
    assert {row[0].text: row[-1].text for row in table.rows} == {name: name for name in outcomes}


@pytest.mark.parametrize("stored", [True, False])
def test_the_price_game_is_won_by_the_side_with_more_surplus(play, stored):
    """A hardliner concedes nothing, so it has all the surplus of every deal. Format 1 stored no winner."""
    models = ["scripted/hardliner", "scripted/conceder"]
    run = play({"game": "price", "sample": 5, "budget": "high", "model": models, "pairing": "cross"}).results
    if not stored:
        run = replace(run, negotiations=run.negotiations.with_columns(buyer_win=None, seller_win=None))
    wins = report.all_tables([run])["by-agent"].frame.filter(metric="win")
    assert dict(wins["agent", "value"].rows()) == {"scripted/hardliner": 1, "scripted/conceder": 0}


def test_runs_of_one_study_on_different_models_become_one():
    runs = [price_run({"model": [model]} | MOODS, full=True) for model in ("x", "y")]
    by_model = report.all_tables(runs)["by-model"].frame.filter(metric="deal_rate")
    assert by_model["model", "n"].rows() == [("x", 40), ("y", 40)]


def test_other_runs_stand_side_by_side():
    runs = [price_run(), price_run(seed=1), issue_run({"a": 0.0}, cross=False)]
    assert {"runs", "planted-1.overall", "planted-2.overall", "self-play.overall"} <= set(report.all_tables(runs))
    assert report.summary(runs, ["repeat"])[0].header[:2] == ["Run", "Repeat"]


def test_early_stops_and_partial_runs_are_told_apart():
    run = described(price_run(), planned=500, precision=0.2)
    assert "The run is incomplete: 20 of 500 negotiations have ended." in report.findings([run])
    assert "Single cells and prices are known less well" in report.findings([described(run, stopped_early=True)])[-1]


@cache
def awkward_runs():
    grid = price_run({"model": ["a", "b"]} | PAPER_AXES, products=2, full=True)
    cross, frame = issue_run({"a": 0.0, "b": 0.0, "c": 0.0}, repeats=1), grid.negotiations
    bare = pl.DataFrame({"id": ["a", "b"], "outcome": ["deal", "unknown"], "rounds": [2, 1], "value": ["x", None]})
    lost = pl.when(pl.col("buyer_emotion") == "neutral").then(pl.lit("error")).otherwise("outcome")
    return {
        "nothing yet": replace(grid, negotiations=frame[:0]),
        "one negotiation": replace(grid, negotiations=frame[:1]),
        "scattered": replace(grid, negotiations=frame.sample(9, seed=1)),
        "only errors": replace(grid, negotiations=frame.with_columns(outcome=pl.lit("error"))),
        "a level of errors": replace(grid, negotiations=frame.with_columns(outcome=lost)),
        "no deals": price_run(MOODS, lambda cell: 1e-9, full=True),
        "bare transcripts": described(replace(grid, negotiations=bare), source="scored", axes={}),
        "part of cross-play": replace(cross, negotiations=cross.negotiations.sample(7, seed=0)),
        "no agreements": issue_run({"a": 0.0, "b": 0.0}, agreement=0),
    }


@pytest.mark.parametrize("name", list(awkward_runs()))
def test_an_awkward_run_still_gets_a_report(name, tmp_path):
    run = awkward_runs()[name]
    assert report.write_report([run], tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8") + report.render(report.summary([run]), "markdown")
    assert NOT_A_NUMBER.findall(page) == []
    assert [word for word in ("None", "undefined", "null") if word in page] == []
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]


def test_a_chart_is_saved_by_its_ending(tmp_path):
    chart = report.all_charts([price_run(MOODS)])["rates"]
    for name, start in (("a.svg", b"<svg"), ("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF")):
        chart.save(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    with pytest.raises(InputError, match=r"\.svg, \.png or \.pdf"):
        chart.save(tmp_path / "a.gif")
