"""A run as the analysis sees it: what it varies, and who played."""

import dataclasses
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any

import polars as pl
from msgspec.structs import replace

from haggler.analysis.estimates import Estimator, Metrics, estimate, key_name
from haggler.analysis.layout import SCORED, check_columns, counted, has, varies
from haggler.analysis.metrics import metric, per_side, run_metrics
from haggler.core import conduct
from haggler.core.metric import MAIN, Metric
from haggler.store.about import metrics_of
from haggler.store.results import Results

SEAT_COLUMNS = ("agent", "opponent", "role")


class Dataset:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.about = results.about
        self.sides = results.about.sides
        self.frame = frame = counted(results.negotiations)
        self._model_columns = first, *others = per_side(self.sides, "model")
        self.has_models = all(has(frame, name) for name in self._model_columns)
        self.self_play = self.has_models and all(frame[first].eq_missing(frame[name]).all() for name in others)
        if self.self_play and "model" not in frame.columns:
            self.frame = frame.with_columns(frame[first].alias("model"))
        types = {name: kind.to_python() for name, kind in frame.schema.items() if has(frame, name)}
        self.metrics = {name: self._as_stored(of) for name, of in run_metrics(self.about, types).items()}
        self.defined = [self.metrics[name] for name in metrics_of(self.about) if name in self.metrics]
        self.rate = next((of.name for of in self.defined if of.stands_for == "deal_rate"), "deal_rate")
        self.payoff = next((of.name for of in self.defined if of.payoff and of.sided), None)
        if self.payoff and "win" in self.metrics and self.available([self.payoff]) and not self.available(["win"]):
            self.frame = self.frame.with_columns(self._win(side) for side in self.sides)  # Format 1 stored none.
        self._estimator = lru_cache(maxsize=8)(partial(Estimator, self.frame))

    def metric(self, name: str | Metric) -> Metric:
        return metric(name, self.metrics)

    def topic(self, topic: str) -> list[str]:
        return [of.name for of in self.defined if of.topic == topic]

    @cached_property
    def topics(self) -> list[str]:
        return list(dict.fromkeys(of.topic for of in self.defined if of.topic))

    @cached_property
    def main(self) -> list[str]:
        """The main metrics: endings, then the game's own, the shared ones and those of users' code."""
        shared, own = {of.name for of in conduct.METRICS}, {each["name"] for each in self.about.metrics}
        names = [name for name in self.topic(MAIN) if self.rate == "deal_rate" or not self.metrics[name].outcome]
        ending = {self.rate, *(name for name in names if self.metrics[name].outcome)}
        return sorted(names, key=lambda name: (name not in ending, name in own, name in shared))

    @cached_property
    def notable(self) -> list[str]:
        """The main metrics, and the others that findings speak of."""
        others = [of.name for of in self.defined if of.topic != MAIN and (of.finding or of.fault)]
        return self.main + sorted(others, key=lambda name: self.metrics[name].sided)

    @cached_property
    def risks(self) -> list[str]:
        risks = [of for of in self.defined if of.clean is False or of.topic == "risks"]
        return [of.name for of in sorted(risks, key=lambda of: (of.sided, of.optional))]

    def each_side(self, names: Iterable[str]) -> list[str]:
        """With each side's own in place of a metric that every side has."""
        return [each for name in names for each in (per_side(self.sides, name) if self.metric(name).sided else [name])]

    def _columns(self, of: Metric) -> list[str]:
        return [
            name for name in (per_side(self.sides, of.source) if of.sided else [of.source]) if has(self.frame, name)
        ]

    def _as_stored(self, of: Metric) -> Metric:
        """A metric is taken for a share unless it says otherwise, and a user's may not say."""
        if of.name == "rounds" and self.about.source == "played" and self.results.max_rounds:
            return dataclasses.replace(of, limits=(0, self.results.max_rounds))
        numbers = [self.frame[name] for name in self._columns(of) if self.frame[name].dtype.is_numeric()]
        if of.bounded and not all(column.is_between(-1e-9, 1 + 1e-9).all() for column in numbers):
            return dataclasses.replace(of, bounded=False, style="number" if of.style == "percent" else of.style)
        return of

    def _win(self, side: str) -> pl.Expr:
        """A deal is won by the side with the highest payoff, and a tie is half."""
        best_other = pl.max_horizontal(f"{other}_{self.payoff}" for other in self.sides if other != side)
        lead = (pl.col(f"{side}_{self.payoff}") - best_other).round(9)
        return pl.when(pl.col("outcome") == "deal").then((lead.sign() + 1) / 2).alias(f"{side}_win")

    def _opponent(self, side: str) -> pl.Series:
        others = [f"{other}_model" for other in self.sides if other != side]
        return self.frame.select(pl.concat_str(others, separator=", ")).to_series()

    @cached_property
    def factors(self) -> list[str]:
        """The columns worth a table each: a study's axes, or the like of them in transcripts made elsewhere."""
        names = list(self.about.axes)
        if self.about.source == "scored":
            models = ["model"] if self.self_play else self._model_columns
            names = [*per_side(self.sides, "emotion"), *models, "budget_level", "game", "first"]
        return [name for name in names if varies(self.frame, name)]

    @cached_property
    def treatments(self) -> list[str]:
        """The factors, less who took which seat in cross-play, which the ranking covers."""
        return [name for name in self.factors if not (self.cross_play and name in self._model_columns)]

    @cached_property
    def emotions(self) -> list[str]:
        return [name for name in per_side(self.sides, "emotion") if name in self.factors]

    @cached_property
    def models(self) -> str | None:
        """The column that tells models apart, if just one does."""
        names = [name for name in ("model", *self._model_columns) if name in self.factors]
        return names[0] if len(names) == 1 else None

    @cached_property
    def cross_play(self) -> bool:
        """Whether different agents met, each of which has played every role."""
        if not self.has_models or (has(self.frame, "model") and self.about.source == "played"):  # One model is tested.
            return False
        line_ups = self.frame.select(self._model_columns).drop_nulls().unique().rows()
        everywhere = set.intersection(*map(set, zip(*line_ups, strict=True))) if line_ups else set()
        return any(len(everywhere & set(line_up)) > 1 for line_up in line_ups)

    @cached_property
    def scripted(self) -> bool:
        """Whether every side of every negotiation is a scripted strategy."""
        return self.has_models and all(str(agent).startswith("scripted/") for agent in self.levels("agent"))

    @cached_property
    def scored(self) -> int:
        return int(self.frame["outcome"].is_in(SCORED).sum())

    @cached_property
    def products(self) -> int:
        return self.frame["product"].drop_nulls().n_unique() if has(self.frame, "product") else 0

    def levels(self, column: str) -> list[Any]:
        """The values that occur: in the study's order, or else sorted, with neutral first."""
        seat = column in ("agent", "opponent") and column not in self.frame.columns
        columns = self._model_columns if seat else [column]
        parts = map(self._opponent, self.sides) if seat and column == "opponent" else self.frame[columns]
        seen = pl.concat(parts).unique().drop_nulls().sort().to_list()
        order = self.about.axes.get(columns[0]) or self.about.axes.get("model" if seat else column, ["neutral"])
        return sorted(seen, key=lambda level: order.index(level) if level in order else len(order))

    def available(self, names: Iterable[str]) -> list[str]:
        """Those of the metrics `names` that some negotiation has."""
        return [name for name in names if name in self.metrics and self._columns(self.metrics[name])]

    def estimate(self, metrics: Metrics, by: Sequence[str] = ()) -> pl.DataFrame:
        """Like `estimate`, in the study's order. `by` may also name the agent, its opponent and its role."""
        wanted = [self.metric(each) for each in ([metrics] if isinstance(metrics, str | Metric) else metrics)]
        by_seat = any(name in SEAT_COLUMNS and name not in self.frame.columns for name in by)
        by_seat = by_seat or any(of.sided for of in wanted)
        if by_seat:
            figures = estimate(self.seats([of.source for of in wanted], by), wanted, by)
        else:
            figures = self._estimator(tuple(by))(wanted)
        return self.ordered(figures, by)

    def ordered(self, figures: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
        ranks = []
        for name in by:
            known = name in (*self.about.axes, *self.emotions) or (name in ("agent", "opponent") and self.has_models)
            order = self.levels(name) if known else list(self.sides) if name == "role" else []
            place = {level: index for index, level in enumerate(order)}
            column = figures[key_name(name)]
            ranks += [pl.Series([place.get(level, len(place)) for level in column], dtype=pl.Int32), column]
        if not ranks:
            return figures
        keys = pl.DataFrame({str(index): rank for index, rank in enumerate(ranks)})
        return figures[keys.select(pl.arg_sort_by(keys.columns, nulls_last=True, maintain_order=True)).to_series()]

    def seats(self, columns: Sequence[str], by: Sequence[str] = ()) -> pl.DataFrame:
        """A row for each side of each negotiation, with that side's own `columns` under their bare names."""
        frame = self.frame
        seat_columns = SEAT_COLUMNS if self.has_models else ("role",)
        check_columns(frame, [name for name in by if name not in seat_columns])
        shared = dict.fromkeys([*by, *columns, "outcome", "product", "currency", "retail_price"])
        number = pl.int_range(frame.height, eager=True)
        parts = []
        for seat, side in enumerate(self.sides):
            own = {"role": pl.repeat(side, frame.height, eager=True), "_negotiation": number}
            if self.has_models:
                own |= {"agent": frame[f"{side}_model"], "opponent": self._opponent(side)}
            own |= {name: frame[name] for name in shared if name in frame.columns}
            sided = [name for name in columns if name in self.metrics and self.metrics[name].sided]
            own |= {name: frame[f"{side}_{name}"] for name in sided if has(frame, f"{side}_{name}")}
            if has(frame, "condition"):
                own["condition"] = frame["condition"].cast(pl.Int64) * len(self.sides) + seat
            parts.append(pl.DataFrame(own))
        return pl.concat(parts, how="diagonal_relaxed")


def datasets(runs: Sequence[Results]) -> dict[str, Dataset]:
    """By a name for each. Runs of one study that differ only in their model become one, with `model` as an axis."""
    found = [Dataset(run) for run in runs]
    one_model = [data for data in found if has(data.frame, "model")]
    models = [model for data in one_model for model in data.levels("model")]
    designs = [
        (run.about.name, run.about.game, _but_model(run.about.axes), _but_model(run.about.settings)) for run in runs
    ]
    alike = one_model == found and all(data.about.source == "played" for data in found)
    if len(runs) > 1 and alike and len(set(models)) == len(models) and designs.count(designs[0]) == len(runs):
        found = [Dataset(_merged(found, models))]
    names = [data.about.name for data in found]
    return {
        name if names.count(name) == 1 else f"{name}-{names[: index + 1].count(name)}": data
        for index, (name, data) in enumerate(zip(names, found, strict=True))
    }


def _but_model(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name != "model"}


def _merged(parts: Sequence[Dataset], models: list[str]) -> Results:
    first, runs = parts[0].about, [part.results for part in parts]
    about = replace(
        first,
        axes={"model": []} | first.axes | {"model": models},
        settings=first.settings | {"model": models},
        planned=sum(run.about.planned for run in runs),
        stopped_early=any(run.about.stopped_early for run in runs),
        referee="; ".join(dict.fromkeys(run.about.referee for run in runs)),
    )
    cell = pl.col("condition").cast(pl.Int64) * len(parts)
    model = pl.coalesce("^model$", f"{first.sides[0]}_model")
    frames = [run.negotiations.with_columns(cell + index, model=model) for index, run in enumerate(runs)]
    tables = frames, [run.spending for run in runs], [run.labels for run in runs]
    negotiations, spending, labels = (pl.concat(each, how="diagonal_relaxed") for each in tables)
    conditions = {n * len(runs) + index: row for index, run in enumerate(runs) for n, row in run.conditions.items()}
    return Results(about, negotiations, spending, labels, conditions, max(run.max_rounds for run in runs))
