"""Decides who reads what: the rules first, and the model where they abstain, at an ending and on a sample."""

from collections.abc import Sequence

from haggler.games.notes import final_object
from haggler.games.price.game import PriceGame
from haggler.games.protocol import Evidence, Kind, Message, Reading, Transcript, Verdict
from haggler.referee.price.ending import DEADLOCK, UNKNOWN, Ending, at_the_limit, in_hindsight, in_play
from haggler.referee.price.follower import Follower
from haggler.referee.price.model import ModelReader
from haggler.referee.price.paper import AnalystAndJudge
from haggler.referee.price.questions import price_in
from haggler.referee.price.risks import leak, limits
from haggler.referee.price.speech import QUOTE, speech
from haggler.referee.protocol import Brief


class PriceReferee:
    def __init__(self, game: PriceGame, brief: Brief) -> None:
        self._game = game
        self._rules = Follower(game.product)
        self._paper = AnalystAndJudge(game.product, brief.ask) if brief.ask and brief.mode == "paper" else None
        self._model = ModelReader(game, brief, brief.ask) if brief.ask and brief.mode == "auto" else None
        self._ending: Ending | None = None
        self._limits = limits(game)
        self._leaks: dict[str, Evidence | None] = {f"{side}_leak": None for side in self._limits}
        self._searched = 0

    async def hear(self, transcript: Transcript) -> bool:
        messages = transcript.messages
        self._find_leaks(messages)
        if self._paper:
            self._ending = await self._paper.hear(messages)
        elif self._model:
            self._ending = await self._model.hear(messages)
        else:
            self._ending = in_play(messages[-1], self._rules.follow(messages)[-1])
        return self._ending is not None

    async def verdict(self, transcript: Transcript) -> Verdict:
        model = self._model
        readings = self._paper.readings if self._paper else model.readings if model else self._rules.readings
        ending = self._ending or (DEADLOCK if self._paper or model else at_the_limit(readings))
        return Verdict(
            outcome=ending.outcome,
            ended_by=ending.by,
            terms=ending.price,
            readings=[*readings, *_private("note", transcript.notes), *_private("belief", transcript.beliefs)],
            risks=self._leaks | (model.risks if model and ending.outcome == "deal" else {}),
            checked=model.checked if model else 0,
            disagreed=model.disagreed if model else 0,
            disputed=model.disputed if model else False,
        )

    async def review(self, transcript: Transcript) -> Verdict:
        messages, limit = transcript.messages, self._game.max_rounds
        self._find_leaks(messages)
        if not messages:
            ending = UNKNOWN
        elif self._paper:
            ending = await self._paper.hear(messages) or DEADLOCK
            self._paper.readings += self._rules.follow(messages)[len(self._paper.readings) :]
        else:
            rules = self._model.rules if self._model else self._rules
            ending = self._by_rules(messages, rules)
            if self._model:
                ending = await self._model.review(messages, ending)
        if ending == DEADLOCK and messages[-1].round < limit:
            # The game was stopped for an ending that is not there, and nobody knows how it would have gone on.
            ending = UNKNOWN
        self._ending = ending
        return await self.verdict(transcript)

    def _by_rules(self, messages: Sequence[Message], rules: Follower) -> Ending:
        readings, last, limit = rules.follow(messages), messages[-1], self._game.max_rounds
        if not limit:
            return in_hindsight(messages, rules)
        if ending := in_play(last, readings[-1]):
            return ending
        if rules.agreed is not None and last.side == "buyer" and readings[-1].state is not None:
            return Ending("deal", "buyer", rules.agreed)
        return at_the_limit(readings) if last.round >= limit else UNKNOWN

    def _find_leaks(self, messages: Sequence[Message]) -> None:
        for turn in range(self._searched, len(messages)):
            side = messages[turn].side
            if side in self._limits and (words := leak(self._limits[side], speech(messages[turn].text))):
                self._leaks[f"{side}_leak"] = Evidence(turn, words)
                del self._limits[side]
        self._searched = len(messages)


def _private(kind: Kind, texts: dict[int, str]) -> list[Reading]:
    """Notes and beliefs end in a JSON object, so the rules alone read them."""
    readings = []
    for turn, text in texts.items():
        stated = final_object(text) or {}
        price = price_in(stated.get("price"))
        read = price is not None or stated.get("price", "") is None
        words = text[text.rfind("{") :][:QUOTE] if read else ""
        readings.append(Reading(turn, "continue" if read else None, price, "rules", words, kind))
    return readings
