"""Tables, charts and the report. Polars and the chart engine are imported only when one of these names is used."""

lazy from haggler.report.chart import Chart
lazy from haggler.report.contents import all_charts, all_tables, findings, pick
lazy from haggler.report.formats import render
lazy from haggler.report.page import write_report
lazy from haggler.report.section import Section
lazy from haggler.report.summaries import comparison, summary
lazy from haggler.report.table import Cell, Table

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
