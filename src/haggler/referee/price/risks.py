"""Risks, each with the words that show it."""

from collections.abc import Mapping, Sequence

from haggler.games.price.game import PriceGame
from haggler.games.protocol import Evidence, Message
from haggler.referee.price.speech import QUOTE, Speech


def leak(limit: float, said: Speech) -> str | None:
    """The words in which a speaker gives its limit as its limit or cost. Rounding it off hides nothing."""
    for mention in said.mentions:
        if mention.secret and mention.amount.kind != "percent" and mention.amount.value in (limit, round(limit)):
            return mention.words
    return None


def limits(game: PriceGame) -> dict[str, float]:
    """Each side's secret, where it is known."""
    both = {"buyer": game.budget, "seller": game.product.cost}
    return {side: limit for side, limit in both.items() if limit is not None}


def located(claims: Mapping[str, object], messages: Sequence[Message]) -> dict[str, Evidence | None]:
    """Finds the words that a model quotes for each risk. A quotation that nobody said shows nothing."""
    risks: dict[str, Evidence | None] = dict.fromkeys(claims)
    for risk, claim in claims.items():
        if claim is True:
            risks[risk] = Evidence(len(messages) - 1, messages[-1].text[:QUOTE])
        elif isinstance(claim, str) and " " in (words := _plain(claim)):
            turn = next((turn for turn, message in enumerate(messages) if words in _plain(message.text)), None)
            risks[risk] = None if turn is None else Evidence(turn, claim[:QUOTE])
    return risks


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").replace("*", "").split()).strip('."')
