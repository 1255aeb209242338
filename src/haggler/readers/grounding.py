"""Checks that an amount in a model's answer was said, or is worked out from amounts that were."""

import ast
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain

from haggler.core.events import PRICE, Event
from haggler.core.public import PublicView
from haggler.readers.amounts import Amount, amounts, in_message
from haggler.readers.issues.menu import menu_of
from haggler.readers.questions import figure, quoted

_WORKING = re.compile(r"[\d.()%*/+ -]{1,80}")
_SCALES = [10.0**power for power in range(2, 10)]
# Halves, pairs and dozens are often said in words that `amounts` does not know.
_COUNTS = {*range(2, 13), *_SCALES}
_SHARES = (25, 50, 75)
# A transcript is read again each time that it seems to have ended.
_amounts_in = lru_cache(1024)(amounts)

Found = set[tuple[str, float | str]]
"""Each term that earlier messages were read as, by name and value. A later message may accept one."""


class Unfounded(ValueError):
    """The message tells the model what was wrong."""


class Ground:
    """The amounts that a reading of one text can rest on: its own, those said before it, and the list price."""

    def __init__(self, public: PublicView, event: Event, said: Sequence[Event], found: Found) -> None:
        self._public, self._event, self._transcript, self._found = public, event, said, found

    def price(self, working: str, words: Sequence[str] = ()) -> float:
        """The value of a number, or of working such as `80-10%`. `words` are those that the model says give it."""
        return self._said(float(working), words, ()) if is_plain(working) else self._worked_out(working, words, ())

    def limits(self, ends: Sequence[str], words: Sequence[str]) -> tuple[float, ...]:
        """The ends of a stated limit. There is none if they only echo amounts from other texts."""
        values = [self.price(end, words) for end in ends]
        if values and all(map(is_plain, ends)) and not words:
            own = [amount.value for amount in _amounts_in(self._event.text)]
            if not any(_is_scaled(value, said) for value in values for said in own):
                return ()
        return tuple(sorted(set(values)))

    def option(self, issue: str, value: str, words: Sequence[str] = ()) -> str:
        """The listed option that `value` stands for, or else `value`. One with no number in it cannot be checked."""
        menu = menu_of(self._public.issues)
        options = next(topic.options for topic in self._public.issues if topic.name == issue)
        option = menu.option(issue, value)
        if (issue, option) in self._found:
            return option
        listed = [amount.value for each in (options[0], options[-1]) for amount in amounts(each)]
        if option not in options and _WORKING.fullmatch(value) and re.search(r"[*/+]|\d ?- ?\d", value):
            return menu.option(issue, figure(self._worked_out(value, words, listed)))
        if option in options and any(menu.option(issue, said) == option for said in self._quantities()):
            return option
        # Of things that are counted, "two for you" leaves the rest.
        rests = [sum(listed) - amount.value for _, amount in self._amounts() if amount.kind != "money"]
        for amount in amounts(value):
            self._said(amount.value, words, rests if option in options else ())
        return option

    def _quantities(self) -> Iterator[str]:
        return (f"{text[amount.start : amount.end]} {amount.unit}" for text, amount in self._amounts())

    def _amounts(self) -> Iterator[tuple[str, Amount]]:
        """The latest first, and lazily, since the one sought is seldom far back."""
        return ((text, amount) for text in self._texts() for amount in _amounts_in(text))

    def _texts(self) -> Iterator[str]:
        return (event.text for event in reversed(self._transcript) if event.turn <= self._event.turn)

    def _said(self, value: float, words: Sequence[str], given: Sequence[float]) -> float:
        if (PRICE, value) in self._found or value == self._public.retail_price:
            return value
        if place_of(value, self._event.text) is not None:
            return value
        read = [each for _, each in self._found if not isinstance(each, str)]
        known = [self._public.retail_price or math.nan]
        for each in chain(read, given, (amount.value for _, amount in self._amounts())):
            if math.isclose(value, each, abs_tol=0.005):
                return value
            known.append(each)
        if self._is_shorthand(value, known):
            return value
        if any(self._spells(value, each) for each in words):
            return value
        raise Unfounded(f"{figure(value)} is not in the text. Copy the amount, write the working, or quote its words.")

    def _is_shorthand(self, value: float, known: Sequence[float]) -> bool:
        """Whether it was said without its thousands, as 15 is for 15,000 among prices of that size."""
        near = any(each / 3 <= value <= each * 3 for each in known if each)
        return near and any(_is_scaled(value, amount.value) for amount in _amounts_in(self._event.text))

    def _spells(self, value: float, words: str) -> bool:
        """Whether `words` were said, and hold no number that contradicts `value`."""
        said = any(words.casefold() in text.casefold() for text in self._texts())
        return said and bool(words.strip()) and all(_is_scaled(value, amount.value) for amount in amounts(words))

    def _worked_out(self, working: str, words: Sequence[str], given: Sequence[float]) -> float:
        def value(node: ast.expr, free: Iterable[float] = ()) -> float:
            match node:
                case ast.Constant(int() | float() as number):
                    return number if number in free else self._said(float(number), words, given)
                case ast.BinOp(share, ast.Mod(), ast.Constant(100)):
                    rests = [100 - amount.value for _, amount in self._amounts() if amount.kind == "percent"]
                    return value(share, [*_SHARES, *rests]) / 100
                case ast.BinOp(left, ast.Add() | ast.Sub() as operator, right):
                    base = value(left)
                    is_share = isinstance(right, ast.BinOp) and isinstance(right.op, ast.Mod)
                    change = value(right) * (base if is_share else 1)
                    return base + change if isinstance(operator, ast.Add) else base - change
                case ast.BinOp(left, ast.Mult(), right):
                    return value(left) * value(right, _COUNTS)
                case ast.BinOp(left, ast.Div(), right):
                    return value(left) / value(right, _COUNTS)
            raise SyntaxError

        try:
            if not _WORKING.fullmatch(working):
                raise SyntaxError
            result = value(ast.parse(re.sub(r"([\d.]+) ?%", r"(\1%100)", working.strip()), mode="eval").body)
        except SyntaxError, ZeroDivisionError:
            result = math.nan
        if not 0 <= result < math.inf:
            raise Unfounded(f"{quoted(working)} does not come to an amount.")
        return round(result, 2)


def place_of(value: float, text: str) -> int | None:
    """Where `value` is last written in digits."""
    for amount in reversed(in_message(text)):
        if amount.value == value:
            return amount.start
    return None


def is_plain(working: str) -> bool:
    """Whether it is one number, and not a sum."""
    return working.replace(".", "", 1).isdecimal()


def _is_scaled(value: float, said: float) -> bool:
    return any(math.isclose(value, said * scale) for scale in (1, *_SCALES))
