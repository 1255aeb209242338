"""The kinds of chart. None relies on hue: each series also has its own lightness, shape or dash.

Names from a run go in only as data and titles, never as field names or expressions.
"""

from collections.abc import Mapping, Sequence
from textwrap import wrap
from typing import Any

import polars as pl

from haggler.analysis.estimates import key_name
from haggler.analysis.intervals import TOO_FEW
from haggler.core.digest import digest
from haggler.core.metric import Metric
from haggler.core.public import PublicView
from haggler.report import wording
from haggler.report.chart import Spec
from haggler.report.wording import one_line

INK = "#17456b"
_COLOURS = ["#000000", "#d55e00", "#0072b2", "#cc79a7", "#009e73", "#e69f00", "#56b4e9", "#777777"]
_DASHES = [[1, 0], [8, 3], [2, 2], [8, 3, 2, 3], [4, 4], [14, 3], [1, 4], [4, 2, 1, 2, 1, 2]]
_SHAPES = ["circle", "triangle-up", "diamond", "triangle-down", "cross", "square", "triangle-left", "triangle-right"]
MOST_SERIES = len(_COLOURS)
_WIDTH = 340
_LINE, _MOST_LINES, _LINE_HEIGHT = 28, 8, 14
_IN_LINES: Spec = {"labelExpr": "split(datum.label, '\\n')"}
_ROWS = _IN_LINES | {
    "title": None,
    "ticks": False,
    "domain": False,
    "labelPadding": 8,
    "labelLineHeight": _LINE_HEIGHT,
    "labelOffset": {"expr": f"(1 - length(split(datum.label, '\\n'))) * {_LINE_HEIGHT / 2}"},
}
_BESIDE = _IN_LINES | {"orient": "right", "direction": "vertical", "rowPadding": 5}
Datum = dict[str, Any]


def name(level: object) -> str:
    """A level in lines short enough for an axis. A very long one has a digest for its middle, to stay apart."""
    lines = wrap(one_line(wording.level(level)), _LINE)
    return "\n".join(lines if len(lines) <= _MOST_LINES else [*lines[:2], f"…{digest(lines)[:6]}…", *lines[-2:]])


def format_of(of: Metric) -> str:
    return "%" if of.style == "percent" else "~g"


def points(figures: pl.DataFrame, **fields: str) -> list[Datum]:
    """The figures that have a value, with each of some columns as a text field."""
    return [
        {end: figure[end] for end in ("value", "low", "high")}
        | {"open": figure.get("established") is False, "thin": figure["units"] < TOO_FEW}
        | {field: name(figure[key_name(column)]) for field, column in fields.items()}
        for figure in figures.iter_rows(named=True)
        if figure["value"] is not None
    ]


def dots(panels: Mapping[str, Sequence[Datum]], axis: str, format: str) -> Spec:
    """A dot and its interval for each `label`, in panels that share a scale. An `open` point is drawn hollow."""
    drawn, hollow = [], any(point["open"] for values in panels.values() for point in values)
    below = [one_line(axis), *(["A hollow dot could be chance"] if hollow else [])]
    for index, (title, values) in enumerate(panels.items(), 1):
        x = _measure("value", below if index == len(panels) else None, format)
        y = _names("label", values) | {"axis": _ROWS}
        fill = {"condition": {"test": "datum.open", "value": "white"}, "value": INK}
        layers: list[Spec] = [
            {"mark": {"type": "rule", "color": "#777"}, "encoding": {"x": {"datum": 0}}},
            {"mark": {"type": "rule", "color": INK, "strokeWidth": 2}, "encoding": {"y": y} | _span("x", x)},
            {"mark": _dot(stroke=INK), "encoding": {"x": x, "y": y, "fill": fill}},
        ]
        drawn.append(_panel(values, layers, _rows(values, "label", 20)) | ({"title": _title(title)} if title else {}))
    return {"vconcat": drawn, "resolve": {"scale": {"x": "shared"}}, "spacing": 14}


def heatmap(values: Sequence[Datum], rows: str, columns: str, order: Sequence[str]) -> Spec:
    """Rates for each `row` and `column`, with the figure and its interval written in each cell."""
    top = max(max(point["value"] for point in values), 1e-9)
    cells = [
        point
        | {"text": wording.amount(point["value"], "percent") + "†" * point["thin"], "dark": point["value"] > 0.6 * top}
        | {"range": "–".join(wording.number(point[end], "percent") for end in ("low", "high"))}
        for point in values
    ]
    slant = -45 if max(map(len, order)) > 10 else 0
    bare = _IN_LINES | {"ticks": False, "domain": False, "labelPadding": 6}
    x = {"field": "column", "scale": {"domain": list(order)}, "title": one_line(columns)}
    y = _names("row", values) | {"axis": _ROWS | {"title": one_line(rows)}}
    shade: Spec = {"field": "value", "type": "quantitative", "legend": None}
    shade["scale"] = {"domain": [0, 0.6 * top, 0.6001 * top, top], "range": ["#f4f8fb", "#7fa9cb", "#44789f", INK]}
    ink = {"condition": {"test": "datum.dark", "value": "white"}, "value": "black"}
    layers: list[Spec] = [{"mark": {"type": "rect", "stroke": "white", "strokeWidth": 2}, "encoding": {"fill": shade}}]
    for field, dy, size in (("text", -6, 13), ("range", 9, 10)):
        mark = {"type": "text", "dy": dy, "fontSize": size}
        layers.append({"mark": mark, "encoding": {"text": {"field": field}, "color": ink}})
    encoding = {"x": x | {"axis": bare | {"labelAngle": slant}}, "y": y}
    return _panel(cells, layers, _rows(cells, "row", 42), {"step": 66}) | {"encoding": encoding}


