from pathlib import Path
from typing import Annotated

import typer

from haggler.cli.shared import Referee, Set, complain, overrides
from haggler.core.registry import DEFAULT_GAME
from haggler.core.text import printable
lazy from haggler.api.interactive import play_once


def play(
    agent: Annotated[str, typer.Argument(metavar="[AGENT]", help="Who plays the other side.")] = "scripted/linear",
    role: Annotated[str | None, typer.Option(metavar="SIDE", help="Your side. [default: the game's first]")] = None,
    game: Annotated[
        str, typer.Option("--game", metavar="GAME", help="A game from `haggler list`, or a file.")
    ] = DEFAULT_GAME,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: runs/play-<game>]")] = None,
    referee: Referee = None,
    set: Set = None,
) -> None:
    """Negotiate yourself, then see the hidden limits and your score."""
    changes = ({"referee": referee} if referee else {}) | overrides(set)
    try:
        reveal, folder = play_once(agent, str(changes.pop("game", game)), role, out, changes)
    except KeyboardInterrupt:
        complain("\nInterrupted. What was said is stored, and is not scored.")
        raise typer.Exit(130) from None
    print(printable(reveal))
    complain(f"Transcripts: haggler view {folder}")
