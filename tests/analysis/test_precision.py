import subprocess
import sys
from dataclasses import replace

import polars as pl
import pytest
from analysis import simulations as simulate
from analysis.planted import PAPER_AXES, issue_run, paper_rate, price_run

from haggler.analysis.dataset import Dataset
from haggler.analysis.forecast import forecast_units
from haggler.analysis.precision import units_wanted, widest


@pytest.mark.parametrize(
    ("rate", "products", "repeats", "spread"), [(0.004, 40, 12, 1), (0.15, 12, 18, 2), (0.03, 12, 6, 8), (0.5, 3, 6, 1)]
)
def test_rates_are_covered(rate, products, repeats, spread):
    assert simulate.rate_coverage(rate, products, repeats, spread, trials=800) >= 0.93


def test_intervals_are_not_needlessly_wide():
    assert 0.93 <= simulate.rate_coverage(0.3, 60, 6, 1, trials=800) <= 0.975


def test_skewed_means_and_differences_are_covered():
    assert simulate.mean_coverage("ncs", 12, 3, trials=1500) >= 0.93
    assert simulate.difference_coverage(0.3, 0.6, 12, 4, 1.5, trials=800) >= 0.93


def test_few_reports_claim_an_effect_that_is_not_there():
    assert simulate.false_claims(PAPER_AXES, 0.15, products=25, repeats=1, spread=1, trials=30) <= 0.05


def test_the_emotions_study_stops_within_a_sixth_of_its_grid():
    played, waves, covered = simulate.emotions_study(spread=0.5, seed=0)
    low, high = forecast_units(price_run(PAPER_AXES, paper_rate, products=350).about, 0.02)
    assert played <= 12_600
    assert low <= played / 72 <= high
    assert waves <= 6
    assert sum(covered) >= len(covered) - 1


def test_the_first_wave_is_the_minimum_and_needs_no_data():
    run = replace(price_run(), negotiations=pl.DataFrame())
    assert units_wanted(run, width=0.4, played=0) == 20
    assert units_wanted(run, width=0.4, minimum=7, played=0) == 7


def test_asking_for_more_plays_on_and_overshoots_little():
    run = price_run({"case": ["a", "b"]}, products=2000)
    for width in (0.1, 0.03):
        stopped, _ = simulate.play_to_precision(run, width)
        assert 0.88 * width < widest(Dataset(stopped)) <= width


def test_the_aim_can_be_another_metric_or_finer_groups():
    run = issue_run({"a": 0.0, "b": 0.0}, cross=False, repeats=60)
    assert units_wanted(run, width=0.08, played=60) == 0
    assert units_wanted(run, width=0.08, by=["model", "game", "first"], played=60) > 0
    assert units_wanted(run, width=0.08, metrics=["utility", "rounds"], played=60) > 0


def test_a_figure_with_no_data_is_not_taken_as_known():
    run = price_run({"budget_level": ["high", "low"]}, lambda cell: 0.9 if cell["budget_level"] == "high" else 1e-9)
    assert units_wanted(run, width=0.5, metrics=["prr_buyer"], played=20) == 20


def test_a_catalogue_too_small_for_the_aim_is_forecast_in_full():
    assert forecast_units(price_run(products=10, repeats=30).about, 0.02) == (300, 300)


def test_the_forecast_and_the_package_import_nothing_heavy():
    code = (
        "import sys, haggler.report, haggler.analysis.forecast; sys.exit(bool({'polars', 'numpy'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
