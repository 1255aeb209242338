"""The embedded model behind the `Model` protocol."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from haggler.errors import NegotiationError, RunStopped
from haggler.models.local.engine import Engine, cores
from haggler.models.protocol import Bill, Payer, Reply, Request
from haggler.models.reasoning import split_reasoning

if TYPE_CHECKING:
    from aiohttp import ClientSession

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
        self._sequences = _Sequences(sequences, at_once=slots)
        self._engine = Engine(
            path, threads=threads or cores(), sequences=sequences, context=context, total_context=slots * context
        )
        self._session: ClientSession | None = None

    async def complete(self, request: Request, pay: Payer) -> Reply:
        settings: dict[str, Any] = _SAMPLING | {"max_tokens": request.max_tokens}
        if request.temperature is not None:
            settings["temperature"] = request.temperature
        if request.reasoning_effort is not None:
            settings["reasoning_effort"] = request.reasoning_effort
        settings |= request.extra or {}
        body = {"messages": _messages(request), "cache_prompt": self._cache, **settings}
        if request.seed is not None:
            body["seed"] = request.seed
        if request.schema is not None:
            body["response_format"] = {"type": "json_schema", "json_schema": {"schema": request.schema}}

        async with self._sequences.hold(request.conversation if self._cache else "") as sequence:
            started = time.perf_counter()
            events = await self._post(body | _STREAM | {"id_slot": sequence})
        if error := events[-1].get("error"):
            if error["type"] == "exceed_context_size_error":
                raise self._overflow(error["message"])
            raise NegotiationError("request", f"{self._name}: {error['message']}")

        usage = events[-1]["usage"]
        choices = [choice for event in events for choice in event["choices"]]
        pay(
            Bill(
                model=self._name,
                input_tokens=usage["prompt_tokens"],
                cached_tokens=usage["prompt_tokens_details"]["cached_tokens"],
                output_tokens=usage["completion_tokens"],
                cost=0.0,
                seconds=time.perf_counter() - started,
                settings=json.dumps(settings, sort_keys=True),
            )
        )
        if choices[-1]["finish_reason"] == "length" and usage["completion_tokens"] < settings["max_tokens"]:
            raise self._overflow(f"the context filled after {usage['total_tokens']} tokens, in mid-reply")
        said, thought = (
            "".join(c["delta"].get(key) or "" for c in choices) for key in ("content", "reasoning_content")
        )
        text, reasoning = split_reasoning(said)
        if not text.strip():
            raise NegotiationError("empty", f"{self._name} said nothing. If it reasons first, raise max_tokens.")
        return Reply(text.strip(), thought or reasoning)

    async def close(self) -> None:
        if self._session is not None:
            await self._session.close()
            await asyncio.to_thread(self._engine.stop)

    async def _post(self, body: dict[str, Any]) -> list[Any]:
        """Over HTTP, not by a direct call, because hanging up is the only way to cancel a request."""
        import aiohttp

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
            async with self._session.post(
                f"{self._engine.address.result()}/v1/chat/completions", json=body
            ) as response:
                text = await response.text(errors="replace")
        except aiohttp.ClientError as error:
            raise RunStopped(f"{self._name} stopped answering: {error}. Run again to resume.") from error
        if not response.ok:
            return [json.loads(text)]
        return [json.loads(line.removeprefix("data: ")) for line in text.split("\n") if line.startswith("data: {")]

    def _overflow(self, detail: str) -> NegotiationError:
        return NegotiationError("context", f"{self._name}: {detail}. Use fewer rounds or shorter prompts.")


def _messages(request: Request) -> list[dict[str, str]]:
    # The system turn is sent even if blank: without one, Granite's template writes its own, with today's date.
    turns = [("system", request.system), *((turn.role, turn.content) for turn in request.turns)]
    # A zero-width space keeps text such as <|end_of_text|> from being read as a control token.
    return [{"role": role, "content": content.replace("<|", "<\u200b|")} for role, content in turns]


class _Sequences:
    """Gives each conversation the engine's sequence that holds its prompt, or else the one longest unused."""

    def __init__(self, count: int, at_once: int) -> None:
        self._idle = dict.fromkeys(range(count), "")  # Each one's last conversation, longest unused first.
        # The first request goes alone, so that there is something to read while the other prompts are being read.
        self._room = asyncio.Semaphore(1)
        self._held_back = at_once - 1
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def hold(self, conversation: str) -> AsyncIterator[int]:
        # Requests of one conversation take turns: waiting costs less than reading their shared front again.
        turn = self._turns.setdefault(conversation, asyncio.Lock()) if conversation else asyncio.Lock()
        async with turn, self._room:
            own = (sequence for sequence, last in self._idle.items() if last == conversation)
            sequence = next(own, next(iter(self._idle)))
            del self._idle[sequence]
            try:
                yield sequence
            finally:
                self._idle[sequence] = conversation
                while self._held_back:
                    self._held_back -= 1
                    self._room.release()
