from pathlib import Path
from typing import Annotated

import typer

import haggler
from haggler.cli.shared import Format, complain, show, tell
from haggler.core.text import printable
from haggler.errors import InputError
lazy from haggler.report import Chart, Table, pick, summary
lazy from haggler.report.contents import Contents
lazy from haggler.report.page import write_page


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="One or more runs' folders.")],
    by: Annotated[str | None, typer.Option(metavar="COLUMN,...", help="Group the main metrics by these.")] = None,
    format: Format = "table",
    table: Annotated[str | None, typer.Option(metavar="NAME", help="Print just this table, or `all`.")] = None,
    chart: Annotated[str | None, typer.Option(metavar="NAME", help="Save just this chart to --output.")] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The chart (.svg, .png, .pdf), or another place for the page.")
    ] = None,
    names: Annotated[bool, typer.Option("--list", help="Name the tables and charts.")] = False,
) -> None:
    """Print tables with intervals, and rewrite report.html."""
    if sum(map(bool, (by, table, chart, names))) > 1:
        raise InputError("Give one of --by, --table, --chart and --list at a time.")
    if output and not chart and (table or names or output.suffix.lower() not in (".html", ".htm")):
        raise InputError("--output is for a chart or an .html page. Save a table with `--format csv > FILE`.")
    runs = [haggler.load(folder) for folder in folders]
    results = [run.results for run in runs]
    whole = Contents(results, [section for run in runs for section in run.extra_sections()])
    if names:
        for option, items in (("table", whole.named(Table)), ("chart", whole.named(Chart))):
            for name, item in items.items():
                print(printable(f"--{option} {name:<32} {item.title}"))
    elif chart:
        pick(whole.named(Chart), chart).save(path := output or Path(f"{chart}.svg"))
        complain(f"Chart: {path}")
    elif table:
        tables = whole.named(Table)
        show(tables.values() if table == "all" else [pick(tables, table)], format)
    else:
        columns = [name.strip() for name in by.split(",")] if by else None
        show(summary(results, columns) if runs[1:] else runs[0].summary(columns), format)
        if format == "table" and not (by or whole.verdicts):
            tell(whole)
        write_page(whole, path := output or folders[0] / ("report-together.html" if runs[1:] else "report.html"))
        complain(f"Report: {path}")
