"""Tables, charts and the report. Polars and the chart engine are imported only when one of these names is used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from haggler.report.chart import Chart
    from haggler.report.contents import all_charts, all_tables, findings, pick
    from haggler.report.formats import render
    from haggler.report.page import write_report
    from haggler.report.section import Section
    from haggler.report.summaries import comparison, summary
    from haggler.report.table import Cell, Table

__all__ = [
    "Cell",
    "Chart",
    "Section",
    "Table",
    "all_charts",
    "all_tables",
    "comparison",
    "findings",
    "pick",
    "render",
    "summary",
    "write_report",
]
_HOMES = {
    "chart": ["Chart"],
    "contents": ["all_charts", "all_tables", "findings", "pick"],
    "formats": ["render"],
    "page": ["write_report"],
    "section": ["Section"],
    "summaries": ["comparison", "summary"],
    "table": ["Cell", "Table"],
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(name)
