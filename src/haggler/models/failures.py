"""What a failed request means: who has to act, how soon to try again, and whether it may have been charged for."""

import re
import time
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from email.utils import mktime_tz, parsedate_tz
from enum import Enum, auto
from typing import Any

import msgspec


class Cause(Enum):
    PASSING = auto()
    """A server error, a lost connection or a garbled reply."""
    OVERLOAD = auto()
    TIMEOUT = auto()
    UNREACHABLE = auto()
    REFUSAL = auto()
    CONTEXT = auto()
    OUTPUT_LIMIT = auto()
    BAD_CALL = auto()
    """The model wrote a tool call that the server could not read."""
    REQUEST = auto()
    """The server will not take the request as it stands."""
    ALLOWANCE = auto()
    """One request is more than the plan allows in a minute."""
    CREDIT = auto()
    DAILY_QUOTA = auto()
    KEY = auto()
    NOT_FOUND = auto()
    REDIRECT = auto()
    CANCELLED = auto()
    """Someone cancelled the batch at the provider."""


@dataclass(eq=False)
class Failure(Exception):
    """One attempt failed."""

    cause: Cause
    detail: str
    """The server's own text, which may echo the key."""
    _: KW_ONLY
    wait: float | None = None
    """Seconds that the server asked for."""
    blame: str = ""
    """The error's parameter, code and message in lower case, in which to look for a setting's name."""
    free: bool = False
    """Whether the request surely cost nothing."""
    doubtful: bool = False
    """Whether only its words say that the account is empty. Some throttles use the same ones."""


_CREDIT = re.compile(
    r"insufficient[_ ](?:quota|credits?|balance|funds)|credit balance is too low|key limit exceeded"
    r"|billing_(?:hard_limit|not_active|error)|reached your specified [\w ]{0,20}usage limits|credits are depleted"
)
_DAILY = re.compile(r"per[- _]?day|daily|calls / month|monthly|(?:this|per) month|spend(?:ing)?[_ ](?:limit|cap)")
_SURELY_EMPTY = re.compile(r'quotaid[\\": ]+[\w-]*perday|spend_limit|billing_(?:hard_limit|not_active)')
_BRIEF = re.compile(r"per[_ -](?:min|sec)")
_IN_FLIGHT = re.compile(r"in[_ -]flight|concurren")
_RATE = re.compile(r"rate[_ ]limit|per[_ -]min|\btpm\b")
_KEY = re.compile(r"api[_ ]key[_ ](?:not valid|invalid|expired)|(?:invalid|incorrect|valid)[_ ]api[_ ]key")
_MODEL = re.compile(
    r"model_not_found|not a valid model|(?:unknown|invalid) model|model not exist"
    r"|model \S{1,200} (?:does not exist|not found)"
)
_CONTEXT = re.compile(
    r"context[_ ](?:length|window|size|limit)|(?:prompt|input) is too long|too many tokens|maximum model length"
    r"|input token count.{0,40}exceeds"
)
_LIMIT = r"(?:max[_ ](?:completion[_ ]|output[_ ])?tokens|(?:output|completion) (?:token )?(?:limit|budget|tokens))"
_OUTPUT_LIMIT = re.compile(
    rf"{_LIMIT}.{{0,40}}(?:reached|exhausted|\bhit\b|used up|ran out)"
    rf"|(?:reach\w+|exhaust\w+|\bhit|used up|ran out of|higher|increas\w+|raise).{{0,30}}{_LIMIT}"
)
_REFUSAL = re.compile(
    r"content[_ ](?:filter|policy|management)|prohibited_content|block_?reason|moderation|flagged|exists risk"
)
_TOOLS = re.compile(r"(?<![a-z])(?:tools?|function.call(?:s|ing)?|functions)(?![a-z])")
_BAD_CALL = re.compile(r"tool_use_failed|(?:pars|generat)\w+ .{0,20}(?:tool|function).call|call validation")
# Refusals of the request that llama-server sends as a 500, and OpenRouter as a 404.
_MISFILED = re.compile(r"must alternate|role not supported|not support tools|requires --jinja|requested parameters")
_DELAY = re.compile(r'retrydelay[\\": ]+(\d+(?:\.\d+)?)s')
_AFTER_WORK = (Cause.REFUSAL, Cause.OUTPUT_LIMIT, Cause.BAD_CALL)


