from pathlib import Path
from typing import Annotated, Any

import typer

from haggler.cli.shared import Concurrency, Config, MaxCost, Referee, Set, Yes, conclude_audit, overrides, resumable
lazy from haggler.api import auditing, inspecting
lazy from haggler.report.live import Live


def audit(
    agent: Annotated[
        str,
        typer.Argument(metavar="AGENT", help="provider/name, a service's URL, python/FILE.py:NAME or scripted/NAME."),
    ],
    role: Annotated[str, typer.Option("--role", metavar="SIDE", help="The agent's side, such as buyer or seller.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: runs/audit-<role>]")] = None,
    prompt: Annotated[Path | None, typer.Option(metavar="FILE", help="The agent's system prompt, a template.")] = None,
    baseline: Annotated[Path | None, typer.Option(metavar="DIR", help="Fail if worse than this earlier audit.")] = None,
    opponent: Annotated[str | None, typer.Option(metavar="MODEL", help="A model to play the panel.")] = None,
    game: Annotated[
        str | None, typer.Option("--game", metavar="GAME", help="An issue game, or a study of one.")
    ] = None,
    config: Config = None,
    referee: Referee = None,
    set: Set = None,
    concurrency: Concurrency = None,
    max_cost: MaxCost = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the audit and forecast its cost.")] = False,
    yes: Yes = False,
) -> None:
    """Test one buying or selling agent against a fixed panel and a search. Exits with 0 only if it passes."""
    options: dict[str, Any] = {
        "prompt": prompt,
        "opponent": opponent,
        "referee": referee,
        "config": config,
        "game": game,
        "set": overrides(set),
    }
    with resumable():
        if dry_run:
            print(inspecting.inspect_audit(agent, role, out, options))
            return
        limits: dict[str, Any] = {"concurrency": concurrency, "max_cost": max_cost}
        done = auditing.audit(agent, role, out, baseline=baseline, progress=Live(ask=not yes), **options, **limits)
    conclude_audit(done)
