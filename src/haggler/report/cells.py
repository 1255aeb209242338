"""What a table holds: tidy numbers for programs, and cells of text for people."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import polars as pl


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    """The interval, the n where it is not the row's, and how many were unknown."""
    where: Mapping[str, Any] | None = None
    """The negotiations that it stands for, as a value for each of some columns."""
    metric: str = ""
    part: Literal["shown", "seen", "known", "unknown"] = "known"
    """Of those, it counts the ones that show `metric`, that have a value for it, or that should and do not.

    `seen` is `shown`, but counts those whose ending is unknown too, as an audit does.
    """
    against: tuple[str, Any] | None = None
    """For a difference: the axis, and the level of each negotiation's twin."""

    def __str__(self) -> str:
        return f"{self.text} {self.detail}".strip()


@dataclass(frozen=True, eq=False, repr=False)
class Tabular:
    name: str
    title: str
    frame: pl.DataFrame
    header: list[str]
    rows: list[list[Cell]]
    stubs: int = 1
    """How many columns on the left name a row rather than give a figure."""
    notes: list[str] = field(default_factory=list)
    folded: bool = False
    """The page shows only its title until that is clicked, as for the figures behind a chart."""
    terms: Mapping[str, str] = field(default_factory=dict)
    """The meanings of the terms that it uses."""

    @property
    def remarks(self) -> list[str]:
        return [*self.notes, *(f"{term}: {meaning}." for term, meaning in self.terms.items())]


def first_uses[T](items: Iterable[T]) -> Iterator[T]:
    """Tables, charts or anything else, with each term explained only once. One that is folded away does not count."""
    told: set[str] = set()
    for item in items:
        if terms := getattr(item, "terms", None):
            yield replace(item, terms={term: terms[term] for term in terms if term not in told})  # type: ignore[type-var]
            told.update(() if getattr(item, "folded", False) else terms)
        else:
            yield item
