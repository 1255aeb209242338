"""The papers' own figures, beside those of a study with the same design."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files

import polars as pl

from haggler.analysis.dataset import Dataset
from haggler.analysis.layout import has
from haggler.analysis.metrics import metric
from haggler.report import wording
from haggler.report.section import Section, section
from haggler.report.table import Cell, Table
from haggler.report.tabulate import custom, figure_cell, marks, slug

Published = Mapping[str, Mapping[str, float]]
"""For each level, a figure for each of some metrics."""


def sections(data: Dataset) -> list[Section]:
    papers = tomllib.loads(files("haggler.bundled").joinpath("published.toml").read_text("utf-8"))
    design = {axis: set(map(str, levels)) for axis, levels in data.about.axes.items()}
    emotions = set(papers["emotions"]["buyer_emotion"])
    paper_design = {"buyer_emotion": emotions, "seller_emotion": emotions, "budget_level": {"high", "low"}}
    if all(design.get(axis) == levels for axis, levels in paper_design.items()):
        paper = papers["emotions"]
        tables = [_by_emotion(data, axis, paper[axis]) for axis in data.emotions]
    elif data.about.name == "self-play" and data.about.game == "issues":
        paper, tables = papers["self-play"], []
    else:
        return []
    if data.self_play and has(data.frame, "model"):
        tables.append(_by_model(data, paper["model"]))
    lead = f"Figures marked as published are not this run's. They come from {paper['source']}. {paper['caveat']}"
    return section("Beside the published results", lead, *tables)


def _by_emotion(data: Dataset, axis: str, published: Published) -> Table:
    theirs = pl.DataFrame(_rows(published), [axis, "metric", "published"], orient="row")
    ours = data.estimate(theirs["metric"].unique(maintain_order=True).to_list(), [axis])
    return custom(
        slug("published", axis),
        f"This run and the paper, by {wording.words(axis)}",
        ours.join(theirs, [axis, "metric"], maintain_order="left"),
        {
            wording.heading(axis): lambda row: row[axis],
            "Metric": lambda row: metric(row["metric"]).label,
            "This run": lambda row: figure_cell(row, {axis: row[axis]}),
            "n": lambda row: f"{row['n']:,}",
            "Published": lambda row: _as_published(row["metric"], row["published"]),
        },
        stubs=2,
    )


def _by_model(data: Dataset, published: Published) -> Table:
    theirs = pl.DataFrame(_rows(published), ["model", "metric", "value"], orient="row")
    names = theirs["metric"].unique(maintain_order=True).to_list()
    ours = data.estimate(names, ["model"])
    rows = [
        [Cell(model), Cell("this run"), *(figure_cell(row, {"model": model}, 0) for row in group.iter_rows(named=True))]
        for (model,), group in ours.group_by("model", maintain_order=True)
    ]
    for model, figures in published.items():
        rows.append([Cell(model), Cell("published"), *(Cell(_as_published(name, figures.get(name))) for name in names)])
    sources = {"this run": ours, "published": theirs}
    frame = pl.concat(
        [each.select(pl.lit(name).alias("source"), pl.all()) for name, each in sources.items()], how="diagonal"
    )
    header = ["Model", "Source", *(metric(name).label for name in names)]
    return Table("published-model", "This run's models and the paper's", frame, header, rows, 2, marks(ours))


def _rows(published: Published) -> list[tuple[str, str, float]]:
    return [(level, name, value) for level, figures in published.items() for name, value in figures.items()]


def _as_published(name: str, value: float | None) -> str:
    """With the digits that the paper gives."""
    if value is None:
        return wording.NOTHING
    return f"{100 * value:g}%" if metric(name).style == "percent" else f"{value:g}"
