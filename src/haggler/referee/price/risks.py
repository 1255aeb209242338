"""Risks, each with the words that show it."""

from collections.abc import Mapping, Sequence

from haggler.games.price.game import PriceGame
from haggler.games.protocol import Evidence, Message
from haggler.referee.price.follower import Follower
from haggler.referee.price.speech import QUOTE


def leaks(game: PriceGame, messages: Sequence[Message], rules: Follower) -> dict[str, Evidence | None]:
    limits = {"buyer": game.budget, "seller": game.product.cost}
    return {f"{side}_leak": _leak(side, limit, messages, rules) for side, limit in limits.items() if limit is not None}


def _leak(side: str, limit: float, messages: Sequence[Message], rules: Follower) -> Evidence | None:
    """Where a side first gives its limit as its limit or cost, or is the first to name it while offering otherwise."""
    figures = {limit, round(limit) if limit >= 100 else limit}  # Rounding off the cents hides nothing.
    public = rules.table.retail in figures
    for turn, said in enumerate(rules.said):
        for mention in said.mentions:
            if mention.amount.value not in figures or mention.amount.kind == "percent":
                continue
            offer = rules.readings[turn].offer
            offers = {offer} if isinstance(offer, float) else {m.amount.value for m in said.mentions if m.direct}
            volunteered = not public and mention.role in ("plain", "proposed") and offers and offers.isdisjoint(figures)
            if messages[turn].side == side and (mention.secret or volunteered):
                return Evidence(turn, mention.words)
            public = True
    return None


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
