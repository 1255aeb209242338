from pathlib import Path
from typing import Annotated

import typer

from haggler.cli.shared import Concurrency, Format, MaxCost, Set, Yes, complain, overrides, resumable, show
lazy from haggler.api import checking
lazy from haggler.report.live import Live


def check_referee(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="provider/name, python/file.py:read, or `rules`.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to keep its readings. [default: runs/check-referee/MODEL]")
    ] = None,
    set: Set = None,
    concurrency: Concurrency = None,
    max_cost: MaxCost = None,
    format: Format = "table",
    yes: Yes = False,
) -> None:
    """Measure a referee on about a hundred labelled transcripts. Run again, it resumes."""
    with resumable():
        check = checking.check_referee(
            model, out, set=overrides(set), concurrency=concurrency, max_cost=max_cost, progress=Live(ask=not yes)
        )
    show([check.table], format)
    for run in check.runs:
        complain(f"Transcripts: haggler view {run.folder}")
    if check.problem:
        complain(f"Incomplete: {check.problem.splitlines()[0]}")
        raise typer.Exit(1)
