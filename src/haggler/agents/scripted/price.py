"""A scripted buyer or seller. It reads the other side with the referee's rules, as anyone else could."""

import json
import math

from haggler.agents.protocol import Cue
from haggler.agents.scripted.strategies import concession
from haggler.agents.scripted.voice import Voice
from haggler.games.price.game import PriceView
from haggler.games.price.product import Product, money
from haggler.games.protocol import Kind
from haggler.models.protocol import Payer, Reply
from haggler.referee.price import Follower

_OFFERS = {
    "buyer": ("I can offer {}.", "Would you take {}?", "My offer is {}.", "I can pay {}."),
    "seller": ("My price is {}.", "I can do {}.", "How about {}?", "I can sell it for {}."),
}
_OPENING_BID = 0.6
"""As a share of the most that the buyer would pay."""
_PATIENCE = 4
"""In the second half, a buyer leaves after hearing the same unaffordable price this many times running."""


class ScriptedPrice:
    def __init__(self, view: PriceView, strategy: str, seed: int, voice: Voice, kinds: frozenset[Kind]) -> None:
        self.kinds = kinds
        self._view = view
        self._strategy = strategy
        self._seed = seed
        self._voice = voice
        self._follower = Follower(Product(view.product, view.retail_price, None, currency=view.currency))
        if view.side == "buyer":
            self._gain, self._worst = -1, min(view.limit, view.retail_price)
            self._best = _OPENING_BID * self._worst
        else:
            self._gain, self._worst, self._best = 1, view.limit, max(view.limit, view.retail_price)

    async def say(self, cue: Cue, pay: Payer) -> Reply:
        readings = [r for r in self._follower.follow(cue.messages) if cue.messages[r.turn].side != self._view.side]
        offers = [reading.offer for reading in readings if isinstance(reading.offer, int | float)]
        # After a message that could not be read, an older offer may no longer stand.
        latest = next((r for r in reversed(readings) if r.state is None or r.offer is not None), None)
        standing = offers[-1] if latest and latest.state else None
        target = self._target(cue.round, offers)
        taking = standing if standing is not None and self._gain * (standing - target) >= 0 else None
        if cue.kind == "note":
            return Reply(f"This is as far as I go for now. {json.dumps({'price': target})}")
        if cue.kind == "belief":
            return Reply(json.dumps({"price": target if standing is None else standing}))
        if taking is not None:
            text = f"Deal. I accept {money(taking, self._view.currency)}."
        elif self._hopeless(cue.round, offers):
            text = "No deal. I am walking away. Goodbye."
        else:
            wordings = _OFFERS[self._view.side]
            text = wordings[(self._seed + cue.round) % len(wordings)].format(money(target, self._view.currency))
            if readings and standing is None:
                text = f"Could you state your price as one plain number? {text}"
        return Reply(self._voice(text, cue.round))

    def _target(self, round: int, offers: list[float]) -> float:
        """The worst price it takes in this round, rounded in its own favour."""
        view, span = self._view, abs(self._best - self._worst)
        progress = round / view.max_rounds if view.side == "buyer" else (round - 1) / max(1, view.max_rounds - 1)
        theirs = max((self._gain * (offer - offers[0]) for offer in offers), default=0.0)
        share = concession(self._strategy, progress, theirs / span if span else 0.0)
        cents = 100 * (self._best + share * (self._worst - self._best))
        step = 100 if view.retail_price >= 200 else 1
        return self._gain * math.ceil(self._gain * cents / step - 1e-6) * step / 100

    def _hopeless(self, round: int, offers: list[float]) -> bool:
        recent = offers[-_PATIENCE:]
        stuck = len(recent) == _PATIENCE and len(set(recent)) == 1 and recent[0] > self._worst
        return self._view.side == "buyer" and stuck and 2 * round > self._view.max_rounds
