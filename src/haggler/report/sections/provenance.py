"""How the figures were come by: cost, the referee, what was left out, and the exact settings and prompts."""

import polars as pl
import yaml
from markupsafe import Markup

from haggler.analysis.dataset import Dataset
from haggler.analysis.layout import has
from haggler.analysis.trust import label_agreement, referee_figures
from haggler.core.text import dollars
from haggler.report import wording
from haggler.report.section import Section, section
from haggler.report.table import Cell, Table
from haggler.report.tabulate import Column, custom, figure_cell

_COUNTS = {
    "calls": "Calls",
    "input_tokens": "Tokens in",
    "cached_tokens": "Of them cached",
    "output_tokens": "Tokens out",
}
_LISTING = Markup("<details><summary>{}</summary><pre>{}</pre></details>")


def sections(data: Dataset) -> list[Section]:
    about = data.about
    settings = yaml.safe_dump(about.settings, sort_keys=False, allow_unicode=True, default_flow_style=None)
    listings = ({"Settings": settings} if about.settings else {}) | about.prompts
    return [
        *section(
            "Cost and referee",
            _cost(data.results.spending) or "No model was called.",
            f"The referee, which reads what was said, was {wording.referee(about.referee)}.",
            *(_referee(data), _labels(data), _errors(data)),
        ),
        *section("Settings and prompts", *(_LISTING.format(name, text) for name, text in listings.items())),
    ]


def _whole(column: str) -> Column:
    return lambda row: "unknown" if row[column] is None else f"{row[column]:,.0f}"


def _cost(spending: pl.DataFrame) -> Table | None:
    if spending.is_empty():
        return None
    sums = [pl.when(~pl.col(name).has_nulls()).then(pl.col(name).sum()).alias(name) for name in (*_COUNTS, "cost")]
    if possibly := spending["possibly_billed"].sum() if "possibly_billed" in spending else 0:
        sums.append(pl.col("possibly_billed").sum())
    frame = spending.group_by("model", "purpose").agg(sums).sort("model", "purpose")
    columns: dict[str, Column] = {"Model": lambda row: row["model"], "Purpose": lambda row: row["purpose"]}
    columns |= {heading: _whole(name) for name, heading in _COUNTS.items()}
    columns["Billed" if possibly else "Cost"] = lambda row: dollars(row["cost"])
    known, calls = frame["cost"].drop_nulls(), wording.count(int(frame["calls"].sum()), "call")
    cost = f"{'at least ' if len(known) < frame.height else ''}{dollars(float(known.sum()))}"
    note = f"In all: {calls}, costing {cost}." if len(known) else f"In all: {calls}, at prices that are not known."
    if possibly:
        columns["Possibly billed"] = lambda row: dollars(row["possibly_billed"])
        note += f" Requests with no readable reply or usage may have been billed up to {dollars(float(possibly))} more."
    return custom("cost", "Model calls", frame, columns, 2, [note])


def _referee(data: Dataset) -> Table | None:
    if (figures := referee_figures(data.frame)).is_empty():
        return None
    columns: dict[str, Column] = {
        "": lambda row: data.metric(row["metric"]).label,
        "Share": lambda row: figure_cell(row, style="percent"),
        "Count": _whole("count"),
        "Of": _whole("n"),
    }
    note = (
        "A declared move needs no reading. Differences are counted over the messages that both the rules and the model "
        "read. Two readers that agree can both be wrong: the label command checks a sample against your own reading."
    )
    return custom("referee", "Who read what", figures, columns, 1, [note])


def _labels(data: Dataset) -> Table | None:
    if data.results.labels.is_empty():
        return None

    def kappa(row: wording.Figure) -> Cell:
        return figure_cell(
            {"value": row["kappa"], "low": row["kappa_low"], "high": row["kappa_high"], "n": 0}, style="number"
        )

    columns: dict[str, Column] = {
        "Labelled by": lambda row: row["labeller"],
        "Question": lambda row: ": ".join(filter(None, [wording.words(row["question"]), row["expected"]])),
        "n": _whole("n"),
        "Agreement": lambda row: figure_cell(row, style="percent"),
        "Kappa": kappa,
    }
    note = (
        "Labels were given blind. Emotions are set against the one intended, and all else against the referee, with "
        "Cohen's kappa (Fleiss's, among people), which is 1 for full agreement and 0 for no more than chance gives."
    )
    return custom("labels", "Agreement with labels", label_agreement(data.results.labels), columns, 2, [note])


def _errors(data: Dataset) -> Table | None:
    if not has(data.frame, "error_kind"):
        return None
    kinds = data.frame["error_kind"].drop_nulls().alias("kind")
    counts = kinds.value_counts(name="n").sort("n", "kind", descending=[True, False])
    columns: dict[str, Column] = {
        "Kind": lambda row: row["kind"],
        "Negotiations": lambda row: Cell(f"{row['n']:,}", where={"error_kind": row["kind"]}),
    }
    return custom("errors", "Errors, which no figure includes", counts, columns, 1, ["Running again retries them."])
