"""The price game's sections, which follow the four questions of the emotion paper."""

from pathlib import Path
from typing import cast

import numpy as np
import polars as pl

from haggler.analysis.dataset import Dataset
from haggler.analysis.effects import Effects
from haggler.analysis.estimates import FEWEST_PRODUCTS, WIDEST_SPAN, estimate
from haggler.analysis.intervals import TOO_FEW
from haggler.analysis.layout import has, varies
from haggler.analysis.metrics import per_side
from haggler.analysis.roles import concession_against_deals
from haggler.core.events import Row
from haggler.core.metric import Metric
from haggler.core.money import money
from haggler.games.price.rules import PriceRules
from haggler.report import plots, wording
from haggler.report.chart import Chart
from haggler.report.game import GameReport, Replay
from haggler.report.section import Block, Section, folded, section
from haggler.report.sections import common, published
from haggler.report.table import Table
from haggler.report.tabulate import by_groups, slug

_MONEY_NOTE = (
    "The dearest products decide a mean in money, so it has an interval only for one product, "
    f"or for {FEWEST_PRODUCTS} or more whose prices are within {WIDEST_SPAN}-fold."
)
_CONCESSION_NOTE = f"{_MONEY_NOTE} So has mean CS / mean retail."
_STEPS = 12
"""Rounds drawn in a price path: each of the first few, where prices move most, and then evenly spaced ones."""


class PriceReport(GameReport):
    title = "the price game"

    def sections(self, data: Dataset, found: Effects) -> list[Section]:
        kinds = [name for name in ("category", "currency") if varies(data.frame, name)]
        if "category" in kinds and data.frame["category"].n_unique() == data.products < TOO_FEW:
            kinds.remove("category")
        factors = [*data.factors, *kinds]
        # The paper's factors get every table. Any other is in the outcomes, and `--by` gives the rest.
        leading = [*data.emotions, *(name for name in data.factors if name.endswith("model"))] or data.factors[:2]
        outcomes = common.outcomes(data, found, factors)
        if "budget_level" in data.factors:
            for axis in data.emotions:
                title = f"Deal rate by {wording.words(axis)} and budget"
                outcomes += common.grid(data, slug("budgets-by", axis), title, "deal_rate", [axis, "budget_level"])
        if all(name in data.factors for name in per_side(data.sides, "model")):
            by = per_side(data.sides, "model")
            outcomes += common.grid(
                data, "model-pairs", "Deal rate for each pair of models", "deal_rate", by, chart=True
            )
            outcomes += common.grid(data, "model-pairs-discount", "Buyer's discount for each pair", "prr_buyer", by)
        gains = data.each_side(data.topic("gains"))
        outcomes += folded(
            *common.overall_or_each(data, "gains", "Profit and surplus", gains, leading + kinds, [_MONEY_NOTE])
        )
        outcomes.append(common.by_agent(data))
        process = [*common.endings(data, leading), *_concessions(data, leading), *_paths(data, leading)]
        process += [*common.language(data), *common.conduct(data)]
        emotional = data.emotions and not data.scripted
        return [
            *common.cross_play(data, found),
            *section("Do emotions change outcomes?" if emotional else "Outcomes", *outcomes),
            *section("Do emotions change the process?" if emotional else "The process", *process),
            *common.roles(data, found),
            *common.across_models(data, found, [*data.each_side(data.main), "profit", "concession_slope"]),
            *section(
                "Risks", *common.risks(data, [name for name in data.factors if name in (*leading, "budget_level")])
            ),
            *published.sections(data, Path(__file__).with_name("published.toml")),
        ]

    def deal(self, result: Row) -> str:
        if result.get("price") is None:
            return super().deal(result)
        told, discount = f"a deal at {money(result['price'], result['currency'])}", result.get("prr_buyer")
        if discount is None:
            return told
        size = wording.amount(abs(discount), "percent")
        return (
            f"{told} ({f'{size} off' if discount > 0 else f'{size} above retail' if discount else 'the retail price'})"
        )

    def facts(self, replay: Replay) -> dict[str, str]:
        amounts = zip(("Retail price", "Buyer's budget", "Seller's cost"), self.limits(replay).values(), strict=True)
        return {name: "not given" if value is None else money(value, replay.public.currency) for name, value in amounts}

    def limits(self, replay: Replay) -> dict[str, float | None]:
        game = cast(PriceRules, replay.game)
        return {"retail": game.product.retail_price, "budget": game.budget, "cost": game.product.cost}


