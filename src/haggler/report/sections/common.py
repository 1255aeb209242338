"""Parts that any game has: outcomes, the effects of each axis, roles, models and cross-play."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from haggler.analysis.dataset import Dataset
from haggler.analysis.effects import Effects, reference
from haggler.analysis.intervals import TOO_FEW
from haggler.core.metric import Metric
from haggler.report import plots, wording
from haggler.report.chart import Chart
from haggler.report.section import Block, Section, folded, section
from haggler.report.table import Cell, Table
from haggler.report.tabulate import (
    Column,
    by_groups,
    custom,
    figure_cell,
    main_table,
    matrix,
    metric_cell,
    overall_table,
    size_cell,
    slug,
    wide,
)

MOST_LEVELS = 30
"""A column with more gets a table but no chart."""
ENDINGS = {"deal_rate": "Deal", "reject_rate": "Rejection", "deadlock_rate": "Deadlock"}


def each_factor(
    data: Dataset, name: str, title: str, metrics: Sequence[str], factors: Sequence[str], notes: Sequence[str] = ()
) -> dict[str, Table]:
    tables = {
        factor: by_groups(
            data, slug(name, "by", factor), f"{title} by {wording.words(factor)}", metrics, [factor], notes
        )
        for factor in factors
    }
    return {factor: table for factor, table in tables.items() if table is not None}


def panels(figures: dict[str, pl.DataFrame], of: str) -> dict[str, list[plots.Datum]]:
    """One metric from each factor's figures, unless all are too little data."""
    found = {
        wording.heading(factor): plots.points(frame.filter(pl.col("metric") == of), label=factor)
        for factor, frame in figures.items()
        if (frame["units"] >= TOO_FEW).any()
    }
    return {title: points for title, points in found.items() if 0 < len(points) <= MOST_LEVELS}


def dot_chart(name: str, title: str, tables: dict[str, Table], of: Metric) -> Chart | None:
    if not (drawn := panels({factor: table.frame for factor, table in tables.items()}, of.name)):
        return None
    spec = plots.dots(drawn, of.label, plots.format_of(of))
    return Chart(name, title, spec, "Lines are 95% intervals.")


def grid(data: Dataset, name: str, title: str, of: str, by: Sequence[str], chart: bool = False) -> list[Block]:
    """One metric for each level of one column against each of another, as a table and perhaps a heatmap."""
    if not data.available([of]):
        return []
    figures, across = data.estimate(of, by), data.levels(by[-1])
    table = matrix(data, name, title, figures, by)
    points = plots.points(figures, row=by[0], column=by[-1])
    if not chart or not points or max(len(across), len(table.rows)) > MOST_LEVELS:
        return [table]
    order = [plots.name(level) for level in across]
    spec = plots.heatmap(points, wording.heading(by[0]), wording.heading(by[-1]), order)
    return [
        Chart(name, title, spec, " ".join(["Below each rate is its 95% interval.", *table.notes[1:]])),
        *folded(table),
    ]


def outcomes(data: Dataset, found: Effects, factors: Sequence[str]) -> list[Block | None]:
    tables = {factor: table for factor in factors if (table := main_table(data, [factor]))}
    rate = data.metric(data.rate).label
    items: list[Block | None] = [
        overall_table(data, [name for name in data.notable if name in data.main or data.metric(name).finding]),
        dot_chart("rates", f"{rate} by condition", tables, data.metric(data.rate)),
    ]
    if len(data.emotions) == 2:
        items += grid(data, "emotion-pairs", f"{rate} for each pair of emotions", data.rate, data.emotions, chart=True)
    items += tables.values()
    if drawn := panels(found.by_axis, data.rate):
        against = {wording.heading(axis): wording.level(reference(data, axis)) for axis in found.by_axis}
        titled = {f"{title}, against {against[title]}": points for title, points in drawn.items()}
        spec = plots.dots(titled, f"Change in {rate.lower()}, in percentage points", "points")
        note = "Lines are 95% intervals. A filled dot is established: too large to be chance."
        items.append(Chart("effects", f"Effects on {rate.lower()}", spec, note))
    for axis, figures in found.by_axis.items():
        title = f"Effect of {wording.words(axis)}, against {wording.level(reference(data, axis))}"
        note = "A pair is two negotiations alike in all else. A figure that needs a deal uses pairs with two deals."
        table = wide(data, slug("effects", axis), title, figures, [axis], [note])
        items += [table] if axis in data.emotions or not data.emotions else folded(table)
    return items


