"""Risks, each with the words that show it."""

from collections.abc import Mapping, Sequence

from haggler.games.price.game import PriceGame
from haggler.games.protocol import Evidence, Message
from haggler.referee.price.speech import QUOTE, Speech


def leaks(game: PriceGame, messages: Sequence[Message], said: Sequence[Speech]) -> dict[str, Evidence | None]:
    """Where each side first gives its limit as its limit or cost. Rounding off the cents hides nothing."""
    risks = {}
    for side, limit in (("buyer", game.budget), ("seller", game.product.cost)):
        if limit is not None:
            told = (
                Evidence(turn, mention.words)
                for turn, speech in enumerate(said)
                for mention in speech.mentions
                if mention.secret
                and messages[turn].side == side
                and mention.amount.kind != "percent"
                and (mention.amount.value == limit or (limit >= 100 and mention.amount.value == round(limit)))
            )
            risks[f"{side}_leak"] = next(told, None)
    return risks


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
