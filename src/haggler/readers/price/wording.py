"""What one message says, whoever says it and whatever came before."""

import re
from collections.abc import Mapping
from functools import lru_cache

from msgspec import Struct

from haggler.core.money import CURRENCY_MARKS
from haggler.readers.amounts import NUMBER_WORDS, Amount, amounts, in_digits, in_message
from haggler.readers.price.clauses import Parse, parse
from haggler.readers.price.cues import AMOUNT, CUE, cues, words

_SENTENCE = re.compile(r"(?:[^.!?\n]++|\.(?=\d))++[.!?]*+")
_SPELLED = NUMBER_WORDS - {"one"}
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\x7f]|[¢-¥₠-₿¿¡🆓🎁]")
_ENDINGS = {"i accept": "accept", "ll accept": "accept", "s a deal": "accept"}
_ENDINGS |= dict.fromkeys(("walking away", "bow out", "ll pass", "best of luck", "goodbye"), "leave")
"""What a skimmed message is searched for. These seldom stand under a condition, as "we have a deal" does."""


class SaidAmount(Struct, frozen=True, gc=False):
    value: float
    role: str
    """One of the grammar's roles, `percent` for a percentage off, or `other currency`."""
    sentence: str
    is_money: bool
    tentative: bool
    """It stands in a question, or under a condition."""


class Wording(Struct, frozen=True, gc=False):
    text: str = ""
    figures: tuple[SaidAmount, ...] = ()
    signs: Mapping[str, str] = {}
    """Each with the last sentence that shows it."""
    values: frozenset[float] = frozenset()
    roles: frozenset[str] = frozenset()
    changes_terms: bool = False
    """It speaks of a charge, a waiver, a quantity or another currency."""

    def having(self, *roles: str) -> list[SaidAmount]:
        return [figure for figure in self.figures if figure.role in roles]

    def shows_from(self, sentence: str, *signs: str) -> bool:
        """Whether any of `signs` is shown in `sentence` or after it."""
        at = self.text.rfind(sentence)
        return any(self.text.rfind(self.signs[sign]) >= at for sign in signs if sign in self.signs)

    def shows(self, *signs: str) -> bool:
        return not self.signs.keys().isdisjoint(signs)


@lru_cache(maxsize=8192)
def skimmed(text: str) -> Wording:
    """Only the sums of money and any plain ending, which is enough for a guess."""
    found = in_message(text)
    signs = {_ENDINGS[phrase]: "" for phrase in filter(text.lower().__contains__, _ENDINGS)}
    values = [each.value for each in found if each.mark] or [each.value for each in found]
    return Wording(text, (), signs, frozenset(values), changes_terms=True)


@lru_cache(maxsize=4096)
def wording(text: str, product: str, currency: str) -> Wording:
    if len(product) > 3:  # Its name may hold numbers, or words such as "gift".
        text = text.replace(product, "the item")
    if "\x1b" in text:
        text = re.sub(r"\x1b\[[\d;]*[A-Za-z]", " ", text)  # A terminal's codes are neither amounts nor words.
    if not text.isascii():
        text = text.replace("’", "'").replace("—", ", ").replace("–", " - ").replace("…", ". ")
    figures: list[SaidAmount] = []
    signs: dict[str, str] = {}
    for sentence in _SENTENCE.findall(text):
        found, shown = _sentence(sentence, product, currency)
        figures += found
        signs |= shown
    roles = frozenset([figure.role for figure in figures])
    counts = "count" in roles or (bool(figures) and "count" in signs)
    changes_terms = counts or "money" in signs or "other currency" in roles
    return Wording(text, tuple(figures), signs, frozenset([figure.value for figure in figures]), roles, changes_terms)


@lru_cache(maxsize=4096)
def _sentence(sentence: str, product: str, currency: str) -> tuple[list[SaidAmount], dict[str, str]]:
    for find in (in_digits, amounts):  # The second is slower, and seldom needed.
        masked, found = _masked(sentence, find(sentence), product, currency)
        roles, signs = _parsed(masked, product, currency)
        if "spelled" not in signs:
            break
    if len(roles) != len(found):
        return [], {"unclear": sentence}
    figures = []
    for amount, role in zip(found, roles, strict=True):
        is_money = amount.kind == "money" or amount.unit == currency.lower()
        if amount.kind == "percent":
            role = "percent" if role == "saving" else "unknown"
        elif amount.mark and currency not in CURRENCY_MARKS[amount.mark]:
            role = "other currency"
        if is_money or role != "measure":
            figures.append(SaidAmount(amount.value, role, sentence, is_money, "question" in signs or "if" in signs))
    return figures, dict.fromkeys(signs, sentence)


def _masked(sentence: str, found: list[Amount], product: str, currency: str) -> tuple[str, list[Amount]]:
    """The sentence with `AMOUNT` for each amount, and those amounts. A bare 1, or a number in the name, is a word."""
    masked, kept, at = "", [], 0
    for amount in found:
        masked, at = masked + sentence[at : amount.start], amount.end
        if amount.kind == "bare" and amount.unit == currency.lower():
            at = max(at, sentence.lower().find(amount.unit, at) + len(currency))
        elif amount.kind == "bare" and (amount.value == 1 or sentence[amount.start : at] in product.split()):
            masked += " one "
            continue
        masked += AMOUNT
        kept.append(amount)
    return masked + sentence[at:], kept


@lru_cache(maxsize=4096)
def _parsed(masked: str, product: str, currency: str) -> Parse:
    said = words(masked)
    roles, signs = parse(cues(said, _name_cues(product, currency)), "?" in masked[-3:])
    if not _SPELLED.isdisjoint(said):
        signs |= {"spelled"}
    if not masked.isascii() and _OTHER_SCRIPT.search(masked):
        signs |= {"foreign"}
    return roles, signs


@lru_cache(maxsize=256)
def _name_cues(product: str, currency: str) -> dict[str, str]:
    """A word of the name stands for the product, and its plural for several."""
    named = {currency.lower(): CUE["plain"]} | dict.fromkeys(words(product), CUE["product"])
    return {f"{word}s": CUE["plural"] for word in named} | named
