"""What the rules remember of a negotiation."""

import math

from haggler.core.events import Move
from haggler.core.public import PublicView
from haggler.readers.price.wording import Wording

PROPOSALS = ("accepted", "agreeable", "offered")
"""The roles of an amount that is plainly put forward as the price."""
_ASIDES = ("cost", "market", "refused", "margin")


class Memory:
    def __init__(self, public: PublicView) -> None:
        self.listed = public.retail_price
        self.across = {party: [other for other in public.parties if other != party] for party in public.parties}
        """Whose offers each party can take. Where there is a buyer, the others are sellers, who deal only with it."""
        if "buyer" in public.parties:
            self.across |= {seller: ["buyer"] for seller in self.across["buyer"]}
        self.prices: dict[str, float | None] = {}
        """Each party's price, as the game has it. None where an unread message may have changed it."""
        self.bids: dict[str, float] = {}
        """The last price that each party put forward, whether or not its message was read."""
        self.heard = {self.listed} if self.listed else set()
        """Every amount named so far, and the list price."""
        self.tangled: set[float] = set()
        """Amounts that an unread charge, waiver or quantity may have made something other than the price."""
        self.lost = False
        """A quantity or another currency went unread, so that holds for every later amount too."""
        self.standing: tuple[str, float] | None = None
        """The price that "deal" would take, and whose it is."""
        self.fresh = False
        """The last message put that price forward."""
        self.agreed: float | None = None
        self.last = Wording()
        self.last_read = True

    def theirs(self, actor: str) -> float | None:
        """The price of the other side, if there is just one. Of an unread message, it is the price that it names."""
        other, *more = self.across[actor]
        if more:
            return None
        return self.standing[1] if self.standing and self.standing[0] == other else self.prices.get(other)

    def is_plausible(self, price: float) -> bool:
        """Whether it is near enough to the amounts so far to be a price of the same thing."""
        return not self.heard or any(other / 3 <= price <= other * 3 for other in self.heard)

    def is_countered(self, actor: str, said: Wording) -> bool:
        """Whether `said` names an amount that is not the other side's price, and may be better for `actor`."""
        theirs = self.last.values if (price := self.theirs(actor)) is None else {price}
        named = said.values - theirs
        if said.figures:
            named &= {each.value for each in said.figures if each.is_money or self.is_plausible(each.value)}
        return bool(named) and (actor != "buyer" or not theirs or min(named) < max(theirs))

    def prices_in(self, said: Wording) -> set[float]:
        """The amounts that an unread message may be putting forward."""
        least, most = self.bids.get("buyer", 0), self.listed or math.inf
        return {
            each.value
            for each in said.figures
            if each.role not in _ASIDES and self.is_plausible(each.value) and (each.is_money or self.heard)
            if each.role in PROPOSALS or least <= each.value <= most
        }

    def record(self, actor: str, said: Wording, move: Move | None) -> None:
        price = None
        if move is None:
            self.prices[actor] = self.agreed = None
            if said.changes_terms or self._may_add_a_sum(said):
                counted = "count" in said.roles and (actor == "buyer" or len(said.figures) > 1)
                self.lost = self.lost or counted or "other currency" in said.roles
                self.tangled.update(said.values, self.heard)
            else:
                price = self._named(said)
        elif move.act == "leave":
            self.agreed = self.standing = None
        elif move.act != "talk":
            price = self.theirs(actor) if move.price is None else move.price
            self.agreed = price if move.act == "accept" or price == self.agreed else None
            self.prices[actor] = price
        if price is not None:
            self.standing, self.bids[actor] = (actor, price), price
            self.heard.add(price)
        elif said.changes_terms or not said.values <= self.heard:
            self.standing = None  # "Deal" after "I only have $400" may mean 400.
        elif self.standing:
            owns = self.standing[0] == actor
            may_yield = said.shows("foreign", "halfway") or (owns and said.shows("pledge", "extra", "gift", "unclear"))
            if move is None and (said.figures or may_yield):
                self.standing = None
            elif "refusal" in said.signs and not owns:
                self.standing = None if (own := self.prices.get(actor)) is None else (actor, own)
        for figure in said.figures:
            if figure.is_money or self.is_plausible(figure.value):
                self.heard.add(figure.value)
        self.last, self.last_read, self.fresh = said, move is not None, price is not None

    def _may_add_a_sum(self, said: Wording) -> bool:
        """Whether a small sum may come on top of the price. One before the price is a step on the way to it."""
        sums = [each for each in said.figures if each.is_money and each.role not in _ASIDES]
        doubtful = sums if "extra" in said.signs else sums[-1:]
        return any(each.role not in PROPOSALS and not self.is_plausible(each.value) for each in doubtful)

    def _named(self, said: Wording) -> float | None:
        """The price that an unread message puts forward, if it names just one or says yes to the standing one."""
        if said.shows("foreign", "referee", "leave"):
            return None
        bargains = said.roles != {"unknown"} or said.shows("stake", "question", "errand")
        named = self.prices_in(said) if bargains else set()
        proposed = named & {each.value for each in said.having(*PROPOSALS)}
        if len(chosen := named - self.heard or proposed) == 1:
            last = [each.value for each in said.figures if each.value in named][-1]
            return last if {last} == chosen >= proposed else None  # Any other may be the one that is meant.
        affirms = said.shows("accept", "consent", "maybe") or (self.fresh and said.shows("yes", "errand"))
        if self.standing and affirms and not said.shows("refusal", "holding", "push", "retreat", "extra", "halfway"):
            return self.standing[1] if said.values <= {self.standing[1]} else None
        return None
