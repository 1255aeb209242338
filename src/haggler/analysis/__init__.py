"""Metrics and statistics over frames. Polars and SciPy are imported only when one of these names is used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from haggler.analysis.comparisons import compare
    from haggler.analysis.differences import difference, holm
    from haggler.analysis.estimates import estimate

__all__ = ["compare", "difference", "estimate", "holm"]
_HOMES = {"compare": "comparisons", "difference": "differences", "holm": "differences", "estimate": "estimates"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
