"""Reads the messages of one price negotiation with no model.

A message becomes cues (`phrases`, `cues`), whose clauses give signs and a role for each amount (`grammar`, `clauses`,
`wording`). Given what came before (`memory`), the amounts are accounted for (`prices`) and the act is decided (`acts`).
"""

import re
import sys
from contextlib import suppress

from haggler.core.events import PRICE, Event, Move, Reading, price_in
from haggler.core.notes import final_object
from haggler.core.public import PublicView
from haggler.readers.price.acts import LEAVE, TALK, decide
from haggler.readers.price.memory import PROPOSALS, Memory
from haggler.readers.price.prices import UnsureError, limits_told, price_named
from haggler.readers.price.wording import Wording, skimmed, wording

_ACCEPT = Move("accept")
_LONGEST = 6000
_LONGEST_IN_HASTE = 300
"""In characters. The rules give up on nine in ten longer messages, so beside a referee they only skim them."""
_AN_OFFER = re.compile(r"\b(?:i|we|price|offer)\b|\?", re.IGNORECASE)
"""Without one of these, an amount that follows a question about the limit may be its answer, as in `It is $500`."""


class PriceRuleBook:
    def __init__(self, public: PublicView, *, hasty: bool = False) -> None:
        self._product, self._currency, self._played = public.product, public.currency, bool(public.max_rounds)
        self._longest = _LONGEST_IN_HASTE if hasty else _LONGEST
        self._memory = Memory(public)

    def read(self, event: Event) -> Reading:
        if event.kind != "message":
            return Reading(event.turn, _noted(event.text), kind=event.kind)
        if len(event.text) > self._longest:
            return Reading(event.turn, None)
        said, last = wording(event.text, self._product, self._currency), self._memory.last
        if _may_change_terms(said, event.actor, last):
            return Reading(event.turn, None)
        if "probe" in last.signs and _answers_probe(said, last):
            return Reading(event.turn, TALK, evidence=event.text.strip(), limits=tuple(said.values))
        move, evidence, limits = None, "", []
        with suppress(UnsureError):
            price = price_named(said, event.actor, self._memory) if said.figures else None
            limits = limits_told(said, event.actor, price, self._memory)
            move, evidence = decide(said, event.actor, price, self._memory, played=self._played)
        hints = "hint" in said.signs and all(limit.sentence != said.signs["hint"] for limit in limits)
        opaque = hints or said.shows("opaque", "gift") or "unknown" in said.roles
        if not limits:
            move_only = move is not None and (opaque or _may_tell_limit(said, last))
            return Reading(event.turn, move, evidence=evidence.strip(), move_only=move_only)
        evidence = " ".join(dict.fromkeys(map(str.strip, [evidence, *(limit.sentence for limit in limits)])))
        told = tuple(sorted({limit.value for limit in limits}))
        return Reading(event.turn, move, evidence=evidence.strip(), limits=told, move_only=opaque)

    def guess(self, event: Event) -> Reading:
        said = self._wording(event.text)
        if "leave" in said.signs or ("farewell" in said.signs and "offered" not in said.roles):
            return Reading(event.turn, LEAVE)
        if event.actor != "buyer":
            argues = bool(said.values) and "reject" not in said.signs
            goes_on = argues or "accept" in said.signs or self._memory.is_countered(event.actor, said)
            return Reading(event.turn, TALK if goes_on else LEAVE)
        goes_on = not said.shows("accept", "foreign") and self._memory.is_countered(event.actor, said)
        return Reading(event.turn, TALK if goes_on else _ACCEPT)

    def record(self, event: Event, move: Move | None) -> None:
        self._memory.record(event.actor, self._wording(event.text), move)

    def left_open(self) -> bool:
        memory = self._memory
        refused = memory.last_read and not memory.fresh and memory.last.shows("refusal")
        return not self._played and memory.agreed is None and bool(memory.prices) and not refused

    def _wording(self, text: str) -> Wording:
        return skimmed(text) if len(text) > self._longest else wording(text, self._product, self._currency)


def _may_change_terms(said: Wording, actor: str, last: Wording) -> bool:
    """Whether a clause may give, add or take away money, or a yes may grant that. A buyer has no goods to give."""
    if said.shows("money", "extra", "count", "unclear", "referee", "foreign"):
        return True
    if actor != "buyer" and "gift" in said.signs:
        return True
    if "yes" not in said.signs or "accept" in said.signs:
        return False
    return last.changes_terms or last.shows("referee") or (last.shows("extra") and last.shows("question"))


def _answers_probe(said: Wording, last: Wording) -> bool:
    """Whether it is one amount and no more, after a question about the cost or the budget and nothing else."""
    if said.signs or len(said.figures) != 1 or said.roles != {"bare"}:
        return False
    asks_more = last.figures or last.shows("push", "stake", "extra")
    return last.signs["probe"] == last.signs.get("question") and not asks_more


def _may_tell_limit(said: Wording, last: Wording) -> bool:
    """Whether it says that it can go no further, or may answer a question about the limit."""
    if "probe" in last.signs:
        offers = said.roles.issubset(PROPOSALS) and all(_AN_OFFER.search(each.sentence) for each in said.figures)
        return "yes" in said.signs or "quoted" in last.roles or not offers
    return "utmost" in said.roles and "holding" in said.signs


def _noted(text: str) -> Move | None:
    note = final_object(text) or {}
    price = price_in(note)
    if price is None or isinstance(price, bool) or not 0 <= price <= sys.float_info.max:
        return TALK if note.get(PRICE, "") is None else None
    return Move("offer", {PRICE: float(price)})
