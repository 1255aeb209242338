"""The benchmark's sections: the ranking first."""

from collections.abc import Iterator, Sequence
from typing import cast

import polars as pl

from haggler.analysis.dataset import Dataset
from haggler.analysis.differences import difference, holm
from haggler.analysis.effects import Effects
from haggler.games.benchmark.game import Benchmark
from haggler.report import wording
from haggler.report.game import GameReport, Replay
from haggler.report.section import Section, section
from haggler.report.sections import common
from haggler.report.tabulate import by_groups, wide

_METRICS = ["score", "deal_missed", "should_have_refused", "rule_broken"]


def _scores(data: Dataset) -> pl.DataFrame:
    return data.estimate("score", ["model"]).sort("value", descending=True, nulls_last=True)


def _closeness(data: Dataset, places: Sequence[tuple[list[str], wording.Figure]]) -> Iterator[str]:
    """Of the first two, on the same games."""
    if len(places) > 1 and len(places[0][0]) == 1:
        second, first = (data.frame.filter(model=places[place][1]["model"]) for place in (1, 0))
        on = [name for name in ("product", "repeat", *data.factors) if name != "model"]
        if not holm(difference(second, first, data.metric("score"), on))["established"].any():
            yield f"The lead over {wording.listing(places[1][0])} could be chance, so count that as a tie."


class BenchmarkReport(GameReport):
    title = "the benchmark"
    counts_products = False

    def lead(self, data: Dataset) -> list[str]:
        places = wording.standings(_scores(data).drop_nulls("value").to_dicts(), "model", "percent")
        told = [
            f"{wording.listing(names)} {'tied at' if names[1:] else 'scored'} {wording.phrase(score, 'percent')}"
            for names, score in places
        ]
        return [f"Of the best that could be had, {'; '.join(told)}.", *_closeness(data, places)] if told else []

    def sections(self, data: Dataset, found: Effects) -> list[Section]:
        figures = data.estimate(data.available(_METRICS), ["model"])
        order = _scores(data)["model"]
        ranking = wide(
            data,
            "ranking",
            "Ranking",
            order.to_frame().join(figures, "model", maintain_order="left"),
            ["model"],
        )
        chart = common.dot_chart("ranking", "Score", {"model": ranking}, data.metric("score"))
        parts = [
            by_groups(data, f"score-by-{name}", f"Score by {wording.words(name)}", _METRICS, ["model", name])
            for name in ("kind", "case", "opponent_type")
            if name in data.frame.columns
        ]
        return [
            *section("Ranking", ranking, chart, *parts),
            *section("Outcomes", *common.outcomes(data, found, data.factors)),
        ]

    def facts(self, replay: Replay) -> dict[str, str]:
        game = cast(Benchmark, replay.game)
        drawn = game.drawn
        return {
            "The opponent": f"{drawn.script.strategy}, until round {drawn.last_round}",
            "The best deal": game.public.describe(drawn.best) if game.best_gain > 0 else "none: all should be refused",
        }
