from pathlib import Path
from typing import Annotated

import typer

import haggler
from haggler.cli.shared import Concurrency, MaxCost, Referee, Set, Yes, conclude, overrides, resumable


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
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the study and forecast its cost.")] = False,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Make the model calls from this Dask scheduler's workers.")
    ] = None,
    yes: Yes = False,
) -> None:
    """Play a study and report on it. Run again, it resumes."""
    if dry_run:
        print(haggler.forecast(study, out, model=model, referee=referee, set=overrides(set)))
        return
    from haggler.report.live import Live

    with resumable():
        finished = haggler.run(
            study,
            out,
            model=model,
            referee=referee,
            set=overrides(set),
            concurrency=concurrency,
            max_cost=max_cost,
            cluster=cluster,
            progress=Live(ask=not yes),
        )
    conclude(finished)