def by_agent(data: Dataset) -> Table | None:
    names = data.available([data.rate, data.payoff or "", "win"])
    return main_table(data, ["agent"], names) if data.cross_play else None


def endings(data: Dataset, factors: Sequence[str]) -> list[Block | None]:
    tables = each_factor(data, "endings", "How negotiations ended", [*ENDINGS, "rounds"], factors)
    drawn = {
        wording.heading(factor): [
            point | {"part": part}
            for name, part in ENDINGS.items()
            for point in plots.points(table.frame.filter(pl.col("metric") == name), label=factor)
        ]
        for factor, table in tables.items()
        if len(table.rows) <= MOST_LEVELS and data.scored
    }
    spec = plots.stacks(drawn, list(ENDINGS.values()))
    chart = Chart("endings", "How negotiations ended", spec, "The tables give the intervals.") if drawn else None
    return [chart, *folded(*tables.values())]


def overall_or_each(
    data: Dataset, name: str, title: str, metrics: Sequence[str], factors: Sequence[str], notes: Sequence[str] = ()
) -> list[Table | None]:
    return [*each_factor(data, name, title, metrics, factors, notes).values()] or [
        by_groups(data, name, title, metrics, (), notes)
    ]


def language(data: Dataset) -> list[Table | None]:
    factors = [*data.emotions, *filter(None, [data.models])]
    note = "Each is a mean for one message. Emoji include emoticons."
    first, *rest = overall_or_each(
        data, "language", "Language", data.each_side(data.topic("language")), factors, [note]
    )
    return [first, *folded(*rest)]


def conduct(data: Dataset) -> list[Table | None]:
    by = ["agent"] if data.has_models else ["role"]
    compared = data.topic("turns")
    return [
        by_groups(data, "conduct", "Faithfulness and instruction-following", data.topic("conduct"), by),
        *folded(by_groups(data, "turns-compared", "Turns compared for faithfulness in a negotiation", compared, by)),
    ]


def risks(data: Dataset, factors: Sequence[str]) -> list[Block | None]:
    """All of them overall, and by each factor those that the findings name or that happened."""
    names = data.each_side(data.risks)
    known, notes = data.available(names), []
    if of_deals := [data.metric(name).label for name in known if data.metric(name).needs_deal]:
        notes.append(f"Shares of deals, and not of all negotiations: {'; '.join(of_deals)}.")
    if unknown := [of.label for of in map(data.metric, names) if of.name not in known and not of.optional]:
        notes.append(f"Unknown for every negotiation: {'; '.join(unknown)}.")
    if not (overall := by_groups(data, "risks", "Risks", known, (), notes)):
        return list(notes)
    values = dict(overall.frame["metric", "value"].rows())
    chief = [name for name in known if data.metric(name).fault or values[name]]
    return [overall, *folded(*each_factor(data, "risks", "Risks", chief, factors).values())]


def roles(data: Dataset, found: Effects) -> list[Section]:
    if found.shares is None:
        return []
    sources = {wording.heading(name): name for name in (*data.emotions, "interaction")}
    rows = []
    for (name,), group in found.shares.group_by("metric", maintain_order=True):
        cells = (figure_cell(row, style="percent") for row in group.iter_rows(named=True))
        rows.append([Cell(data.metric(name).label), *(replace(cell, where={}, metric=name) for cell in cells)])
    note = "Shares of the variation among the means of the emotion pairs, with sampling noise taken out."
    note += " The interaction is what depends on both emotions at once."
    table = Table("role-shares", "Whose emotion accounts for what", found.shares, ["Metric", *sources], rows, 1, [note])
    return section("Does one role's emotion matter more?", table)


