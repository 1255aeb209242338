"""Gathers one model's requests into batches, and follows each batch until its results are in."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from msgspec import DecodeError

from haggler.errors import RunStopped
from haggler.models.batch.services import REST, BatchService, Results
from haggler.models.batch.store import BatchStore, Submission, Ticket, records_of, save
from haggler.models.failures import Cause, Failure

PACE = 1.0
"""Seconds without a new request after which a batch leaves. Every other wait here is a multiple of it."""
_MOST_REQUESTS = 20_000
_MOST_BYTES = 100 * 2**20
_PASSING = (Cause.PASSING, Cause.TIMEOUT, Cause.UNREACHABLE, Cause.OVERLOAD)
_GARBLED = (DecodeError, ValueError, KeyError, TypeError, AttributeError)


@dataclass
class _Batch:
    id: str
    tickets: set[str] = field(default_factory=set)
    """Those that have not been paid for."""
    bodies: dict[str, bytes] = field(default_factory=dict)
    size: int = 0
    submission: Submission | None = None
    task: asyncio.Task[Results | None] | None = None
    """Gives None if the provider never ran the batch, through no fault of its requests."""


class BatchQueue:
    def __init__(self, model: str, service: BatchService, store: BatchStore, notify: Callable[[str], None]) -> None:
        self._model = model
        self._service = service
        self._store = store
        self._notify = notify
        self._batches: dict[str, _Batch] = {}
        self._open: dict[str, _Batch] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._most = _MOST_REQUESTS
        self._one_at_a_time: asyncio.Lock | None = None
        self._left: defaultdict[str, list[Ticket]] = defaultdict(list)
        for record in records_of(store, model):
            id = record.batch if isinstance(record, Ticket) else record.id
            batch = self._batches.setdefault(id, _Batch(id))
            if isinstance(record, Ticket):
                batch.tickets.add(record.id)
                self._left[record.fingerprint].append(record)
            else:
                batch.submission = record

    def claim(self, fingerprint: str) -> Ticket | None:
        """The ticket that an earlier run left for this request, if any."""
        if not (left := self._left.get(fingerprint)):
            return None
        batch = self._batches[left[-1].batch]
        batch.task = batch.task or self._start(self._collect(batch))
        return left.pop()

    def add(self, fingerprint: str, route: str, body: bytes, settings: str, reservation: int) -> Ticket:
        batch = self._open.get(route)
        if batch is None or len(batch.bodies) >= self._most or batch.size + len(body) > _MOST_BYTES:
            batch = self._open[route] = _Batch(uuid4().hex)
            self._batches[batch.id] = batch
            batch.task = self._start(self._send(batch, route))
        id = f"{batch.id}-{uuid4().hex[:16]}"
        ticket = Ticket(id, self._model, batch.id, fingerprint, settings, route, reservation)
        batch.tickets.add(ticket.id)
        batch.bodies[ticket.id] = body
        batch.size += len(body)
        save(self._store, ticket)
        return ticket

    async def result(self, ticket: Ticket) -> bytes | Failure | None:
        """None if the request never ran and should simply be added again."""
        task = self._batches[ticket.batch].task
        assert task
        results = await asyncio.shield(task)
        if results is None:
            return None
        return results.get(ticket.id) or results.get(REST) or Failure(Cause.PASSING, "the batch has no result for it")

    def was_sent(self, ticket: Ticket) -> bool:
        return self._batches[ticket.batch].submission is not None

    def discard(self, ticket: Ticket) -> None:
        """Forgets a ticket that has been paid for, or that is withdrawn before its batch leaves."""
        batch = self._batches[ticket.batch]
        batch.tickets.discard(ticket.id)
        batch.bodies.pop(ticket.id, None)
        self._store.discard(ticket.id)
        if not batch.tickets and batch is not self._open.get(ticket.route):
            self._store.discard(batch.id)
            del self._batches[batch.id]

    async def close(self) -> None:
        """Batches that were sent go on at the provider, for the next run to collect."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _start(self, work: Coroutine[Any, Any, Results | None]) -> asyncio.Task[Results | None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _send(self, batch: _Batch, route: str) -> Results | None:
        for _ in range(60):
            size = batch.size
            await asyncio.sleep(PACE)
            if size == batch.size:
                break
        if self._open.get(route) is batch:
            del self._open[route]
        async with self._one_at_a_time or nullcontext():
            if not batch.bodies:
                return None
            bodies, batch.bodies = batch.bodies, {}
            submission = batch.submission = Submission(batch.id, self._model, len(bodies), time.time())
            save(self._store, submission)
            await self._store.commit()
            try:
                submission.provider_id = await _checked(self._service.submit(submission, route, bodies))
            except Failure as failure:
                # Without a receipt the provider may have the batch all the same.
                found = None if failure.free else await self._collect(batch)
                failure.free = True
                return found or {REST: failure}
            del bodies
            save(self._store, submission)
            self._notify(f"Sent {submission.size:,} requests to {self._model} as the batch {submission.provider_id!r}.")
            return await self._collect(batch)

    async def _collect(self, batch: _Batch) -> Results | None:
        submission = batch.submission
        if submission is None:
            return None
        if submission.provider_id:
            results = await self._follow(submission.provider_id)
            return None if self._too_large(results, submission) else results
        # A batch that was sent a moment ago may not be listed yet.
        await asyncio.sleep(min(10 * PACE, max(0.0, submission.time + 10 * PACE - time.time())))
        for candidate in await self._patiently(lambda: self._service.find(submission)):
            results = await self._follow(candidate)
            if REST in results or any(id.startswith(batch.id) for id in results):
                submission.provider_id = candidate
                save(self._store, submission)
                return results
        return None

    async def _follow(self, provider_id: str) -> Results:
        pause = PACE / 4
        while (results := await self._patiently(lambda: self._results(provider_id))) is None:
            await asyncio.sleep(pause := min(1.3 * pause, 60 * PACE))
        return results

    async def _results(self, provider_id: str) -> Results | None:
        try:
            return await self._service.results(provider_id)
        except Failure as failure:
            if failure.cause is not Cause.NOT_FOUND:
                raise
            return {REST: Failure(Cause.PASSING, "the provider no longer has the batch")}

    def _too_large(self, results: Results, submission: Submission) -> bool:
        """Whether the account may not queue this many tokens. If so, later batches are smaller and take turns."""
        failure = results.get(REST)
        if not (isinstance(failure, Failure) and "token_limit_exceeded" in failure.blame):
            return False
        if submission.size == 1 and self._one_at_a_time:
            return False
        self._most = min(self._most, max(1, submission.size // 2))
        self._one_at_a_time = self._one_at_a_time or asyncio.Lock()
        self._notify(f"{self._model} may not queue that much, so batches of {self._most:,} now go one at a time.")
        return True

    async def _patiently[T](self, ask: Callable[[], Awaitable[T]]) -> T:
        """Asks again through passing faults, for about half an hour."""
        for attempt in range(35):
            try:
                return await _checked(ask())
            except Failure as failure:
                cause = failure.cause
            if cause not in _PASSING:
                break
            await asyncio.sleep(min(2**attempt, 60) * PACE)
        raise RunStopped(
            f"Cannot ask after the batches of {self._model} ({cause.name.lower()}). They go on at the provider. "
            "Check the key and the network, and run again with --batch to collect them."
        )


async def _checked[T](call: Awaitable[T]) -> T:
    try:
        return await call
    except _GARBLED:
        raise Failure(Cause.PASSING, "the batch interface gave a reply that cannot be read") from None
