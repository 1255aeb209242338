"""A phrase to look for in what was said."""

import re
import sqlite3

from haggler.errors import InputError

MOST_CHARACTERS = 1000
_MARKUP = "*_`~#"
_GAP = rf"[\s\x00-\x1f{_MARKUP}]"
_TOKEN = re.compile(rf"[^\W_]+|(?!{_GAP}).")


class Phrase:
    """Matches whatever the case, the spacing, the apostrophes and Markdown's emphasis."""

    def __init__(self, words: str) -> None:
        if len(words) > MOST_CHARACTERS:
            raise InputError(f"A search takes at most {MOST_CHARACTERS:,} characters. Shorten it.")
        self.words = words
        tokens, pattern = _TOKEN.findall(words) or [words], ""
        for before, token in zip(["", *tokens], tokens, strict=False):
            gap = "" if not before else f"{_GAP}+" if before.isalnum() and token.isalnum() else f"{_GAP}*"
            pattern += gap + "".join(f"[{re.escape(_forms(character))}]" for character in token)
        self.regex = re.compile(pattern)
        # LIKE is quick but knows the case only of ASCII, so it finds candidates, and the regex decides the doubtful.
        loose = ("".join(each if _forms(each).isascii() else "_" for each in token) for token in tokens)
        exact = re.sub(r"[\\%_]", r"\\\g<0>", words)
        self.patterns = {"loose": f"%{'%'.join(loose)}%", "exact": f"%{exact}%"}

    def test_in(self, db: sqlite3.Connection) -> str:
        """The SQL that finds it in a message's text or reasoning, given `patterns`."""
        db.create_function("says", 1, lambda text: self.regex.search(text) is not None, deterministic=True)
        test = r"({0} LIKE :loose AND ({0} LIKE :exact ESCAPE '\' OR says({0})))"
        return " OR ".join(map(test.format, ("text", "reasoning")))


def _forms(character: str) -> str:
    for alike in ("'’‘", '"“”'):
        if character in alike:
            return alike
    return "".join(form for form in dict.fromkeys([character, character.lower(), character.upper()]) if len(form) == 1)
