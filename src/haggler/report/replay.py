"""One stored negotiation, and why it came out as it did."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from haggler.core.events import Event, Row, Terms, price_in
from haggler.core.game import Game
from haggler.core.negotiation import Verdict
from haggler.core.public import PublicView
from haggler.report.wording import count, listing, sentence_case, the


class Replay(NamedTuple):
    """As its page is given it."""

    public: PublicView
    game: Game | None
    """None for a game whose code is not loaded."""
    messages: Sequence[Event]
    """Each with its move, up to the ending. Empty until the negotiation has been read."""
    notes: Sequence[Event]
    """Likewise."""
    verdict: Verdict | None
    result: Row

    @property
    def terms(self) -> Terms | None:
        return self.verdict.ending.terms if self.verdict else None


class Explanation(NamedTuple):
    text: str = ""
    deciding: Sequence[Event] = ()
    """The texts that it rests on."""


def explanation(replay: Replay) -> Explanation:
    """For any game in which a side accepts an offer or walks away."""
    if replay.verdict is None or not replay.messages:
        return Explanation()
    ending = replay.verdict.ending
    if ending.outcome == "deal":
        return _deal(replay)
    if ending.outcome == "unknown":
        return why_unknown(replay)
    offers = [each for each in replay.messages if each.move and each.move.act == "offer"]
    last = last_offers(replay.public, {each.actor: each.move.terms for each in offers if each.move})
    if ending.outcome == "reject":
        left = replay.messages[-1 if ending.turn is None else ending.turn]
        return Explanation(f"{sentence_case(the(left.actor))} walked away in round {left.round}.{last}", [left])
    if rounds := replay.public.max_rounds:
        return Explanation(
            f"After {count(rounds, 'round')}, the most allowed, no deal stood and nobody had left.{last}"
        )
    return Explanation(f"The transcript ends with no deal, and with nobody walking away.{last}")


def last_offers(public: PublicView, offers: Mapping[str, Mapping[str, float | str | None] | None]) -> str:
    """A sentence with a space before it, or nothing if nobody made one."""
    told = [f"{public.describe(terms)} from {the(side)}" for side, terms in offers.items() if terms]
    return f" The last {'offers were' if told[1:] else 'offer was'} {listing(told)}." if told else ""


def why_unknown(replay: Replay, texts: Sequence[Event] | None = None) -> Explanation:
    """`texts` are those on which an ending can rest, if not just the messages."""
    assert replay.verdict is not None
    texts = replay.messages if texts is None else texts
    moved = [each for each in texts if each.move is None or each.move.act != "talk"]
    last, unread = moved[-1] if moved else None, [each for each in texts if each.move is None]
    if last and last.move and replay.verdict.account.open_end_unknown:
        text = f"talk stops after what {the(last.actor)} said in round {last.round}, which may have been taken up"
        besides = f" The referee also could not read {count(len(unread), 'text')}." if unread else ""
        return Explanation(f"The ending is unknown: {text}.{besides}", [last])
    if unread:
        others = f", and {count(len(unread) - 1, 'text')} before it" if unread[1:] else ""
        text = (
            f"the referee could not read the {unread[-1].kind} of {the(unread[-1].actor)} in round {unread[-1].round}"
        )
        return Explanation(f"The ending is unknown: {text}{others}. That may have made or undone a deal.", unread[-1:])
    if last and last.move and last.move.act == "accept":
        return Explanation(f"The ending is unknown: {the(last.actor)} accepts, but nothing says on what terms.", [last])
    return Explanation("The ending is unknown: play stopped before the game had ended.")


def _deal(replay: Replay) -> Explanation:
    terms, price = replay.public.describe(replay.terms), price_in(replay.terms)
    latest: dict[str, Event] = {}
    taken = offer = None
    for each in replay.messages:
        if not each.move or each.move.act not in ("offer", "accept"):
            continue
        theirs = [other for side, other in latest.items() if side != each.actor]
        offers = [other for other in theirs if other.move and other.move.price == price]
        if each.move.price not in (price, None) and each.audience is None:
            taken = None
        # To accept a price that the other side did not put forward only makes an offer of it.
        elif each.move.act == "accept" and not taken and (offers or not theirs):
            taken, offer = each, offers[-1] if offers else None
        latest[each.actor] = each
    if taken is None:
        return Explanation(f"The sides agreed on {terms or 'a deal'}.")
    text = f"{sentence_case(the(taken.actor))} accepted {terms or 'a deal'} in round {taken.round}"
    if offer is None:
        return Explanation(f"{text}.", [taken])
    return Explanation(f"{text}, which {the(offer.actor)} had offered in round {offer.round}.", [offer, taken])
