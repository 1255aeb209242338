"""OpenAI's chat completions, which most providers also speak."""

from collections.abc import Mapping, Sequence
from hashlib import blake2s
from typing import Any

from msgspec import Struct
from msgspec.json import Decoder

from haggler.models.protocol import Request, Tool
from haggler.models.wire.protocol import Completion, Count, FinishReason, Quirk


class _Part(Struct):
    type: str = "text"
    text: str = ""
    thinking: str | list[_Part] = ""
    thought: bool = False
    refusal: str = ""


class _Function(Struct, frozen=True):
    name: str = ""
    arguments: Any = ""


class FunctionCall(Struct):
    function: _Function = _Function()


class _Message(Struct):
    content: str | list[_Part] | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    refusal: str | None = None
    tool_calls: list[FunctionCall] | None = None


class _Choice(Struct):
    message: _Message | None = None
    finish_reason: str | None = None


class PromptDetails(Struct):
    cached_tokens: Count | None = None
    cache_write_tokens: Count | None = None


class _Usage(Struct):
    prompt_tokens: Count | None = None
    completion_tokens: Count | None = None
    total_tokens: Count | None = None
    prompt_tokens_details: PromptDetails | None = None
    prompt_cache_hit_tokens: Count | None = None
    cost: Any = None
    is_byok: Any = None
    cost_details: Any = None


