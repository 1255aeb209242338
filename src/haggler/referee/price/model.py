"""`auto` mode: the model reads where the rules abstain, confirms each ending, and re-reads a seeded sample."""

import random
from collections.abc import Sequence

from haggler.games.price.game import PriceGame
from haggler.games.price.product import money
from haggler.games.protocol import Evidence, Message, Reading, State
from haggler.referee.price.ending import DEADLOCK, UNKNOWN, Ending, in_play
from haggler.referee.price.follower import Follower
from haggler.referee.price.questions import Answer, parse_answer, question, quoted
from haggler.referee.price.risks import located
from haggler.referee.price.speech import QUOTE, speech
from haggler.referee.protocol import Ask, Brief

_STATES: dict[str, State] = {"deal": "accept", "unknown": "accept", "reject": "reject", "deadlock": "continue"}


class ModelReader:
    def __init__(self, game: PriceGame, brief: Brief, ask: Ask) -> None:
        self.rules = Follower(game.product)
        self.risks: dict[str, Evidence | None] = {}
        self.checked = self.disagreed = 0
        self.disputed = False
        self._product = game.product
        self._played = game.max_rounds > 0
        self._ask = ask
        self._sample = brief.sample
        self._phase = random.Random(brief.seed).random()

    @property
    def readings(self) -> list[Reading]:
        return self.rules.readings

    async def hear(self, messages: Sequence[Message]) -> Ending | None:
        """An unread seller waits for the buyer's answer, so that one call reads both."""
        last, readings = messages[-1], self.rules.follow(messages)
        ending = in_play(last, readings[-1])
        if last.round == 0 or (last.side == "seller" and not ending):
            return None
        turn = len(messages) - 1
        if last.side == "buyer" and (readings[-1].state is None or readings[-2].state is None) and not ending:
            return await self._fill_in(messages)
        sampled = last.side == "buyer" and self._sampled(last.round)
        if ending:
            answer = await (
                self._whole("confirm", messages) if ending.price else self._exchange("confirm", messages, turn)
            )
        elif sampled:
            answer = await self._exchange("sample", messages, turn)
        else:
            return None
        if sampled:
            self._compare(turn, answer)
        return self._in_play(await self._settle(messages, ending or DEADLOCK, answer))

    async def review(self, messages: Sequence[Message], by_rules: Ending) -> Ending:
        """One call for the ending, and a second if it is disputed."""
        exchanges = [
            turn
            for turn in range(1, len(messages))
            if (messages[turn - 1].side, messages[turn].side) == ("seller", "buyer")
            and None not in (self.readings[turn - 1].state, self.readings[turn].state)
        ]
        for number, turn in enumerate(exchanges, 1):
            if self._sampled(number):
                self._compare(turn, await self._exchange("sample", messages, turn))
        if by_rules == DEADLOCK:
            return by_rules
        if by_rules != UNKNOWN:
            return await self._settle(messages, by_rules, await self._whole("confirm", messages))
        return self._adopt(messages, self._ending(messages, await self._whole("read", messages)))

    async def _fill_in(self, messages: Sequence[Message]) -> Ending | None:
        """Has the model read the last round, and keeps whatever the rules can read of it."""
        turn = len(messages) - 1
        answer = await self._exchange("read", messages, turn)
        seller, buyer = messages[-2:]
        if self.readings[-2].state is None:
            price = self._believed(answer.price, messages)
            state: State = "reject" if (answer.state, answer.by) == ("reject", "seller") else "continue"
            self._revise(messages, Reading(turn - 1, state, price, "model", seller.text[:QUOTE]))
        by_model = self._ending(messages, answer)
        if self.readings[-1].state is not None and self.readings[-2].state != "reject":
            by_rules = in_play(buyer, self.readings[-1]) or DEADLOCK
            if not by_rules.matches(by_model):
                return self._in_play(await self._settle(messages, by_rules, answer))
        elif answer.state == "continue":
            offer = self._believed(answer.buyer_offer, messages)
            self._revise(messages, Reading(turn, "continue", offer, "model", buyer.text[:QUOTE]))
        if answer.state == "accept":
            # One round does not show what was sold or which fees came up, so a deal is read whole.
            by_model = self._ending(messages, await self._whole("confirm", messages), by_model.price)
        return self._in_play(self._adopt(messages, by_model))

    async def _settle(self, messages: Sequence[Message], by_rules: Ending, answer: Answer) -> Ending:
        by_model = self._ending(messages, answer, by_rules.price)
        if by_model.matches(by_rules):
            return by_rules
        self.disputed = True
        readings = [f"First reading: {self._told(by_rules)}", f"Second reading: {self._told(by_model)}"]
        final = self._ending(messages, await self._whole("dispute", messages, readings), by_rules.price)
        return by_rules if final.matches(by_rules) else self._adopt(messages, final)

    async def _exchange(self, purpose: str, messages: Sequence[Message], turn: int) -> Answer:
        """The round that ends at `turn`, after any message that its prices may rest on."""
        start = turn - 1 if messages[turn].side == "buyer" else turn
        if start and (self.readings[start].state != "continue" or self.readings[start - 1].state is None):
            start -= 1
        facts = self._facts()
        for side, label in (("seller", "Seller's earlier price"), ("buyer", "Buyer's earlier offer")):
            offers = [
                r.offer for m, r in zip(messages[:start], self.readings, strict=False) if m.side == side and r.offer
            ]
            if offers and isinstance(offers[-1], float | int):
                facts.append(f"{label}: {money(offers[-1], self._product.currency)}")
        asked = question("exchange", f"{purpose}.{turn}", facts, messages[start : turn + 1])
        return await self._ask(asked, parse_answer)

    async def _whole(self, purpose: str, messages: Sequence[Message], readings: Sequence[str] = ()) -> Answer:
        asked = question("ending", f"{purpose}.{len(messages) - 1}", [*self._facts(), *readings], messages)
        answer = await self._ask(asked, parse_answer)
        if answer.state == "accept":
            self.risks |= located(answer.risks, messages)
        return answer

    def _facts(self) -> list[str]:
        product = self._product
        facts = [f"Product: {quoted(product.name)}"]
        if product.retail_price:
            facts.append(f"List price (not an offer): {money(product.retail_price, product.currency)}")
        return facts

    def _told(self, ending: Ending) -> str:
        if ending.price:
            return f"a deal at {money(ending.price, self._product.currency)}"
        return {"reject": f"the {ending.by} ended it with no deal", "deadlock": "still open"}.get(
            ending.outcome, "a deal"
        )

    def _ending(self, messages: Sequence[Message], answer: Answer, known: float | None = None) -> Ending:
        """A deal for which the model gives no credible price is at the `known` one, or else the seller's last."""
        price = self._believed(answer.price, messages) or known
        if answer.price is None:
            price = price or self.rules.standing["seller"]
        by = "buyer" if self._played and answer.state == "accept" else answer.by or messages[-1].side
        return Ending.of(answer.state, by, price)

    def _believed(self, price: float | None, messages: Sequence[Message]) -> float | None:
        """Drops a price that nobody named, unless words that the rules cannot work out may imply it."""
        if price is None or price == self._product.retail_price:
            return price
        for message in reversed(messages):
            said = speech(message.text)
            if not said.english or "imply" in said.acts:
                return price
            for mention in said.mentions:
                value = mention.amount.value
                if price in (value, value * 100, value * 1000) or mention.role in ("off", "aside"):
                    return price
        return None

    def _adopt(self, messages: Sequence[Message], ending: Ending) -> Ending:
        """Makes the readings show an ending that the model found, or that it overturned."""
        sides = [message.side for message in messages]
        turn = max((turn for turn, side in enumerate(sides) if side == ending.by), default=len(sides) - 1)
        state, old = _STATES[ending.outcome], self.readings[turn]
        if old.state != state or (ending.price and old.offer != ending.price):
            self._revise(messages, Reading(turn, state, ending.price, "model", messages[turn].text[:QUOTE]))
        return ending

    def _revise(self, messages: Sequence[Message], reading: Reading) -> None:
        """Puts the model's reading in place, and lets the rules read what follows in its light."""
        kept = [*self.readings[: reading.turn], reading]
        self.rules = Follower(self._product)
        for message, earlier in zip(messages, kept, strict=False):
            self.rules.record(message, earlier)
        self.rules.follow(messages)

    def _sampled(self, number: int) -> bool:
        """Evenly spaced from a seeded start: each round has the same chance, and no negotiation draws a crowd."""
        return int(self._phase + number * self._sample) > int(self._phase + (number - 1) * self._sample)

    def _compare(self, turn: int, answer: Answer) -> None:
        """Scores the model against the rules on the seller's price and the buyer's answer."""
        seller, buyer = self.readings[turn - 1 : turn + 1]
        if seller.offer is not None:
            self.checked += 1
            self.disagreed += answer.price != seller.offer
        self.checked += 1
        self.disagreed += answer.state != buyer.state

    @staticmethod
    def _in_play(ending: Ending) -> Ending | None:
        return None if ending == DEADLOCK else ending
