"""Lays tidy figures out as tables."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import polars as pl

from haggler.analysis.dataset import Dataset
from haggler.analysis.estimates import key_name
from haggler.analysis.intervals import TOO_FEW
from haggler.analysis.layout import has, varies
from haggler.analysis.metrics import metric
from haggler.report import wording
from haggler.report.table import Cell, Table
from haggler.report.wording import NOTHING, Figure

Column = Callable[[Figure], Cell | str]
_THIN = f"† Too little data: under {TOO_FEW} products or independent negotiations."
_ESTABLISHED = "* Established: p < 0.05 after Holm's correction for every comparison made."


def slug(*words: str) -> str:
    return "-".join(words).replace("_", "-")


def by_groups(
    data: Dataset, name: str, title: str, metrics: Sequence[str], by: Sequence[str] = (), notes: Sequence[str] = ()
) -> Table | None:
    """Estimates those of `metrics` that the run has. None if it has none."""
    if not (metrics := data.available(metrics)):
        return None
    figures = data.estimate(metrics, by)
    if any(metric(each).adds_money for each in metrics) and has(data.frame, "currency"):
        mixed = "Amounts in different currencies are never averaged together."
        notes = [*notes, mixed if varies(data.frame, "currency") else f"Amounts are in {data.frame['currency'][0]}."]
    return wide(name, title, figures, by, notes) if by else tall(name, title, figures, notes)


def tall(name: str, title: str, figures: pl.DataFrame, notes: Sequence[str] = ()) -> Table:
    """A row for each metric of one group."""
    rows = []
    for figure in figures.iter_rows(named=True):
        of, cell = metric(figure["metric"]), figure_cell(figure, {})
        rows.append([Cell(of.label), Cell(cell.text, where=cell.where), Cell(cell.detail), Cell(f"{figure['n']:,}")])
    header = ["Metric", "Estimate", "95% interval", "n"]
    return Table(name, title, figures, header, rows, 1, [*notes, *_left_out(figures[:1]), *marks(figures)])


def wide(name: str, title: str, figures: pl.DataFrame, by: Sequence[str], notes: Sequence[str] = ()) -> Table:
    """A row for each group and a column for each metric."""
    metrics = [metric(each) for each in figures["metric"].unique(maintain_order=True)]
    of_deals = [index for index, of in enumerate(metrics) if of.needs_deal]
    count_deals = 0 < len(of_deals) < len(metrics)
    first = figures.filter(metric=pl.col("metric").first())
    left_out = first["errors"].sum() or first["unknown"].sum()
    rows = []
    for where, group in _groups(figures, by):
        n = max(figure["n"] for figure in group)
        deals = max((group[index]["n"] for index in of_deals), default=0)
        row = [*_stubs(where), Cell(f"{n:,}", where=where)]
        row += [Cell(f"{deals:,}", where=where | {"outcome": "deal"})] if count_deals else []
        row += [
            figure_cell(each, where, deals if of.needs_deal else n) for of, each in zip(metrics, group, strict=True)
        ]
        rows.append([*row, _left_out_cell(group[0], where)] if left_out else row)
    sizes = ["Pairs", "With two deals"] if "p" in figures else ["n", "Deals"]
    header = [*map(wording.heading, by), *sizes[: 1 + count_deals], *(of.label for of in metrics)]
    if left_out:
        header.append("Errors, unknown")
        if has(first, "least"):
            notes = [*notes, f"In parentheses: where '{metrics[0].label}' could lie if every ending were known."]
    return Table(name, title, figures, header, rows, len(by), [*notes, *marks(figures)])


def matrix(
    name: str, title: str, figures: pl.DataFrame, by: Sequence[str], across: Sequence[Any], notes: Sequence[str] = ()
) -> Table:
    """One metric, with the levels `across` of the last column of `by` along the top."""
    *down, top = by
    sizes = figures["n"].filter(figures["n"] > 0).to_list() or [0]
    alike = min(sizes) >= 0.9 * max(sizes) > 0
    rows = []
    for where, group in _groups(figures, down):
        cells = {}
        for figure in group:
            level = figure[key_name(top)]
            cells[level] = figure_cell(figure, where | {top: level}, None if alike else 0)
        rows.append([*_stubs(where), *(cells.get(level, Cell(NOTHING)) for level in across)])
    header = [*map(wording.heading, down), *map(wording.level, across)]
    n = " to ".join(f"{size:,}" for size in sorted({min(sizes), max(sizes)}))
    layout = f"Columns: {wording.words(top)}." + (f" In each cell, n = {n}." if alike else "")
    # A negotiation can be in several pairs or both seats, and then a sum over the cells would count it twice.
    counted_once = "p" not in figures and "agent" not in by
    left_out = _left_out(figures.select(pl.col("errors", "unknown").sum()))
    if left_out and not counted_once:
        left_out = ["Negotiations with an error or an unknown ending are left out."]
    return Table(name, title, figures, header, rows, len(down), [layout, *notes, *left_out, *marks(figures)])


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


def figure_cell(
    figure: Figure, where: Mapping[str, Any] | None = None, usual_n: int | None = None, style: str | None = None
) -> Cell:
    """Shows its own n unless that is `usual_n`. A figure with a `p` is a difference."""
    if figure["value"] is None:
        return Cell(NOTHING)
    change = "p" in figure
    if style is None:
        of = metric(figure["metric"])
        style = of.style
        if where is not None and not change and (of.outcome or of.needs_deal):
            where = {**where, "outcome": of.outcome or "deal"}
    mark = "*" if figure.get("established") else "†" if figure.get("units", TOO_FEW) < TOO_FEW else ""
    size = "" if usual_n is None or usual_n == figure["n"] else f" n={figure['n']:,}"
    detail = wording.interval(figure, style, change) + size
    return Cell(wording.amount(figure["value"], style, change) + mark, detail.strip(), where)


def marks(figures: pl.DataFrame) -> list[str]:
    notes = [_ESTABLISHED] if "established" in figures else []
    thin = "units" in figures and ((figures["units"] < TOO_FEW) & figures["value"].is_not_null()).any()
    return [*notes, _THIN] if thin else notes


def _groups(figures: pl.DataFrame, by: Sequence[str]) -> list[tuple[dict[str, Any], list[Figure]]]:
    groups: dict[tuple[Any, ...], list[Figure]] = {}
    for figure in figures.iter_rows(named=True):
        groups.setdefault(tuple(figure[key_name(name)] for name in by), []).append(figure)
    return [(dict(zip(by, key, strict=True)), group) for key, group in groups.items()]


def _stubs(where: Mapping[str, Any]) -> list[Cell]:
    return [Cell(wording.level(value), where=where) for value in where.values()]


def _range(figure: Figure) -> str:
    style = metric(figure["metric"]).style
    return f"{wording.number(figure['least'], style)}–{wording.number(figure['most'], style)}"


def _left_out_cell(figure: Figure, where: Mapping[str, Any]) -> Cell:
    errors, unknown = figure["errors"], figure["unknown"]
    if not errors and not unknown:
        return Cell("0, 0")
    reach = "" if figure.get("least") is None else f"({_range(figure)})"
    return Cell(f"{errors:,}, {unknown:,}", reach, {**where, "outcome": "error" if errors >= unknown else "unknown"})


def _left_out(figures: pl.DataFrame) -> list[str]:
    lead = figures.row(0, named=True) if figures.height else {}
    if not (lead.get("errors") or lead.get("unknown")):
        return []
    note = f"Left out: {wording.count(lead['errors'], 'error')} and {wording.count(lead['unknown'], 'unknown ending')}."
    if lead.get("least") is None:
        return [note]
    of = metric(lead["metric"])
    ends = " to ".join(wording.amount(lead[end], of.style) for end in ("least", "most"))
    return [f"{note} Were they known, '{of.label}' could be from {ends}."]
