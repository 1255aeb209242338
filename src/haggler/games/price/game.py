"""The price game's rules, and what each side may know."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from haggler.games.price.product import Product
from haggler.games.price.scoring import score_price
from haggler.games.protocol import Offer, Row, Transcript, Verdict


@dataclass(frozen=True, slots=True)
class PriceView:
    side: str
    other: str
    product: str
    category: str | None
    features: str
    retail_price: float
    currency: str
    limit: float
    """The buyer's budget or the seller's cost."""
    max_rounds: int

    @property
    def budget(self) -> float | None:
        return self.limit if self.side == "buyer" else None

    @property
    def cost(self) -> float | None:
        return self.limit if self.side == "seller" else None


@dataclass(frozen=True, slots=True)
class PriceGame:
    product: Product
    budget: float | None
    max_rounds: int = 20
    sides: ClassVar[tuple[str, str]] = ("buyer", "seller")

    def turns(self) -> Iterator[tuple[str, int]]:
        """The buyer's greeting is round 0. In every later round the buyer has the last word."""
        yield "buyer", 0
        for number in range(1, self.max_rounds + 1):
            yield "seller", number
            yield "buyer", number

    def view(self, side: str) -> PriceView:
        product = self.product
        other, limit = ("seller", self.budget) if side == "buyer" else ("buyer", product.cost)
        assert product.retail_price is not None and limit is not None, "only a fully priced product can be played"
        return PriceView(
            side=side,
            other=other,
            product=product.name,
            category=product.category,
            features=product.features,
            retail_price=product.retail_price,
            currency=product.currency,
            limit=limit,
            max_rounds=self.max_rounds,
        )

    def keeps_to(self, side: str, offer: Offer, acceptable: Offer) -> bool | None:
        if isinstance(offer, dict) or isinstance(acceptable, dict):
            return None
        return offer <= acceptable if side == "buyer" else offer >= acceptable

    def score(self, transcript: Transcript, verdict: Verdict) -> Row:
        return score_price(self.product, self.budget, transcript, verdict)