class _ChatCompletion(Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None
    service_tier: str | None = None


_FINISHES: dict[str, FinishReason] = {
    "tool_calls": "call",
    "malformed_function_call": "call",
    "function_call_filter": "call",
    "length": "output_limit",
    "max_tokens": "output_limit",
    "model_length": "context",
    "content_filter": "refusal",
    "refusal": "refusal",
    "safety": "refusal",
    "prohibited_content": "refusal",
}
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")


class OpenAIWire:
    route = "/chat/completions"

    def __init__(self, model: str, provider: str, official: bool = False) -> None:
        self._model = model
        self._decode = Decoder(_ChatCompletion).decode
        self._openai = provider == "openai" and official
        self._openrouter = provider == "openrouter"
        self._deepseek = provider == "deepseek"
        # Other servers may ignore the newer name without a word, which would leave the reply unbounded.
        newer = self._openai or provider == "azure"
        self._limit_names = ("max_completion_tokens", "max_tokens")[:: 1 if newer else -1]
        self.names: Mapping[Quirk, str] = {
            "limit_name": self._limit_names[0],
            # OpenRouter does not say which of the requested parameters it cannot serve.
            "seed": "seed|requested parameters",
            "temperature": "temperature|requested parameters",
            "reasoning_effort": "reasoning.effort|thinking.(?:level|budget|type)|requested parameters",
            "schema": "response.(?:format|schema)|json.schema|structured.output|json mode",
            "json": "response.format|json.object|json mode",
            "cache": "prompt_cache_key|cache_control",
            "system": "system'? (?:role|message|prompt)|role.{0,40}system|developer instruction|alternat",
        }

    def write(self, request: Request, quirks: frozenset[Quirk]) -> tuple[dict[str, Any], dict[str, Any]]:
        settings: dict[str, Any] = {self._limit_names["limit_name" in quirks]: request.max_tokens}
        if request.temperature is not None:
            settings["temperature"] = request.temperature
        if request.reasoning_effort:
            settings["reasoning_effort"] = request.reasoning_effort
            if self._deepseek:
                settings["thinking"] = {"type": "disabled" if request.reasoning_effort == "none" else "enabled"}
                if request.reasoning_effort == "none":
                    del settings["reasoning_effort"]
        system = [{"role": "system", "content": request.system}] if request.system else []
        body = {"model": self._model, "messages": [*system, *request.turns], **settings}
        if request.seed is not None:
            body["seed"] = request.seed
        if self._openrouter and not request.varied <= {"max_tokens"}:
            body["provider"] = {"require_parameters": True}  # Or it drops what the model does not take, unseen.
        if request.tools:
            body["tools"] = functions(request.tools)
        if request.schema and "json" not in quirks:
            kind = settings["response_format"] = "json_object" if "schema" in quirks else "json_schema"
            body["response_format"] = {"type": kind}
            if kind == "json_schema":
                body["response_format"][kind] = {"name": "reply", "schema": request.schema, "strict": True}
        if "cache" not in quirks:
            if self._openai and request.conversation:
                body["prompt_cache_key"] = blake2s(request.conversation.encode(), digest_size=16).hexdigest()
            elif self._openrouter and self._model.startswith("anthropic/"):
                body["cache_control"] = {"type": "ephemeral"}
        return body, settings

    def read(self, data: bytes, request: Request) -> Completion | None:
        chat = self._decode(data)
        choice = chat.choices[0] if chat.choices else _Choice()
        stated = (choice.finish_reason or "").partition(":")[0].lower()
        finish = _FINISHES.get(stated, "done")
        broken = chat.error or stated in _BROKEN_OFF or (choice.message is None and finish == "done")
        # A broken reply that was charged for counts as a blank one, so that its bill is not lost.
        if broken and not (chat.usage and chat.usage.prompt_tokens):
            return None
        message = choice.message if choice.message and not broken else _Message()
        text, reasoning, refusal = message.content, message.reasoning_content or message.reasoning, message.refusal
        if isinstance(text, list):
            refusal = refusal or "".join(part.refusal for part in text)
            reasoning = reasoning or "\n".join(_thought(part) for part in text if not _spoken(part))
            text = "".join(part.text for part in text if _spoken(part))
        completion = Completion(
            text=refusal or text or "", reasoning=reasoning, finish="refusal" if refusal else finish
        )
        completion.calls = calls_in(message.tool_calls)
        completion.tier = chat.service_tier
        if usage := chat.usage:
            self._count(usage, completion)
        return completion

    def _count(self, usage: _Usage, completion: Completion) -> None:
        # No prompt is empty, so a server that says 0 has not counted.
        if not usage.prompt_tokens:
            return
        completion.input_tokens = usage.prompt_tokens
        completion.cached_tokens = usage.prompt_cache_hit_tokens
        if details := usage.prompt_tokens_details:
            completion.cached_tokens = completion.cached_tokens or details.cached_tokens
            completion.written_tokens = details.cache_write_tokens or 0
        if usage.completion_tokens is not None or usage.total_tokens:
            # Gemini counts thinking in the total alone.
            completion.output_tokens = max(
                usage.completion_tokens or 0, (usage.total_tokens or 0) - usage.prompt_tokens
            )
        if self._openrouter:
            _charge(usage, completion)


def _charge(usage: _Usage, completion: Completion) -> None:
    """With the user's own key, OpenRouter's `cost` is only its fee, and the provider behind it bills the rest."""
    cost = _dollars(usage.cost)
    details = usage.cost_details if isinstance(usage.cost_details, dict) else {}
    upstream = _dollars(details.get("upstream_inference_cost"))
    if usage.is_byok or (usage.is_byok is None and upstream > cost):
        completion.fee = cost
        completion.cost = cost + upstream if upstream else None
    else:
        completion.cost = cost or None


def _dollars(value: Any) -> float:
    return float(value) if isinstance(value, int | float) and 0 < value < 1e6 else 0.0


def functions(tools: Sequence[Tool]) -> list[dict[str, Any]]:
    return [{"type": "function", "function": tool} for tool in tools]


def calls_in(listed: list[FunctionCall] | None) -> list[tuple[str, Any]]:
    return [(call.function.name, call.function.arguments) for call in listed or ()]


def _spoken(part: _Part) -> bool:
    return part.type in ("text", "output_text") and not part.thought


def _thought(part: _Part) -> str:
    return part.text + (part.thinking if isinstance(part.thinking, str) else "".join(map(_thought, part.thinking)))
