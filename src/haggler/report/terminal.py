"""Tables for a terminal. Everything goes through `Text`, so nothing is read as markup."""

from collections.abc import Iterator

from rich import box
from rich.cells import cell_len
from rich.console import RenderableType
from rich.table import Table as Grid
from rich.text import Text

from haggler.report.cells import Tabular
from haggler.report.wording import one_line

_GAP = 2
_LONGEST_STUB = 34


def draw(table: Tabular, width: int) -> Iterator[RenderableType]:
    """Intervals go beside their figures if that fits, else below them. Columns that still do not fit start anew."""
    yield Text(one_line(table.title), "bold")
    stacked = sum(_widths(table, stacked=False)) > width
    widths = _widths(table, stacked)
    stubs = list(range(table.stubs))
    blocks = [stubs.copy()]
    for column in range(table.stubs, len(widths)):
        if blocks[-1] != stubs and sum(widths[index] for index in blocks[-1]) + widths[column] > width:
            blocks.append(stubs.copy())
        blocks[-1].append(column)
    for block in blocks:
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False, header_style="")
        for column in block:
            grid.add_column(
                Text(one_line(table.header[column])),
                justify="left" if column < table.stubs else "right",
                max_width=widths[column] - _GAP,
                overflow="fold",
            )
        for row in table.rows:
            cells = [(one_line(row[column].text), row[column].detail) for column in block]
            joint = "\n" if stacked else " "
            grid.add_row(*(Text.assemble(text, (joint + detail if detail else "", "dim")) for text, detail in cells))
        yield grid
    for note in table.remarks:
        yield Text(one_line(note), "dim")
    yield Text()


def _widths(table: Tabular, stacked: bool) -> list[int]:
    widths = []
    for column, heading in enumerate(table.header):
        cells = [row[column] for row in table.rows]
        parts = [part for cell in cells for part in ((cell.text, cell.detail) if stacked else (str(cell),))]
        longest = max(map(cell_len, [*heading.split(), *parts]), default=1)
        widths.append(_GAP + (min(longest, _LONGEST_STUB) if column < table.stubs else longest))
    return widths
