"""The embedded model behind the `Model` protocol."""

import asyncio
import json
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from msgspec.json import encode
from msgspec.structs import replace
lazy import aiohttp

from haggler.errors import NegotiationError, RunStopped
from haggler.models.local.engine import Engine, cores
from haggler.models.local.sequences import Sequences
from haggler.models.local.tools import ask_in_json, read_json
from haggler.models.protocol import Bill, Payer, Reply, Request
from haggler.models.replies import bill_of, overflow, reply_of
from haggler.models.wire.openai import OpenAIWire
from haggler.models.wire.protocol import Completion

_SEQUENCES_PER_SLOT = 4
# llama.cpp's defaults, spelled out so that they are recorded and cannot drift.
_SAMPLING = {"temperature": 0.8, "top_k": 40, "top_p": 0.95, "min_p": 0.05}
# The server notices a hang-up when it next writes, so have it write after every batch.
_STREAM = {"stream": True, "stream_options": {"include_usage": True}, "return_progress": True}


class LocalModel:
    """Answers up to `slots` requests in one batch, each within `context` tokens. The engine starts on first use."""

    def __init__(
        self,
        path: Path,
        name: str,
        *,
        threads: int | None = None,
        slots: int = 4,
        context: int = 4096,
        cache: bool = True,
    ) -> None:
        sequences = slots * _SEQUENCES_PER_SLOT if cache else slots
        self._name = name
        self._cache = cache
        self._sequences = Sequences(sequences, at_once=slots)
        self._engine = Engine(
            path, threads=threads or cores(), sequences=sequences, context=context, total_context=slots * context
        )
        self._wire = OpenAIWire(name, "local")
        self._props: dict[str, Any] = {}
        self._session: aiohttp.ClientSession | None = None

    async def complete(self, request: Request, pay: Payer) -> Reply:
        if request.reasoning_effort and "reasoning_effort" in request.varied:
            await self._check_effort(request.reasoning_effort)
        in_json = bool(request.tools) and not await self._template_has_tools()
        body, settings = self._write(ask_in_json(request) if in_json else request)
        conversation = request.conversation if self._cache else ""
        async with self._sequences.hold(conversation, request.turns[-1].content) as sequence:
            await pay.reserve(self._name, 0.0)
            bill, started = Bill(model=self._name, answered=False), time.perf_counter()
            try:
                events = await self._send("POST", "/v1/chat/completions", body | _STREAM | {"id_slot": sequence})
                completion = self._read(events, request)
                bill = bill_of(
                    completion, self._name, time.perf_counter() - started, json.dumps(settings, sort_keys=True)
                )
            finally:
                pay.settle(replace(bill, cost=0.0))
        if completion.finish == "output_limit" and (completion.output_tokens or 0) < settings["max_tokens"]:
            completion.finish = "context"
        return reply_of(read_json(completion) if in_json else completion, request, self._name)

    async def close(self) -> None:
        if self._session is not None:
            await self._session.close()
            await asyncio.to_thread(self._engine.stop)

    def _write(self, request: Request) -> tuple[dict[str, Any], dict[str, Any]]:
        body, settings = self._wire.write(replace(request, schema=None) if request.grammar else request, frozenset())
        settings = _SAMPLING | settings | dict(request.extra or {})
        # The system turn is sent even if blank: without one, Granite's template writes its own, with today's date.
        turns = [("system", request.system), *((turn.role, turn.content) for turn in request.turns)]
        # A zero-width space keeps text such as <|end_of_text|> from being read as a control token.
        messages = [{"role": role, "content": content.replace("<|", "<\u200b|")} for role, content in turns]
        body = _SAMPLING | body | {"messages": messages, "cache_prompt": self._cache, **(request.extra or {})}
        if request.grammar:
            body["grammar"] = request.grammar
        return body, settings

    def _read(self, events: list[Any], request: Request) -> Completion:
        if error := events[-1].get("error"):
            if error["type"] == "exceed_context_size_error":
                raise overflow(self._name, error["message"])
            raise NegotiationError("request", f"{self._name}: {error['message']}")
        completion = self._wire.read(encode(_joined(events)), request)
        if completion is None:
            raise NegotiationError("provider", f"{self._name} broke off its reply")
        return completion

    async def _check_effort(self, effort: str) -> None:
        template = (await self._properties())["chat_template"]
        # A template with only a switch has two settings, and every level means "on".
        if "reasoning_effort" not in template and not ("enable_thinking" in template and effort in ("none", "high")):
            raise RunStopped(
                f"{self._name} has no reasoning_effort {effort} in its chat template, and the study varies it. "
                "Take that value out or choose another model."
            )

    async def _template_has_tools(self) -> bool:
        abilities = (await self._properties())["chat_template_caps"]
        return bool(abilities["supports_tools"] and abilities["supports_tool_calls"])

    async def _properties(self) -> dict[str, Any]:
        self._props = self._props or (await self._send("GET", "/props"))[0]
        return self._props

    async def _send(self, method: str, route: str, body: dict[str, Any] | None = None) -> list[Any]:
        """Over HTTP, not by a direct call, because hanging up is the only way to cancel a request."""
        if self._session is None:
            self._session = aiohttp.ClientSession(
                headers=self._engine.headers,
                timeout=aiohttp.ClientTimeout(),
                connector=aiohttp.TCPConnector(force_close=True),
            )
            self._engine.start()
        while not self._engine.address.done():  # Polled, as the engine may outlive this event loop.
            await asyncio.sleep(0.02)
        try:
            url = self._engine.address.result() + route
            async with self._session.request(method, url, data=body and encode(body)) as response:
                text = await response.text(errors="replace")
        except aiohttp.ClientError as error:
            raise RunStopped(f"{self._name} stopped answering: {error}. Run again to resume.") from error
        if response.content_type != "text/event-stream":
            return [json.loads(text)]
        return [json.loads(line.removeprefix("data: ")) for line in text.split("\n") if line.startswith("data: {")]


def _joined(events: list[Any]) -> dict[str, Any]:
    """The one chat completion that a stream's events add up to."""
    choices = [choice for event in events for choice in event["choices"]]
    deltas = [choice["delta"] for choice in choices]
    calls: defaultdict[int, dict[str, str]] = defaultdict(lambda: {"name": "", "arguments": ""})
    for piece in (piece for delta in deltas for piece in delta.get("tool_calls", ())):
        for field, text in piece.get("function", {}).items():
            calls[piece["index"]][field] += text
    texts = {field: "".join(delta.get(field) or "" for delta in deltas) for field in ("content", "reasoning_content")}
    message = {**texts, "tool_calls": [{"function": call} for call in calls.values()]}
    return {"choices": [choices[-1] | {"message": message}], "usage": events[-1].get("usage")}
