"""The list of negotiations: its form, one page of rows, and where one negotiation stands in it."""

import sqlite3
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import polars as pl

from haggler.errors import InputError, suggest
from haggler.report import wording
from haggler.report.game import report_of
from haggler.store.browsing import read_filed, telling_text, with_id
from haggler.store.lookups import read_verdict
from haggler.store.phrase import Phrase
from haggler.viewer.addresses import COLUMN, list_address, negotiation_address
from haggler.viewer.filters import OUTCOMES, choices, in_words
from haggler.viewer.index import UNDER_WAY, RunDesign, as_text
from haggler.viewer.marks import excerpt
from haggler.viewer.negotiation import subject
from haggler.viewer.search import TextSearch

PAGE = 50
_MOST_CHOICES = 500
"""A column with more values gets a box to type one in."""
_MOST_FIELDS = 40


class Control(NamedTuple):
    name: str
    label: str
    value: str
    choices: Mapping[str, str] | None
    """Labels by value."""


def listing(
    db: sqlite3.Connection, design: RunDesign, numbers: pl.Series, query: Mapping[str, str], search: TextSearch | None
) -> dict[str, Any]:
    last = max(1, -(-len(numbers) // PAGE))
    page = min(_page_number(query.get("page", "1")), last)
    start, steps = (page - 1) * PAGE, {"First": 1, "Previous": page - 1, "Next": page + 1, "Last": last}
    (main, more), phrase = _fields(design, query), search.phrase if search else None
    return {
        "rows": [_row(db, design, number, query, phrase) for number in numbers.slice(start, PAGE)],
        "matches": len(numbers),
        "start": start,
        "steps": {
            name: list_address({**query, "page": to}) for name, to in steps.items() if page != to in range(1, last + 1)
        },
        "searched": search.scanned / search.size if search and search.scanned < search.size else None,
        "query": query,
        "fields": main,
        "more_fields": more,
        "also": [
            (words, keys, list_address({key: value for key, value in query.items() if key not in (*keys, "page")}))
            for words, keys in in_words(design, query)
        ],
        "misses": list(_misses(design, query)),
    }


def found_by(db: sqlite3.Connection, design: RunDesign, search: TextSearch) -> pl.Expr:
    """The words may be in what was said, in an id, or in what a page says of the product and the sides."""
    phrase, sides = search.phrase, design.about.sides
    shown = {"product", "game", "category", *_conditions(design)}
    shown |= {f"{side}_{name}" for side in sides for name in ("model", "emotion")}
    columns = [design.columns[name] for name in shown if name in design.columns]
    named = [(column, [level for level in column.levels if phrase.regex.search(level)]) for column in columns]
    numbers = search.found.clone().append(pl.Series(with_id(db, phrase.words), dtype=pl.Int64))
    return pl.any_horizontal(
        pl.col("n").is_in(numbers.implode()), *(each.among(found) for each, found in named if found)
    )


def neighbours(db: sqlite3.Connection, numbers: pl.Series, number: int, query: Mapping[str, str]) -> dict[str, Any]:
    """The way back to the list from one of its negotiations, and to those before and after it."""
    if (place := numbers.index_of(number)) is None:
        return {"back": list_address(query), "place": None, "beside": {}}
    back = list_address({**query, "page": place // PAGE + 1} if place >= PAGE else query)
    steps = {name: place + step for name, step in (("Previous", -1), ("Next", 1)) if 0 <= place + step < len(numbers)}
    beside = {name: negotiation_address(read_filed(db, numbers[to]).id, query) for name, to in steps.items()}
    return {"back": f"{back}#row-{number}", "place": f"{place + 1:,} of {len(numbers):,}", "beside": beside}


def _page_number(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10 and int(text)):
        raise InputError(f"There is no page '{text}'. Give a number from 1.")
    return int(text)


def _misses(design: RunDesign, query: Mapping[str, str]) -> Iterator[str]:
    """Where a filter asks for a value that no negotiation has."""
    for name, column in design.columns.items():
        if (value := query.get(COLUMN + name)) and value not in column.levels:
            remedy = suggest(value, column.levels[:_MOST_CHOICES])
            yield f"No negotiation has the {wording.words(name)} '{value}'. {remedy}"


def _conditions(design: RunDesign) -> list[str]:
    """The columns that tell one negotiation's condition from another's."""
    about = design.about
    names = about.axes or [f"{side}_{name}" for side in about.sides for name in ("model", "emotion")]
    return [name for name in names if name in design.columns and len(design.columns[name].levels) > 1]


def _fields(design: RunDesign, query: Mapping[str, str]) -> tuple[list[Control], list[Control]]:
    """Those always shown, and the rest."""

    def field(name: str) -> Control:
        value = query.get(COLUMN + name, "")
        levels = design.columns[name].levels if name in design.columns else []
        offered = {each: each for each in [*levels, value] if each} if len(levels) <= _MOST_CHOICES else None
        return Control(COLUMN + name, wording.heading(name), value, offered)

    varied = [name for name, column in design.columns.items() if len(column.levels) > 1]
    used = [name.removeprefix(COLUMN) for name in query if name.startswith(COLUMN)]
    main = dict.fromkeys([*_conditions(design), *(name for name in ("category", "product") if name in varied), *used])
    risk, has = query.get("risk", ""), query.get("has", "")
    fixed = [
        Control("outcome", "Outcome", query.get("outcome", ""), {name: name for name in OUTCOMES}),
        Control("risk", "Risk", risk, {"any": "Any risk"} | choices(design, "risk", risk)),
    ]
    if answers := choices(design, "has", has):
        fixed.append(Control("has", "Has", has, answers))
    return [*fixed, *map(field, main)], [field(name) for name in varied if name not in main][:_MOST_FIELDS]


def _row(
    db: sqlite3.Connection, design: RunDesign, number: int, query: Mapping[str, str], phrase: Phrase | None
) -> dict[str, Any]:
    filed, hit = read_filed(db, number), phrase and telling_text(db, number, phrase)
    said, verdict = hit or telling_text(db, number, None), read_verdict(db, number) if filed.outcome == "deal" else None
    return {
        "number": number,
        "filed": filed,
        "outcome": report_of(design.about).outcome(filed.result) if filed.outcome else UNDER_WAY,
        "address": negotiation_address(filed.id, query) + (f"#turn-{hit[0]}" if hit else ""),
        "subject": subject(filed),
        "condition": {wording.words(name): as_text(filed.columns.get(name)) for name in _conditions(design)},
        "terms": filed.rules.public_view(filed.item).describe(verdict.ending.terms) if verdict else "",
        "flags": design.flags(filed.result).values(),
        "said": said and (*said[1:3], excerpt(said[3], phrase.regex if phrase else None)),
    }
