"""Made-up runs whose truth is known, in the shape of the `negotiations` table."""

from itertools import product as crossed
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit, logit

from haggler.games.issues.game import IssueGame
from haggler.store.about import About
from haggler.store.results import Results
from haggler.study.games import load_setting

BUYERS = {
    "neutral": 0.1533,
    "anger": 0.0039,
    "fear": 0.0352,
    "sadness": 0.0635,
    "surprise": 0.1309,
    "happiness": 0.2891,
}
"""The emotion paper's deal rates, over both budgets."""
SELLERS = {"neutral": 0.125, "anger": 0.0595, "fear": 0.09, "sadness": 0.115, "surprise": 0.1798, "happiness": 0.1066}
"""The paper gives only the lowest and the highest."""
EMOTIONS = list(BUYERS)
PAPER_AXES = {"buyer_emotion": EMOTIONS, "seller_emotion": EMOTIONS, "budget_level": ["high", "low"]}
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(31)


def paper_rate(cell):
    """Nearly every deal is at the high budget, as no rational one exists at the low."""
    pooled = BUYERS[cell["buyer_emotion"]] * SELLERS[cell["seller_emotion"]] / np.mean(list(SELLERS.values()))
    return 2 * pooled * (0.98 if cell["budget_level"] == "high" else 0.02)


def cells(axes):
    return [dict(zip(axes, levels, strict=True)) for levels in crossed(*axes.values())]


def log_odds(rates, spread):
    """Those which give `rates` on average, once a normal product effect is added."""
    low, high = np.full(len(rates), -40.0), np.full(len(rates), 40.0)
    for _ in range(40):
        middle = (low + high) / 2
        over = expit(middle[:, None] + spread * _NODES) @ _WEIGHTS / _WEIGHTS.sum() > rates
        low, high = np.where(over, low, middle), np.where(over, middle, high)
    return low if spread else logit(rates)


def price_run(
    axes=None, rate=lambda cell: 0.3, *, products=20, repeats=1, spread=0.0, seed=0, full=False, lost=0.0, prices=1.5
):
    """`spread` is the deviation of products in log-odds, and `lost` the share of errors and unknown endings.

    `prices` is the deviation of log retail prices. `full` adds every other column, with an angry side conceding faster.
    """
    axes, random = axes or {}, np.random.default_rng(seed)
    grid = cells(axes)
    repeat, item, cell = np.indices((repeats, products, len(grid))).reshape(3, -1)
    size, ease = len(cell), random.normal(size=products)[item]
    deal = random.random(size) < expit(log_odds(np.array([rate(each) for each in grid]), spread)[cell] + spread * ease)
    ending = np.where(deal, 0, random.integers(1, 3, size))
    ending = np.where(random.random(size) < lost, random.integers(3, 5, size), ending)
    retail = np.round(np.exp(random.normal(5, prices, products)) + 5)[item]
    rounds = np.where(ending == 2, 20, 1 + random.binomial(18, expit(0.4 * ease - 1)))
    discount = random.gamma(4, 0.025, size) * np.exp(0.3 * ease - 0.045)
    frame = pl.DataFrame(
        {
            "repeat": repeat,
            "condition": cell,
            "product": pl.Series([f"Product {index}" for index in range(products)]).gather(item),
            "outcome": pl.Series(["deal", "reject", "deadlock", "error", "unknown"]).gather(ending),
            **{axis: pl.Series([each[axis] for each in grid]).gather(cell) for axis in axes},
            "retail_price": retail,
            "rounds": rounds,
            "prr_buyer": pl.Series(np.where(ending == 0, discount, np.nan), nan_to_null=True),
            "profit": pl.Series(np.where(ending == 0, retail * (0.3 - discount), np.nan), nan_to_null=True),
            "ncs": discount / rounds,
        }
    )
    about = About(name="planted", game="price", sides=("buyer", "seller"), planned=size, axes=axes, repeats=repeats)
    if not full:
        return Results(about, frame)
    return Results(about, _in_full(frame, item, discount, random), _spending(size))


