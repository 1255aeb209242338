from pathlib import Path
from typing import Annotated

import typer

from haggler import bundled
from haggler.cli.shared import complain
from haggler.errors import InputError


def init(
    file: Annotated[Path, typer.Argument(metavar="FILE")] = Path("study.yaml"),
    like: Annotated[str | None, typer.Option(metavar="STUDY", help="Copy a bundled study instead.")] = None,
) -> None:
    """Write a commented starter study."""
    from haggler.study.source import find_study

    text = (find_study(like) if like else bundled.FOLDER / "starter.yaml").read_bytes()
    if file.exists():
        raise InputError(f"{file} exists already. Give another name, as in `haggler init second.yaml`.")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text)
    complain(f"Wrote {file}. Edit it, then: haggler run {file}")
