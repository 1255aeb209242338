"""Puts OpenTelemetry's GenAI spans, as OTLP JSON, into the plain transcript format."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from haggler.core.events import Row
from haggler.importers.calls import ToolUse, uses_in
from haggler.importers.chat import UNHEARD_ROLES, fields_of, role_of, speech_of

_INPUT, _OUTPUT, _CONVERSATION = "gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.conversation.id"
_MODEL = "gen_ai.request.model"
_TOOL, _ARGUMENTS = "gen_ai.tool.name", "gen_ai.tool.call.arguments"
_OURS = "haggler."

_Turns = list[tuple[str, str]]
"""The role and the words of each message that was heard."""


class _AnyValue(Struct, rename="camel"):
    string_value: str | None = None
    bool_value: bool | None = None
    int_value: int | None = None
    double_value: float | None = None
    array_value: dict[str, list[_AnyValue]] | None = None
    kvlist_value: dict[str, list[_KeyValue]] | None = None

    def plain(self) -> Any:
        if self.array_value is not None:
            return [each.plain() for each in self.array_value.get("values", [])]
        if self.kvlist_value is not None:
            return {each.key: each.value.plain() for each in self.kvlist_value.get("values", [])}
        return next((value for value in msgspec.structs.astuple(self) if value is not None), None)


class _KeyValue(Struct):
    key: str
    value: _AnyValue = msgspec.field(default_factory=_AnyValue)


class _Span(Struct, rename="camel"):
    trace_id: str = ""
    span_id: str = ""
    parent_span_id: str = ""
    start_time_unix_nano: int = 0
    attributes: list[_KeyValue] = []


class _ScopeSpans(Struct):
    spans: list[_Span] = []


class _ResourceSpans(Struct, rename="camel"):
    scope_spans: list[_ScopeSpans] = []


class _ModelCall(NamedTuple):
    start: int
    place: str
    attributes: Row
    within_a_reply: bool = False


class Traces:
    """Gathers spans from any number of files, since an exporter spreads one conversation over many batches."""

    def __init__(self) -> None:
        self._traces: dict[str, dict[str, tuple[str, _ModelCall]]] = defaultdict(dict)
        """By trace and span, its parent and what it recorded."""

    def add(self, batch: Row, place: str) -> None:
        """Raises `ValueError` with the cause and the remedy."""
        try:
            resources = msgspec.convert(batch["resourceSpans"], list[_ResourceSpans], strict=False)
        except msgspec.ValidationError as error:
            raise ValueError(f"this is not OTLP JSON ({error}). Use the file as the exporter wrote it.") from None
        spans = (span for resource in resources for scope in resource.scope_spans for span in scope.spans)
        for number, span in enumerate(spans):
            attributes = {
                each.key: each.value.plain()
                for each in span.attributes
                if each.key in (_INPUT, _OUTPUT, _CONVERSATION, _MODEL, _TOOL, _ARGUMENTS) or each.key.startswith(_OURS)
            }
            alone = f"{place} {number}"
            call = _ModelCall(span.start_time_unix_nano, place, attributes)
            self._traces[span.trace_id.lower() or alone][span.span_id.lower() or alone] = (
                span.parent_span_id.lower(),
                call,
            )

    def conversations(self) -> Iterator[tuple[str | None, list[_ModelCall]]]:
        """The id, if there is one, and the spans in order. A span without an id takes its trace's only one."""
        grouped: dict[tuple[str | None, str], list[_ModelCall]] = defaultdict(list)
        for trace, spans in self._traces.items():
            ids = {str(id) for _, call in spans.values() if (id := call.attributes.get(_CONVERSATION))}
            for parent, call in spans.values():
                id = str(call.attributes.get(_CONVERSATION) or (min(ids) if len(ids) == 1 else "")) or None
                if call.attributes:
                    inner = _is_within_a_reply(parent, spans)
                    grouped[id, "" if id else trace].append(call._replace(within_a_reply=inner))
        return ((id, sorted(calls, key=lambda call: call.start)) for (id, _), calls in grouped.items())


def _is_within_a_reply(parent: str, spans: dict[str, tuple[str, _ModelCall]]) -> bool:
    """A span above it, such as an agent's, holds what the user said and was told. What is below is its workings."""
    for _ in spans:  # Bounded, since parents could form a ring.
        if parent not in spans:
            break
        parent, call = spans[parent]
        if call.attributes.get(_INPUT) and call.attributes.get(_OUTPUT):
            return True
    return False


