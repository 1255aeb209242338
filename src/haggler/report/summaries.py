"""The few tables that commands print."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from haggler.analysis.comparisons import compare
from haggler.analysis.dataset import Dataset, datasets
from haggler.analysis.layout import has, varies
from haggler.report import wording
from haggler.report.chart import Chart
from haggler.report.glossary import Glossary
from haggler.report.sections.common import by_agent
from haggler.report.table import Cell, Table
from haggler.report.tabulate import Column, custom, figure_cell, main_table, overall_table, slug, wide
from haggler.store.results import Results

_SHARED = ("deal_rate", "rounds")


def summary(runs: Sequence[Results], by: Sequence[str] | None = None) -> list[Table]:
    """The main figures overall and for each axis or, with `by`, for each group of those columns."""
    parts, by = datasets(runs), list(dict.fromkeys(by or ()))
    if len(parts) == 1:
        (data,) = parts.values()
        tables = list(filter(None, [main_table(data, by)])) if by else _compact(data)
    elif by:
        tables = [side_by_side(parts, by)]
    else:
        tables = [side_by_side(parts), *(of_run(name, each) for name, data in parts.items() for each in _compact(data))]
    return list(map(Glossary(*parts.values()).explained, tables))


def side_by_side(parts: Mapping[str, Dataset], by: Sequence[str] = ()) -> Table:
    """With the main metrics if all runs have the same ones, and else with two that every game has."""
    first, *_ = parts.values()
    offered = [[data.metric(name) for name in data.each_side(data.main)] for data in parts.values()]
    metrics = offered[0] if offered.count(offered[0]) == len(offered) else list(map(first.metric, _SHARED))
    run = "run_name" if "run" in by else "run"
    figures = [data.estimate(metrics, by).select(pl.lit(name).alias(run), pl.all()) for name, data in parts.items()]
    return wide(first, "runs", "The runs side by side", pl.concat(figures, how="vertical_relaxed"), [run, *by])


def of_run[Named: Table | Chart](name: str, item: Named) -> Named:
    return replace(item, name=f"{name}.{item.name}", title=f"{name}: {item.title}")


def comparison(a: Results, b: Results) -> list[Table]:
    """Paired differences: `b` minus `a`."""
    compared, data = compare(a, b), Dataset(a)
    (apart, overall), *others = compared.differences.items()
    on = wording.listing([wording.words(name) for name in compared.on])
    note = (
        f"{wording.count(compared.pairs, 'pair')}, matched on {on}. "
        f"Left unpaired: {compared.unpaired[0]:,} of the first run and {compared.unpaired[1]:,} of the second."
    )
    tables = [_changes(data, "comparison", "The second run against the first", overall, apart, [note])]
    for by, figures in others:
        title = f"{data.metric(figures['metric'][0]).label} by {wording.words(by[-1])}"
        tables.append(_changes(data, slug("comparison-by", by[-1]), title, figures, by))
    return list(map(Glossary(data).explained, tables))


def _changes(
    data: Dataset, name: str, title: str, figures: pl.DataFrame, by: Sequence[str], notes: Sequence[str] = ()
) -> Table:
    def mean(run: str) -> Column:
        return lambda row: wording.amount(row[run], data.metric(row["metric"]).style)

    def level(column: str) -> Column:
        return lambda row: Cell(wording.level(row[column]), where={column: row[column]})

    columns = {wording.heading(column): level(column) for column in by}
    if figures["metric"].n_unique() > 1:
        columns["Metric"] = lambda row: data.metric(row["metric"]).label
    stubs = len(columns)
    columns |= {
        "First": mean("a"),
        "Second": mean("b"),
        "Difference": lambda row: figure_cell(row, data.metric(row["metric"]).style),
    }
    columns["Pairs"] = lambda row: f"{row['n']:,}"
    lead = figures.filter(pl.col("metric") == pl.col("metric").first())
    if left_out := (lead["errors"] + lead["unknown"]).sum():
        notes = [*notes, f"Pairs were left out for {left_out:,} errors or unknown endings."]
    return custom(name, title, figures, columns, stubs, notes)


def _compact(data: Dataset) -> list[Table]:
    tables = [overall_table(data, data.notable, _cautions(data)), by_agent(data)]
    few = [of.name for of in map(data.metric, data.main) if of.tested or of.finding]
    return list(filter(None, tables + [main_table(data, [name], few) for name in data.treatments]))


def _cautions(data: Dataset) -> list[str]:
    frame, notes = data.frame, []
    if has(frame, "condition") and varies(frame["condition"].value_counts(), "count"):
        notes.append("Conditions weigh equally though their counts differ, so a rate need not be a plain share of n.")
    names = ("read_by_rules", "read_by_model", "unread", "checked", "disagreed")
    rules, model, unread, checked, disagreed = (frame[name].sum() if has(frame, name) else 0 for name in names)
    if rules or model or unread:
        notes.append(f"Texts read by the referee's model: {model:,}. By rules alone: {rules:,}. Unread: {unread:,}.")
    if checked:
        notes.append(f"The rules gave a second opinion on {checked:,} messages, and differed on {disagreed:,}.")
    return notes
