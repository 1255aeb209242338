"""Lays tidy figures out as tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any, Literal

import polars as pl

from haggler.analysis.dataset import SEAT_COLUMNS, Dataset
from haggler.analysis.effects import reference
from haggler.analysis.estimates import key_name
from haggler.analysis.intervals import TOO_FEW
from haggler.analysis.layout import has, varies
from haggler.core.metric import Metric
from haggler.report import wording
from haggler.report.table import Cell, Table
from haggler.report.wording import NOTHING, Figure

Column = Callable[[Figure], Cell | str]
_THIN = f"† Too little data: under {TOO_FEW} products or independent negotiations."
_ESTABLISHED = "* Established: too large to be chance (p < 0.05), even allowing for how many comparisons were made."


def slug(*words: str) -> str:
    return "-".join(words).replace("_", "-")


def main_table(data: Dataset, by: Sequence[str], metrics: Sequence[str] | None = None) -> Table | None:
    """Of the main metrics unless others are given. Each side's are apart, except where `by` tells seats apart."""
    title, names = f"Outcomes by {wording.listing([wording.words(name) for name in by])}", metrics or data.main
    seated = any(name in SEAT_COLUMNS and name not in data.frame for name in by)
    return by_groups(data, slug("by", *by), title, names if seated else data.each_side(names), by)


def overall_table(data: Dataset, names: Sequence[str], notes: Sequence[str] = ()) -> Table | None:
    """With each side's own figures, and with that of all sides together where a finding gives it."""
    metrics = [each for name in names for each in (name, *data.each_side([name]))]
    metrics = [name for name in metrics if not data.metric(name).sided or data.metric(name).finding]
    return by_groups(data, "overall", "All negotiations", metrics, (), notes)


def by_groups(
    data: Dataset, name: str, title: str, metrics: Sequence[str], by: Sequence[str] = (), notes: Sequence[str] = ()
) -> Table | None:
    """Estimates those of `metrics` that the run has. None if it has none."""
    if not (metrics := data.available(dict.fromkeys(metrics))):
        return None
    figures = data.estimate(metrics, by)
    if any(data.metric(each).adds_money for each in metrics) and has(data.frame, "currency"):
        mixed = "Amounts in different currencies are never averaged together."
        notes = [*notes, mixed if varies(data.frame, "currency") else f"Amounts are in {data.frame['currency'][0]}."]
    return wide(data, name, title, figures, by, notes) if by else tall(data, name, title, figures, notes)


def tall(data: Dataset, name: str, title: str, figures: pl.DataFrame, notes: Sequence[str] = ()) -> Table:
    """A row for each metric of one group."""
    any_unknown, rows = figures["unknown"].sum() > 0, []
    for figure in figures.iter_rows(named=True):
        of = data.metric(figure["metric"])
        cell, interval = replace(metric_cell(of, figure, {}), detail=""), Cell(wording.interval(figure, of.style))
        row = [Cell(of.label), cell, interval, size_cell(figure, {})]
        rows.append([*row, size_cell(figure, {}, "unknown")] if any_unknown else row)
    header = ["Metric", "Estimate", "95% interval", "n", *(["Unknown"] if any_unknown else [])]
    return Table(name, title, figures, header, rows, 1, [*notes, *_left_out(data, figures), *marks(figures)])


def wide(
    data: Dataset, name: str, title: str, figures: pl.DataFrame, by: Sequence[str], notes: Sequence[str] = ()
) -> Table:
    """A row for each group and a column for each metric."""
    metrics = [data.metric(each) for each in figures["metric"].unique(maintain_order=True)]
    of_deals = [index for index, of in enumerate(metrics) if of.needs_deal]
    count_deals = 0 < len(of_deals) < len(metrics)
    first = figures.filter(metric=pl.col("metric").first())
    left_out = [name for name in ("errors", "unknown") if first[name].sum()]
    against, rows = _against(data, figures, by), []
    for where, group in _groups(figures, by):
        fullest = max(group, key=itemgetter("n"))
        deals = max((group[index] for index in of_deals), key=itemgetter("n"), default=fullest)
        cells = [size_cell(each, where) for each in (fullest, deals)[: 1 + count_deals]]
        for of, figure in zip(metrics, group, strict=True):
            cells.append(metric_cell(of, figure, where, (deals if of.needs_deal else fullest)["n"]))
        cells = [replace(cell, against=against) for cell in cells] if against else cells
        rows.append([*_stubs(where), *cells, *_left_out_cells(metrics[0], group[0], where, left_out)])
    sizes = ["Pairs", "With two deals"] if against else ["n", "Deals"]
    header = [*map(wording.heading, by), *sizes[: 1 + count_deals], *(of.label for of in metrics)]
    if left_out and has(first, "least"):
        notes = [*notes, f"In parentheses: where '{metrics[0].label}' could lie if all were known."]
    header += map(wording.heading, left_out)
    return Table(name, title, figures, header, rows, len(by), [*notes, *marks(figures)])


