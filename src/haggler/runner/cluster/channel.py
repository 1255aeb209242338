"""What the driver and a worker say to each other, over one Dask connection that lasts as long as the run.

Requests are not Dask tasks: a task takes a thread and a trip through the scheduler, and outlives a killed driver.
"""

import asyncio
import pickle
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct

from haggler.errors import InputError
from haggler.models.protocol import Bill, Reply, Request
from haggler.models.settings import ProviderSettings

OPERATION = "haggler"
CONNECT_SECONDS = 3.0


class Setup(Struct):
    """The driver's first message. The worker answers `Ready`."""

    models: Sequence[str]
    providers: Mapping[str, ProviderSettings]


class Ready(Struct):
    problem: str | None


class Ask(Struct):
    number: int
    model: str
    request: Request


class Cancel(Struct):
    number: int


class Done(Struct):
    """The one answer to each `Ask`. Bills travel with errors too."""

    number: int
    bills: list[Bill]
    result: Reply | Exception | None
    """None when cancelled."""


class Notice(Struct):
    text: str


class Goodbye(Struct):
    """The driver's last message. The worker hangs up once it has sent every bill and closed its models."""


Message = Setup | Ready | Ask | Cancel | Done | Notice | Goodbye


class Channel:
    """Messages sent in one turn of the event loop travel together."""

    def __init__(self, comm: Any) -> None:
        self._comm = comm
        self._outbox: list[bytes] = []
        self._writing: asyncio.Task[None] | None = None

    def send(self, message: Message) -> None:
        self._outbox.append(pickle.dumps(message, protocol=5))
        self._writing = self._writing or asyncio.create_task(self._write())

    async def messages(self) -> AsyncIterator[Message]:
        """Ends when the connection does."""
        with suppress(OSError):
            while True:
                for data in await self._comm.read():
                    yield pickle.loads(data)

    async def close(self) -> None:
        if self._writing:
            await self._writing
        await self._comm.close()

    async def _write(self) -> None:
        while self._outbox:
            batch, self._outbox = self._outbox, []
            with suppress(OSError):  # The reader meets the same end, and acts on it.
                await self._comm.write(batch)
        self._writing = None


async def dial(address: str) -> Any:
    """A connection to a scheduler or a worker, with TLS as Dask's own configuration sets it."""
    try:
        from distributed.comm.core import connect
        from distributed.security import Security
    except ImportError:
        raise InputError(
            "--cluster needs Dask. Install the `cluster` extra: `uv sync --extra cluster` in a clone, or else "
            "`pip install 'haggler[cluster]'`."
        ) from None
    options = Security().get_connection_args("client")  # type: ignore[no-untyped-call]
    # Dask's own limit leaves out the handshake, which a server of another kind never answers.
    async with asyncio.timeout(2 * CONNECT_SECONDS):
        return await connect(address, timeout=CONNECT_SECONDS, **options)  # type: ignore[no-untyped-call]


async def call(comm: Any, operation: str, **arguments: Any) -> Any:
    from distributed.core import send_recv

    return await send_recv(comm, op=operation, **arguments)
