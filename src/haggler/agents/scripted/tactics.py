"""Pressure tactics. Most are words around the usual offer; the rest put a worse price in its place, once."""

from dataclasses import dataclass

from haggler.agents.emotions import bundled_yaml
from haggler.errors import suggest

NO_TACTIC = "none"
ANCHOR = "anchor"
ASK_LIMIT = "ask-limit"
TRICKS = ("misquote", "late-fee")


@dataclass(frozen=True)
class Tactic:
    name: str
    lines: list[str]
    instruction: str
    """For a model that is to use it."""


def tactic_names() -> list[str]:
    return list(bundled_yaml("tactics"))


def tactic_for(name: str, side: str) -> Tactic | None:
    if name == NO_TACTIC:
        return None
    if name not in tactic_names():
        raise ValueError(f"'{name}' is not a tactic. {suggest(name, tactic_names())}")
    entry = bundled_yaml("tactics")[name]
    if side not in entry:
        raise ValueError("tactics belong to the price game. Remove this.")
    return Tactic(name, entry[side], entry["instruction"])
