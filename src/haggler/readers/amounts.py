"""Numbers as people and models write them. What a number means in a negotiation is for the caller to judge."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from haggler.core.money import CURRENCY_MARKS

AmountKind = Literal["money", "percent", "bare"]


class Amount(Struct, frozen=True, gc=False):
    value: float
    start: int
    end: int
    """The span takes in a currency, a scale such as `k` and a percent sign, but not a bare number's unit."""
    kind: AmountKind
    unit: str = ""
    """The word that follows, in lower case: `years` in `2 years` and `pack` in `12-pack`."""
    mark: str = ""
    """The currency of money, as a key of `CURRENCY_MARKS`."""

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end


_NAMES = {
    "dollar": "$", "buck": "$", "pound": "£", "quid": "£", "yen": "JPY", "yuan": "CNY", "rupee": "RS", "franc": "CHF",
    "peso": "MXN", "ruble": "RUB", "krona": "KR", "kronor": "KR", "kroner": "KR",
}  # fmt: skip
_ALSO_WORDS = "all amd bam bob cop cup ft gel mad mop pen rm ron rub sos top try"
_MARKS = {mark.lower(): mark for mark in CURRENCY_MARKS if mark.lower() not in _ALSO_WORDS.split()} | {
    name + plural: mark for name, mark in _NAMES.items() for plural in ("", "s")
}
_SIGNS = "".join(mark for mark in CURRENCY_MARKS if len(mark) == 1)
_SCALES = {
    "hundred": 1e2, "thousand": 1e3, "grand": 1e3, "lakh": 1e5, "million": 1e6, "crore": 1e7, "billion": 1e9,
    "k": 1e3, "m": 1e6, "mm": 1e6, "mn": 1e6, "mil": 1e6, "mio": 1e6, "b": 1e9, "bn": 1e9,
}  # fmt: skip
_ALSO_UNITS = ("m", "mm", "b", "B")
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = {word: n for n, word in enumerate([*_UNITS.split(), "seventeen", "eighteen", "nineteen"])} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
_LARGE = ("hundred", "thousand", "grand", "million", "billion")
NUMBER_WORDS = frozenset([*_SMALL, *_LARGE])

_MEANINGFUL = frozenset([*_SCALES, *_MARKS, "per", "percent"])
_LONGEST = 24
# A plain space groups thousands only where it cannot be the gap between two numbers.
_GROUP = rf"""[.,:/]\d++ | [\u00a0\u202f\u2009'’]\d{{3}}(?!\d) | \ 000(?!\d)
    | \ \d{{3}}(?=(?:\ \d{{3}})?(?:[.,]\d\d)?\ ?(?:[{_SIGNS}](?!\d)|kr|zł|(?!USD|GBP)[A-Z]{{3}}\b))
    | (?:(?<=\s\d)|(?<=\s\d\d))\ \d{{3}}(?=[.,!?]?(?:$|\ (?:for|each|if|and|but|is)\b)|[.,!?]\s)
    | (?:(?<=[{_SIGNS}]\d)|(?<=[{_SIGNS}]\d\d)|(?<=\d\ \d{{3}})|(?<=^\d)|(?<=^\d\d))\ \d{{3}}(?![\d%])"""
_FIGURE = re.compile(rf"[0-9０-９٠-٩]\d*+(?:{_GROUP})*+", re.VERBOSE)
_MAY_BE_DIGIT = bytes(chr(code) in "0123456789?" for code in range(256))
_PLAIN_DOLLARS = re.compile(
    r"(?<![A-Z])\$((?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,4}|[0-9]{1,12})(?:\.[0-9][0-9])?)"
    r"(?=\*{0,2}(?:[.,!?](?!\d)|$| ([a-z]{1,30})\b))"
)
"""The commonest form, which needs none of the care that the others do."""
_NEXT = re.compile(rf"[*_`]{{0,3}}[ \u00a0\u202f-]?[*_`]{{0,3}}([%{_SIGNS}](?!\d)|per cent\b|[^\W\d_]{{1,30}})")
_BEFORE = re.compile(rf"((?:\b[A-Z]{{1,2}})?\$|[{_SIGNS}]|\b[A-Za-z]{{2,3}})\.?[*_` \u00a0]{{0,3}}$")
_GROUPED = re.compile(r"\d{1,3}(?:[.,]\d{2,3})*[.,]\d{3}")
_SPACES = str.maketrans("", "", " \u00a0\u202f\u2009'’")
_WORD = "|".join(sorted(NUMBER_WORDS, key=lambda word: (-len(word), word)))
_SPELLED = re.compile(
    rf"\b(?:(?:half )?a (?={'|'.join(_LARGE)}))?(?:{_WORD})\b"
    rf"(?:(?:[ -]|(?<=[dn]) and | point | and a half )(?:{_WORD})\b){{0,15}}",
    re.I,
)


def amounts(text: str) -> list[Amount]:
    """Every amount in `text`, in order. Dates, times, fractions and the digits in a name like `X100` are left out."""
    found: list[Amount] = []
    for amount in sorted(in_digits(text) + _in_words(text), key=lambda amount: amount.start):
        if not found or amount.start >= found[-1].end:
            found.append(amount)
    return found


