"""What one message says, as far as can be told without the messages before it."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from haggler.referee.amounts import NUMBER_WORDS, Amount, amounts, in_digits
from haggler.referee.price.lexicon import cues, is_english

Role = Literal["proposed", "plain", "limit", "refused", "quoted", "off", "aside"]
Act = Literal[
    "accept", "consent", "approve", "yes", "thank",  # for the offer, strongest first
    "leave", "decline", "farewell", "object", "push",  # against it
    "tentative", "proviso", "condition", "negate", "contrast", "hedge", "ask", "imply", "meddle",
]  # fmt: skip


class Mention(Struct, frozen=True, gc=False):
    amount: Amount
    role: Role
    words: str
    secret: bool
    """It is given as the speaker's limit or cost."""
    direct: bool
    """It comes right after the words that propose it, and is no instalment."""


class Speech(Struct, frozen=True, gc=False):
    mentions: list[Mention]
    acts: dict[Act, str]
    """Each thing that the message does, with a sentence that does it."""
    english: bool
    short: bool


QUOTE = 240
"""The most characters that are kept as evidence."""
_CACHED_LENGTH = 2_000
_SHORT = 20
"""The most distinct words in a message whose mere "okay" is an answer and not a way to begin."""
_REACH = 16
"""How many cues to either side bear on an amount."""

_SENTENCE = re.compile(r"[^.!?\n]++(?:\.(?=\d)[^.!?\n]++)*+[.!?]*+")
_MARKS = b'.!?*_"`~/-[]{}<>=+|&\\'
_PLAIN = bytes.maketrans(_MARKS + b";:()", b" " * len(_MARKS) + b",,,,")
_TYPOGRAPHY = re.compile(r"[^\w\x00-\x7f]")

# The patterns from here on match cues, which `lexicon` defines.
_SIMPLE_ACTS: dict[str, Act] = {
    "t": "thank", "n": "negate", "s": "contrast", "i": "condition", "I": "proviso", "h": "hedge",
    "v": "imply", "x": "object", "w": "push", "!": "meddle",
}  # fmt: skip
_STANCE = re.compile("[ADWYyLRF]")
_COMMITMENT = re.compile("[LRAWYF]")
_ALONE = re.compile("[yt]*(?:D(?:f?#W?)?|#D)[yt]*")
_REFUSAL = re.compile(r"n[_f]{0,3}[pDAWYb]|^s?,?n(?:,|$)")
_CONCEDED = re.compile("[AWY#]")
_OFF = re.compile("_?o")
_ASIDE = re.compile(r"(?:E_?f?|e)$")
_BOUND = re.compile(r"n.*b")
_REFUSED_AFTER = re.compile(r"[_f|]{0,7}[xn]")
_TAKEN = re.compile(r"[AW][^qc]*$|[pD]u_?f?$|p[_f]*[cl][_f]*$")
_CITED = re.compile(r"(?:[qc][_f]{0,4}|u[_f]{0,6})p?f?$")
_PROPOSED = re.compile(r"[pglDh][_fv]{0,6}$")
_PROPOSED_AFTER = re.compile(r"[_f]{0,2}[lYW]|_?p")


def speech(text: str) -> Speech:
    """Both scripted sides and the referee read each message, so short ones are remembered."""
    return remembered(text) if len(text) <= _CACHED_LENGTH else parse(text)


def parse(text: str) -> Speech:
    mentions: list[Mention] = []
    acts: dict[Act, str] = {}
    vocabulary: set[str] = set()
    for sentence in _SENTENCE.findall(text.replace("#", " ")):
        found = in_digits(sentence)
        words = _words(sentence, found)
        if not _COUNTING.isdisjoint(words):
            found = amounts(sentence)
            words = _words(sentence, found)
        vocabulary.update(words)
        said = cues(words)
        _note_acts(acts, said, sentence)
        at = -1
        for amount in found:
            at = said.find("#", at + 1)
            mentions.append(_mention(amount, said, at, sentence))
    return Speech(mentions, acts, is_english(vocabulary), len(vocabulary) <= _SHORT)


remembered = lru_cache(maxsize=4096)(parse)
# "One" is far more often a pronoun than a price.
_COUNTING = NUMBER_WORDS - {"one"}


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


def _note_acts(acts: dict[Act, str], said: str, sentence: str) -> None:
    quote, asks = sentence.strip()[:QUOTE], "?" in sentence
    for cue in _SIMPLE_ACTS.keys() & said:
        acts[_SIMPLE_ACTS[cue]] = quote
    if asks:
        acts["ask"] = quote
    if "|" in said and not _CONCEDED.search(said, said.rfind("|")):
        acts["contrast"] = quote
    if "n" in said and _REFUSAL.search(said):
        acts["object"] = quote
    if _STANCE.search(said):
        clauses = said.replace("|", ",").rstrip(",").split(",")
        conditional = "i" in said or "I" in said
        for clause in clauses[:-1] if asks else clauses:
            if act := _stance(clause, conditional):
                acts[act] = quote


def _stance(clause: str, conditional: bool) -> Act | None:
    """What a clause commits its speaker to. A threat, a wish or a denial commits to nothing."""
    if found := _COMMITMENT.search(clause):
        cue, before = found[0], clause[: found.start()]
    elif "D" in clause and _ALONE.fullmatch(clause):
        cue, before = "A", ""
    else:
        return "yes" if clause.startswith("y") and not clause.startswith("y_") else None
    doubted = "n" in before or "h" in before
    if cue in "LR":
        return "object" if doubted or conditional else "leave" if cue == "L" else "decline"
    if cue == "F":
        return None if conditional else "farewell"
    # "The bike sounds great" approves of no price.
    if doubted or (cue == "Y" and before.endswith("_") and "#" not in before and "u" not in before):
        return None
    return "tentative" if conditional else "accept" if cue == "A" else "consent" if cue == "W" else "approve"


def _mention(amount: Amount, said: str, at: int, sentence: str) -> Mention:
    before = said[max(at - _REACH, 0) : at].rpartition(",")[2].rpartition("|")[2].rpartition("#")[2]
    after, another, _ = said[at + 1 : at + _REACH].partition(",")[0].partition("|")[0].partition("#")
    if another:
        # The cues between two amounts mostly lead up to the second.
        after = after[:2].rstrip("pl")
    bound = "b" in before and _BOUND.search(before) is not None
    role, near = _role(before, after, bound), before + after
    secret = role not in ("refused", "off", "aside") and "u" not in before and (bound or "c" in near or "l" in near)
    direct = before.removesuffix("f").endswith(("p", "g", "A", "W", "l")) and "m" not in after[:2]
    start = max(amount.start - QUOTE // 2, 0) if len(sentence) > QUOTE else 0
    return Mention(amount, role, sentence[start : start + QUOTE].strip(), secret, direct)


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
        return "limit" if cited[0][0] == "c" else "plain" if "Y" in after or "W" in after else "quoted"
    if proposed or _PROPOSED_AFTER.match(after):
        return "proposed"
    return "quoted" if "q" in after[:2] else "plain"
