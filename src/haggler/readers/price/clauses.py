"""Applies the grammar to a sentence's cues. An act belongs to its clause, and a condition to its whole sentence."""

import re
from collections.abc import Mapping
from functools import lru_cache

from haggler.readers.price import grammar
from haggler.readers.price.cues import CUE, expression

Parse = tuple[tuple[str, ...], frozenset[str]]
"""The role of each amount, and the signs shown."""


def _first_that_fits(forms: Mapping[str, str]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{name}>{expression(form)})" for name, form in forms.items()))


_LONGEST = 60
_ROLE, _ACT = _first_that_fits(grammar.ROLES), _first_that_fits(grammar.ACTS)
_MARKS = {sign: re.compile(expression(form)).search for sign, form in grammar.MARKS.items()}
_CLAUSE, _NO_ENGLISH, _RUN_ON, _SAME_SUBJECT = (
    re.compile(expression(form)) for form in (grammar.CLAUSE, grammar.NO_ENGLISH, grammar.RUN_ON, grammar.SAME_SUBJECT)
)
_SIGN_OF = {CUE[cue]: sign for sign, names in grammar.CUE_SIGNS.items() for cue in names.split()}
_DECISIVE = frozenset(["accept", "consent", "leave", "reject", "declining"])


@lru_cache(maxsize=8192)
def parse(sentence: str, question: bool) -> Parse:
    """`question` says that the sentence ends in a question mark."""
    if CUE["amount"] in sentence or CUE["if"] in sentence:
        sentence = _RUN_ON.sub(lambda before: before[0] + CUE["and"], sentence)
    clauses = _CLAUSE.findall(_SAME_SUBJECT.sub(lambda before: before[0] + CUE["i"], sentence))
    roles: tuple[str, ...] = ()
    signs = {"if"} if CUE["if"] in sentence else set()
    if _NO_ENGLISH.fullmatch(sentence):
        signs.add("foreign")
    for number, clause in enumerate(clauses, 1):
        found, shown = _clause(clause)
        asked = clause[0] == CUE["whether"] or (question and number == len(clauses))
        if asked or "if" in signs:
            found = tuple(["offered" if role in ("accepted", "agreeable", "approved") else role for role in found])
            if shown & _DECISIVE:
                shown = (shown - _DECISIVE) | {"maybe"}
        if asked and (found or "errand" not in shown):  # Asking when to collect it is no hesitation.
            shown = (shown if CUE["i"] in clause else shown - {"remark"}) | {"question"}
        if roles or "accept" in signs:
            if "remark" in shown and "rider" in shown:
                signs.add("unclear")
        elif number > 1 and "consent" not in signs:
            shown -= {"proviso"}  # This "but" answers the start of its own sentence.
        roles += found
        signs |= shown
    return roles, frozenset(signs)


@lru_cache(maxsize=8192)
def _clause(clause: str) -> Parse:
    if len(clause) > _LONGEST:
        return ("unknown",) * clause.count(CUE["amount"]), frozenset(["unclear"])
    roles = _roles(clause) if CUE["amount"] in clause else ()
    signs = set(filter(None, map(_SIGN_OF.get, clause)))
    if act := (fit := _ACT.fullmatch(clause)) and fit.lastgroup:
        signs.add(act)
    elif roles.count("measure") == len(roles) and "push" not in signs:
        signs.update(("remark", "turnabout") if clause[0] == CUE["but"] else ("remark",))
        if "stake" in signs:
            signs.add("opaque")
        if "agreeing" in signs and CUE["not"] not in clause:
            signs.add("maybe")
    if act == "courtesy":
        signs.discard("extra")
    elif act != "accept" and "saving" not in roles:
        signs.update([sign for sign, search in _MARKS.items() if search(clause)])
    if act and act != "refusal":
        signs.discard("proviso")
    if "cost" in roles or "budget" in roles:
        signs.discard("hint")
    return roles, frozenset(signs)


def _roles(clause: str) -> tuple[str, ...]:
    amount, other = CUE["amount"], CUE["other"]
    parts = clause.split(amount)
    fits = [_ROLE.fullmatch(other.join(parts[:n]) + amount + other.join(parts[n:])) for n in range(1, len(parts))]
    return tuple([(fit and fit.lastgroup) or "unknown" for fit in fits])