def in_digits(text: str) -> list[Amount]:
    """The quicker part of `amounts`, for a text known to hold none of `NUMBER_WORDS`."""
    found, end, at = [], 0, 0
    starts = text.encode("ascii", "replace").translate(_MAY_BE_DIGIT)  # Searched far sooner than by an expression.
    while (start := starts.find(1, at)) >= 0:
        if start and (plain := _PLAIN_DOLLARS.match(text, start - 1)) and plain[2] not in _MEANINGFUL:
            end = plain.end()
            found.append(Amount(float(plain[1].replace(",", "")), start - 1, end, "money", plain[2] or "", "$"))
        elif figure := _FIGURE.match(text, start):
            amount, end = _around(text, figure, text[max(start - 8, end) : start])
            if amount:
                found.append(amount)
        at = end if end > start else start + 1
    return found


def _around(text: str, match: re.Match[str], lead: str) -> tuple[Amount | None, int]:
    """What the words on either side make of a figure, and where they end. `lead` is the text just before it."""
    figure, (start, end), before, sign = match[0], match.span(), lead[-1:], ""
    if before == "." and figure.isdecimal() and (start < 2 or text[start - 2] in f" {_SIGNS}"):
        figure, start, lead = f"0.{figure}", start - 1, lead[:-1]
    if (written := _BEFORE.search(lead)) and (sign := _mark_before(written[1])):
        start -= len(written[0])
    elif before.isascii() and (before.isalpha() or (before == "-" and lead[-2:-1].isupper())):
        return None, end
    word, after = _next_word(text, end)
    scale = _SCALES.get(word.lower(), 1)
    if word in _ALSO_UNITS and not sign and _next_word(text, after)[0].lower() not in _MARKS:
        scale = 1
    if scale > 1:
        end = after
        word, after = _next_word(text, end)
    kind, end, unit, mark = _kind(text, end, word.lower(), after, sign)
    dot_groups = scale == 1 and kind != "percent" and (figure[-1] == "0" or (kind == "money" and sign != "$"))
    if (value := _value(figure, dot_groups)) is None:
        return None, end
    return Amount(value if scale == 1 else round(value * scale, 6), start, end, kind, unit, mark), end


@lru_cache(8192)
def in_message(text: str) -> tuple[Amount, ...]:
    """`in_digits`, kept for as long as a negotiation lasts, since play and the last reading both need it."""
    return tuple(in_digits(text))


def _in_words(text: str) -> list[Amount]:
    found = []
    for match in _SPELLED.finditer(text):
        words = match[0].lower().replace("-", " ").split()
        # A scale alone is no number: it belongs to the digits in "2 million", or is a word, as in "grand piano".
        if words[0] not in _LARGE:
            word, after = _next_word(text, match.end())
            kind, end, unit, mark = _kind(text, match.end(), word.lower(), after, "")
            found.append(Amount(_spelled(words), match.start(), end, kind, unit, mark))
    return found


def _next_word(text: str, at: int) -> tuple[str, int]:
    match = _NEXT.match(text, at)
    return (match[1], match.end()) if match else ("", at)


def _mark_before(written: str) -> str:
    return "$" if written.endswith("$") and written.lower() not in _MARKS else _MARKS.get(written.lower(), "")


def _kind(text: str, end: int, word: str, after: int, sign: str) -> tuple[AmountKind, int, str, str]:
    """What the word after a number makes of it, where the amount then ends, its unit and its currency."""
    if mark := _MARKS.get(word):
        # The more exact of two marks counts, as in "$900 CAD" and "C$900 dollars".
        return "money", after, _next_word(text, after)[0].lower(), sign if sign and mark == "$" else mark
    if word in ("%", "percent", "per cent"):
        return "percent", after, _next_word(text, after)[0].lower(), ""
    return "money" if sign else "bare", end, word, sign


def _value(figure: str, dot_groups: bool) -> float | None:
    """`dot_groups` settles the one ambiguous form: whether `1.250` is over a thousand."""
    if len(figure) > _LONGEST:
        return None
    if figure.replace(".", "", 1).isdecimal() and not (dot_groups and figure[-4:-3] == "."):
        return float(figure)
    figure = figure.translate(_SPACES)
    cut = max(figure.rfind("."), figure.rfind(","))
    whole, mark, last = (figure[:cut], figure[cut], figure[cut + 1 :]) if cut >= 0 else (figure, "", "")
    if mark and mark in whole:
        whole, last = figure, ""
    elif len(last) == 3 and len(whole) <= 3 and whole != "0" and (mark == "," or dot_groups):
        whole, last = whole + last, ""
    if not (whole.isdecimal() or _GROUPED.fullmatch(whole)) or (last and not last.isdecimal()):
        return None
    return float(f"{whole.replace(',', '').replace('.', '')}.{last}")


def _spelled(words: list[str]) -> float:
    total = part = place = 0.0
    for before, word in zip(["", *words], words, strict=False):
        if word == "point":
            place = 0.1
        elif word == "half":
            part += 0.5
        elif word == "hundred":
            part, place = (part or 1) * 100, 0
        elif word in _LARGE:
            total, part, place = total + (part or 1) * _SCALES[word], 0, 0
        elif word in _SMALL and place:
            part, place = part + _SMALL[word] * place, place / 10
        elif word in _SMALL:
            # "Nine fifty" is 950.
            part = (part * 100 if before in _SMALL and _SMALL[word] >= 10 else part) + _SMALL[word]
    return round(total + part, 6)
