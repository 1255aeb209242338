from pathlib import Path
from typing import Annotated

import typer

import haggler
from haggler.cli.shared import Format, show


def compare(
    first: Annotated[Path, typer.Argument(metavar="DIR", help="The run to compare against.")],
    second: Annotated[Path, typer.Argument(metavar="DIR", help="The run that changed.")],
    format: Format = "table",
) -> None:
    """Print paired differences between two runs."""
    show(haggler.compare(first, second), format)
