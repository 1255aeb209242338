"""What is for sale, and how money is written."""

from msgspec import Struct

SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "KRW": "₩"}


class Product(Struct, frozen=True):
    """A catalogue gives every field. A transcript made elsewhere may lack the price and the cost."""

    name: str
    retail_price: float | None
    cost: float | None
    category: str | None = None
    features: str = ""
    currency: str = "USD"


def money(amount: float, currency: str = "USD") -> str:
    """`$1,200`, `€5.49` or `1,200 CHF`."""
    digits = f"{amount:,.2f}".removesuffix(".00")
    return f"{SIGNS[currency]}{digits}" if currency in SIGNS else f"{digits} {currency}"
