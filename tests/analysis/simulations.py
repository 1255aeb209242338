"""Seeded checks of the statistics against a known truth. The tests run a few, and `benchmarks/coverage.py` all."""

from dataclasses import replace

import numpy as np
import polars as pl
from analysis.planted import BUYERS, PAPER_AXES, cells, issue_run, paper_rate, price_run

from haggler.analysis import difference, estimate
from haggler.analysis.dataset import Dataset
from haggler.analysis.effects import effects
from haggler.analysis.precision import units_wanted
from haggler.analysis.ranking import bradley_terry
from haggler.analysis.roles import role_shares


def trials_of(trials, products, **design):
    """Many runs in one frame, each with products of its own."""
    frame = price_run(products=trials * products, **design).negotiations
    return frame.with_columns(trial=pl.col("product").str.slice(len("Product ")).cast(int) // products)


def covered(figures, truth):
    """Among the intervals that were given."""
    return figures.select(((pl.col("low") <= truth) & (truth <= pl.col("high"))).mean()).item()


def rate_coverage(rate, products, repeats, spread, trials):
    frame = trials_of(trials, products, rate=lambda cell: rate, repeats=repeats, spread=spread)
    return covered(estimate(frame, "deal_rate", ["trial"]), rate)


def mean_coverage(name, products, repeats, trials, prices=1.5):
    """Discounts and NCS are skewed, and go with the product effect on deals. The truth is the mean of all trials."""
    frame = trials_of(trials, products, repeats=repeats, spread=1.0, prices=prices)
    return covered(estimate(frame, name, ["trial"]), frame[name].mean())


def difference_coverage(before, after, products, repeats, spread, trials, alike=True):
    """Unless the arms are `alike`, a product that is easy in one may be hard in the other."""
    rates = {"a": before, "b": after}
    design = {"axes": {"arm": list(rates)}, "rate": lambda cell: rates[cell["arm"]], "repeats": repeats}
    frame = trials_of(trials, products, spread=spread, **design)
    other = frame if alike else trials_of(trials, products, spread=spread, seed=1, **design)
    figures = difference(frame.filter(arm="a"), other.filter(arm="b"), "deal_rate", ["product", "repeat"], ["trial"])
    return covered(figures, after - before)


def false_claims(axes, rate, products, repeats, spread, trials):
    """The share of whole reports that claim anything when no axis has an effect."""
    design = {"products": products, "repeats": repeats, "spread": spread}
    runs = (price_run(axes, lambda cell: rate, seed=seed, **design) for seed in range(trials))
    return np.mean([effects(Dataset(run)).claims > 0 for run in runs])


def false_claims_in_cross_play(repeats, trials):
    runs = (issue_run(dict.fromkeys("abc", 0.0), repeats=repeats, seed=seed) for seed in range(trials))
    return np.mean([effects(Dataset(run)).claims > 0 for run in runs])


def play_to_precision(run, width, **aim):
    """Feeds a whole planted grid to the stopping rule. Returns what was played, and the number of waves."""
    each = len(cells(run.about.axes))
    played = waves = 0
    while True:
        so_far = replace(run, negotiations=run.negotiations[: played * each])
        more = min(units_wanted(so_far, width=width, played=played, **aim), run.about.planned // each - played)
        if not more:
            return so_far, waves
        played, waves = played + more, waves + 1


def emotions_study(spread, seed):
    """The paper's grid at precision 0.02: negotiations played, waves, and whether each main rate was covered."""
    run, waves = play_to_precision(price_run(PAPER_AXES, paper_rate, products=350, spread=spread, seed=seed), 0.02)
    hits = [
        row["low"]
        <= np.mean([paper_rate(cell) for cell in cells(PAPER_AXES) if cell[axis] == row[axis]])
        <= row["high"]
        for axis in PAPER_AXES
        for row in estimate(run.negotiations, "deal_rate", [axis]).iter_rows(named=True)
    ]
    return run.negotiations.height, waves, hits


def stopped_coverage(rate, width, conditions, spread, trials):
    """One rate, judged only at the moment the study chose to stop."""
    figures = []
    for seed in range(trials):
        run = price_run({"case": list(range(conditions))}, lambda cell: rate, products=400, spread=spread, seed=seed)
        figures.append(estimate(play_to_precision(run, width, by=[])[0].negotiations, "deal_rate"))
    return covered(pl.concat(figures), rate)


def ranking_coverage(repeats, trials):
    truth = {"a": 1.0, "b": 0.2, "c": -0.3, "d": -0.9}
    fits = pl.concat(bradley_terry(Dataset(issue_run(truth, repeats=repeats, seed=seed)))[0] for seed in range(trials))
    return covered(fits, pl.col("agent").replace_strict(truth))


def share_coverage(products, trials):
    grid = np.array([paper_rate(cell) for cell in cells(PAPER_AXES)]).reshape(len(BUYERS), -1, 2).mean(2)
    first, second = grid.mean(1).var() / grid.var(), grid.mean(0).var() / grid.var()
    truth = {"buyer_emotion": first, "seller_emotion": second, "interaction": 1 - first - second}
    runs = (price_run(PAPER_AXES, paper_rate, products=products, spread=0.5, seed=seed) for seed in range(trials))
    shares = pl.concat(role_shares(Dataset(run), ["deal_rate"])[0] for run in runs)
    return covered(shares, pl.col("source").replace_strict(truth))
