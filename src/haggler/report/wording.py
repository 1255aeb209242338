"""Numbers and names as a reader sees them."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from haggler.core.metric import Metric
from haggler.core.text import printable

Figure = Mapping[str, Any]
"""A row of a tidy frame."""
NOTHING = "–"
_COLUMNS = {"budget_level": "budget", "first": "first speaker", "n_issues": "number of issues"}
_DECIMALS = {"number": 2, "ratio": 3, "slope": 4}


def number(value: float | None, style: str, signed: bool = False) -> str:
    """Without its unit."""
    if value is None:
        return NOTHING
    size = abs(value)
    if style == "percent":
        near_an_end = 1e-9 < size < 0.001 or 0.999 < size < 1 - 1e-9
        digits = f"{100 * size:.{2 if near_an_end else 1}f}"
    elif style == "money" and size >= 10_000:
        digits = f"{size / 1e6:,.2f}M" if size >= 999_950 else f"{size / 1e3:.1f}k"
    elif style == "money":
        digits = f"{size:,.{0 if size >= 1000 else 2}f}"
    else:
        digits = f"{size:,.{_DECIMALS[style]}f}"
    if not digits.strip("0."):
        return digits
    return ("−" if value < 0 else "+" if signed else "") + digits


def amount(value: float | None, style: str, change: bool = False) -> str:
    unit = "" if value is None or style != "percent" else " pts" if change else "%"
    return number(value, style, change) + unit


def interval(figure: Figure, style: str, change: bool = False) -> str:
    if figure["low"] is None:
        return ""
    return f"[{number(figure['low'], style, change)}, {number(figure['high'], style, change)}]"


def phrase(figure: Figure, style: str) -> str:
    """A figure within a sentence. One with a `p` is a difference."""
    change = "p" in figure
    low, high = (number(figure[end], style) for end in ("low", "high"))
    known = "no interval" if figure["low"] is None else f"95% interval {low} to {high}"
    size = count(figure["n"], "pair") if change else f"n = {figure['n']:,}"
    unit = "" if style != "percent" else " points" if change else "%"
    return f"{number(figure['value'], style)}{unit} ({'; '.join(filter(None, [known, size, unknown(figure)]))})"


def standings(figures: Sequence[Figure], name: str, style: str) -> list[tuple[list[str], Figure]]:
    """Those who share each place, with its figure. `figures` are in order, and those that read the same tie."""
    places = [list(same) for _, same in groupby(figures, lambda each: number(each["value"], style))]
    return [([one_line(each[name]) for each in same], same[0]) for same in places]


def unknown(figure: Figure) -> str:
    return f"{figure['unknown']:,} unknown" if figure.get("unknown") else ""


def noun(of: Metric) -> str:
    """What a sentence calls a metric."""
    return of.noun or (of.label if of.label[:2].isupper() else of.label[:1].lower() + of.label[1:])


def one_line(text: object) -> str:
    """Without the characters that a terminal, an SVG file or a table's syntax would act on."""
    return " ".join(printable(str(text)).split())


def words(column: str) -> str:
    return _COLUMNS.get(column, column.replace("_", " ").strip())


def heading(column: str) -> str:
    return sentence_case(words(column))


def referee(name: str) -> str:
    return "the built-in rules, with no model" if name == "rules" else name


def the(side: str) -> str:
    """`the buyer`, but `seller 2` and `company a`."""
    return words(side) if re.search(r"_(\d+|\w)$", side) else f"the {words(side)}"


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def level(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "(none)" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)


def count(n: int, thing: str) -> str:
    return f"{n:,} {thing}{'' if n == 1 else 's'}"


def listing(items: Sequence[str], joint: str = "and") -> str:
    return f" {joint} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
