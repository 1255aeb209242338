"""Accounts for every amount in a message: as its price, as the speaker's limit, or as a harmless mention."""

from haggler.readers.price.memory import PROPOSALS, Memory
from haggler.readers.price.wording import SaidAmount, Wording


class UnsureError(Exception):
    """The rules cannot tell what a message does. It says why."""


def price_named(said: Wording, actor: str, memory: Memory) -> SaidAmount | None:
    """The one price that the message puts forward."""
    named = said.having(*PROPOSALS) or _implied(said, actor, memory)
    if not named:
        return None
    recalls = len(named) == 2 and named[0].value == memory.prices.get(actor, memory.listed) and not named[0].tentative
    if recalls and named[0].sentence == named[1].sentence and "holding" in said.signs:
        named = named[1:]  # "I am asking $200, but I would take $190."
    price = named[0]
    if any(figure.value != price.value for figure in named):
        raise UnsureError("it names several prices")
    if memory.lost or price.value in memory.tangled:
        raise UnsureError("the amount may not be the price of one unit")
    if price.role == "bare" and "accept" not in said.signs and (memory.last.shows("probe") or said.shows("hint")):
        raise UnsureError("the amount may be a limit")
    plain = price.is_money and price.role in PROPOSALS and not memory.last.shows("extra")
    if not plain and not memory.is_plausible(price.value) and price.role != "utmost":
        raise UnsureError("the amount may be the price of something else, or no price")
    if not price.is_money and memory.last.changes_terms and price.value in memory.last.values:
        raise UnsureError("the number may be in the other side's currency")
    return price


def limits_told(said: Wording, actor: str, price: SaidAmount | None, memory: Memory) -> list[SaidAmount]:
    """The amounts that give the speaker's limit. Raises `UnsureError` if any other amount is left over."""
    limits, follows = [], False
    for figure in said.figures:
        # How much better than its own price this amount would be for the speaker.
        gain = (figure.value - price.value) * (-1 if actor == "buyer" else 1) if price else None
        yields = gain is not None and gain < 0 and figure.value != memory.theirs(actor)
        if figure.role == ("budget" if actor == "buyer" else "cost") or (figure.role == "utmost" and yields):
            limits.append(figure)
        elif gain == 0 or figure.value == memory.agreed:
            follows = follows or figure is price
        elif not _is_harmless(figure, price, gain, said, memory, follows=follows):
            raise UnsureError(f"{figure.value:g} is not accounted for")
    if len({each.value for each in limits}) > 1 and (len(limits) > 2 or limits[0].sentence != limits[1].sentence):
        raise UnsureError("it gives several limits")
    return limits


def _implied(said: Wording, actor: str, memory: Memory) -> list[SaidAmount]:
    """The amounts that stand for a price where none is plainly put forward, as in "$850, or I walk"."""
    loose = [each for each in said.having("approved", "bare") if not (each.tentative and each.value in memory.heard)]
    if named := [each for each in loose if each.value not in memory.heard] or said.having("utmost") or loose:
        return named
    if "accept" in said.signs or ("consent" in said.signs and "refused" not in said.roles):
        echoes = [each for each in said.figures if each.value == memory.theirs(actor) and each.role != "market"]
        return [each for each in echoes if each.is_money or each.role != "unknown"]
    if actor == "buyer" or not memory.listed or memory.heard != {memory.listed} or len(said.figures) > 1:
        return []
    only = said.figures[0]  # The seller opens with the list price, or with a discount on it.
    if only.role in ("saving", "percent") and (price := _less(only, memory.listed)) >= 0:
        return [SaidAmount(price, "offered", only.sentence, is_money=True, tentative=only.tentative)]
    return [only] if only.role == "market" and only.value == memory.listed else []


def _is_harmless(
    figure: SaidAmount, price: SaidAmount | None, gain: float | None, said: Wording, memory: Memory, *, follows: bool
) -> bool:
    """Whether it only looks back or elsewhere. One that `follows` the price may correct it, or come on top."""
    if price and (figure.role == "percent" or (figure.role == "saving" and not follows)):
        return any(abs(_less(figure, before) - price.value) < 0.015 for before in memory.heard)
    if figure.role == "margin":
        return said.shows("accept", "leave", "reject")
    if figure.value not in memory.heard:
        return figure.role == "market" and (gain or 0) > 0
    if figure.role in ("unknown", "bare", "approved"):
        if follows:
            return "accept" in said.signs and (gain or 0) < 0
        return gain is not None or figure.tentative or said.shows("accept", "leave", "reject")
    return figure.role in ("refused", "quoted", "market", "utmost", "offered")


def _less(saving: SaidAmount, price: float) -> float:
    return round(price * (1 - saving.value / 100) if saving.role == "percent" else price - saving.value, 2)
