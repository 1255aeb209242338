"""The JSON object that ends a note, a belief or a referee's reply."""

import json
from typing import Any

_DECODER = json.JSONDecoder(strict=False)
# Only the tail is searched, which bounds the work on a text full of braces.
_TAIL = 8_000


def final_object(text: str) -> dict[str, Any] | None:
    """The last outermost JSON object in `text`, whatever prose or code fence is around it."""
    text = text[-_TAIL:]
    found, at = None, text.find("{")
    while at >= 0:
        try:
            found, end = _DECODER.raw_decode(text, at)
        except ValueError, RecursionError:
            end = at + 1
        at = text.find("{", end)
    return found
