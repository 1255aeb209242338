"""Fitting a request to a model, from what the model's own errors say."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from msgspec.json import encode
from msgspec.structs import replace

from haggler.models.protocol import ChatTurn, Request
from haggler.models.wire.protocol import Quirk, Wire

_UNSUPPORTED = re.compile(
    r"unsupported|(?:not|n't) (?:\w+ )?(?:support|permit|allow|enable|available|compatible|accept)|unavailable"
    r"|deprecated|unknown|unrecogni[sz]ed|unexpected|extra_forbidden|only the default|only be set|only 1 is"
)
_CHANGES: dict[Quirk, str] = {
    "temperature": "takes no temperature, so it samples at its own default",
    "seed": "takes no seed, so none is sent",
    "reasoning_effort": "takes no reasoning effort, so none is sent",
    "schema": "cannot enforce the reply's JSON schema, so the prompt alone describes it",
    "json": "has no JSON mode, so the prompt alone asks for JSON",
    "limit_name": "has another name for the output limit (max_tokens or max_completion_tokens), which is now used",
    "system": "takes no system message, so the instructions open the first turn",
    "cache": "takes no hints for its prompt cache, so none are sent",
}
# These decide what is asked, of whom, and how much it can cost.
_RESERVED = {"model", "models", "messages", "system", "stream", "n", "best_of", "max_tokens", "max_completion_tokens"}


class Adapter:
    """Writes the requests of one model, leaving out what it has refused before."""

    def __init__(self, name: str, wire: Wire, notify: Callable[[str], None]) -> None:
        self.quirks: frozenset[Quirk] = frozenset()
        self._name = name
        self._wire = wire
        self._notify = notify
        self._ignored: set[str] = set()

    def write(self, request: Request) -> tuple[bytes, str]:
        """The body, and the settings in it as JSON."""
        if self.quirks:
            request = self._fit(request)
        body, settings = self._wire.write(request, self.quirks)
        if request.extra:
            self._add(request.extra, body, settings)
        return encode(body), encode(settings).decode()

    def learn(self, blame: str, request: Request, sent_with: frozenset[Quirk]) -> bool:
        """Whether the error names something that the request had and can do without."""
        for quirk, pattern in self._wire.names.items():
            if quirk not in sent_with and re.search(pattern, blame) and _refuses(quirk, blame, request):
                if quirk not in self.quirks:
                    self.quirks |= {quirk}
                    self._notify(f"{self._name} {_CHANGES[quirk]}.")
                return True
        return False

    def _fit(self, request: Request) -> Request:
        request = replace(request, **dict.fromkeys(self.quirks & {"temperature", "seed", "reasoning_effort"}))
        if "system" in self.quirks:
            first, *rest = request.turns
            turns = [ChatTurn("user", f"{request.system}\n\n{first.content}"), *rest]
            request = replace(request, system="", turns=turns)
        return request

    def _add(self, extra: Mapping[str, Any], body: dict[str, Any], settings: dict[str, Any]) -> None:
        for field, value in extra.items():
            ours = body.get(field)
            if isinstance(ours, dict) and isinstance(value, Mapping):
                body[field] = {**value, **ours}
                stored = settings.get(field, {})
                settings[field] = {**value, **stored} if isinstance(stored, dict) else stored
            elif field not in body and field not in _RESERVED:
                body[field] = settings[field] = value
            elif field not in self._ignored:
                self._ignored.add(field)
                self._notify(f"{self._name}: '{field}' in extra is ignored, since Haggler decides that field.")


def _refuses(quirk: Quirk, blame: str, request: Request) -> bool:
    """A wrong value is the user's to mend. Only a setting that the model does not have is dropped."""
    match quirk:
        case "schema" | "json":
            return request.schema is not None
        case "seed":
            return request.seed is not None
        case "temperature" if request.temperature is None:
            return False
        case "reasoning_effort" if not request.reasoning_effort or re.search("supported (?:values|levels)", blame):
            return False
    return bool(_UNSUPPORTED.search(blame))
