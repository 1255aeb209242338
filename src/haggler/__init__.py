"""Measure language-model agents by having them negotiate."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from haggler.errors import HagglerError, InputError

if TYPE_CHECKING:
    from haggler.api.auditing import audit
    from haggler.api.playing import forecast, run
    from haggler.api.runs import Run, compare, load
    from haggler.api.scoring import score

__all__ = ["HagglerError", "InputError", "Run", "audit", "compare", "forecast", "load", "run", "score"]

# Imported on first use, so that the command line starts quickly.
_HOMES = {
    "audit": "auditing",
    "run": "playing",
    "forecast": "playing",
    "Run": "runs",
    "load": "runs",
    "compare": "runs",
    "score": "scoring",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'haggler' has no attribute '{name}'")
    return getattr(import_module(f"haggler.api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
