"""Decides what a message does, once its amounts are accounted for.

The weaker an acceptance, the more of the message must be understood: any remark may stand beside "I accept", none that
hesitates beside "that works", and only thanks and errands beside "okay".
"""

from haggler.core.events import PRICE, Move
from haggler.readers.price.memory import PROPOSALS, Memory
from haggler.readers.price.prices import UnsureError
from haggler.readers.price.wording import SaidAmount, Wording

TALK, LEAVE = Move("talk"), Move("leave")
Decision = tuple[Move, str]
"""A move, and the words that decide it."""
_HESITATION = ("holding", "sorry", "push", "retreat", "refusal", "if")


def decide(said: Wording, actor: str, price: SaidAmount | None, memory: Memory, *, played: bool) -> Decision:
    """Raises `UnsureError` unless the words allow just one move. `played` talk ends on the buyer's answer to a deal."""
    if "leave" in said.signs:
        if said.shows("accept", "consent", "question", "push") or (price and price.role != "utmost"):
            raise UnsureError("it both leaves and goes on")
        return LEAVE, said.signs["leave"]
    if price and not (price.role == "utmost" and "reject" in said.signs and price.value == memory.bids.get(actor)):
        owner = _owner(said, actor, price, memory)
        return _taking(said, actor, price, owner, memory) if owner else _offering(said, price, memory), price.sentence
    if memory.agreed is not None:
        return _after_deal(said, memory.agreed, last_word=played and actor == "buyer")
    if "accept" in said.signs:
        return _bare_acceptance(said, actor, memory), said.signs["accept"]
    return _answer(said, actor, memory)


def _owner(said: Wording, actor: str, price: SaidAmount, memory: Memory) -> str | None:
    """Who has put `price` forward to `actor`, or has just named it in a message that went unread."""
    if len(others := memory.across[actor]) > 1:
        holders = [party for party in others if memory.prices.get(party) == price.value]
        if len(holders) > 1:
            raise UnsureError("several parties have offered that price")
        return holders[0] if holders else None
    if price.value == memory.theirs(actor):
        return others[0]
    if price.value in memory.last.values and (not memory.last_read or "budget" in memory.last.roles):
        outright = "accept" in said.signs and price.role != "agreeable"
        if outright or (said.shows("accept", "consent") and price.value in memory.prices_in(memory.last)):
            return others[0]
        if not price.tentative and not memory.fresh:
            raise UnsureError("the other side may have offered that price")
    return None


def _offering(said: Wording, price: SaidAmount, memory: Memory) -> Move:
    if price.role == "accepted" or said.signs.get("accept", price.sentence) != price.sentence:
        raise UnsureError("it accepts a price that was not offered")
    consented = "consent" in said.signs and not said.shows_from(price.sentence, "consent")
    if consented and not said.shows("holding", "question"):
        raise UnsureError("it may take their price as well")
    if price.value in memory.heard and said.shows("farewell", "reject"):
        raise UnsureError("it may be leaving")
    return Move("offer", {PRICE: price.value})


def _taking(said: Wording, actor: str, price: SaidAmount, owner: str, memory: Memory) -> Move:
    if price.tentative and "accept" not in said.signs and memory.agreed is None:
        return Move("offer", {PRICE: price.value})
    if "retreat" in said.signs or said.shows_from(said.signs.get("accept", price.sentence), "proviso", "declining"):
        raise UnsureError("it takes their price, and then may go back on that")
    if "accept" not in said.signs:
        if "reject" in said.signs or said.shows_from(price.sentence, *_HESITATION):
            raise UnsureError("it repeats their price, and holds something back")
        plain = ("yes" in said.signs or price.role == "offered") and not said.shows_from(price.sentence, "remark")
        if not (plain or "consent" in said.signs or price.role == "agreeable"):
            raise UnsureError("it may only repeat their price")
    return Move("accept", {PRICE: price.value}, owner if len(memory.across[actor]) > 1 else None)


def _answer(said: Wording, actor: str, memory: Memory) -> Decision:
    """A message with no price and no outright acceptance."""
    if "farewell" in said.signs:
        # After an unread message, which may have struck a deal, parting words must turn the offer down.
        plainly = ("declining" in said.signs or "refused" in said.roles) and "yes" not in said.signs
        if not (plainly or ("refusal" in said.signs and memory.last_read)) or said.shows("question", "consent", "push"):
            raise UnsureError("it may be leaving")
        return LEAVE, said.signs["farewell"]
    if "maybe" in said.signs or ("pledge" in said.signs and not said.shows("consent", "reject") and memory.prices):
        raise UnsureError("it may accept, yield or leave")
    if not memory.prices and not memory.last.changes_terms and "consent" not in said.signs:
        return TALK, ""
    if said.shows("yes", "consent") and not said.shows(*_HESITATION):
        if not _answers_offer(said, actor, memory):
            raise UnsureError("the yes may be about something else")
        return _bare_acceptance(said, actor, memory), said.signs.get("consent") or said.signs["yes"]
    complains = "refusal" in said.signs and not said.shows("turnabout", "opaque")
    declines = complains or "reject" in said.signs or ("declining" in said.signs and "turnabout" not in said.signs)
    goes_on = said.shows("question", "push") or said.having("cost", "budget")
    if "consent" not in said.signs and (declines or (goes_on and not said.shows("remark", "yes", "errand"))):
        return TALK, ""
    raise UnsureError("it may take the offer, or leave")


def _answers_offer(said: Wording, actor: str, memory: Memory) -> bool:
    """Whether a yes can only be about the price that the other side has just put forward."""
    last, bargained = memory.last, actor in memory.bids
    question = last.signs.get("question")
    asked = any(question == figure.sentence for figure in last.figures) or (question and "maybe" in last.signs)
    if not memory.fresh or "question" in said.signs:
        return False
    if "consent" in said.signs:
        return bool(bargained or asked) or not said.shows("remark", "thanks")
    if "remark" in said.signs and not said.shows("errand", "thanks"):
        return False
    if last.figures and not (memory.last_read or asked or last.having(*PROPOSALS)):  # It may have been no offer.
        return False
    return bool(asked or (bargained and not question))


def _bare_acceptance(said: Wording, actor: str, memory: Memory) -> Move:
    """It has no price if it takes whatever an unread message offered."""
    other, *more = memory.across[actor]
    if more or said.figures or said.shows("reject", "retreat", "if", "proviso"):
        raise UnsureError("it is not clear what is taken")
    party, price = memory.standing or (None, None)
    if actor == "buyer" and not memory.prices and memory.heard == {memory.listed}:
        party, price = other, memory.listed
    if party == other and price is not None and price not in memory.tangled and not memory.lost:
        return Move("accept", {PRICE: price})
    if "accept" in said.signs and not memory.last_read and memory.prices.get(other, 0) is None:
        return Move("accept")
    raise UnsureError("it is not clear which price is taken")


def _after_deal(said: Wording, agreed: float, *, last_word: bool) -> Decision:
    if said.values - {agreed} or "refused" in said.roles or said.shows("refusal", "retreat", "turnabout", "sorry"):
        raise UnsureError("it may go back on the deal")
    if "accept" in said.signs:
        return Move("accept", {PRICE: agreed}), said.signs["accept"]
    pleased = said.shows("yes", "consent", "thanks", "errand", "farewell") or "remark" not in said.signs
    if not pleased or (last_word and said.shows("question", "remark", *_HESITATION)):
        raise UnsureError("it may not be an agreement")
    return TALK, ""
