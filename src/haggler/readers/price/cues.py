"""Turns a sentence into cues, and patterns over the names of cues into regular expressions.

"I can't go down to $800" is `i could not offer link link amount`. For speed, a row of cues is held as a string with one
character for each. Only this file knows which.
"""

import re
import string
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import pairwise, product

from haggler.readers.price.phrases import PHRASES
from haggler.readers.price.vocabulary import ABSTRACT_ENDINGS, CONTRACTIONS, EVERYDAY, FILLERS

AMOUNT = "\x01"
"""Stands for an amount in the text that `words` is given."""

_UNLISTED = {
    "word": "a word that the rules do not know",
    "doing": "such a word that ends in -ing or -ed",
    "code": "a word with a digit or a symbol in it",
    "plural": "a word of the product's name, in the plural",
    "other": "an amount other than the one whose role is sought",
}
CUE = {name: chr(0xA1 + n) for n, name in enumerate(dict.fromkeys(" ".join([*PHRASES, *_UNLISTED]).split()))}

_NAMEABLE = frozenset(CUE[name] for name in ("plain", "word", "doing", "code"))
_KEPT = dict.fromkeys(",;:()[]|<>", ",") | dict.fromkeys("{}=%/+@$", "0") | {AMOUNT: "#"}
_KEPT |= {letter: letter for letter in string.ascii_lowercase + string.digits}
_ASCII = bytes(ord(_KEPT.get(chr(code), " ")) for code in range(256))
_INFLECTION = re.compile("(?<=...)(ed|ing|es)$")
_EVERYDAY = frozenset(EVERYDAY.split())
_SPELLED_OUT = CONTRACTIONS | dict.fromkeys(FILLERS.split(), "")


def words(sentence: str) -> list[str]:
    """In lower case, with a comma for each pause and `#` for each amount. A symbol such as `%` becomes a digit."""
    text = sentence.lower().replace("we'll", "we will").replace("we're", "we are").replace(" - ", ",")
    text = text.encode("ascii", "replace").translate(_ASCII, b"'").decode().replace(",", " , ").replace("#", " # ")
    if ":" in sentence or "(" in sentence:  # What labels an amount belongs to its clause.
        text = " ".join(text.split()).replace(", #", "#")
    found = text.split()
    return (
        found
        if _SPELLED_OUT.keys().isdisjoint(found)
        else " ".join(map(_SPELLED_OUT.get, found, found, strict=True)).split()
    )


def cues(said: list[str], named: Mapping[str, str]) -> str:
    """A cue for each phrase or other word. `named` has the cue of each word in the product's name."""
    phrases, lengths = _lexicon()
    row, end = list(map(_cue, said)), 0
    for start, pair in enumerate(pairwise(said)):
        if pair in lengths and start >= end:
            for length in lengths[pair]:
                if cue := phrases.get(phrase := tuple(said[start : start + length])):
                    end = start + len(phrase)
                    row[start:end] = [cue] + [""] * (len(phrase) - 1)
                    break
    if not named.keys().isdisjoint(said):
        row = [named.get(word, cue) if cue in _NAMEABLE else cue for word, cue in zip(said, row, strict=True)]
    return "".join(row)


def expression(pattern: str) -> str:
    """The regular expression for a pattern over the names of cues, in which `any` is any cue."""
    named = re.sub("[a-z]+", lambda name: "." if name[0] == "any" else CUE[name[0]], pattern)
    return re.sub(r"\((?!\?)", "(?:", "".join(named.split()))


@lru_cache(maxsize=16384)
def _cue(word: str) -> str:
    if cue := _lexicon()[0].get((word,)):
        return cue
    if word.endswith("ly"):
        return CUE["link"]
    stems = word, word.removesuffix("s"), (stem := _INFLECTION.sub("", word)), f"{stem}e" if stem != word else word
    if not _EVERYDAY.isdisjoint(stems) or (len(word) > 5 and word.endswith(ABSTRACT_ENDINGS)):
        return CUE["plain"]
    return CUE["code" if not word.isalpha() else "doing" if word.endswith(("ing", "ed")) else "word"]


@cache
def _lexicon() -> tuple[dict[tuple[str, ...], str], dict[tuple[str, ...], list[int]]]:
    """The cues of each phrase, and how long the phrases are that start with the same two words, longest first."""
    phrases: dict[tuple[str, ...], str] = {}
    for names, listed in PHRASES.items():
        for phrase in listed.split(";"):
            spellings = product(*(part.split("|") for part in re.split("[()]", phrase)))
            phrases |= dict.fromkeys((tuple(" ".join(each).split()) for each in spellings), expression(names))
    lengths: dict[tuple[str, ...], set[int]] = {}
    for spelling in phrases:
        lengths.setdefault(spelling[:2], set()).add(len(spelling))
    return phrases, {pair: sorted(found, reverse=True) for pair, found in lengths.items()}