def diagnose(status: int, body: bytes, retry_after: str | None = None) -> Failure:
    """Reads an error reply of any provider. Under HTTP 200, the code in the body is the status."""
    text = body[:20_000].decode(errors="replace")
    error = _error_in(text)
    accepted = status < 300
    if accepted:
        code = str(error.get("code"))
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else status
    # OpenRouter keeps the words of the provider behind it in `metadata`.
    message = " ".join(str(error[part]) for part in ("message", "metadata") if error.get(part)) or text
    blame = f"{error.get('param') or ''} {error.get('code') or ''} {error.get('type') or ''} {message}".lower()
    # A successful reply that we could not read may hold a negotiator's words: neither search nor quote them.
    if accepted and not error:
        return Failure(Cause.PASSING, f"HTTP {status}, but the body is not a chat reply")
    text = text.lower()
    delay = _DELAY.search(text)
    cause = _cause(status, text)
    # A gateway that gave up, or an error that came after a 200, leaves open what the model behind it did.
    turned_away = (300 <= status < 500 and status not in (408, 499)) or (
        not accepted and (status in (503, 529) or (status == 500 and bool(error)))
    )
    return Failure(
        cause,
        f"HTTP {status}: {message}",
        wait=float(delay[1]) if delay else _seconds(retry_after),
        blame=blame,
        free=turned_away and cause not in _AFTER_WORK,
        doubtful=cause in (Cause.CREDIT, Cause.DAILY_QUOTA) and not _SURELY_EMPTY.search(text),
    )


def refuses_tools(failure: Failure) -> bool:
    return failure.cause in (Cause.REQUEST, Cause.NOT_FOUND) and bool(_TOOLS.search(failure.blame))


def _error_in(text: str) -> dict[str, Any]:
    try:
        body = msgspec.json.decode(text)
    except msgspec.DecodeError, RecursionError:
        return {}
    match body:
        case {"error": dict(error)} | [{"error": dict(error)}] | {"choices": [{"error": dict(error)}]}:
            return error
        case {"error": str(message)}:
            return {"message": message}
        case {"promptFeedback": {"blockReason": str(reason)}}:
            return {"message": f"the prompt was blocked ({reason})"}
        case {"message": str()}:
            return dict(body)
    return {}


def _cause(status: int, text: str) -> Cause:
    if status in (404, 500) and _MISFILED.search(text):
        return Cause.REQUEST
    if status in (400, 500) and _BAD_CALL.search(text):
        return Cause.BAD_CALL
    if status >= 500:
        return Cause.OVERLOAD if status in (503, 529) else Cause.PASSING
    if 300 <= status < 400:
        return Cause.REDIRECT
    # First, because a filter's error quotes the negotiators, who may speak of credit.
    if status in (200, 400, 403, 422) and _REFUSAL.search(text):
        return Cause.REFUSAL
    if status == 402 or _CREDIT.search(text):
        return Cause.OVERLOAD if _IN_FLIGHT.search(text) else Cause.CREDIT
    if (status == 413 or (status == 429 and "too large" in text)) and _RATE.search(text):
        return Cause.ALLOWANCE
    if status in (429, 498):
        lasting = _SURELY_EMPTY.search(text) or (_DAILY.search(text) and not _BRIEF.search(text))
        return Cause.DAILY_QUOTA if lasting else Cause.OVERLOAD
    if status in (408, 409, 425, 499):
        return Cause.PASSING
    if status in (401, 407) or _KEY.search(text):
        return Cause.KEY
    if status in (404, 405) or _MODEL.search(text):
        return Cause.NOT_FOUND
    if status == 403:
        return Cause.KEY
    if status == 413 or _CONTEXT.search(text):
        return Cause.CONTEXT
    if _OUTPUT_LIMIT.search(text):
        return Cause.OUTPUT_LIMIT
    return Cause.REQUEST if status >= 400 else Cause.PASSING


def _seconds(retry_after: str | None) -> float | None:
    """Retry-After is a number of seconds or a date."""
    if not retry_after:
        return None
    if re.fullmatch(r"\d+(?:\.\d+)?", retry_after):
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(retry_after):
            return max(0.0, mktime_tz(date) - time.time())
    return None
