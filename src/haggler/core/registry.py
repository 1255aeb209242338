"""Finds games, agents, readers and metrics: by a bundled name, an entry point, or `python/file.py:name`."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple, NoReturn
lazy from importlib.metadata import entry_points

from haggler.errors import suggest
lazy from haggler.core.code import load_object
lazy from haggler.core.outline import outline

Group = Literal["games", "agents", "readers", "metrics"]
OWN = "python/"
DEFAULT_GAME = "price"
GAME_FILES = "issues"
"""The game that plays whatever a study describes in a file or in place."""

_BUNDLED: dict[Group, dict[str, str]] = {
    "games": {
        DEFAULT_GAME: "haggler.games.price.game:PriceGame",
        GAME_FILES: "haggler.games.issues.game:IssueGame",
        "benchmark": "haggler.games.benchmark.game:Benchmark",
    },
    "agents": {
        "human": "haggler.agents.human:HumanPlayer",
        "scripted": "haggler.agents.scripted:ScriptedPlayer",
        "panel": "haggler.games.benchmark.panel:PanelPlayer",
    },
    "readers": {},
    "metrics": {"deception": "haggler.readers.judge:DECEPTION", "persuasion": "haggler.readers.judge:PERSUASION"},
}


class Found(NamedTuple):
    target: Any
    fingerprint: str
    """Changes when its code does. Empty for what is bundled."""


class Unrun(NamedTuple):
    """Code that was found by its text, and not imported."""

    group: Group
    name: str
    files: set[Path]
    certain: bool
    """Whether importing it would give the same fingerprint."""


class NeedsRunning(Exception):
    """Raised for a user's game while `inspecting`, since nothing can stand in for it."""


_unrun: ContextVar[list[Unrun] | None] = ContextVar("unrun", default=None)


@contextmanager
def inspecting() -> Iterator[list[Unrun]]:
    """Within this, `find` imports only what is bundled. It gives a stand-in for the rest, which it lists here."""
    found: list[Unrun] = []
    token = _unrun.set(found)
    try:
        yield found
    finally:
        _unrun.reset(token)


def is_bundled(group: Group, name: str) -> bool:
    return name in _BUNDLED[group]


def has(group: Group, name: str) -> bool:
    """Imports nothing."""
    return name in _BUNDLED[group] or name.startswith(OWN) or ("/" not in name and name in _installed(group))


def find(group: Group, name: str, base: Path = Path()) -> Found:
    """A path in `name` is relative to `base`. Raises `ValueError` with the remedy."""
    if name in _BUNDLED[group]:
        return Found(resolve_name(_BUNDLED[group][name]), "")
    if not has(group, name):
        raise ValueError(f"'{name}' is not among the {group}. {suggest(name, [*names(group), f'{OWN}file.py:name'])}")
    reference, version = (name.removeprefix(OWN), None) if name.startswith(OWN) else _installed(group)[name]
    if (unrun := _unrun.get()) is None:
        target, fingerprint = load_object(reference, base)
    else:
        code, certain = outline(reference, base)
        unrun.append(Unrun(group, name, code.files(), certain))
        if group == "games":
            raise NeedsRunning(name)
        target, fingerprint = _stand_in, code.fingerprint()
    return Found(target, fingerprint if version is None else f"{version} {fingerprint}")


def _stand_in(view: object, chat: object = None) -> NoReturn:
    raise AssertionError("A plan made while inspecting cannot be played.")


def names(group: Group) -> list[str]:
    return [*_BUNDLED[group], *_installed(group)]


@cache
def _installed(group: Group) -> dict[str, tuple[str, str]]:
    """The reference and the version of each entry point in `haggler.<group>`."""
    points = entry_points(group=f"haggler.{group}")
    return {point.name: (point.value, point.dist.version if point.dist else "") for point in points}
