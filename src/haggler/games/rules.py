"""A game as data, so that it can be hashed, stored and set up again."""

from msgspec import Struct

from haggler.games.conduct import WordLimits
from haggler.games.issues.game import IssueGame
from haggler.games.price.budget import budget_for
from haggler.games.price.game import PriceGame
from haggler.games.price.product import Product


class PriceRules(Struct, frozen=True):
    max_rounds: int
    """0 for transcripts made elsewhere, which had no limit that we know of."""
    budget_level: str | None = None


class Rules(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Has either `price` or `issues`."""

    price: PriceRules | None = None
    issues: IssueGame | None = None
    word_limits: dict[str, WordLimits] = {}

    def game(self, product: Product | None, budget: float | None = None) -> PriceGame | IssueGame:
        if self.issues is not None:
            return self.issues
        assert self.price is not None and product is not None
        if self.price.budget_level and product.retail_price and product.cost:
            budget = budget_for(self.price.budget_level, product.retail_price, product.cost)
        return PriceGame(product, budget, self.price.max_rounds)
