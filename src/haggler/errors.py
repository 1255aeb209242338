"""Errors, sorted by what has to happen next. Each message names its remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class HagglerError(Exception):
    """Shown to the user without a traceback."""


class InputError(HagglerError):
    """A file, option or setting is wrong. Raised before any model call."""


class RunStopped(HagglerError):
    """Nothing can go on until the user acts, as with an empty account or a full disk. The run resumes afterwards."""


class NegotiationError(HagglerError):
    """One negotiation cannot go on. It is recorded as an error, never as behaviour, and a rerun retries it."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}"


def suggest(name: object, valid: Iterable[str]) -> str:
    """The remedy for a name that is not among `valid`, as a sentence."""
    names = {choice.casefold(): choice for choice in valid}
    if near := get_close_matches(str(name).casefold(), names, n=1, cutoff=0.55):
        return f"Did you mean '{names[near[0]]}'?"
    return f"Choose from: {', '.join(list(names.values())[:40])}."
