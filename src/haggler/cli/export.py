import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from haggler.cli.shared import RunFolder
from haggler.errors import InputError
lazy from haggler.store.export import export as write_table
lazy from haggler.store.schema import FILE, connect


def export(
    folder: RunFolder,
    table: Annotated[Literal["negotiations", "messages", "calls"], typer.Option()] = "negotiations",
    format: Annotated[
        Literal["jsonl", "csv", "parquet"] | None, typer.Option(help="[default: by the output's ending, or jsonl]")
    ] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="[default: standard output]")] = None,
    all: Annotated[bool, typer.Option("--all", help="Include what earlier forms of the study played.")] = False,
) -> None:
    """Write a run's data as a tidy table."""
    connect(folder).close()  # Before the output is opened, which would empty it.
    ending = output.suffix[1:].lower() if output else ""
    chosen = format or (ending if ending in ("csv", "parquet") else "jsonl")
    if output is None:
        if chosen == "parquet" and sys.stdout.isatty():
            raise InputError("Parquet is not text. Add --output FILE.")
        write_table(folder, table, chosen, sys.stdout.buffer, superseded=all)
        return
    if output.name.startswith(FILE):
        raise InputError(f"{output} is the name of a run's own store. Give another --output.")
    output.parent.mkdir(parents=True, exist_ok=True)
    with output.open("wb") as file:
        write_table(folder, table, chosen, file, superseded=all)
