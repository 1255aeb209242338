"""How each provider takes a batch and gives back its results."""

from collections.abc import AsyncIterator, Iterator, Mapping
from datetime import datetime
from typing import Any, Protocol
from urllib.parse import quote

from msgspec import DecodeError, Raw
from msgspec.json import decode, encode

from haggler.models.batch.store import Submission
from haggler.models.failures import Cause, Failure, diagnose
from haggler.models.transport import Transport

Results = dict[str, bytes | Failure]
"""By ticket. The key `REST` stands for every ticket that has no result of its own."""
REST = ""

_CLOCK_SLACK = 3600
_ANTHROPIC_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "timeout_error": 504,
    "overloaded_error": 529,
}


class BatchService(Protocol):
    async def submit(self, submission: Submission, route: str, bodies: Mapping[str, bytes]) -> str:
        """The provider's name for the batch."""

    async def find(self, submission: Submission) -> list[str]:
        """The provider's batches that could be this one, whose receipt was lost."""

    async def results(self, batch: str) -> Results | None:
        """None until the batch has ended."""


class OpenAIBatches:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    async def submit(self, submission: Submission, route: str, bodies: Mapping[str, bytes]) -> str:
        url = f"/v1{route}"
        lines = (encode({"custom_id": id, "method": "POST", "url": url, "body": Raw(b)}) for id, b in bodies.items())
        file = decode(await self._transport.upload("/files", "batch", f"{submission.id}.jsonl", b"\n".join(lines)))
        order = {"input_file_id": file["id"], "endpoint": url, "completion_window": "24h"}
        order["metadata"] = {"haggler": submission.id}
        return str(decode(await self._transport.post("/batches", encode(order)))["id"])

    async def find(self, submission: Submission) -> list[str]:
        async for batch in _listed(self._transport, "/batches", "after"):
            if (batch.get("metadata") or {}).get("haggler") == submission.id:
                return [batch["id"]]
            if batch["created_at"] < submission.time - _CLOCK_SLACK:
                break
        return []

    async def results(self, batch: str) -> Results | None:
        state = decode(await self._transport.get(f"/batches/{quote(batch, safe='')}"))
        if state["status"] == "failed":
            error = next(iter((state.get("errors") or {}).get("data") or ()), {"message": "the batch failed"})
            return {REST: diagnose(400, encode({"error": error}))}
        if state["status"] not in ("completed", "expired", "cancelled"):
            return None
        results: Results = {}
        for file in filter(None, (state.get("output_file_id"), state.get("error_file_id"))):
            for line in _lines(await self._transport.get(f"/files/{quote(file, safe='')}/content")):
                results[line["custom_id"]] = self._result(line)
        if state["status"] == "cancelled":
            results[REST] = Failure(Cause.CANCELLED, "the batch was cancelled")
        return results

    def _result(self, line: Any) -> bytes | Failure:
        if response := line.get("response"):
            body = encode(response["body"])
            return body if response["status_code"] < 300 else diagnose(response["status_code"], body)
        code = (line.get("error") or {}).get("code")
        if code in ("batch_expired", "batch_cancelled"):
            return _not_run(cancelled=code == "batch_cancelled")
        return diagnose(200, encode(line))


class AnthropicBatches:
    _ROUTE = "/v1/messages/batches"

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    async def submit(self, submission: Submission, route: str, bodies: Mapping[str, bytes]) -> str:
        requests = [{"custom_id": id, "params": Raw(body)} for id, body in bodies.items()]
        return str(decode(await self._transport.post(self._ROUTE, encode({"requests": requests})))["id"])

    async def find(self, submission: Submission) -> list[str]:
        """A batch has no label here, so only its results can tell it from another of the same size and hour."""
        apart = {}
        async for batch in _listed(self._transport, self._ROUTE, "after_id"):
            later = datetime.fromisoformat(batch["created_at"]).timestamp() - submission.time
            if later < -_CLOCK_SLACK:
                break
            if later < _CLOCK_SLACK and sum(batch["request_counts"].values()) == submission.size:
                apart[batch["id"]] = abs(later)
        return sorted(apart, key=apart.__getitem__)

    async def results(self, batch: str) -> Results | None:
        route = f"{self._ROUTE}/{quote(batch, safe='')}"
        if decode(await self._transport.get(route))["processing_status"] != "ended":
            return None
        # Not from `results_url`, since the key goes to the endpoint alone.
        lines = _lines(await self._transport.get(f"{route}/results"))
        return {line["custom_id"]: self._result(line["result"]) for line in lines}

    def _result(self, result: Any) -> bytes | Failure:
        if result["type"] == "succeeded":
            return encode(result["message"])
        if result["type"] == "errored":
            kind = result["error"].get("error", {}).get("type")
            return diagnose(_ANTHROPIC_STATUSES.get(kind, 500), encode(result["error"]))
        return _not_run(cancelled=result["type"] == "canceled")


def _not_run(*, cancelled: bool) -> Failure:
    return Failure(Cause.CANCELLED if cancelled else Cause.PASSING, "the batch ended before this request", free=True)


def _lines(data: bytes) -> Iterator[Any]:
    """Those that can be read, so that one bad line does not lose the others."""
    for line in data.splitlines():
        try:
            yield decode(line)
        except DecodeError, UnicodeDecodeError, RecursionError:
            continue


async def _listed(transport: Transport, route: str, cursor: str) -> AsyncIterator[Any]:
    """The account's batches, newest first."""
    after = ""
    while True:
        page = decode(await transport.get(f"{route}?limit=100{after}"))
        for batch in page["data"]:
            yield batch
        if not (page.get("has_more") and page["data"]):
            return
        after = f"&{cursor}={quote(page['data'][-1]['id'], safe='')}"