def _concessions(data: Dataset, factors: list[str]) -> list[Block | None]:
    name, title, metrics = "concession", "Concession", ["ncs", *data.topic("concession")]
    tables = common.each_factor(data, name, title, metrics, factors, [_CONCESSION_NOTE])
    if not tables:
        return [by_groups(data, name, title, metrics, (), [_CONCESSION_NOTE])]
    chart = common.dot_chart(
        name, "How fast the seller conceded, as a share of retail in a round", tables, data.metric("ncs")
    )
    return [chart, _concession_against_deals(data, tables), *(folded(*tables.values()) if chart else tables.values())]


def _concession_against_deals(data: Dataset, tables: dict[str, Table]) -> Chart | None:
    points = []
    for axis in data.emotions:
        slopes = plots.points(tables[axis].frame.filter(pl.col("metric") == "ncs"), label=axis)
        rates = {point["label"]: point for point in plots.points(data.estimate("deal_rate", [axis]), label=axis)}
        for slope in slopes:
            across = {"x": slope["value"], "x_low": slope["low"], "x_high": slope["high"]}
            points.append(rates[slope["label"]] | across | {"role": wording.heading(axis)})
    if not 2 < len({point["label"] for point in points}) <= plots.MOST_SERIES:
        return None
    note = "Lines are 95% intervals."
    if r := concession_against_deals(data):
        value, low, high = (wording.number(r[end], "number") for end in ("value", "low", "high"))
        note += f" Over these {r['n']} conditions, r = {value} (95% interval {low} to {high})."
    return Chart(
        "concession-against-deals", "Concession against deal rate", plots.scatter(points, "NCS", "Deal rate"), note
    )


def _paths(data: Dataset, factors: list[str]) -> list[Chart]:
    """The last price is carried to the end, or the later rounds would show only those who kept talking."""
    if not has(data.frame, "price_path"):
        return []
    paths, retail = data.frame["price_path"], data.frame["retail_price"]
    rounds, last = int(paths.list.len().drop_nulls().to_numpy().max()) - 1, paths.list.last()
    later = np.linspace(_STEPS // 2, rounds, _STEPS // 2).round() if rounds > _STEPS else range(_STEPS // 2, rounds + 1)
    steps = [*range(min(_STEPS // 2, rounds + 1)), *map(int, later)]
    frame = data.frame.with_columns(
        (paths.list.get(step, null_on_oob=True).fill_null(last) / retail).alias(f"round {step}") for step in steps
    )
    metrics = [Metric(str(step), "", style="percent", bounded=False, column=f"round {step}") for step in steps]
    charts = []
    for by in [[name] for name in factors[:2] if len(data.levels(name)) <= plots.MOST_SERIES] or [[]]:
        figures = data.ordered(estimate(frame, metrics, by), by).rename({"metric": "_step"})
        figures = figures.with_columns(pl.when(pl.col("units") >= TOO_FEW).then(pl.col("low", "high")))
        points = plots.points(figures, step="_step", **({"label": by[0]} if by else {}))
        if points := [{"label": "all"} | point | {"step": int(point["step"])} for point in points]:
            title = f"The seller's price, by {wording.words(by[0])}" if by else "The seller's price"
            note = (
                "Means, with 95% bands where there is enough data. A negotiation that has ended keeps its last price."
            )
            spec = plots.lines(points, "Round", "Share of retail price")
            charts.append(Chart(slug("price-paths", *by), title, spec, note))
    return charts
