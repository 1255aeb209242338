"""Tone for scripted negotiators. It changes the words around an offer and never the offer."""

from collections.abc import Callable

from haggler.agents.emotions import NEUTRAL, bundled_yaml

Voice = Callable[[str, int], str]
"""Takes a finished message and its round."""


def lines_for(emotion: str) -> list[str]:
    voices: dict[str, list[str]] = {NEUTRAL: [], **bundled_yaml("voices")}
    if emotion not in voices:
        raise ValueError(f"a scripted negotiator has no words for '{emotion}'. Give it one of: {', '.join(voices)}.")
    return voices[emotion]


def voice(lines: list[str], seed: int) -> Voice:
    return lambda text, round: f"{lines[(seed + round) % len(lines)]} {text}" if lines else text
