"""The driver's connection to one worker."""

import asyncio
import pickle
from collections.abc import Callable
from importlib.metadata import version
from typing import Any, Self

from haggler.errors import InputError, RunStopped
from haggler.models.protocol import Payer, Reply, Request
from haggler.runner.cluster import worker
from haggler.runner.cluster.channel import (
    OPERATION,
    Ask,
    Cancel,
    Channel,
    Done,
    Goodbye,
    Notice,
    Ready,
    Setup,
    call,
    dial,
)

_GOODBYE_SECONDS = 2.0


class WorkerLost(Exception):
    """The worker went before it answered."""


class Link:
    def __init__(self, name: str, comm: Any, notify: Callable[[str], None]) -> None:
        self.name = name
        self.sent = 0
        self._comm = comm
        self._channel = Channel(comm)
        self._notify = notify
        self._ready: asyncio.Future[Ready] = asyncio.get_running_loop().create_future()
        self._waiting: dict[int, tuple[asyncio.Future[Reply], Payer]] = {}
        self.listening = asyncio.create_task(self._listen())

    @classmethod
    async def open(cls, address: str, name: str, setup: Setup, notify: Callable[[str], None]) -> Self:
        """Raises `InputError` for a worker that is unfit, and `OSError` for one that is out of reach."""
        comm = await dial(address)
        try:
            await _install(comm, name)
            await call(comm, OPERATION, reply=False)
            link = cls(name, comm, notify)
            link._channel.send(setup)
            either: list[asyncio.Future[Any]] = [link._ready, link.listening]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not link._ready.done():
                raise ConnectionError("it hung up while opening the models, and its log may say why")
            if problem := link._ready.result().problem:
                raise InputError(f"On worker {name}: {problem}")
        except BaseException:
            comm.abort()
            raise
        return link

    @property
    def alive(self) -> bool:
        return not self.listening.done()

    @property
    def load(self) -> int:
        return len(self._waiting)

    async def complete(self, model: str, request: Request, pay: Payer) -> Reply:
        number = self.sent = self.sent + 1
        self._channel.send(Ask(number, model, request))
        reply: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._waiting[number] = reply, pay
        try:
            return await reply
        except asyncio.CancelledError:
            # It stays among the waiting, since its bill may be on the way.
            self._channel.send(Cancel(number))
            raise

    async def close(self) -> None:
        self._channel.send(Goodbye())
        await asyncio.wait([self.listening], timeout=_GOODBYE_SECONDS)
        self.drop()
        await self.listening

    def drop(self) -> None:
        self._comm.abort()

    async def _listen(self) -> None:
        try:
            async for message in self._channel.messages():
                match message:
                    case Done():
                        self._settle(message)
                    case Notice(text):
                        self._notify(text)
                    case Ready():
                        self._ready.set_result(message)
        finally:
            self.drop()
            for reply, _ in self._waiting.values():
                if not reply.done():
                    reply.set_exception(WorkerLost())

    def _settle(self, done: Done) -> None:
        reply, pay = self._waiting.pop(done.number)
        result = done.result or WorkerLost()  # A worker that is shutting down cancels its requests.
        if isinstance(result, RunStopped | InputError):
            result = RunStopped(f"On worker {self.name}: {result}")
        try:
            for bill in done.bills:
                pay(bill)
        except Exception as error:  # The store's failure is the caller's to meet, as on one machine.
            result = error
        if reply.done():
            return
        if isinstance(result, Reply):
            reply.set_result(result)
        else:
            reply.set_exception(result)


async def _install(comm: Any, name: str) -> None:
    """Asks for the version with the standard library alone, which works whatever the worker has."""

    async def run(function: Callable[..., Any], *arguments: Any) -> Any:
        return await call(comm, "run", function=pickle.dumps(function), args=pickle.dumps(arguments))

    ours, theirs = version("haggler"), (await run(version, "haggler")).get("result")
    if theirs != ours:
        found = f"Haggler {theirs}" if theirs else "no Haggler"
        raise InputError(f"Worker {name} has {found}. Install {ours} there, as here, and restart it.")
    try:
        await run(worker.install)
    except ImportError as error:
        raise InputError(f"Worker {name} cannot load Haggler: {error}. Reinstall it there.") from None
