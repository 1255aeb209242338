from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from analysis.planted import price_run
from analysis.simulations import play_to_precision
from fakes import DESK, haggling, study

import haggler
from haggler.analysis.forecast import Bracket, forecast_units
from haggler.analysis.metrics import metric
from haggler.analysis.projection import Aim, total_of, units_to_precision
from haggler.report import live
from haggler.runner.pilot import PilotForecast, in_stages, pilot_cells

PRICES = {f"openai/{name}": {"input": 100, "output": 200} for name in ("buyer", "seller")}
PRODUCTS = [DESK | {"name": f"Desk {number}"} for number in range(100)]


def grid(**settings):
    return study(products=PRODUCTS, budget=["high", "low"], prices=PRICES, max_rounds=3, **settings)


def test_a_pilot_is_balanced_and_within_the_first_wave():
    cells = pilot_cells(72, 216, 20)
    assert len(set(cells)) == 216 and {unit for _, unit in cells} == set(range(20))
    assert set(Counter(condition for condition, _ in cells).values()) == {3}


def test_a_pilot_that_outgrows_the_first_wave_keeps_what_it_played():
    cells = pilot_cells(3, 120, 20)
    assert cells[:50] == pilot_cells(3, 50, 20)
    assert set(cells) == {(condition, unit) for condition in range(3) for unit in range(40)}


def stages(fewest, most, run, each=1.0, problem=None):
    """The sizes that a pilot tries if it always forecasts `run` negotiations of `each` dollars. Its own cost $1."""
    sizes = []

    def piloted(size):
        sizes.append(size)
        return PilotForecast(size, size, run, run, Bracket(*(each * count for count in run)), problem)

    in_stages(fewest, most, piloted)
    return sizes


def test_a_pilot_grows_to_a_share_of_the_dollars_at_the_low_end():
    run = Bracket(4010, 5000, 9000)
    assert stages(1440, 30_000, run) == [28, 84, 104]
    assert stages(1440, 30_000, run, each=0.5) == [28, 52]
    assert stages(1440, 30_000, run, problem="The cap was reached.") == [28]
    assert stages(5000, 5000, Bracket(5000, 5000, 5000)) == [100]


def test_a_pilot_too_small_to_rule_out_a_short_run_still_takes_a_first_look():
    assert stages(80, 3000, Bracket(80, 1500, 3000)) == [2, 6, 18, 20]


def test_the_likely_figure_is_the_one_closest_to_most_studies():
    pilot, design = pl.DataFrame({"condition": [0, 0], "cost": [2, 2]}), pl.DataFrame({"condition": [0]})
    units = np.array([[100.0]] * 7 + [[200], [300], [400], [500], [600], [700], [800], [900]])
    low, likely, high = total_of(pilot, design, "cost", units)
    assert (low, high) == (200, 1800) and likely == pytest.approx(200, rel=0.05)


def made_up(run, size, width):
    """The units of each made-up study, from the first `size` negotiations of a planted run with no axes."""
    pilot, aim = replace(run, negotiations=run.negotiations[:size]), Aim(width, [metric("deal_rate")], None, None)
    products = run.about.planned // run.about.repeats
    return units_to_precision(pilot, pl.DataFrame({"condition": [0]}), products, 5000, aim)[:, 0]


def test_a_large_pilot_forecasts_the_size_that_the_binomial_gives():
    run = price_run(rate=lambda cell: 0.2, products=1, repeats=400)
    rate = (run.negotiations["outcome"] == "deal").mean()
    assert np.median(made_up(run, 400, 0.03)) == pytest.approx(rate * (1 - rate) * (1.96 / 0.03) ** 2, rel=0.12)


def test_a_result_that_the_pilot_never_saw_may_still_happen():
    units = made_up(price_run(rate=lambda cell: 1e-9, products=1, repeats=4), 4, 0.03)
    assert units.max() > 500  # With no deal at all it would take 55.


@pytest.mark.parametrize("width", [0.02, 0.05, 0.2])
@pytest.mark.parametrize("products", [1, 60, 300])
@pytest.mark.parametrize("rates", [[1e-9], [0.01] * 6, [1e-9, 1 - 1e-9], [1e-9] * 5 + [0.3]])
def test_no_run_stops_below_the_low_end_of_the_dry_run(rates, products, width):
    axes, aim = {"case": list(range(len(rates)))}, {"by": [], "minimum": 2}
    run = price_run(axes, lambda cell: rates[cell["case"]], products=products, repeats=300 // products)
    played, _ = play_to_precision(run, width, **aim)
    assert forecast_units(run.about, width, **aim)[0] * len(rates) <= played.negotiations.height


def test_the_low_end_of_the_dry_run_is_the_rule_of_three():
    about = price_run({"case": ["a", "b"]}, products=300).about
    assert forecast_units(about, 0.02)[0] == 73
    assert forecast_units(about, 0.02, by=[])[0] == 36


def test_the_run_reuses_the_pilot_and_costs_what_it_forecast(serve, play):
    server = serve(haggling)
    expected = haggler.pilot(grid(), "out", progress=False)
    assert (expected.played, expected.negotiations.likely, haggler.forecast(grid(), "out").done) == (4, 200, 4)
    calls = play(grid(), "out").calls
    assert len(server.requests) == calls.height
    assert expected.spent <= 0.03 * calls["cost"].sum()
    assert expected.dollars.likely == pytest.approx(calls["cost"].sum(), rel=0.25)


def test_a_pilot_allows_for_precision(serve, play):
    serve(haggling)
    aimed = study(prices=PRICES, max_rounds=3, repeats=5000, precision={"width": 0.09, "minimum": 100})
    expected = haggler.pilot(aimed, "out", progress=False)
    assert expected.played == 2 and 100 <= expected.negotiations.likely < 200


def test_the_run_reuses_every_stage_of_a_pilot(serve, play):
    server = serve(haggling)
    aimed = grid(precision={"width": 0.02}, repeats=2)
    expected = haggler.pilot(aimed, "out", progress=False)
    assert expected.played > 2  # The first stage is 2% of 146.
    calls = play(aimed, "out").calls
    assert len(server.requests) == calls.height


def test_a_pilot_keeps_to_the_cap(serve, play):
    serve(haggling)
    expected = haggler.pilot(grid(repeats=10), "out", max_cost=3, progress=False)
    assert 2 <= expected.played < 46 and expected.problem and haggler.load("out").calls["cost"].sum() <= 3


def test_an_unknown_price_is_not_forecast_as_zero(serve, play):
    serve(haggling)
    expected = haggler.pilot(grid() | {"prices": {}}, "out", progress=False)
    assert expected.dollars is None and expected.calls.likely > 1000 and "unknown" in str(expected)


def test_a_small_study_has_no_pilot(play):
    with pytest.raises(haggler.InputError, match="only 20 negotiations"):
        haggler.pilot(study(repeats=20))


def test_the_live_display_projects_the_total(serve, play, monkeypatch, capsys):
    serve(haggling)
    monkeypatch.setattr(live, "_LOG_SECONDS", -1)
    total = play(study(repeats=40, prices=PRICES, max_rounds=3), concurrency=4, progress=True).calls["cost"].sum()
    first = next(line for line in capsys.readouterr().err.splitlines() if line.endswith("in all"))
    assert first.startswith("20/40 done")
    assert float(first.split("about $")[1].split()[0]) == pytest.approx(total, rel=0.1)
