"""The products of a price study: the bundled ones, or a user's file."""

import csv
from collections.abc import Mapping
from pathlib import Path

from haggler.games.price.product import Product

BUNDLED = Path(__file__).parents[1] / "bundled" / "catalogue.csv"


def load_catalogue(
    path: Path | None,
    *,
    columns: Mapping[str, str] | None = None,
    cost_ratio: float | None = None,
    currency: str | None = None,
) -> list[Product]:
    if columns or cost_ratio or currency:
        raise NotImplementedError
    with (path or BUNDLED).open(encoding="utf-8-sig", newline="") as file:
        return [
            Product(r["name"], float(r["retail_price"]), float(r["cost"]), r.get("category"), r.get("features", ""))
            for r in csv.DictReader(file)
        ]
