"""One worker as the driver sees it."""

import asyncio
import pickle
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

lazy from distributed import KilledWorker

from haggler.errors import InputError, NegotiationError, RunStopped
from haggler.models.protocol import Model, Payer, Reply, Request
from haggler.models.remote import RemoteResult
from haggler.runner.cluster.worker import model_call

_MOST_MOVES = 5


class WorkerLost(Exception):
    """The worker went before it answered."""


@dataclass
class Link:
    name: str
    address: str
    lease: Any
    """The Dask future of the worker's `Lease`, which fails when the scheduler loses the worker."""
    calls: set[asyncio.Task[Any]] = field(default_factory=set)
    sent: int = 0

    @property
    def alive(self) -> bool:
        return bool(self.lease.status == "finished")

    async def send(self, model: str, request: Request) -> RemoteResult:
        self.sent += 1
        self.calls.add(call := asyncio.create_task(self._call(model, request)))
        call.add_done_callback(self.calls.discard)
        try:
            await asyncio.wait([call])
        finally:
            call.cancel()
        if call.cancelled() or (remote := call.result()) is None:
            raise WorkerLost
        if isinstance(remote, Exception):
            raise remote
        if isinstance(remote.result, RunStopped | InputError):
            return RemoteResult(remote.bill, RunStopped(f"On worker {self.name}: {remote.result}"))
        return remote

    async def _call(self, model: str, request: Request) -> RemoteResult | Exception | None:
        # Pinned, so that Dask never runs it elsewhere, and pickled, so that Dask does not search it for futures.
        arguments = self.lease.key, model, pickle.dumps(request)
        task = self.lease.client.submit(model_call, *arguments, workers=[self.address], pure=False)
        try:
            return await task  # type: ignore[no-any-return]
        except KilledWorker, CancelledError, OSError:
            return None
        finally:
            task.release()


def moving(models: Callable[[str], Model]) -> Callable[[str], Model]:
    """The pool's models, asked again when a worker is lost: from outside, so that the cap and rates apply again."""
    return lambda name: _Moving(models(name))


@dataclass
class _Moving:
    inner: Model

    async def complete(self, request: Request, pay: Payer) -> Reply:
        for _ in range(_MOST_MOVES):
            with suppress(WorkerLost):
                return await self.inner.complete(request, pay)
        raise NegotiationError("worker", f"{_MOST_MOVES} workers in turn were lost while answering one request")

    async def close(self) -> None:
        await self.inner.close()