def matrix(data: Dataset, name: str, title: str, figures: pl.DataFrame, by: Sequence[str]) -> Table:
    """One metric, with the levels of the last column of `by` along the top."""
    *down, top = by
    across = data.levels(top)
    sizes = figures["n"].filter(figures["n"] > 0).to_list() or [0]
    alike = min(sizes) >= 0.9 * max(sizes) > 0
    against, rows = _against(data, figures, by), []
    for where, group in _groups(figures, down):
        cells = {}
        for figure in group:
            level = figure[key_name(top)]
            cell = metric_cell(data.metric(figure["metric"]), figure, where | {top: level}, None if alike else 0)
            cells[level] = replace(cell, against=against)
        rows.append([*_stubs(where), *(cells.get(level, Cell(NOTHING)) for level in across)])
    header = [*map(wording.heading, down), *map(wording.level, across)]
    n = " to ".join(f"{size:,}" for size in sorted({min(sizes), max(sizes)}))
    layout = f"Columns: {wording.words(top)}." + (f" In each cell, n = {n}." if alike else "")
    notes = [layout, *_left_out(data, figures.clear()), *marks(figures)]
    return Table(name, title, figures, header, rows, len(down), notes)


def custom(
    name: str,
    title: str,
    frame: pl.DataFrame,
    columns: Mapping[str, Column],
    stubs: int = 1,
    notes: Sequence[str] = (),
) -> Table:
    """A row for each row of `frame`, and a column for each heading and function in `columns`."""
    shown = [[show(figure) for show in columns.values()] for figure in frame.iter_rows(named=True)]
    rows = [[cell if isinstance(cell, Cell) else Cell(cell) for cell in row] for row in shown]
    return Table(name, title, frame, list(columns), rows, stubs, [*notes, *marks(frame)])


def figure_cell(figure: Figure, style: str, usual_n: int | None = None) -> Cell:
    """Shows its own n unless that is `usual_n`. A figure with a `p` is a difference."""
    if figure["value"] is None:
        return Cell(NOTHING, wording.unknown(figure))
    change = "p" in figure
    mark = "*" if figure.get("established") else "†" if figure.get("units", TOO_FEW) < TOO_FEW else ""
    size = "" if usual_n is None or usual_n == figure["n"] else f" n={figure['n']:,}"
    detail = ", ".join(filter(None, [wording.interval(figure, style, change) + size, wording.unknown(figure)]))
    return Cell(wording.amount(figure["value"], style, change) + mark, detail.strip())


def metric_cell(of: Metric, figure: Figure, where: Mapping[str, Any], usual_n: int | None = None) -> Cell:
    """A rate stands for the negotiations in which it happened, and any other figure for all that it rests on."""
    cell = figure_cell(figure, of.style, usual_n)
    if figure["value"] is None:
        return cell
    return replace(
        cell, where=where, metric=of.name, part="shown" if of.counts_cases and "p" not in figure else "known"
    )


def size_cell(figure: Figure, where: Mapping[str, Any], part: Literal["known", "unknown"] = "known") -> Cell:
    """How many negotiations a figure rests on, or lacks."""
    return Cell(f"{figure['n' if part == 'known' else part]:,}", where=where, metric=figure["metric"], part=part)


def _against(data: Dataset, figures: pl.DataFrame, by: Sequence[str]) -> tuple[str, Any] | None:
    return (by[0], reference(data, by[0])) if "p" in figures else None


def marks(figures: pl.DataFrame) -> list[str]:
    notes = []
    if "established" in figures:
        notes.append(_ESTABLISHED if figures["established"].any() else "Any of these differences could be chance.")
    thin = "units" in figures and ((figures["units"] < TOO_FEW) & figures["value"].is_not_null()).any()
    return [*notes, _THIN] if thin else notes


def _groups(figures: pl.DataFrame, by: Sequence[str]) -> list[tuple[dict[str, Any], list[Figure]]]:
    groups: dict[tuple[Any, ...], list[Figure]] = {}
    for figure in figures.iter_rows(named=True):
        groups.setdefault(tuple(figure[key_name(name)] for name in by), []).append(figure)
    return [(dict(zip(by, key, strict=True)), group) for key, group in groups.items()]


def _stubs(where: Mapping[str, Any]) -> list[Cell]:
    return [Cell(wording.level(value), where=where) for value in where.values()]


def _left_out_cells(of: Metric, figure: Figure, where: Mapping[str, Any], names: Sequence[str]) -> list[Cell]:
    """The last one also says where the figure could lie."""
    counts = {
        "errors": Cell(f"{figure['errors']:,}", where={**where, "outcome": "error"}),
        "unknown": size_cell(figure, where, "unknown"),
    }
    cells = [Cell(counts[name].text) if "p" in figure else counts[name] for name in names]
    ends = [wording.number(figure[end], of.style) for end in ("least", "most") if figure.get(end) is not None]
    if ends and (figure["errors"] or figure["unknown"]):
        cells[-1] = replace(cells[-1], detail=f"({'–'.join(ends)})")
    return cells


def left_out(data: Dataset) -> str:
    """How many negotiations have no outcome to count, in words. Empty if none."""
    nouns = {"error": "error", "unknown": "unknown ending"}
    counts = {noun: int((data.frame["outcome"] == ending).sum()) for ending, noun in nouns.items()}
    return wording.listing([wording.count(n, noun) for noun, n in counts.items() if n])


def _left_out(data: Dataset, figures: pl.DataFrame) -> list[str]:
    if not (told := left_out(data)):
        return []
    if figures.is_empty() or (lead := figures.row(0, named=True))["least"] is None:
        return [f"Left out: {told}."]
    of = data.metric(lead["metric"])
    ends = " to ".join(wording.amount(lead[end], of.style) for end in ("least", "most"))
    return [f"Left out: {told}. Were they known, '{of.label}' could be from {ends}."]
