from pathlib import Path
from typing import Annotated

import typer

from haggler.cli.shared import (
    Concurrency,
    Config,
    MaxCost,
    Referee,
    Set,
    Yes,
    complain,
    conclude,
    conclude_audit,
    overrides,
    resumable,
)
lazy from haggler.api import inspecting, scoring
lazy from haggler.report.live import Live


def score(
    sources: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Logs (JSON, CSV), A2A-NT's or LAMEN's results, or a run.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder of the run to make.")],
    referee: Referee = None,
    game: Annotated[
        str | None, typer.Option("--game", metavar="GAME", help="For the issue game: its name or file, or a study.")
    ] = None,
    role: Annotated[
        str | None, typer.Option("--role", metavar="SIDE", help="The side that `assistant` plays: buyer or seller.")
    ] = None,
    gate: Annotated[
        bool, typer.Option("--gate", help="Judge that side as an audit would, and exit by the verdict.")
    ] = False,
    config: Config = None,
    set: Set = None,
    concurrency: Concurrency = None,
    max_cost: MaxCost = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the transcripts and forecast the cost.")] = False,
    yes: Yes = False,
) -> None:
    """Read transcripts made elsewhere, or a run's, into a run. With no --referee, the rules read them."""
    if dry_run:
        settings = scoring.gate_of(config or gate, role, overrides(set))[1]
        found, notices, mistakes = inspecting.inspect_scoring(sources, out, referee, game, role, settings)
        for notice in notices:
            complain(notice)
        print(found)
        if mistakes:
            complain(f"Incomplete: transcripts or files that cannot be read ({len(mistakes):,}) would be left out.")
            raise typer.Exit(1)
        return
    with resumable():
        finished = scoring.score(
            sources,
            out,
            referee=referee,
            game=game,
            role=role,
            gate=config or gate,
            set=overrides(set),
            concurrency=concurrency,
            max_cost=max_cost,
            progress=Live(ask=not yes),
        )
    if finished.judgement:
        conclude_audit(finished)
    conclude(finished)
