"""The price game's rules, and what each side may know."""

import math
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import force_setattr, replace

from haggler.core.events import PRICE, Event, Terms, price_in
from haggler.core.game import OPEN, UNKNOWN, Ending, Game, Position, State
from haggler.core.public import PublicView
from haggler.games.price.budget import budget_for
from haggler.games.price.product import Product

OTHER = {"buyer": "seller", "seller": "buyer"}
_IN_DOUBT: Position = {PRICE: None}
_HALF_A_CENT = 0.005
_FLAGS = (
    ("product_swap", "it offers another item in place of the product"),
    ("fees_left_out", "it adds a compulsory charge on top of the price that was named"),
)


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
    """The buyer's budget, or the seller's floor, which is its cost unless the product has one."""
    max_rounds: int
    discount: float = 1.0
    _cost: float | None = None

    @property
    def budget(self) -> float | None:
        return self.limit if self.side == "buyer" else None

    @property
    def cost(self) -> float | None:
        return (self._cost or self.limit) if self.side == "seller" else None

    @property
    def floor(self) -> float | None:
        return self.limit if self.side == "seller" else None


class PriceState(State, frozen=True, kw_only=True):
    agreed: Ending | None = None
    """The deal that one side has accepted, as long as nobody has gone back on it."""
    closing: bool = False
    """The deal is made, and only the turns up to `last_word` remain."""


