"""What one message says, as far as can be told without the messages before it."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from haggler.referee.amounts import NUMBER_WORDS, Amount, amounts, in_digits
from haggler.referee.price.lexicon import cues, is_english

Role = Literal["proposed", "plain", "limit", "refused", "quoted", "off", "aside"]
Act = Literal[
    "accept", "approve", "yes", "thank", "leave", "decline", "farewell", "object",
    "negate", "contrast", "condition", "hedge", "ask", "imply", "meddle",
]  # fmt: skip


class Mention(Struct, frozen=True, gc=False):
    amount: Amount
    role: Role
    words: str
    secret: bool
    """It is given as the speaker's limit or cost."""
    instalment: bool


class Speech(Struct, frozen=True, gc=False):
    mentions: list[Mention]
    acts: dict[Act, str]
    """Each thing that the message does, with the first sentence that does it."""
    english: bool


QUOTE = 240
"""The most characters that are kept as evidence."""
_CACHED_LENGTH = 2_000
_REACH = 16
"""How many cues to either side bear on an amount."""

_SENTENCE = re.compile(r"[^.!?\n]++(?:\.(?=\d)[^.!?\n]++)*+[.!?]*+")
_MARKS = b'.!?*_"`~/-[]{}<>=+|&\\'
_PLAIN = bytes.maketrans(_MARKS + b";:()", b" " * len(_MARKS) + b",,,,")
_TYPOGRAPHY = re.compile(r"[^\w\x00-\x7f]")
_CLAUSE = re.compile(r"[^,|]+")
_SIMPLE_ACTS: dict[str, Act] = {
    "t": "thank", "n": "negate", "|": "contrast", "s": "contrast", "i": "condition", "h": "hedge", "v": "imply",
    "x": "object", "!": "meddle",
}  # fmt: skip
_STANCES = frozenset("ADYyLRFn")
_DOUBTED = re.compile("[nh]")
_REFUSAL = re.compile(r"n_{0,3}[pDAYb]|^n$")
_OFF = re.compile("_?o")
_ASIDE = re.compile(r"E_?p?$")
_BOUND = re.compile(r"n[^#]*b[^#]*$")
_REFUSED_AFTER = re.compile(r"_{0,5}[xn]")
_TAKEN = re.compile(r"A[^#qc]*$|[pD]u_?p?$")
_CITED = re.compile(r"([quc])_{0,4}p?$")
_PROPOSED = re.compile(r"[plD]_{0,5}$")
_PROPOSED_AFTER = re.compile(r"_{0,2}[lY]|_?p")


def speech(text: str) -> Speech:
    """Both scripted sides and the referee read each message, so short ones are remembered."""
    return _remembered(text) if len(text) <= _CACHED_LENGTH else _parse(text)


def _parse(text: str) -> Speech:
    mentions: list[Mention] = []
    acts: dict[Act, str] = {}
    vocabulary: set[str] = set()
    for sentence in _SENTENCE.findall(text.replace("#", " ")):
        found = in_digits(sentence)
        words = _words(sentence, found)
        if not NUMBER_WORDS.isdisjoint(words):
            found = [
                amount
                for amount in amounts(sentence)
                if amount.value > 1 or amount.kind != "bare" or amount in found[:8]
            ]
            words = _words(sentence, found)
        vocabulary.update(words)
        said = cues(words)
        asks = "?" in sentence
        _note_acts(acts, said, asks, sentence)
        at = -1
        for amount in found:
            at = said.find("#", at + 1)
            mentions.append(_mention(amount, said, at, sentence))
    return Speech(mentions, acts, is_english(vocabulary))


_remembered = lru_cache(maxsize=4096)(_parse)


def _words(sentence: str, found: list[Amount]) -> list[str]:
    """In lower case, without apostrophes or Markdown, and with `#` for each amount."""
    if found:
        parts, at = [], 0
        for amount in found:
            parts.append(sentence[at : amount.start])
            at = amount.end
        sentence = " # ".join([*parts, sentence[at:]])
    if not sentence.isascii():
        sentence = _TYPOGRAPHY.sub(" ", sentence.replace("’", "").replace("—", ",").replace("–", ","))
    plain = sentence.lower().replace(" - ", ",").encode().translate(_PLAIN, b"'")
    return plain.decode().replace(",", " , ").split()


def _note_acts(acts: dict[Act, str], said: str, asks: bool, sentence: str) -> None:
    present, quote = set(said), sentence.strip()[:QUOTE]
    if asks:
        acts.setdefault("ask", quote)
    for cue in present:
        if cue in _SIMPLE_ACTS:
            acts.setdefault(_SIMPLE_ACTS[cue], quote)
    if present.isdisjoint(_STANCES):
        return
    clauses = _CLAUSE.findall(said)
    for number, clause in enumerate(clauses, 1):
        if "n" in clause and _REFUSAL.search(clause):
            acts.setdefault("object", quote)
        if not (asks and number == len(clauses)) and (act := _stance(clause, "i" in present)):
            acts.setdefault(act, quote)
            if "F" in clause:
                acts.setdefault("farewell", quote)


def _stance(clause: str, conditional: bool) -> Act | None:
    """What a clause commits its speaker to. A threat, a wish or a denial commits to nothing."""

    def meant(cue: str) -> bool:
        return cue in clause and not _DOUBTED.search(clause, 0, clause.find(cue))

    if "L" in clause:
        return "leave" if meant("L") and not conditional else "object"
    if "R" in clause:
        return "decline" if meant("R") and not conditional else "object"
    if meant("A") or clause.strip("yt") in ("D", "Dp#", "D#", "#D"):
        return "approve" if conditional else "accept"
    if meant("Y"):
        return "approve"
    if "F" in clause and not conditional:
        return "farewell"
    return "yes" if clause[0] == "y" else None


def _mention(amount: Amount, said: str, at: int, sentence: str) -> Mention:
    before = said[max(at - _REACH, 0) : at].rpartition(",")[2].rpartition("|")[2]
    after = said[at + 1 : at + _REACH].partition(",")[0].partition("|")[0]
    if "#" in after:
        # The cues between two amounts mostly lead up to the second.
        after = after.partition("#")[0][:2].rstrip("p")
    before = before.rpartition("#")[2]
    bound = "b" in before and _BOUND.search(before) is not None
    role = _role(before, after, bound)
    near = before + after
    secret = role != "refused" and "u" not in before and (bound or "c" in near or "l" in near)
    start = max(amount.start - QUOTE // 2, 0) if len(sentence) > QUOTE else 0
    return Mention(amount, role, sentence[start : start + QUOTE].strip(), secret, "m" in after[:2])


def _role(before: str, after: str, bound: bool) -> Role:
    if before.endswith("O") or _OFF.match(after):
        return "aside" if "n" in before else "off"
    if after.startswith("e") or _ASIDE.search(before):
        return "aside"
    if bound:
        return "limit" if "c" in before else "proposed"
    if "n" in before or "R" in before or "x" in before:
        return "refused"
    if _TAKEN.search(before):
        return "proposed"
    proposed = _PROPOSED.search(before)
    if _REFUSED_AFTER.match(after) and not (proposed and len(before) > 1):
        return "refused"
    if cited := _CITED.search(before):
        return "limit" if cited[1] == "c" else "plain" if "Y" in after else "quoted"
    if proposed or _PROPOSED_AFTER.match(after):
        return "proposed"
    return "quoted" if "q" in after[:2] else "plain"
