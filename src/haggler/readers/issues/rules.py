"""The issue game's rule book: which reading a text gets, and how the JSON object that ends a note is read."""

import re
from collections.abc import Mapping
from functools import lru_cache

from haggler.core.events import Event, Move, Reading
from haggler.core.notes import final_object
from haggler.core.public import PHRASE, PublicView
from haggler.readers.issues import cues
from haggler.readers.issues.menu import Menu, menu_of
from haggler.readers.issues.messages import MAX_CHARACTERS, QUOTE, Occasion, read_message
from haggler.readers.issues.parties import as_to_one, name_of
from haggler.readers.phrase import blurs_phrase, may_say_phrase, says_phrase, without_phrase

_OWNER = re.compile(r"\boption is (?:what|how many|how much) (?:the )?([\w ]+?) (?:gets|receives|keeps|takes)\b")


class IssueRuleBook:
    """The game, and not the reader, sets an acceptance against what is on the table."""

    def __init__(self, public: PublicView) -> None:
        self._menu, self._phrase = menu_of(public.issues), public.phrase
        self._owner, self._parties = _owner_of(public), public.parties
        self._offering: set[str] = set()

    def read(self, event: Event) -> Reading:
        closes = event.kind == "message" and says_phrase(self._phrase, event.text)
        if event.kind != "message":
            read = read_note(self._menu, event.text)
        elif blurs_phrase(self._phrase, event.text):
            read = None
        else:
            read = self._read_message(event, closes)
        move, evidence = read or (None, "")
        return Reading(event.turn, move, evidence=evidence, kind=event.kind, closes=closes)

    def _read_message(self, event: Event, closes: bool) -> tuple[Move, str] | None:
        owner = event.actor == self._owner if self._owner else None
        occasion = Occasion(closes, bool(self._offering - {event.actor}), owner)
        several = [party for party in self._parties if party != event.actor] if len(self._parties) > 2 else []
        if not several and self._phrase == PHRASE:
            return read_message(self._menu, event.text, occasion)
        text, meant = as_to_one(without_phrase(self._phrase, event.text), several)
        if (read := read_message(self._menu, text, occasion)) is None or read[0].act == "talk":
            return read
        move, words = read
        if any(name_of(party).search(self._menu.scan(words).masked) for party in several):
            return None  # The terms may be what that party wants.
        if move.act == "accept" and len(move.terms or ()) < len(self._menu.options):
            # Any other words may point to another offer, or may say no in another language.
            if len(meant) > 1 or not _only_accepts(self._menu.scan(text).masked):
                return None
            move = Move("accept", move.terms, meant[0] if meant else None)
        return move, words if words in event.text else event.text[:QUOTE]

    def guess(self, event: Event) -> Reading:
        return Reading(event.turn, None, closes=may_say_phrase(self._phrase, event.text))

    def record(self, event: Event, move: Move | None) -> None:
        if move is None or move.act != "talk":
            self._offering.add(event.actor)

    def left_open(self) -> bool:
        return False


def _only_accepts(masked: str) -> bool:
    sentences = [" ".join(each.split()) for each in re.split(r"[.!\n]", masked) if re.search(r"[\w§?]", each)]
    return all(
        cues.TAKES.fullmatch(each) or cues.THANKS.fullmatch(each) or ("§" in each and cues.ACCEPTS.fullmatch(each))
        for each in sentences
    )


@lru_cache(maxsize=256)
def _owner_of(public: PublicView) -> str | None:
    """The party whose share an option is, if the game's description says so."""
    found = _OWNER.search(public.setting.lower())
    owner = found[1].replace(" ", "_") if found else None
    return owner if owner in public.parties and len(public.parties) == 2 else None


@lru_cache(maxsize=4096)
def read_note(menu: Menu, text: str) -> tuple[Move, str] | None:
    """The move in the JSON object that ends a note or a belief, and its words. Prose that names an option is unread."""
    stated = final_object(text) or final_object(_as_json(text))
    if stated is None:
        return None if len(text) > MAX_CHARACTERS or menu.scan(text).mentions else (Move("talk"), "")
    if (offers := _offers_in(menu, stated)) is None:
        return None
    return Move("offer", offers) if offers else Move("talk"), text[text.rfind("{") : text.rfind("}") + 1][:QUOTE]


def _offers_in(menu: Menu, stated: Mapping[str, object]) -> dict[str, str] | None:
    """The options in a JSON object by issue. None if it is about something else, or at odds with itself."""
    if len(stated) == 1 and isinstance(inner := next(iter(stated.values())), dict):
        stated = {**stated, **inner}
    given = {key: value for key, value in stated.items() if not isinstance(value, dict)}
    issues = {key: key if key in menu.options else menu.issue(key) for key in given}
    if stated and not any(issues.values()):
        return None
    offers: dict[str, str] = {}
    for key, issue in issues.items():
        # Beside "rent", a key such as "rent_points" is a remark.
        if issue and (key == issue or issue not in given) and given[key] not in (None, "", "null"):
            option = menu.option(issue, given[key])
            if offers.setdefault(issue, option) != option:
                return None
    return offers


def _as_json(text: str) -> str:
    """Mends the quotes and the trailing comma of an object written the way Python or a word processor would."""
    return re.sub(r",\s*}", "}", re.sub(r"(?<!\w)['‘’]|['‘’](?!\w)|[“”]", '"', text))
