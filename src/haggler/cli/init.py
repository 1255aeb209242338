from pathlib import Path
from typing import Annotated

import typer

import haggler
from haggler import bundled
from haggler.cli.shared import complain
from haggler.errors import InputError
lazy from haggler.store.schema import FILE
lazy from haggler.study.source import find_study


def init(
    file: Annotated[Path, typer.Argument(metavar="FILE")] = Path("study.yaml"),
    like: Annotated[
        str | None, typer.Option(metavar="STUDY", help="Copy a bundled study, or that of a run's folder.")
    ] = None,
) -> None:
    """Write a commented starter study."""
    is_run = like is not None and (Path(like) / FILE).is_file()
    if like and is_run:
        text = haggler.load(like).study.encode()
    else:
        text = (find_study(like) if like else bundled.FOLDER / "starter.yaml").read_bytes()
    if file.exists():
        raise InputError(f"{file} exists already. Give another name, as in `haggler init second.yaml`.")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text)
    complain(f"Wrote {file}. Edit it, then: haggler run {file}")
    if is_run:
        try:
            haggler.forecast(file)
        except InputError as error:
            complain(f"A run keeps no copy of the files that its study names, so mend this first: {error}")
