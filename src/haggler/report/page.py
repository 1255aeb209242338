"""`report.html`: one file, with no script and nothing to fetch. The viewer's first page has the same body."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from haggler.analysis.dataset import Dataset
from haggler.report import wording
from haggler.report.cells import first_uses
from haggler.report.chart import Chart
from haggler.report.contents import Contents
from haggler.report.formats import Link, table_html, terms_html
from haggler.report.game import report_of
from haggler.report.section import Block, Section
from haggler.report.table import Table
from haggler.store.results import Results

MOST_ROWS = 100
_MOST_NAMED = 3
_CHART = Markup(
    '<figure id="chart-{0.name}"><figcaption>{0.title} <code>{0.name}</code></figcaption>'
    '<div class="chart" role="img" aria-label="{0.title}">{1}</div><p class="notes">{0.note}</p>{2}</figure>'
)
_FOLD = Markup('<details class="table"><summary>Table: {0.title} <code>{0.name}</code></summary>{1}</details>')
_ASIDE = re.compile(r"\((?:95%|no) interval[^()]*\)")
_TEMPLATES = Environment(
    loader=PackageLoader("haggler.report", "pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_report(runs: Sequence[Results], path: Path, extra_sections: Sequence[Section] = ()) -> list[str]:
    """Replaces `path` in one step, and returns the findings. `extra_sections` open the page in place of those."""
    write_page(whole := Contents(runs, extra_sections), path)
    return whole.findings


def write_page(whole: Contents, path: Path) -> None:
    page = _TEMPLATES.get_template("report.html").render(
        title=", ".join(whole.parts),
        style=Markup(style_sheet()),
        sizes=[_size(data) for data in whole.parts.values()],
        body=body(whole),
        version=next(iter(whole.parts.values())).about.version,
    )
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(page.encode())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def style_sheet() -> str:
    return (files("haggler.report") / "pages" / "report.css").read_text("utf-8")


def body(whole: Contents, link: Link | None = None) -> Markup:
    """With `link` it is for the viewer, which has links in its tables and no charts."""
    opening, sections = (
        [(each.title, blocks) for each in part if (blocks := list(_blocks(each.items, link)))]
        for part in (whole.verdicts, whole.sections)
    )
    told = [] if opening else whole.findings
    findings = [Markup(_ASIDE.sub(r"<small>\g<0></small>", str(escape(each)))) for each in told]
    answer = len(whole.answer) if told else 0
    page = _TEMPLATES.get_template("body.html").render(
        opening=opening,
        answer=findings[:answer],
        steps=[step for step in whole.next_steps if not (link and step.command.startswith("haggler view"))],
        findings=findings[answer:],
        terms=Markup(terms_html(whole.glossary.terms_in(*told))),
        sections=sections,
    )
    return Markup(page)


def _size(data: Dataset) -> str:
    report = report_of(data.about)
    game = report.title.format(sides=wording.listing([wording.words(side) for side in data.sides]))
    size = f"{wording.count(data.frame.height, 'negotiation')} in {game}"
    size += f", over {wording.count(data.products, 'product')}" if data.products and report.counts_products else ""
    agents = data.levels("agent") if data.has_models and not data.cross_play else []
    return f"{size}, played by {wording.listing(agents)}." if 0 < len(agents) <= _MOST_NAMED else f"{size}."


def _blocks(items: Sequence[Block], link: Link | None) -> Iterator[Markup]:
    if link:
        items = [item for item in items if not isinstance(item, Chart)]
    if items and isinstance(first := items[0], Table):  # With no chart before it, it would leave its section bare.
        items = [replace(first, folded=False), *items[1:]]
    for item in first_uses(items):
        if isinstance(item, Chart):
            yield _CHART.format(item, Markup(item.svg()), Markup(terms_html(item.terms)))
        elif isinstance(item, Table):
            table = Markup(table_html(_shortened(item), link))
            yield _FOLD.format(item, table) if item.folded else table
        else:
            yield item if isinstance(item, Markup) else Markup("<p>{}</p>").format(item)


def _shortened(table: Table) -> Table:
    if len(table.rows) <= MOST_ROWS:
        return table
    note = f"These are the first {MOST_ROWS} of {len(table.rows):,} rows. --table {table.name} prints them all."
    return replace(table, rows=table.rows[:MOST_ROWS], notes=[note, *table.notes])
