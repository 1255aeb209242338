"""A chart is a Vega-Lite specification that holds its own data, drawn without a network."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

lazy import vl_convert

from haggler.errors import InputError

Spec = dict[str, Any]
_TEXT = {"labelFontSize": 12, "titleFontSize": 12, "titleFontWeight": "normal", "labelLimit": 0}
# Text is laid out for Arial. This has a browser scale any font in its place to the same width.
_SAME_WIDTH = 'style="font-size-adjust: ch-width 0.556"'
_STYLE = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "aria": False,
    "padding": {"left": 18, "right": 18, "top": 5, "bottom": 5},
    "view": {"stroke": None},
    "axis": _TEXT | {"gridColor": "#e8e8e8", "domainColor": "#999", "tickColor": "#999", "titlePadding": 8},
    "legend": _TEXT | {"orient": "top", "title": None},
    "header": _TEXT | {"title": None, "labelFontWeight": "bold"},
    "title": {"fontSize": 12, "anchor": "start", "frame": "group", "limit": 0},
}


@dataclass(frozen=True, eq=False)
class Chart:
    name: str
    title: str
    spec: Spec
    note: str = ""
    terms: Mapping[str, str] = field(default_factory=dict)
    """The meanings of the terms that it uses."""

    def svg(self) -> str:
        drawn = vl_convert.vegalite_to_svg(self.spec | {"config": _STYLE}, allowed_base_urls=[])
        return drawn.replace("<svg ", f"<svg {_SAME_WIDTH} ", 1)

    def save(self, path: Path | str) -> None:
        """As SVG, PNG or PDF, by the file's ending."""
        path = Path(path)
        match path.suffix.lower():
            case ".svg":
                path.write_bytes(self.svg().encode())
            case ".png":
                path.write_bytes(vl_convert.svg_to_png(self.svg(), scale=3))
            case ".pdf":
                path.write_bytes(vl_convert.svg_to_pdf(self.svg()))
            case _:
                raise InputError(f"{path}: a chart is saved as SVG, PNG or PDF. End its name in .svg, .png or .pdf.")

    def _repr_svg_(self) -> str:
        return self.svg()
