"""The cells of an xlsx file, and the currencies that its number formats show."""

import io
import re
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from haggler.core.money import currency_mark
from haggler.errors import InputError

MAX_UNPACKED = 500_000_000

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')
# A format shows a currency as [$€-407], as "CHF" or as a bare sign. [$-409] is only a locale.
_FORMAT_TEXT = re.compile(r'\[\$([^-\]]*)[^\]]*\]|"([^"]*)"|([$£¥₠-₿])')


def read_workbook(
    path: Path, data: bytes, max_cells: int
) -> tuple[Mapping[str, Sequence[Sequence[object]]], frozenset[str]]:
    """The rows of each visible sheet, and the currency marks."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
                raise InputError(f"{path}: unpacks to more than {MAX_UNPACKED:,} bytes. Save the products as CSV.")
            parts = archive.namelist()
            if sum(_area(archive.read(part)) for part in parts if "worksheets/" in part) > max_cells:
                raise InputError(
                    f"{path}: the sheets span more than {max_cells:,} cells. Clear any far from the table."
                )
            marks = _currency_marks(archive.read("xl/styles.xml")) if "xl/styles.xml" in parts else frozenset()
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {
            sheet.name: _rows(book, sheet.name)
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        }, marks
    except BadZipFile, CalamineError, ElementTree.ParseError, RuntimeError, zlib.error:
        raise InputError(f"{path}: not a readable workbook. Save it again as xlsx, with no password.") from None


def _rows(book: CalamineWorkbook, name: str) -> list[list[object]]:
    """An error such as #DIV/0! stays as its text: as a blank, it would pass for a cost to estimate."""
    rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False, preserve_errors=True)
    return [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in rows]


def _area(sheet: bytes) -> int:
    """The reader allocates the whole rectangle up to the last cell, and one stray cell can make that gigabytes."""
    cells = _FILLED_CELL.findall(sheet)
    if not cells:
        return 0
    last = max({column for column, _ in cells}, key=lambda column: (len(column), column))
    width: int = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
    return width * max(int(row) for _, row in cells)


def _currency_marks(styles: bytes) -> frozenset[str]:
    root = ElementTree.fromstring(styles)
    used = {style.get("numFmtId") for style in root.iterfind("{*}cellXfs/{*}xf")}
    codes = (form.get("formatCode", "") for form in root.iterfind("{*}numFmts/*") if form.get("numFmtId") in used)
    return frozenset(currency_mark("".join(text)) for code in codes for text in _FORMAT_TEXT.findall(code)) - {""}