def stacks(panels: Mapping[str, Sequence[Datum]], parts: Sequence[str]) -> Spec:
    """A bar for each `label`, split into three `part`s from dark to light."""
    fill = {"field": "part", "scale": {"domain": list(parts), "range": [INK, "#d98a3d", "#e4e4e4"]}}
    drawn = []
    for title, values in panels.items():
        encoding = {
            "x": _measure("value", None, "%") | {"stack": "normalize"},
            "y": _names("label", values) | {"axis": _ROWS},
            "fill": fill,
            "order": {"field": "place"},
        }
        placed = [point | {"place": parts.index(point["part"])} for point in values]
        layers: list[Spec] = [{"mark": {"type": "bar", "stroke": "white"}, "encoding": encoding}]
        drawn.append(_panel(placed, layers, _rows(placed, "label", 22)) | {"title": _title(title)})
    return {"vconcat": drawn, "spacing": 14}


def lines(values: Sequence[Datum], x_title: str, y_title: str) -> Spec:
    """A line and a band for each `label`, along `step`."""
    x = _whole_numbers("step", values, x_title)
    y = _measure("value", y_title, "%") | {"scale": {"zero": False}}
    legend = _BESIDE | {"symbolType": "stroke", "symbolSize": 900, "symbolStrokeWidth": 2}
    colour = _series("label", values, _COLOURS)
    layers: list[Spec] = [
        {
            "mark": {"type": "area", "opacity": 0.12},
            "encoding": {"x": x, "fill": colour | {"legend": None}} | _span("y", y),
        },
        {
            "mark": {"type": "line", "strokeWidth": 2},
            "encoding": {"x": x, "y": y, "stroke": colour | {"legend": legend}}
            | {"strokeDash": _series("label", values, _DASHES)},
        },
    ]
    return _panel(values, layers, height=240) | {"resolve": {"legend": {"fill": "independent"}}}


def scatter(values: Sequence[Datum], x_title: str, y_title: str) -> Spec:
    """`value` against `x`, with both intervals. A shape for each `label`, and a fill for each of two `role`s."""
    x, y = _measure("x", x_title, "~g") | {"scale": {"zero": False, "padding": 12}}, _measure("value", y_title, "%")
    rule = {"type": "rule", "color": "#999"}
    legend = _BESIDE | {"symbolStrokeColor": INK}
    look = {
        "shape": _series("label", values, _SHAPES) | {"legend": legend | {"symbolFillColor": "#a9bfd1"}},
        "fill": _series("role", values, [INK, "white"]) | {"legend": legend},
    }
    layers: list[Spec] = [
        {"mark": rule, "encoding": {"x": x} | _span("y", y)},
        {"mark": rule, "encoding": {"y": y} | _span("x", x, "x_low", "x_high")},
        {"mark": _dot(stroke=INK, size=110), "encoding": {"x": x, "y": y} | look},
    ]
    return _panel(values, layers, height=260)


def frontiers(games: Mapping[str, tuple[Sequence[Datum], Sequence[Datum]]], sides: Sequence[str]) -> Spec:
    """For each game, its frontier and its agreements as `x` and `y`, the latter with a `count`."""
    x, y = _utilities(sides)
    size = {"field": "count", "type": "quantitative", "scale": {"range": [45, 360], "zero": False}}
    size["legend"] = {"title": "Agreements", "tickCount": 3, "tickMinStep": 1, "format": "d"}
    edge = {"type": "line", "color": "black", "strokeWidth": 1, "point": {"shape": "diamond", "color": "black"}}
    drawn = [
        {
            "title": {"text": wrap(one_line(title), 36, max_lines=3), "fontWeight": "normal"},
            "width": 190,
            "height": 190,
            "encoding": {"x": x, "y": y},
            "layer": [
                {"data": {"values": agreed}, "mark": _dot(stroke=INK, fill="#a9c6de"), "encoding": {"size": size}},
                {"data": {"values": frontier}, "mark": edge},
            ],
        }
        for title, (frontier, agreed) in games.items()
    ]
    return {"concat": drawn, "columns": 2, "spacing": 26, "resolve": {"scale": {"size": "shared"}}}


