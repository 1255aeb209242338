"""A catalogue's file (CSV, TSV, JSON, JSON Lines or xlsx) as a header and rows."""

from itertools import chain, islice
from pathlib import Path
from typing import Any

from haggler.core.money import currency_mark
from haggler.errors import InputError
from haggler.importers import jsonfile
from haggler.importers.cells import quoted
from haggler.importers.csvfile import MAX_BYTES, MAX_CELLS, MAX_ROWS, Sheet, find_header, read_csv, within
from haggler.importers.headers import COMPLETE, Headers, spelling
lazy from haggler.importers.workbook import read_workbook

_SUFFIXES = (".csv", ".tsv", ".txt", *jsonfile.SUFFIXES, ".xlsx")


def read_table(path: Path, headers: Headers) -> Sheet:
    suffix = path.suffix.lower()
    try:
        within(path, path.stat().st_size, MAX_BYTES, "bytes")
        if suffix not in _SUFFIXES:
            raise InputError(f"{path}: a catalogue's name ends in one of {', '.join(_SUFFIXES)}. Save it as one.")
        if suffix == ".xlsx":
            return _workbook(path, headers)
        return _records(path, headers) if suffix in jsonfile.SUFFIXES else read_csv(path, headers.rate)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the catalogue's path.") from None


def _records(path: Path, headers: Headers) -> Sheet:
    """A list of objects, an object that holds one such list, or one object a line."""
    places, objects, mark = [], [], ""
    for place, record in islice(jsonfile.read_objects(path, MAX_BYTES), MAX_ROWS + 1):
        if isinstance(record, str):
            raise InputError(f"{path}, {place}: {record}")
        places.append(place)
        objects.append(record)
    if len(objects) == 1 and headers.rate(list(top := objects[0])) < COMPLETE:
        lists = [each for each in top.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
        if len(lists) > 1:
            raise InputError(f"{path}: more than one list could be the products. Keep one.")
        if lists:
            objects, mark = lists[0], currency_mark(str(top.get("currency")))
            places = [f"item {number}" for number in range(1, len(objects) + 1)]
    within(path, len(objects), MAX_ROWS, "products")
    for place, record in zip(places, objects, strict=True):
        if not isinstance(record, dict):
            raise InputError(f'{path}, {place}: {quoted(record)} is not an object such as {{"name": ...}}.')
    keys = _keys(objects := _one_spelling(objects))
    within(path, len(keys) * len(objects), MAX_CELLS, "cells")
    rows = [[*map(record.get, keys)] for record in objects]
    return Sheet(str(path), keys, rows, places.__getitem__, marks=frozenset([mark]) - {""})


def _keys(objects: list[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(objects)))


def _one_spelling(objects: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """`name` in one object and `Name` in the next are one column. In the same object they stay two."""
    first: dict[str, str] = {}
    usual = {key: first.setdefault(spelling(key), key) for key in _keys(objects)}
    if len(first) == len(usual):
        return objects
    renamed = ({usual[key]: value for key, value in record.items()} for record in objects)
    return [new if len(new) == len(old) else old for new, old in zip(renamed, objects, strict=True)]


def _workbook(path: Path, headers: Headers) -> Sheet:
    sheets, marks = read_workbook(path, path.read_bytes(), MAX_CELLS)
    found = {name: find_header(rows, headers.rate) for name, rows in sheets.items() if rows}
    if not found:
        raise InputError(f"{path}: the workbook is empty. List at least one product.")
    ranked = sorted(found, key=lambda name: found[name][0], reverse=True)
    if len(ranked) > 1 and found[ranked[1]][0][0] >= COMPLETE:
        raise InputError(
            f"{path}: sheets {quoted(ranked[0])} and {quoted(ranked[1])} both list products. "
            "Put them on one sheet, or hide the other."
        )
    rows, start = sheets[ranked[0]], found[ranked[0]][1] + 1
    within(path, len(rows), MAX_ROWS, "rows")
    source = f"{path}, sheet {quoted(ranked[0])}"
    return Sheet(source, rows[start - 1], rows[start:], lambda index: f"row {start + 1 + index}", marks=marks)
