from pathlib import Path
from typing import Annotated, Any

import typer

import haggler
from haggler.cli.shared import Concurrency, MaxCost, Referee, Set, Yes, conclude, overrides, resumable
lazy from haggler.report.live import Live


def run(
    study: Annotated[str, typer.Argument(metavar="STUDY", help="A YAML file, or a name from `haggler list`.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The run's folder. [default: runs/<name>]")] = None,
    model: Annotated[
        list[str] | None, typer.Option("--model", metavar="MODEL", help="provider/name for both sides. Repeatable.")
    ] = None,
    referee: Referee = None,
    set: Set = None,
    concurrency: Concurrency = None,
    max_cost: MaxCost = None,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="List what the study would use, and forecast its cost. Runs none of its code."),
    ] = False,
    pilot: Annotated[bool, typer.Option("--pilot", help="Play under 3% of the study, and forecast from that.")] = False,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Make the model calls from this Dask scheduler's workers.")
    ] = None,
    batch: Annotated[
        bool, typer.Option("--batch", help="Play at half price, by flex or batches. Can take days.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Play a study and report on it. Run again, it resumes."""
    choices: dict[str, Any] = {"model": model, "referee": referee, "set": overrides(set), "batch": batch}
    if dry_run and pilot:
        raise haggler.InputError("--dry-run makes no call, and --pilot makes some. Keep one.")
    if dry_run:
        print(haggler.forecast(study, out, **choices))
        return
    choices |= {"concurrency": concurrency, "max_cost": max_cost, "cluster": cluster}
    with resumable():
        if pilot:
            print(expected := haggler.pilot(study, out, progress=Live(ask=not yes), **choices))
            raise typer.Exit(1 if expected.problem else 0)
        finished = haggler.run(study, out, progress=Live(ask=not yes), **choices)
    conclude(finished)
