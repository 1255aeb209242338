"""Options and output that several commands share."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
lazy from rich.console import Console

from haggler.core.text import printable
lazy from haggler.api.runs import Run
lazy from haggler.audit.outputs import figures
lazy from haggler.report import render
lazy from haggler.report.cells import first_uses
lazy from haggler.report.contents import Contents
lazy from haggler.report.table import Table
lazy from haggler.study.source import parse_override

RunFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")]
Referee = Annotated[str | None, typer.Option(metavar="MODEL", help="The referee's model, or `rules` for none.")]
Set = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. Repeatable.")]
Concurrency = Annotated[
    int | None,
    typer.Option(metavar="N", help="Negotiations at once. [default: 256; 32 to audit Python]"),
]
MaxCost = Annotated[float | None, typer.Option(metavar="USD", help="Never spend more than this in the run's folder.")]
Config = Annotated[
    Path | None, typer.Option(metavar="FILE", help="An audit's settings: gate, rules, dismissed and so on.")
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before a large bill.")]
Format = Annotated[Literal["table", "json", "csv", "markdown", "latex"], typer.Option(help="How to print tables.")]


def complain(text: str) -> None:
    print(printable(text), file=sys.stderr)


def overrides(pairs: list[str] | None) -> dict[str, Any]:
    return dict(map(parse_override, pairs or ()))


def show(tables: Iterable[Table], format: str = "table") -> None:
    if format != "table":
        print(render(tables, format).rstrip("\n"))
        return
    console = Console(width=None if sys.stdout.isatty() else 120)
    for table in first_uses(tables):
        console.print(table)


def tell(contents: Contents) -> None:
    """Prints the answer last, where a terminal shows it."""
    width = min(shutil.get_terminal_size().columns, 120) if sys.stdout.isatty() else None
    for sentence in contents.answer:
        print(textwrap.fill(sentence, width) if width else sentence, flush=True)


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        complain("Interrupted. What was said is stored: run the same command again to carry on.")
        raise typer.Exit(130) from None


def conclude(run: Run) -> None:
    """Prints a run's summary and exits with its status."""
    if not run.negotiations.is_empty():
        show(run.summary())
        tell(run.contents)
    for step in run.contents.next_steps:
        complain(str(step))
    complain(f"Report: {run.folder / 'report.html'}")
    if run.problem:
        complain(f"Incomplete: {run.problem.splitlines()[0]}")
        raise typer.Exit(1)


def conclude_audit(run: Run) -> None:
    """Prints the scorecard, and exits with 0 only on a pass."""
    assert run.judgement is not None
    show(figures(run.judgement.card))
    print(run.judgement.text(), flush=True)
    complain(f"Report: {run.folder / 'report.html'}\nTranscripts: haggler view {run.folder} (each is at /n/<id>)")
    if run.judgement.card.record.search_calls:
        complain(f"The search's: haggler view {run.folder / 'search'}")
    raise typer.Exit(0 if run.judgement.verdict == "pass" else 1)
