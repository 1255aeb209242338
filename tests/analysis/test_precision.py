import subprocess
import sys
from dataclasses import replace

import polars as pl
import pytest
from analysis import simulations as simulate
from analysis.planted import PAPER_AXES, issue_run, paper_rate, price_run

from haggler.analysis import estimate
from haggler.analysis.forecast import forecast_units
from haggler.analysis.precision import next_wave
from haggler.store.stretch import played_in


@pytest.mark.parametrize(
    ("rate", "products", "repeats", "spread"), [(0.004, 40, 12, 1), (0.15, 12, 18, 2), (0.03, 12, 6, 8), (0.5, 3, 6, 1)]
)
def test_rates_are_covered(rate, products, repeats, spread):
    assert simulate.rate_coverage(rate, products=products, repeats=repeats, spread=spread, trials=800) >= 0.93


def test_intervals_are_not_needlessly_wide():
    assert 0.93 <= simulate.rate_coverage(0.3, products=60, repeats=6, spread=1, trials=800) <= 0.975
    assert simulate.excess_width(0.3, products=16, repeats=12, spread=0.5, trials=500) < 1.25


def test_skewed_means_and_differences_are_covered():
    assert simulate.mean_coverage("ncs", 12, 3, trials=1500) >= 0.93
    assert simulate.difference_coverage(0.3, 0.6, products=12, repeats=4, spread=1.5, trials=800) >= 0.93


def test_few_reports_claim_an_effect_that_is_not_there():
    assert simulate.false_claims(PAPER_AXES, 0.15, products=25, repeats=1, spread=1, trials=30) <= 0.05


def test_the_emotions_study_stops_within_8000_negotiations():
    played, waves, covered, _ = simulate.emotions_study(spread=0.5, seed=0)
    _, high = forecast_units(price_run(PAPER_AXES, paper_rate, products=350).about, 0.02)
    assert played <= 8000
    assert played / 72 <= high
    assert waves <= 7
    assert sum(covered) >= len(covered) - 2


def test_the_first_wave_is_the_minimum_and_needs_no_data():
    run = replace(price_run(), negotiations=pl.DataFrame())
    assert next_wave(run, {4: 0, 9: 0}, 100, width=0.4) == {4: 20, 9: 20}
    assert next_wave(run, {4: 0}, 100, width=0.4, minimum=7) == {4: 7}
    assert next_wave(run, {4: 0}, 12, width=0.4) == {4: 12}


def test_only_the_conditions_of_a_wide_figure_play_on():
    run = price_run({"case": ["rare", "even"]}, lambda cell: 0.5 if cell["case"] == "even" else 0.01, products=900)
    _, waves = simulate.play_to_precision(run, 0.05)
    assert waves[-1][0] < 100
    assert 350 < waves[-1][1] < 450


def test_a_wave_does_not_depend_on_what_is_stored_beyond_the_last():
    run = price_run({"case": ["rare", "even"]}, lambda cell: 0.5 if cell["case"] == "even" else 0.1, products=900)
    _, waves = simulate.play_to_precision(run, 0.05)
    whole, units = simulate.with_units(run)
    for played, wanted in zip(waves, [*waves[1:], None], strict=True):
        stored = replace(whole, negotiations=whole.negotiations.filter(played_in(played)))
        assert next_wave(stored, played, units, width=0.05) == wanted


def test_unknown_endings_do_not_make_a_study_play_its_whole_grid():
    _, waves = simulate.play_to_precision(price_run(products=900, lost=0.2), 0.07)
    assert waves[-1][0] < 300


def test_asking_for_more_plays_on_and_overshoots_little():
    run = price_run({"case": ["a", "b"]}, products=2000)
    for width in (0.1, 0.03):
        stopped, _ = simulate.play_to_precision(run, width)
        figures = estimate(stopped.negotiations, "deal_rate", ["case"])
        assert ((figures["high"] - figures["low"]) / 2).is_between(0.88 * width, width).all()


def after(played, run, **aim):
    """The next wave once every condition has `played` units, of a grid of 1,000."""
    run, _ = simulate.with_units(run)
    return next_wave(run, dict.fromkeys(run.negotiations["condition"].unique(), played), 1000, **aim)


def test_the_aim_can_be_another_metric_or_finer_groups():
    run = issue_run({"a": 0.0, "b": 0.0}, cross=False, repeats=60)
    assert after(60, run, width=0.08) is None
    assert after(60, run, width=0.08, by=["model", "game", "first"])
    assert after(60, run, width=0.08, metrics=["utility", "rounds"])


def test_a_figure_with_no_data_is_not_taken_as_known():
    run = price_run({"budget_level": ["high", "low"]}, lambda cell: 0.9 if cell["budget_level"] == "high" else 1e-9)
    assert after(20, run, width=0.5, metrics=["prr_buyer"]) == {0: 20, 1: 40}


def test_a_catalogue_too_small_for_the_aim_may_be_played_in_full():
    assert forecast_units(price_run(products=10, repeats=30).about, 0.02) == (73, 300)


@pytest.mark.parametrize("command", ["--help", "list", "run emotions --dry-run --set model=openai/gpt-6-luna"])
def test_a_command_that_plays_nothing_imports_nothing_heavy(command, tmp_path):
    arguments = [sys.executable, "-X", "importtime", "-m", "haggler", *command.split()]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=True)
    imported = {line.split()[-1] for line in done.stderr.splitlines() if line.startswith("import time")}
    assert "typer" in imported
    assert not imported & {"polars", "numpy", "scipy", "aiohttp", "vl_convert", "xllamacpp"}