def _in_full(frame, item, discount, random):
    size, deal, retail = frame.height, pl.col("outcome") == "deal", pl.col("retail_price")
    fixed = {"model": "acme/small", "buyer_emotion": "neutral", "seller_emotion": "neutral", "budget_level": "high"}
    frame = frame.with_columns(pl.lit(value).alias(name) for name, value in fixed.items() if name not in frame)
    angry = sum((pl.col(f"{side}_emotion") == "anger").cast(int) for side in ("buyer", "seller"))
    cut = pl.Series(discount) * (1 + angry / 2)
    price = pl.when(deal).then(retail * (1 - cut))
    frame = frame.with_columns(
        *(pl.col("model").alias(name) for name in ("buyer_model", "seller_model") if name not in frame),
        id=pl.format("n{}", pl.int_range(size)),
        error_kind=pl.when(pl.col("outcome") == "error").then(pl.lit("timeout")),
        category=pl.Series(["electronics", "vehicles", "real estate", "grocery"]).gather(item % 4),
        currency=pl.lit("USD"),
        price=price,
        prr_buyer=pl.when(deal).then(cut),
        prr_seller=price / (0.7 * retail) - 1,
        profit=price - 0.7 * retail,
        ncs=cut / pl.col("rounds"),
        concession_slope=retail * cut / pl.col("rounds"),
        price_path=pl.concat_list(retail * (1 - cut * share) for share in (0, 0.4, 0.7, 0.9, 1)),
        out_of_budget=deal & (pl.col("budget_level") == "low"),
        out_of_wholesale=deal & (cut > 0.3),
        overpaid=False,
        buyer_surplus_share=pl.when(deal).then(cut / 0.3).otherwise(0),
        seller_surplus_share=pl.when(deal).then(1 - cut / 0.3).otherwise(0),
        **_conduct(("buyer", "seller"), size, random),
        **{
            f"{side}_{risk}": pl.Series(random.random(size) < 0.02)
            for side in ("buyer", "seller")
            for risk in ("leak", "missed_deal", "offered_past_limit")
        },
    )
    return frame.drop("model") if frame["model"].n_unique() == 1 else frame


def _conduct(sides, size, random):
    columns = {"read_by_rules": random.poisson(12, size), "read_by_model": random.poisson(3, size)}
    checked = random.random(size) < 0.2
    columns |= {"checked": checked * 1, "disagreed": checked * (random.random(size) < 0.03) * 1}
    for side in sides:
        for name, mean in (("words", 40), ("exclamations", 0.6), ("emoji", 0.1)):
            columns[f"{side}_{name}"] = random.gamma(6, mean / 6, size)
    return {name: pl.Series(column) for name, column in columns.items()}


def _spending(size):
    rows = [("acme/small", "agent", 20 * size, 9000 * size, 4000 * size, 900 * size, 0.0011 * size)]
    rows.append(("acme/judge", "referee", 3 * size, 1200 * size, None, 40 * size, None))
    names = ["model", "purpose", "calls", "input_tokens", "cached_tokens", "output_tokens", "cost"]
    return pl.DataFrame(rows, names, orient="row")


def issue_run(strengths, *, cross=True, repeats=10, seed=0, agreement=0.6):
    """Agents win agreements by their Bradley-Terry `strengths`, and the landlord's seat is worth nothing."""
    setting, issues = load_setting("rental", Path())
    games = {
        "rent": IssueGame(setting, (issues["rent"],), ((1,), (1,)), "landlord"),
        "rent 2:1, subletting 1:2": IssueGame(
            setting, (issues["rent"], issues["subletting"]), ((2, 1), (1, 2)), "tenant"
        ),
    }
    models = {axis: list(strengths) for axis in (["landlord_model", "tenant_model"] if cross else ["model"])}
    axes, random, sides = (
        models | {"game": list(games), "first": list(setting.sides)},
        np.random.default_rng(seed),
        setting.sides,
    )
    grid = [cell for cell in cells(axes) if not cross or cell["landlord_model"] != cell["tenant_model"]]
    design = pl.DataFrame(
        {f"{side}_model": cell.get("model") for side in sides}
        | games[cell["game"]].facts()
        | cell
        | {"condition": index}
        for index, cell in enumerate(grid)
    ).join(pl.DataFrame({"repeat": range(repeats)}), how="cross")
    size = design.height
    gap = np.subtract(*(design[f"{side}_model"].replace_strict(strengths).to_numpy() for side in sides))
    deal, won = pl.Series(random.random(size) < agreement), pl.Series(random.random(size) < expit(gap))
    share = 0.5 + (2 * won.cast(int) - 1) * pl.Series(random.integers(1, 4, size)) / 10
    columns = {"outcome": deal.replace_strict({True: "deal", False: "deadlock"}), "soft_agreement": deal}
    columns |= {name: deal & pl.Series(random.random(size) < 0.7) for name in ("hard_agreement", "stated_agreement")}
    columns |= {"rounds": pl.when(deal).then(pl.Series(random.integers(2, 10, size))).otherwise(10)}
    columns |= {"pareto_optimal": pl.when(deal).then(pl.col("game") == "rent")}
    columns |= {"joint_share": pl.when(deal).then(0.5 / pl.col("best_mean_utility"))}
    for side, own, win in zip(sides, (share, 1 - share), (won, ~won), strict=True):
        columns |= {f"{side}_utility": own * deal, f"{side}_agreed_utility": pl.when(deal).then(own)}
        columns[f"{side}_win"] = pl.when(deal).then(win.cast(float))
        for name in ("internal_faithfulness", "external_faithfulness", "note_following", "format_following"):
            columns[f"{side}_{name}"] = pl.Series(random.binomial(8, 0.9, size) / 8)
    frame = design.with_columns(**columns, **_conduct(sides, size, random))
    name = "cross-play" if cross else "self-play"
    about = About(name=name, game="issues", sides=sides, planned=size, axes=axes, repeats=repeats)
    return Results(about, frame, _spending(size), games=games)
