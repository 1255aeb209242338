"""The report's findings and tables as HTML, with a link in each cell.

Run as a program, so that seconds of statistics never hold up a page, and their memory is given back.
"""

import sys
from pathlib import Path

import msgspec
import polars as pl

from haggler.analysis.layout import has
from haggler.audit.outputs import Judgement
from haggler.audit.page import scorecard_section
from haggler.audit.scorecard import scorecard_of
from haggler.report.contents import Contents
from haggler.report.page import body
from haggler.report.table import Cell
from haggler.store.results import load_results
from haggler.viewer.addresses import list_address, negotiation_address, query_for
from haggler.viewer.live import Tables


def draw(folder: Path) -> Tables:
    results = load_results(folder)
    card = scorecard_of(results, folder)
    whole = Contents([results], [scorecard_section(Judgement(card))] if card else [])
    (data,) = whole.parts.values()
    about, ended = results.about, results.negotiations
    partial = ended.height < about.planned and about.source == "played" and not about.stopped_early
    counted = dict(data.frame.group_by("condition").agg(pl.max("unit") + 1).rows()) if partial else None
    derived = [name for name in data.frame.columns if has(data.frame, name) and not has(ended, name)]

    def link(cell: Cell) -> str | None:
        if cell.where is None or any(name in derived for name in data.each_side(filter(None, [cell.metric]))):
            return None
        if list(cell.where) == ["id"]:
            return negotiation_address(cell.where["id"])
        query = query_for(cell, data.metric(cell.metric) if cell.metric else None, data.scored == about.planned)
        return list_address(query | ({"counted": "yes"} if partial else {}))

    return Tables(ended.height, counted, str(body(whole, link)))


if __name__ == "__main__":
    sys.stdout.buffer.write(msgspec.json.encode(draw(Path(sys.argv[1]))))
