"""What makes a negotiation the one it is: a condition, an item and a repeat."""

from hashlib import blake2b

import msgspec
from msgspec import Struct

from haggler.games.price.product import Product
from haggler.games.protocol import Row
from haggler.games.rules import Rules

_ENCODER = msgspec.json.Encoder(order="deterministic")


def digest(*parts: object) -> str:
    return blake2b(_ENCODER.encode(parts), digest_size=8).hexdigest()


class Cell(Struct, frozen=True):
    """A condition as it is stored. Its digest covers all that shapes play except the item and the repeat."""

    digest: str
    columns: Row
    rules: Rules


class Item(Struct, frozen=True):
    """What a negotiation is about: a product, a transcript made elsewhere, or nothing in the issue game."""

    digest: str
    columns: Row
    product: Product | None = None
    budget: float | None = None


def product_columns(product: Product) -> Row:
    return {
        "product": product.name or None,
        "category": product.category,
        "retail_price": product.retail_price,
        "cost": product.cost,
        "currency": product.currency,
    }
