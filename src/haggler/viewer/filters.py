"""Which negotiations a list's address keeps."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from haggler.analysis.observations import observe, unknown_in
from haggler.core.metric import Metric
from haggler.errors import InputError, suggest
from haggler.store.stretch import Wave, played_in
from haggler.viewer.addresses import COLUMN
from haggler.viewer.index import RESULT, UNDER_WAY, FixedColumn, Index, RunDesign, as_text, filter_for, flag

OUTCOMES = ("deal", "reject", "deadlock", "unknown", "error", UNDER_WAY)
_SEAT = ("agent", "opponent", "role")
_OF_METRICS = {"risk": "risk", "has": "yes-or-no metric", "known": "metric", "unknown": "metric"}
_SWITCHES = ("disputed", "counted")
_FILTERS = ("q", "page", "outcome", "pairs", "against", *_OF_METRICS, *_SWITCHES)


def selected(index: Index, query: Mapping[str, str], counted: Wave | None, *more: pl.Expr) -> pl.Series:
    """Their numbers, newest first. `counted` is the part of an unfinished run that the figures count."""
    design, rows = index.design, index.rows
    _check_filters(design, query)
    if "counted" in query and counted is not None:
        rows = rows.with_columns(unit=design.unit).filter(played_in(counted))
    wanted = {name.removeprefix(COLUMN): value for name, value in query.items() if name.startswith(COLUMN)}
    seat = {name: wanted.pop(name) for name in _SEAT if name in wanted and name not in design.columns}
    metrics = {key: query[key] for key in _OF_METRICS if key in query}
    tests = list(more)
    if "pairs" in query:
        tests.append(_paired(design, rows, query))
        del wanted[query["pairs"]], metrics["known"]
    tests += [_equals(design, name, value) for name, value in wanted.items()]
    # A metric that every side has must hold for the very side that has the seat.
    sided = {key: name for key, name in metrics.items() if name != "any" and design.metrics[name].sided}
    tests += [_measured(design, rows, key, name) for key, name in metrics.items() if key not in sided]
    if seat or sided:
        tests.append(pl.any_horizontal(_seated(design, rows, seat, sided, side) for side in design.about.sides))
    if "outcome" in query:
        tests.append(pl.col("outcome") == query["outcome"])
    if "disputed" in query:
        tests.append(pl.col(RESULT + "disputed"))
    return rows.lazy().filter(True, *tests).select("n").collect().to_series()


def in_words(design: RunDesign, query: Mapping[str, str]) -> Iterator[tuple[str, list[str]]]:
    """The filters that have no field in the form, each with its keys."""
    if "pairs" in query:
        label = design.metrics[query["known"]].label
        twins = f"their twins with {query['against']}, alike in all else"
        yield f"With {twins}, where both have a value for '{label}'", ["known", "pairs", "against"]
    elif "known" in query:
        yield f"With a known ending and a value for '{design.metrics[query['known']].label}'", ["known"]
    if "unknown" in query:
        yield f"Those for which '{design.metrics[query['unknown']].label}' is unknown", ["unknown"]
    if "counted" in query:
        yield "In the part of this unfinished run that the figures count", ["counted"]


def choices(design: RunDesign, key: str, chosen: str) -> dict[str, str]:
    """For the field of `risk` or `has`, with the metric that is chosen even if it is not usually offered."""
    offered = {name: of for name, of in design.filtered_by(key).items() if of.topic}
    offered |= {chosen: design.metrics[chosen]} if chosen in design.metrics else {}
    return {name: flag(of).replace("{side}", "A side") for name, of in offered.items()}


def _check_filters(design: RunDesign, query: Mapping[str, str]) -> None:
    for key in (key for key in query if not key.startswith(COLUMN)):
        _check("filter", key, [*_FILTERS, *(COLUMN + name for name in design.columns)])
    for key in query.keys() & _OF_METRICS:
        names = [name for name, of in design.metrics.items() if key in ("known", "unknown", filter_for(of))]
        _check(_OF_METRICS[key], query[key], ["any", *names] if key in ("risk", "has") else names)
    for key in query.keys() & _SWITCHES:
        _check(f"value of `{key}`", query[key], ["yes"])
    _check("outcome", query.get("outcome", OUTCOMES[0]), OUTCOMES)
    if query.keys() & {"pairs", "against"}:
        axis = query.get("pairs", "AXIS")
        if not {"pairs", "against", "known", COLUMN + axis} <= query.keys():
            raise InputError(f"Pairs take four filters: pairs={axis}, {COLUMN}{axis}=, against= and known=.")


def _check(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise InputError(f"There is no {kind} '{name}'. {suggest(name, known)}")


def _measured(design: RunDesign, rows: pl.DataFrame, key: str, name: str) -> pl.Expr:
    if name == "any":
        return pl.any_horizontal(False, *(RESULT + of.source for of in design.filtered_by(key).values()))
    of = design.metrics[name]
    return pl.col(RESULT + of.source) if key in ("risk", "has") else _observed(rows, of, key)


def _observed(rows: pl.DataFrame, of: Metric, key: str = "known") -> pl.Expr:
    """By the very test that the figures use."""
    ended = rows["outcome"] != UNDER_WAY
    frame = rows.select("outcome", "condition", **({} if of.outcome else {"value": RESULT + of.source})).filter(ended)
    seen = observe(frame, replace(of, column="value"))
    kept = np.zeros(rows.height, np.bool_)
    kept[ended.to_numpy()] = np.isfinite(seen.numbers) if key == "known" else unknown_in(frame, seen)
    return pl.lit(pl.Series(kept))


def _paired(design: RunDesign, rows: pl.DataFrame, query: Mapping[str, str]) -> pl.Expr:
    """Both members of each pair that a difference rests on."""
    axis, of = query["pairs"], design.metrics[query["known"]]
    if of.sided:
        raise InputError(f"Pairs take one side's metric, such as {design.about.sides[0]}_{of.name}.")
    member = _column(design, axis).among([query[COLUMN + axis], query["against"]]) & _observed(rows, of)
    alike = [name for name in ("product", *design.about.axes) if name != axis and name in design.columns]
    keys = {f"key {name}": design.columns[name].code for name in alike}
    paired = pl.col("member") & (pl.col("member").sum().over("repeat", *keys) == 2)
    return pl.lit(rows.select("repeat", member=member, **keys).select(paired).to_series())


def _seated(
    design: RunDesign, rows: pl.DataFrame, seat: Mapping[str, str], metrics: Mapping[str, str], side: str
) -> pl.Expr:
    played = [pl.lit(seat.get("role", side) == side)]
    played += [_measured(design, rows, key, f"{side}_{name}") for key, name in metrics.items()]
    if "agent" in seat:
        played.append(_equals(design, f"{side}_model", seat["agent"]))
    if "opponent" in seat:
        others = (_column(design, f"{other}_model").text for other in design.about.sides if other != side)
        played.append(pl.concat_str(others, separator=", ") == as_text(seat["opponent"]))
    return pl.all_horizontal(played)


def _equals(design: RunDesign, name: str, value: str) -> pl.Expr:
    if name in design.labels:
        return pl.col(RESULT + name).cast(pl.String).fill_null(as_text(None)) == value
    if name == "model" and name not in design.columns:  # The tables' name for the one model of self-play.
        return pl.all_horizontal(_equals(design, f"{side}_model", value) for side in design.about.sides)
    return _column(design, name).among([as_text(value)])


def _column(design: RunDesign, name: str) -> FixedColumn:
    if name not in design.columns:
        raise InputError(f"This run has no column '{name}' to filter by. {suggest(name, design.columns)}")
    return design.columns[name]
