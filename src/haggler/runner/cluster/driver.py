"""Finds a cluster's workers, and chooses one for each request."""

import asyncio
import re
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from haggler.agents.player import Models
from haggler.errors import InputError, NegotiationError, RunStopped
from haggler.models.protocol import Bill, Model, Payer, Reply, Request
from haggler.models.settings import ProviderSettings
from haggler.runner.cluster.channel import CONNECT_SECONDS, Setup, call, dial
from haggler.runner.cluster.link import Link, WorkerLost
from haggler.runner.loop import wait_for

PATIENCE = 120.0
"""Seconds to wait when the cluster has no worker."""
_POLL_SECONDS = 1.0
_MOST_MOVES = 5
_MOST_CONVERSATIONS = 200_000
# A conversation gives up its cached prompt only when its worker is far busier than the idlest.
_SLACK = 8
_UNSEEN = Bill(model="")
"""For a request that went down with its worker. It may have been charged for, so the cap counts its worst case."""


class Cluster:
    """Connected to the workers within `async with`."""

    def __init__(
        self,
        address: str,
        models: Sequence[str],
        providers: Mapping[str, ProviderSettings],
        notify: Callable[[str], None],
    ) -> None:
        if not re.fullmatch(r"((tcp|tls)://)?([\w.-]+|\[[\w:.%]+\]):\d{1,5}", address):
            raise InputError("--cluster takes a Dask scheduler's address, such as tcp://10.0.0.5:8786.")
        self._address = address
        self._setup = Setup(models, providers)
        self._notify = notify
        self._told: set[str] = set()
        self._scheduler: Any = None
        self._links: dict[str, Link] = {}
        self._tending: dict[str, asyncio.Task[None]] = {}
        self._homes: OrderedDict[tuple[str, str], Link] = OrderedDict()
        self.found: Mapping[str, str] = {}
        """The names of the workers that `check` found, by address."""

    def check(self) -> None:
        """Raises `InputError` unless every worker can use every model. Makes no call, but downloads local models."""
        wait_for(self._check())

    def connect(self, name: str, *_: object) -> Model:
        """For the pool. Each worker has the settings already."""
        return _Remote(self, name)

    async def __aenter__(self) -> Self:
        self._joined = asyncio.Event()
        self._gathered = asyncio.Event()
        self._tending = {address: asyncio.create_task(self._tend(address, n)) for address, n in self.found.items()}
        self._watching = asyncio.create_task(self._watch())
        return self

    async def __aexit__(self, *_: object) -> None:
        # Until they end, since a connection that fails as it is cancelled raises its own error instead.
        while tasks := [task for task in (self._watching, *self._tending.values()) if task.cancel()]:
            await asyncio.wait(tasks, timeout=0.1)
        await asyncio.gather(*(link.close() for link in self._links.values()))
        self._hang_up()

    async def complete(self, model: str, request: Request, pay: Payer) -> Reply:
        await self._gathered.wait()
        while not (links := [link for link in self._links.values() if link.alive]):
            await self._await_worker()
        # Out of the table while it is asked, so that a prompt shared by many, as the referee's is, spreads out.
        key = model, request.conversation
        link, idlest = self._homes.pop(key, None), min(links, key=lambda link: (link.load, link.sent))
        if not (link and link.alive and link.load <= 2 * idlest.load + _SLACK):
            link = idlest
        try:
            return await link.complete(model, request, pay)
        except WorkerLost:
            pay(_UNSEEN)
            raise
        finally:
            if request.conversation:
                self._homes[key] = link
                if len(self._homes) > _MOST_CONVERSATIONS:
                    self._homes.popitem(last=False)

    async def _await_worker(self) -> None:
        self._joined.clear()
        try:
            async with asyncio.timeout(PATIENCE):
                await self._joined.wait()
        except TimeoutError:
            raise RunStopped(f"{self._address} has had no usable worker for {PATIENCE:g} seconds. Start one.") from None

    async def _check(self) -> None:
        try:
            async with asyncio.timeout(PATIENCE):
                while not (workers := await self._workers()):
                    self._tell(f"Waiting up to {PATIENCE:g} seconds for a worker to join {self._address}.")
                    await asyncio.sleep(_POLL_SECONDS)
        except TimeoutError:
            raise InputError(f"{self._address} has no workers. Start one: dask worker {self._address}") from None
        finally:
            self._hang_up()
        self._tell(f"Checking {len(workers):,} worker{'s' * (len(workers) > 1)} of {self._address}.")
        if not self._setup.models:
            self._tell("This study calls no language model, so its workers will have nothing to do.")

        async def check(address: str, name: str) -> None:
            await (await self._open(address, name)).close()

        for problem in await asyncio.gather(*map(check, workers, workers.values()), return_exceptions=True):
            if isinstance(problem, ConnectionError):
                raise InputError(str(problem))
            if problem:
                raise problem
        self.found = workers

    async def _workers(self) -> dict[str, str]:
        """Their names, by address."""
        try:
            self._scheduler = self._scheduler or await dial(self._address)
            async with asyncio.timeout(10 * CONNECT_SECONDS):
                identity = await call(self._scheduler, "identity")
            return {address: str(worker["name"]) for address, worker in identity["workers"].items()}
        except InputError:
            raise
        except Exception as error:  # What answers there may be any kind of server.
            self._hang_up()
            detail = str(error.__cause__).rpartition(": ")[2] if error.__cause__ else ""
            raise InputError(
                f"No Dask scheduler answers at {self._address} ({detail or 'no reply that could be used'}). Start "
                "`dask scheduler`, and give the address it prints after 'Scheduler at'."
            ) from None

    async def _watch(self) -> None:
        # Or the first worker to answer would be given every opening request.
        with suppress(TimeoutError):
            async with asyncio.timeout(CONNECT_SECONDS):
                while len(self._links) < len(self.found):
                    await self._joined.wait()
                    self._joined.clear()
        self._gathered.set()
        while True:
            with suppress(InputError):  # Requests do not pass through the scheduler, so the run can do without it.
                workers = await self._workers()
                for address in workers.keys() - self._tending.keys():
                    self._tending[address] = asyncio.create_task(self._tend(address, workers[address]))
                # A frozen worker keeps its connection, but the scheduler misses its heartbeat.
                for address in self._links.keys() - workers.keys():
                    self._links[address].drop()
                self._tending = {a: task for a, task in self._tending.items() if a in workers or not task.done()}
            await asyncio.sleep(_POLL_SECONDS)

    async def _tend(self, address: str, name: str) -> None:
        """One worker, from joining to leaving. An unfit one stays in `_tending`, and so is not tried again."""
        try:
            link = self._links[address] = await self._open(address, name)
            self._joined.set()
            if address not in self.found:
                self._notify(f"Worker {name} has joined.")
            await asyncio.wait([link.listening])
            del self._links[address]
            self._notify(f"Lost worker {name}. Its requests go to the {len(self._links):,} left, or wait for another.")
        except InputError as error:
            self._tell(f"{error} The run goes on without it.")
            return
        except ConnectionError as error:
            self._tell(str(error))
        del self._tending[address]

    async def _open(self, address: str, name: str) -> Link:
        try:
            return await Link.open(address, name, self._setup, self._tell)
        except OSError as error:
            raise ConnectionError(
                f"Cannot use worker {name}: {str(error) or 'no answer'}. This machine must be able to reach {address}."
            ) from None

    def _hang_up(self) -> None:
        if self._scheduler:
            self._scheduler.abort()
        self._scheduler = None

    def _tell(self, text: str) -> None:
        """Once, though every worker learns the same things about a model."""
        if text not in self._told:
            self._told.add(text)
            self._notify(text)


@dataclass
class _Remote:
    cluster: Cluster
    name: str

    async def complete(self, request: Request, pay: Payer) -> Reply:
        return await self.cluster.complete(self.name, request, pay)

    async def close(self) -> None:
        """Workers close their models when the driver leaves."""


def moving(models: Models) -> Models:
    """The pool's models, asked again when a worker is lost: from outside, so that the cap and rates apply again."""
    return lambda name: _Moving(models(name))


@dataclass
class _Moving:
    inner: Model

    async def complete(self, request: Request, pay: Payer) -> Reply:
        def pay_if_seen(bill: Bill) -> None:
            if bill.model != _UNSEEN.model:
                pay(bill)

        for _ in range(_MOST_MOVES):
            with suppress(WorkerLost):
                return await self.inner.complete(request, pay_if_seen)
        raise NegotiationError("worker", f"{_MOST_MOVES} workers in turn were lost while answering one request")

    async def close(self) -> None:
        await self.inner.close()
