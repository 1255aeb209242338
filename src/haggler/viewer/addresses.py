"""The viewer's addresses. A list's holds all its filters, and a negotiation's those of the list that led to it."""

from collections.abc import Mapping
from urllib.parse import quote, urlencode

from haggler.core.metric import Metric
from haggler.report.table import Cell
from haggler.viewer.index import as_text, filter_for

COLUMN = "is."
"""Goes before a column's name, which can be any word, `q` and `page` included."""


def list_address(query: Mapping[str, object]) -> str:
    return f"/list?{urlencode(query)}".removesuffix("?")


def negotiation_address(id: str, query: Mapping[str, str] | None = None, page: str = "n") -> str:
    dots = id in (".", "..")  # A browser takes these for steps in a path, however they are quoted.
    filters = ({"id": id} if dots else {}) | {name: value for name, value in (query or {}).items() if name != "page"}
    return f"/{page}/{'' if dots else quote(id, safe='')}?{urlencode(filters)}".removesuffix("?")


def query_for(cell: Cell, of: Metric | None, all_scored: bool) -> dict[str, str]:
    """The filters that keep the negotiations that a table's cell counts. `of` is its metric."""
    where = cell.where or {}
    query = {name if name == "outcome" else COLUMN + name: as_text(value) for name, value in where.items()}
    if of is None:
        return query
    if cell.against:
        return query | {"known": of.name, "pairs": cell.against[0], "against": as_text(cell.against[1])}
    if cell.part in ("known", "unknown"):
        return query | {cell.part: of.name}
    if of.outcome:
        return query | {"outcome": of.outcome}
    # A fault that was seen in a negotiation with no known ending is listed as one, but is in no rate.
    return query | {str(filter_for(of)): of.name} | ({} if all_scored or cell.part == "seen" else {"known": of.name})