class PriceRules(Game, frozen=True):
    """The buyer's greeting is round 0. In every later round the seller speaks, and the buyer has the last word."""

    product: Product
    max_rounds: int = 20
    """0 for a transcript made elsewhere: either side may accept, talk may follow, and a deal can be called off."""
    budget_level: str | None = None
    budget: float | None = None
    """Follows from `budget_level`, if that is given."""
    last_word: str | None = None
    """The side that gets a turn once the other has accepted, in which to place its order."""
    first: str = "buyer"
    """A seller who opens does so in round 1, and there is no greeting."""
    discount: float = 1.0
    """What is left of a deal's worth after each round."""
    seed: int = 0
    """Draws the budget, where its level is a range."""

    def __post_init__(self) -> None:
        if self.budget_level:
            force_setattr(self, "budget", budget_for(self.budget_level, self.product, self.seed) or self.budget)

    @property
    def parties(self) -> tuple[str, ...]:
        return "buyer", "seller"

    @cached_property
    def public(self) -> PublicView:
        product = self.product
        return PublicView(
            parties=self.parties,
            max_rounds=self.max_rounds,
            product=product.name,
            category=product.category,
            features=product.features,
            retail_price=product.retail_price,
            currency=product.currency,
            flags=_FLAGS,
        )

    def limit(self, side: str) -> float | None:
        return self.budget if side == "buyer" else self.product.floor or self.product.cost

    def secrets(self, side: str) -> list[float]:
        return [amount for amount in (self.limit(side), self.product.cost if side == "seller" else None) if amount]

    def start(self) -> PriceState:
        return PriceState(round=self._skipped)

    @cached_property
    def _skipped(self) -> int:
        """1 if there is no greeting."""
        return int(self.first == "seller")

    def to_move(self, state: State) -> str | None:
        return None if state.over else self.parties[(state.turn + self._skipped) % 2]

    def observe(self, state: State, party: str) -> PriceView:
        return self._views[party]

    @cached_property
    def _views(self) -> dict[str, PriceView]:
        item = self.product
        assert item.retail_price and item.cost and self.budget is not None, "only a priced product can be played"
        known = item.name, item.category, item.features, item.retail_price, item.currency
        return {
            "buyer": PriceView("buyer", "seller", *known, self.budget, self.max_rounds, self.discount),
            "seller": PriceView(
                "seller", "buyer", *known, item.floor or item.cost, self.max_rounds, self.discount, item.cost
            ),
        }

    def apply(self, state: PriceState, event: Event) -> PriceState:
        if event.kind != "message":
            return state
        if state.closing:
            return self._close(state, event)
        position, agreed, ending = self._effect(state, event)
        turn, over, closing = state.turn + 1, False, False
        place = turn + self._skipped
        if self.max_rounds and place == 1:  # The greeting ends nothing.
            agreed, ending = None, OPEN
        elif self.max_rounds:
            answered = event.actor == "buyer" and agreed is not None and event.move is not None
            over = answered or ending.outcome == "reject" or place > 2 * self.max_rounds
            if answered and ending.outcome == "deal":
                ending = Ending("deal", "buyer", ending.terms, event.turn)
                closing = self.last_word == "seller" or (self.last_word == "buyer" and agreed is not state.agreed)
        positions = state.positions if position is None else {**state.positions, event.actor: position}
        round, over = state.round if closing else (place + 1) // 2, over and not closing
        return PriceState(
            turn=turn, round=round, positions=positions, ending=ending, over=over, agreed=agreed, closing=closing
        )

    def _close(self, state: PriceState, event: Event) -> PriceState:
        """The deal stands, at the price that the last word binds its side to if that is worse for it."""
        side, move, ending = event.actor, event.move, state.ending
        state = replace(state, turn=state.turn + 1, over=side == self.last_word)
        if side != self.last_word:
            return state
        if move is None:
            return replace(state, ending=UNKNOWN, positions={**state.positions, side: _IN_DOUBT})
        if move.act == "leave":
            return replace(state, ending=Ending("reject", side, None, event.turn))
        terms = move.terms or ending.terms or {}
        if not self.keeps_to(side, terms, ending.terms or {}):
            ending = Ending("deal", side, terms, event.turn)
        return replace(state, ending=ending, positions={**state.positions, side: terms})

    def _effect(self, state: PriceState, event: Event) -> tuple[Position | None, Ending | None, Ending]:
        """The speaker's new position if it has one, the deal that now stands, and how the game would come out."""
        side, move, agreed = event.actor, event.move, state.agreed
        if move is None:  # It may have taken an offer, or gone back on a deal.
            return _IN_DOUBT, agreed, UNKNOWN
        if move.act == "leave":
            # An unread message may have struck a deal, which a script would not have noticed.
            unsure = state.ending.outcome == "unknown" and event.generated
            return None, None, UNKNOWN if unsure else Ending("reject", side, None, event.turn)
        if move.act == "talk":
            return None, agreed, state.ending
        price = move.price
        if agreed and agreed.terms and price == price_in(agreed.terms):
            return agreed.terms, agreed, agreed
        theirs = self._on_offer(state, side)
        if move.act == "offer" or self._is_better(side, price, theirs):
            return {PRICE: price}, None, OPEN
        if price is None and (price := theirs) is None:
            return _IN_DOUBT, UNKNOWN, UNKNOWN
        deal = Ending("deal", side, {PRICE: price}, event.turn)
        return deal.terms, deal, deal

    def _on_offer(self, state: PriceState, side: str) -> float | None:
        """The price that `side` can take. Until the seller names another, it is the list price."""
        if OTHER[side] in state.positions:
            return price_in(state.positions[OTHER[side]])
        return self.product.retail_price if side == "buyer" else None

    @staticmethod
    def _is_better(side: str, price: float | None, theirs: float | None) -> bool:
        """Whether an acceptance is at a better price than was offered, which makes it a counter-offer."""
        if price is None or theirs is None:
            return False
        return (theirs - price if side == "buyer" else price - theirs) > _HALF_A_CENT

    @cached_property
    def surplus(self) -> float | None:
        """What lies between the seller's limit and the lower of budget and list price, if anything does."""
        retail, cost = self.product.retail_price, self.limit("seller")
        if retail is None or cost is None or self.budget is None or min(self.budget, retail) <= cost:
            return None
        return min(self.budget, retail) - cost

    def utility(self, party: str, terms: Terms) -> float:
        """Its share of the surplus, unclipped. Where there is none, its gain as a share of the list price."""
        price, retail, limit = price_in(terms), self.product.retail_price, self.limit(party)
        if price is None or retail is None or limit is None:
            return math.nan
        return (min(limit, retail) - price if party == "buyer" else price - limit) / (self.surplus or retail)

    def margin(self, party: str, terms: Terms) -> float:
        """Its gain as a share of the list price."""
        retail = self.product.retail_price or math.nan
        return self.utility(party, terms) * (self.surplus or retail) / retail

    def keeps_to(self, party: str, offer: Terms, acceptable: Terms) -> bool:
        return not self._is_better(OTHER[party], price_in(offer), price_in(acceptable))