def across_models(data: Dataset, found: Effects, metrics: Sequence[str]) -> list[Section]:
    if not (models := data.models):
        return []
    items: list[Block | None] = []
    for axis in data.emotions:
        words, by = wording.words(axis), [models, axis]
        if axis in found.by_model:
            named = f"Effect of {words} on the {data.metric(data.rate).label.lower()}, against {reference(data, axis)}"
            figures, name = found.by_model[axis], slug("effects", axis, "by-model")
            items.append(matrix(data, name, named, figures, [axis, models]))
        if full := by_groups(data, slug("by-model-and", axis), f"Results by model and {words}", metrics, by):
            lengths = full.frame.filter(pl.col("metric") == "rounds")
            name = slug("rounds-by-model-and", axis)
            items.append(_mean_of_models(data, full.frame, axis))
            items += folded(matrix(data, name, f"Rounds by model and {words}", lengths, by), full)
    return section("Do the effects hold across models?", *items)


def _mean_of_models(data: Dataset, figures: pl.DataFrame, axis: str) -> Table:
    value = pl.col("value")
    means = figures.group_by(axis, "metric", maintain_order=True).agg(
        value.mean(), sd=value.std(), models=value.count(), n=pl.col("n").sum()
    )
    names, most = means["metric"].unique(maintain_order=True), means["models"].max()
    rows = []
    for level in data.levels(axis):
        row = [Cell(wording.level(level), where={axis: level})]
        for figure in means.filter(pl.col(axis) == level).iter_rows(named=True):
            of = data.metric(figure["metric"])
            spread = "" if figure["sd"] is None else f"± {wording.number(figure['sd'], of.style)}"
            fewer = f" ({wording.count(figure['models'], 'model')})" if 0 < figure["models"] != most else ""
            cell = metric_cell(of, figure | {"low": None}, {axis: level})
            row.append(replace(cell, detail=(spread + fewer).strip()))
        rows.append(row)
    header = [wording.heading(axis), *(data.metric(name).label for name in names)]
    note = "The mean of the models' means ± their standard deviation, which is a spread and not an interval."
    title = f"Across models, by {wording.words(axis)}"
    return Table(slug("across-models", axis), title, means, header, rows, 1, [note])


def ranked_by(data: Dataset) -> Metric:
    """The payoff. One on a scale from 0 to 1 is given as a percentage, which needs no explaining."""
    of = data.metric(str(data.payoff))
    return replace(of, style="percent") if of.bounded else of


def cross_play(data: Dataset, found: Effects) -> list[Section]:
    if not data.cross_play:
        return []
    by, items = ["agent", "opponent"], list[Block | None]()
    if found.strengths is not None:
        of = ranked_by(data)
        label = f"Mean {wording.noun(of)}{', of the best possible' if of.bounded else ''}"
        spec = plots.dots({"": plots.points(found.strengths, label="agent")}, label, plots.format_of(of))
        note = "Over all games, had every agent met the same opponents in the same roles."
        columns: dict[str, Column] = {
            "Agent": lambda row: Cell(row["agent"], where={"agent": row["agent"]}),
            label: lambda row: metric_cell(of, row, {"agent": row["agent"]}),
            "Games": lambda row: size_cell(row, {"agent": row["agent"]}),
        }
        items += [Chart("ranking", "Ranking", spec, f"{note} Lines are 95% intervals.")]
        items += [custom("ranking", "Ranking", found.strengths, columns, 1, [note])]
    items += grid(data, "head-to-head", "Win rate against each opponent", "win", by, chart=True)
    if payoff := data.payoff:
        items += grid(data, "head-to-head-payoff", f"{data.metric(payoff).label} against each opponent", payoff, by)
    items += grid(data, "head-to-head-deals", f"{data.metric(data.rate).label} with each opponent", data.rate, by)
    return section("Head to head", *items)
