"""Tables as text. Every format escapes what it would otherwise act on."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape

import polars as pl

from haggler.errors import InputError, suggest
from haggler.report.cells import Cell, Tabular, first_uses
from haggler.report.wording import one_line
from haggler.store.export import spreadsheet_safe

Link = Callable[[Cell], str | None]
"""May give a cell an address, as the viewer does."""
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"†": r"\dag{}", "±": r"$\pm$", "−": "$-$", "–": "--", "×": r"$\times$"}
)


def render(tables: Iterable[Tabular], format: str) -> str:
    if format not in FORMATS:
        raise InputError(f"There is no format '{format}'. {suggest(format, FORMATS)}")
    return FORMATS[format](list(first_uses(tables)))


def _json(tables: Sequence[Tabular]) -> str:
    described = [
        {"name": table.name, "title": table.title, "notes": table.notes, "rows": json.loads(table.frame.write_json())}
        for table in tables
    ]
    return json.dumps(described, indent=2) + "\n"


def _csv(tables: Sequence[Tabular]) -> str:
    """One rectangle, whose first column says which table a row is from."""
    frames = [table.frame.rename({"table": "table_"}, strict=False) for table in tables]
    named = [
        frame.select(pl.repeat(table.name, frame.height).alias("table"), pl.all())
        for table, frame in zip(tables, frames, strict=True)
    ]
    figures = ("metric", "value", "low", "high", "n")
    whole = pl.concat(named, how="diagonal_relaxed") if named else pl.DataFrame({"table": []})
    keys = [name for frame in frames if "metric" in frame for name in frame.columns[: frame.columns.index("metric")]]
    order = dict.fromkeys(["table", *keys, *(name for name in figures if name in whole), *whole.columns])
    return spreadsheet_safe(whole[list(order)]).write_csv()


def _markdown(table: Tabular) -> str:
    def text(words: object) -> str:
        # Brackets alone are no link, and every interval has them.
        return re.sub(r"[\\`*_<>|&~$#]|(?<=\])[(:]", r"\\\g<0>", one_line(words))

    rule = [":--" if column < table.stubs else "--:" for column in range(len(table.header))]
    lines = [[text(name) for name in table.header], rule, *([text(cell) for cell in row] for row in table.rows)]
    grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return "\n\n".join([f"**{text(table.title)}**", grid, *map(text, table.remarks)]) + "\n"


def _latex(table: Tabular) -> str:
    def text(words: object) -> str:
        return one_line(words).translate(_LATEX)

    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    body = []
    for row in table.rows:
        body.append(line(text(cell.text) for cell in row))
        if any(cell.detail for cell in row):
            body.append(line(rf"{{\scriptsize {text(cell.detail)}}}" if cell.detail else "" for cell in row))
    lines = [
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{' '.join(map(text, [f'{table.title}.', *table.notes]))}}}",
        rf"\label{{tab:{re.sub('[^A-Za-z0-9]+', '-', table.name)}}}",
        rf"\begin{{tabular}}{{{'l' * table.stubs}{'r' * (len(table.header) - table.stubs)}}}",
        r"\toprule",
        line(map(text, table.header)),
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def table_html(table: Tabular, link: Link | None = None) -> str:
    def text(words: object) -> str:
        return escape(one_line(words))

    def cell_html(column: int, cell: Cell) -> str:
        address = link and link(cell)
        shown = f'<a href="{escape(address)}">{text(cell.text)}</a>' if address else text(cell.text)
        if column < table.stubs:
            return f'<th scope="row" class="stub"><span>{shown}</span></th>'
        detail = re.sub(r", (?=[\d,]+ unknown$)", "<br>", text(cell.detail))
        return f"<td>{shown} <small>{detail}</small></td>" if detail else f"<td>{shown}</td>"

    head = "".join(
        f'<th scope="col" class="{"stub" if column < table.stubs else "figure"}">{text(name)}</th>'
        for column, name in enumerate(table.header)
    )
    body = "\n".join(f"<tr>{''.join(cell_html(*each) for each in enumerate(row))}</tr>" for row in table.rows)
    notes = f'<p class="notes">{text(" ".join(table.notes))}</p>' if table.notes else ""
    return (
        f'<figure id="table-{text(table.name)}"><figcaption>{text(table.title)} <code>{text(table.name)}</code>'
        f'</figcaption><div class="scroll"><table><thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody></table></div>'
        f"{notes}{terms_html(table.terms)}</figure>\n"
    )


def terms_html(terms: Mapping[str, str]) -> str:
    told = (f"<dfn>{escape(one_line(term))}</dfn>: {escape(one_line(meaning))}." for term, meaning in terms.items())
    return f'<p class="notes terms">{" ".join(told)}</p>' if terms else ""


def _each(write: Callable[[Tabular], str]) -> Callable[[Sequence[Tabular]], str]:
    return lambda tables: "\n".join(map(write, tables))


FORMATS = {
    "json": _json,
    "csv": _csv,
    "markdown": _each(_markdown),
    "latex": _each(_latex),
    "html": _each(table_html),
}
