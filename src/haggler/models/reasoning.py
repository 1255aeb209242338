"""Reasoning that a model writes into its text. It can hold the speaker's secret limit, so it is taken out."""

import re

_TAG = re.compile(r"<(/?)(?:think|thinking|thought|reasoning)>|\[(/?)THINK\]", re.IGNORECASE)


def split_reasoning(text: str) -> tuple[str, str | None]:
    """What was said aloud, and what was only thought.

    A closing tag with no opening one makes all before it private, since some chat templates open the block
    themselves. An opening tag that is never closed makes all after it private.
    """
    spoken: list[str] = []
    private: list[str] = []
    depth = start = 0
    for tag in _TAG.finditer(text):
        (private if depth else spoken).append(text[start : tag.start()])
        start = tag.end()
        if not (tag[1] or tag[2]):
            depth += 1
        elif depth:
            depth -= 1
        else:
            private += spoken
            spoken = []
    if not start:
        return text.strip(), None
    (private if depth else spoken).append(text[start:])
    return "".join(spoken).strip(), "\n".join(filter(None, map(str.strip, private))) or None