def offers_by_round(
    offers: Sequence[Datum], deal: Sequence[Datum], limits: Mapping[str, float], public: PublicView
) -> Spec:
    """Prices `y` in rounds `x`, with a dashed line at each of `limits`."""
    x = _whole_numbers("x", [*offers, *deal], "Round")
    y = _measure("y", one_line(public.currency), ",~f") | {"scale": {"zero": False, "padding": 8}}
    named = [
        {"y": price, "text": " = ".join(name for name in limits if limits[name] == price)}
        for price in dict.fromkeys(limits.values())
    ]
    label = {"type": "text", "x": "width", "dx": 5, "align": "left", "color": "#555"}
    behind: list[Spec] = [
        {"mark": {"type": "rule", "color": "#777", "strokeDash": [4, 3]}, "encoding": {"y": y}},
        {"mark": label, "encoding": {"y": y, "text": {"field": "text"}}},
    ]
    return _trails(
        offers,
        deal,
        x | {"scale": {"padding": 12, "nice": False}},
        y,
        public.parties,
        {"data": {"values": named}, "layer": behind},
    )


def offers_against_frontier(
    offers: Sequence[Datum], deal: Sequence[Datum], frontier: Sequence[Datum], sides: Sequence[str]
) -> Spec:
    """Utilities `x` and `y`, over a band along the frontier."""
    x, y = _utilities(sides)
    band = {"type": "line", "color": "#ddd", "strokeWidth": 9, "strokeCap": "round", "strokeJoin": "round"}
    return _trails(
        offers, deal, x, y, sides, {"data": {"values": frontier}, "mark": band, "encoding": {"x": x, "y": y}}
    )


def _trails(
    offers: Sequence[Datum], deal: Sequence[Datum], x: Spec, y: Spec, sides: Sequence[str], ground: Spec
) -> Spec:
    """A line through the offers of each side, which is their `label`, and a ring round the deal, over `ground`."""
    labels = {side: {"label": one_line(wording.heading(side))} for side in sides}
    values = [offer | labels[offer["label"]] | {"place": place} for place, offer in enumerate(offers)]
    look = {"x": x, "y": y, "color": _series("label", list(labels.values()), [*_COLOURS[1:], _COLOURS[0]])}
    shape = {"shape": _series("label", list(labels.values()), _SHAPES)}
    layers: list[Spec] = [
        ground,
        {"mark": {"type": "line", "strokeWidth": 1.5}, "encoding": look | {"order": {"field": "place"}}},
        {"mark": _dot(filled=True), "encoding": look | shape},
        {"data": {"values": deal}, "mark": _dot(color="black", size=260), "encoding": {"x": x, "y": y}},
    ]
    return _panel(values, layers, height=180, width=300)


def _utilities(sides: Sequence[str]) -> list[Spec]:
    return [
        _measure(field, one_line(f"{wording.heading(side)}'s utility"), "~g") | {"scale": {"domain": [0, 1]}}
        for field, side in zip("xy", sides, strict=True)
    ]


def _panel(values: Sequence[Datum], layers: Sequence[Spec], height: object, width: object = _WIDTH) -> Spec:
    return {"data": {"values": values}, "layer": layers, "width": width, "height": height}


def _rows(values: Sequence[Datum], field: str, least: int) -> Spec:
    """A height for each row that has room for the name with the most lines."""
    return {"step": max([least, *(_LINE_HEIGHT * (point[field].count("\n") + 1) + 6 for point in values)])}


def _title(text: str) -> list[str]:
    return wrap(one_line(text), 50)


def _dot(**look: object) -> Spec:
    return {"type": "point", "size": 60, "opacity": 1, "strokeWidth": 1.5} | look


def _measure(field: str, title: str | list[str] | None, format: str) -> Spec:
    labels = {"labelExpr": "format(100 * datum.value, '.6~g')"} if format == "points" else {"format": format}
    return {"field": field, "type": "quantitative", "axis": {"title": title, "tickCount": 5, "grid": True} | labels}


def _whole_numbers(field: str, values: Sequence[Datum], title: str) -> Spec:
    """An axis whose ticks are listed, since a short one would otherwise get halves, shown as the same number twice."""
    last = max(point[field] for point in values)
    ticks = list(range(0, last + 1, last // 10 + 1))
    return {"field": field, "type": "quantitative", "title": title, "axis": {"values": ticks, "format": "d"}}


def _span(channel: str, measure: Spec, low: str = "low", high: str = "high") -> Spec:
    return {channel: measure | {"field": low}, f"{channel}2": {"field": high}}


def _names(field: str, values: Sequence[Datum]) -> Spec:
    return {"field": field, "scale": {"domain": list(dict.fromkeys(point[field] for point in values))}}


def _series(field: str, values: Sequence[Datum], looks: Sequence[object]) -> Spec:
    names = _names(field, values)
    return names | {"scale": names["scale"] | {"range": looks}}
