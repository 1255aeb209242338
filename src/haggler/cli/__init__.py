"""The command line: one thin file a command. Each imports what it needs when it runs, so that `--help` is quick."""

import sys
from io import TextIOWrapper
from typing import Annotated
lazy from importlib import metadata

import typer

from haggler.cli import audit, check_referee, compare, export, init, label, listing, play, report, run, score, view
from haggler.cli.shared import complain
from haggler.errors import HagglerError, InputError

app = typer.Typer(
    help="Measure language-model agents by having them negotiate. Start with: haggler run first-deal",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
def _options(version: Annotated[bool, typer.Option("--version", help="Print Haggler's version.")] = False) -> None:
    if version:
        print(metadata.version("haggler"))
        raise typer.Exit


app.command()(run.run)
app.command()(report.report)
app.command()(view.view)
app.command()(export.export)
app.command()(score.score)
app.command()(audit.audit)
app.command()(compare.compare)
app.command()(play.play)
app.command()(label.label)
app.command()(check_referee.check_referee)
app.command("list")(listing.list_bundled)
app.command()(init.init)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(
            stream, TextIOWrapper
        ):  # A file or a pipe would get the system's code page, which lacks our minus.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        app(prog_name="haggler")
    except HagglerError as error:
        complain(f"Error: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        complain(f"Error: {error}")
        sys.exit(1)
