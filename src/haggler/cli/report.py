from pathlib import Path
from typing import Annotated

import typer

import haggler
from haggler.cli.shared import Format, complain, show


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="One or more runs' folders.")],
    by: Annotated[str | None, typer.Option(metavar="COLUMN,...", help="Group the main metrics by these.")] = None,
    format: Format = "table",
) -> None:
    """Print tables with intervals, and rewrite report.html."""
    from haggler import report

    runs = [haggler.load(folder).results for folder in folders]
    show(report.summary(runs, [name.strip() for name in by.split(",")] if by else None), format)
    report.write_report(runs, path := folders[0] / "report.html")
    complain(f"Report: {path}")