def as_plain(id: str | None, calls: Sequence[_ModelCall], agent: str | None) -> Row:
    """`agent` is the side that the model played. Raises `ValueError` with the cause and the remedy."""
    said: _Turns = []
    own: Row = {}
    uses: dict[ToolUse, int] = {}  # With the number of messages before each.
    for call in calls:
        try:
            given, made = _messages(call.attributes.get(_INPUT)), _messages(call.attributes.get(_OUTPUT))
            if not call.within_a_reply:
                said = _joined(said, _turns(given))
            for use in _uses(call, [*given, *made]):
                # A tool's span without its arguments adds nothing to the model's own call of it.
                if use.arguments == "null" and any(use.name == known.name for known in uses):
                    continue
                uses.setdefault(use, len(said) - call.within_a_reply)
            if not call.within_a_reply:
                said += _turns(made)[:1]
        except ValueError as error:
            raise ValueError(f"a span of this conversation ({call.place}) {error}") from None
        if _MODEL in call.attributes and agent:
            own[f"{agent}_model"] = call.attributes[_MODEL]
    if not said:
        raise ValueError(f"no span of this conversation has {_INPUT}. Turn on the capture of message content.")
    own |= {
        key.removeprefix(_OURS): value
        for call in calls
        for key, value in call.attributes.items()
        if key.startswith(_OURS)
    }
    messages: list[Row] = [{"role": role, "text": text} for role, text in said]
    for earlier, use in enumerate(sorted(uses, key=uses.__getitem__)):
        messages.insert(max(uses[use], 0) + earlier, {"role": "assistant", "function_call": use._asdict()})
    return own | {"id": id, "messages": messages}


def _uses(call: _ModelCall, messages: Sequence[Row]) -> Iterator[ToolUse]:
    """Those that a model asked for, and the one that a tool's own span records, unless they are look-ups."""
    ran = {"name": call.attributes.get(_TOOL), "arguments": call.attributes.get(_ARGUMENTS)}
    for fields in [*messages, {"function_call": ran if ran["name"] else None}]:
        yield from (use for use in uses_in(fields) if not use.is_harmless())


def carried_on(chats: Sequence[Row]) -> set[int]:
    """The indices of those without an id that another begins with, as when every turn is a trace of its own."""
    nameless = {index: chat["messages"] for index, chat in enumerate(chats) if not chat["id"]}
    said = {index: [tuple(each.values()) for each in chat if "text" in each] for index, chat in nameless.items()}
    uses = {index: {use for each in chat for use in uses_in(each)} for index, chat in nameless.items()}
    order = sorted(said, key=said.__getitem__)
    longer = {
        tuple(said[a]): b for a, b in pairwise(order) if said[a] != said[b] and said[a] == said[b][: len(said[a])]
    }
    # One whose tool call the longer trace does not repeat is kept, or its order would be lost.
    return {index for index in said if tuple(said[index]) in longer and uses[index] <= uses[longer[tuple(said[index])]]}


def _messages(recorded: object) -> list[Row]:
    try:
        messages = json.loads(recorded) if isinstance(recorded, str) else recorded or []
    except ValueError, RecursionError:
        messages = None
    if not isinstance(messages, list):
        raise ValueError(
            "has messages that are not a JSON list. If they were cut short, raise the limit on attributes."
        )
    return list(map(fields_of, messages))


def _turns(messages: Sequence[Row]) -> _Turns:
    heard = [fields for fields in messages if role_of(fields) not in UNHEARD_ROLES]
    return [(role_of(fields), text) for fields in heard if (text := speech_of(fields))]


def _joined(said: _Turns, history: _Turns) -> _Turns:
    """`said`, carried on by what the next call was given: all of the chat, its last part, or only the new message."""
    # The last reply may have been asked for again, or edited before it was sent.
    before = said[:-1] if said and said[-1][0] == "assistant" else said
    kept, redone = _overlap(said, history), _overlap(before, history)
    if redone > kept and redone >= min(len(before), 2):
        return before + history[redone:]
    if said and not kept and any(role == "assistant" for role, _ in history):
        raise ValueError(
            "has a history that does not carry on from the earlier spans'. Export the agent's spans alone."
        )
    return said + history[kept:]


def _overlap(said: _Turns, history: _Turns) -> int:
    return next((size for size in range(min(len(said), len(history)), 0, -1) if said[-size:] == history[:size]), 0)
