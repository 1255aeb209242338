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
from haggler.report.tabulate import marks, slug, wide

Published = Mapping[str, Mapping[str, float]]
"""For each level, a figure for each of some metrics."""


def sections(data: Dataset) -> list[Section]:
    papers = tomllib.loads(files("haggler.bundled").joinpath("published.toml").read_text("utf-8"))
    design = {axis: set(map(str, levels)) for axis, levels in data.about.axes.items()}
    emotions = set(papers["emotions"]["buyer_emotion"])
    paper_design = {"buyer_emotion": emotions, "seller_emotion": emotions, "budget_level": {"high", "low"}}
    if all(design.get(axis) == levels for axis, levels in paper_design.items()):
        paper = papers["emotions"]
        tables = [_beside(data, axis, paper[axis]) for axis in data.emotions]
    elif data.about.name == "self-play" and data.about.game == "issues":
        paper, tables = papers["self-play"], []
    else:
        return []
    if data.self_play and has(data.frame, "model"):
        tables.append(_beside(data, "model", paper["model"]))
    lead = f"Figures marked as published are not this run's. They come from {paper['source']}. {paper['caveat']}"
    return section("Beside the published results", lead, *tables)


def _beside(data: Dataset, column: str, published: Published) -> Table:
    """A row of this run's for each level, and under it the paper's."""
    listed = [(level, name, value) for level, figures in published.items() for name, value in figures.items()]
    theirs = pl.DataFrame(listed, [column, "metric", "value"], orient="row")
    names = theirs["metric"].unique(maintain_order=True).to_list()
    ours = wide("", "", data.estimate(names, [column]), [column])
    figures = [ours.header.index(metric(name).label) for name in names]
    own = {row[0].text: row for row in ours.rows}
    rows = []
    for level in dict.fromkeys([*own, *published]):
        if row := own.get(level):
            rows.append([row[0], Cell("this run"), row[1], *(row[index] for index in figures)])
        if level in published:
            cells = (_as_published(name, published[level].get(name)) for name in names)
            rows.append([Cell(text) for text in (level, "published", "", *cells)])
    sources = {"this run": ours.frame, "published": theirs}
    frame = pl.concat(
        [each.select(pl.lit(name).alias("source"), pl.all()) for name, each in sources.items()], how="diagonal"
    )
    header = [wording.heading(column), "Source", "n", *(metric(name).label for name in names)]
    title = f"This run and the paper, by {wording.words(column)}"
    return Table(slug("published", column), title, frame, header, rows, 2, marks(ours.frame))


def _as_published(name: str, value: float | None) -> str:
    if value is None:
        return wording.NOTHING
    return f"{100 * value:g}%" if metric(name).style == "percent" else f"{value:g}"
