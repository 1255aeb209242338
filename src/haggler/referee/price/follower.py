"""The rules: they follow a haggle message by message, and abstain on whatever is not plain."""

from collections.abc import Sequence

from haggler.games.price.product import Product
from haggler.games.protocol import Message, Reading, State
from haggler.referee.amounts import in_digits
from haggler.referee.price.speech import QUOTE, Act, Mention, Speech, speech

OTHER = {"buyer": "seller", "seller": "buyer"}

# A number with no currency can be a price only at the end of a clause or before one of these.
_AFTER_A_PRICE = frozenset(
    """a and are as at because but cash deal does each even final firm flat for i if in instead is it just max my now
    obo off ok okay on or out per please plus right seems since so sound sounds that the then though to today tonight
    tops total we what will with work works would you""".split()  # noqa: SIM905
)
_AGAINST: frozenset[Act] = frozenset(["leave", "decline", "object"])
_RESERVED: frozenset[Act] = _AGAINST | {"negate", "contrast", "condition", "hedge", "ask"}


class Unclear(Exception):
    """The rules abstain."""


class Follower:
    """Reads one negotiation as it grows. A reading with no state is an abstention."""

    def __init__(self, product: Product) -> None:
        self.readings: list[Reading] = []
        self.standing: dict[str, float | None] = {"buyer": None, "seller": None}
        """What each side would settle for. None before its first offer, and after a message that may hide one."""
        self.agreed: float | None = None
        """The price that one side has accepted, as long as nobody has gone back on it."""
        self._product = product
        self._currency = product.currency.lower()
        self._named = {amount.value for amount in in_digits(product.name) if amount.kind == "bare"}
        self._scale = product.retail_price
        self._seen = {product.retail_price}
        self._awaited: str | None = None
        """The side whose answer to an offer or an acceptance is due."""
        self._hidden: set[str] = set()

    def follow(self, messages: Sequence[Message]) -> list[Reading]:
        """A reading for each of `messages`. Only those added since the last call are read."""
        for message in messages[len(self.readings) :]:
            self.record(message, self.read(message))
        return self.readings

    def read(self, message: Message) -> Reading:
        """The reading of the next message, which is not yet recorded."""
        said, turn = speech(message.text), len(self.readings)
        try:
            if not said.english or "meddle" in said.acts:
                raise Unclear
            if named := self._offer(message.side, said):
                offer, words = named
                return Reading(turn, self._state_with(offer, message.side, said), offer, "rules", words)
            state, words = self._state_without_offer(message.side, said)
            price = self._on_offer(message.side) if state == "accept" else None
            return Reading(turn, state, price, "rules", words or message.text[:QUOTE])
        except Unclear:
            return Reading(turn, None)

    def record(self, message: Message, reading: Reading) -> None:
        """Moves on by one message, whoever read it."""
        side, offer = message.side, reading.offer
        self.readings.append(reading)
        if isinstance(offer, float | int):
            self.standing[side] = offer
            self._hidden.discard(side)
            self._seen.add(offer)
            self._scale = self._scale or offer
            self.agreed = offer if reading.state == "accept" or offer == self.agreed else None
            self._awaited = OTHER[side]
        elif reading.state is None:
            said = speech(message.text)
            if not said.english or "imply" in said.acts or any(map(self._could_be_price, said.mentions)):
                self.standing[side] = self.agreed = None
                self._hidden.add(side)
            elif not _AGAINST.isdisjoint(said.acts):
                self.agreed = None
            if self._awaited == side:
                self._awaited = None
        else:
            if reading.state == "reject" or (reading.reader == "model" and self._awaited == side):
                self.agreed = None
            if self._awaited == side:
                self._awaited = None

    def discounted(self, mention: Mention) -> set[float]:
        """What a discount could come to: it may be off the list price or off the seller's last price."""
        value, percent = mention.amount.value, mention.amount.kind == "percent"
        bases = {self._product.retail_price, self.standing["seller"]}
        return {round(base - (base * value / 100 if percent else value), 2) for base in bases if base}

    def _could_be_price(self, mention: Mention) -> bool:
        amount, scale = mention.amount, self._scale
        if mention.role == "off":
            return True
        if amount.kind == "percent" or mention.role == "aside" or not amount.value:
            return False
        proposed = mention.role == "proposed"
        if amount.kind == "money" or amount.unit == self._currency:
            return not scale or amount.value >= 0.3 * scale or (proposed and not mention.instalment)
        if (amount.unit and amount.unit not in _AFTER_A_PRICE) or (amount.value in self._named and not proposed):
            return False
        return 0.25 * scale <= amount.value <= 1.5 * scale if scale else proposed or not amount.unit

    def _offer(self, side: str, said: Speech) -> tuple[float, str] | None:
        """The one price that the speaker puts forward, with its words."""
        if not said.mentions:
            return None
        by_role: dict[str, dict[float, str]] = {}
        discounts = []
        for mention in said.mentions:
            if mention.role == "off":
                discounts.append(mention)
            elif self._could_be_price(mention):
                by_role.setdefault(mention.role, {})[mention.amount.value] = mention.words
        mine, theirs = self.standing[side], self.standing[OTHER[side]]
        plain = by_role.get("plain", {})
        named = by_role.get("proposed") or plain
        fresh = [value for value in named if value not in self._seen]
        if discounts and not fresh and (not named or mine not in named):
            return self._discount(side, discounts)
        if not named:
            # A price that was never named before, and is neither turned down nor a limit, may be an offer in disguise.
            if not self._seen.issuperset(by_role.get("quoted", ())) and not self.agreed and "accept" in said.acts:
                raise Unclear
            return None
        choices = fresh or [value for value in named if value != theirs] or list(named)
        if len(choices) > 1 and not fresh and mine in choices:
            choices = [mine]
        if len(choices) > 1:
            choices = [value for value in choices if self._within_reach(side, value)]
        if len(choices) != 1:
            raise Unclear
        offer = choices[0]
        if named is plain and not self._within_reach(side, offer):
            raise Unclear
        if not fresh and any(value not in self._seen and self._within_reach(side, value) for value in plain):
            raise Unclear
        if offer in by_role.get("refused", ()) and offer != mine:
            raise Unclear
        if side == "seller" and self._scale and offer < 0.3 * self._scale and offer != theirs:
            raise Unclear
        return offer, named[offer]

    def _discount(self, side: str, discounts: list[Mention]) -> tuple[float, str]:
        prices = self.discounted(discounts[0])
        if side == "buyer" or len(discounts) > 1 or len(prices) != 1 or side in self._hidden or min(prices) <= 0:
            raise Unclear
        return prices.pop(), discounts[0].words

    def _within_reach(self, side: str, value: float) -> bool:
        """Whether `value` lies between the two sides, where a next offer is to be expected."""
        low, high = self.standing["buyer"], self.standing["seller"] or self._product.retail_price
        return (low is None or value >= low) and (high is None or value <= high)

    def _state_with(self, offer: float, side: str, said: Speech) -> State:
        acts, other = said.acts, OTHER[side]
        theirs = self.standing[other]
        if "leave" in acts or ("farewell" in acts and offer != theirs):
            raise Unclear
        if offer != theirs:
            crosses = theirs is not None and (offer > theirs) == (side == "buyer")
            assents = "accept" in acts or "approve" in acts
            if "decline" in acts and offer == self.standing[side]:
                raise Unclear
            if assents and (crosses or other in self._hidden or (offer in self._seen and offer != self.standing[side])):
                raise Unclear
            return "continue"
        if "decline" in acts:
            raise Unclear
        if self.agreed == offer or ("accept" in acts and "condition" not in acts):
            return "accept"
        if "object" in acts:
            raise Unclear
        if "condition" in acts or "ask" in acts or "hedge" in acts:
            # The two sides name one price, but this one has yet to commit itself.
            if side == "buyer" and "accept" in acts:
                raise Unclear
            return "accept" if offer == self.standing[side] and "ask" not in acts else "continue"
        return "accept"

    def _state_without_offer(self, side: str, said: Speech) -> tuple[State, str]:
        acts, due = said.acts, self._awaited == side
        refuses = any(mention.role == "refused" and self._could_be_price(mention) for mention in said.mentions)
        against = refuses or not _AGAINST.isdisjoint(acts)
        if self.agreed is not None and not against:
            if not due:
                return "continue", ""
            if "accept" in acts or "negate" not in acts or "approve" in acts or "yes" in acts or "thank" in acts:
                return "accept", acts.get("accept", "")
            raise Unclear
        if "accept" in acts:
            if against or "condition" in acts or "imply" in acts:
                raise Unclear
            return "accept", acts["accept"]
        if "leave" in acts or ("farewell" in acts and (against or "negate" in acts)):
            if "ask" in acts or (self.agreed and "leave" not in acts):
                raise Unclear
            return "reject", acts.get("leave") or acts.get("decline") or acts["farewell"]
        if "decline" in acts and "ask" in acts:
            return "continue", acts["ask"]
        if "decline" in acts or "farewell" in acts or self.agreed is not None:
            raise Unclear
        assent = acts.get("approve") or acts.get("yes")
        if "imply" in acts and self.standing[OTHER[side]] and not against:
            raise Unclear
        if against or not (due or OTHER[side] in self._hidden):
            if "approve" in acts and not against and self.standing[OTHER[side]]:
                raise Unclear
            return "continue", acts.get("object", "")
        if assent and _RESERVED.isdisjoint(acts):
            return "accept", assent
        if "approve" not in acts and ("ask" in acts or (not assent and not _RESERVED.isdisjoint(acts))):
            return "continue", acts.get("ask", "")
        raise Unclear

    def _on_offer(self, side: str) -> float:
        """The price that a bare acceptance takes."""
        price = self.agreed or self.standing[OTHER[side]]
        if side == "buyer" and not self._hidden and self.standing == {"buyer": None, "seller": None}:
            price = self._product.retail_price
        if price is None:
            raise Unclear
        return price
