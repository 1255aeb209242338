"""A worker's side. Its models live as long as the driver's connection, so even a killed driver leaves nothing."""

import asyncio
import traceback
from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import partial
from typing import Any

from dotenv import load_dotenv

from haggler.errors import HagglerError
from haggler.models.pool import Pool, connect
from haggler.models.protocol import Bill, Model, Reply
from haggler.models.settings import ProviderSettings
from haggler.runner.cluster.channel import OPERATION, Ask, Cancel, Channel, Done, Goodbye, Notice, Ready, Setup


def install(dask_worker: Any) -> None:
    dask_worker.handlers[OPERATION] = serve


async def serve(comm: Any) -> None:
    """Runs on the worker's event loop, so the number of its threads limits nothing."""
    channel = Channel(comm)
    models: dict[str, Model] = {}
    asked: dict[int, asyncio.Task[Reply]] = {}

    def answer(number: int, bills: list[Bill], task: asyncio.Task[Reply]) -> None:
        del asked[number]
        channel.send(Done(number, bills, _result(task)))

    async def cancel_all() -> None:
        for task in asked.values():
            task.cancel()
        if asked:
            await asyncio.wait(asked.values())

    async with AsyncExitStack() as ending:
        ending.push_async_callback(channel.close)
        opened = await ending.enter_async_context(AsyncExitStack())
        ending.push_async_callback(cancel_all)
        async for message in channel.messages():
            match message:
                case Ask(number, model, request):
                    bills: list[Bill] = []
                    asked[number] = asyncio.create_task(models[model].complete(request, bills.append))
                    asked[number].add_done_callback(partial(answer, number, bills))
                case Cancel(number) if number in asked:
                    asked[number].cancel()
                case Setup():
                    try:
                        # On a thread, since a download would silence the worker's heartbeat.
                        models = await asyncio.to_thread(_open, message, lambda text: channel.send(Notice(text)))
                    except HagglerError as error:
                        channel.send(Ready(str(error)))
                        return
                    for each in models.values():
                        opened.push_async_callback(each.close)
                    channel.send(Ready(None))
                case Goodbye():
                    return


def _open(setup: Setup, notify: Callable[[str], None]) -> dict[str, Model]:
    load_dotenv(".env")
    Pool(setup.providers, {}, max_cost=None, spent=0.0, notify=notify).check(setup.models)
    return {
        name: connect(name, setup.providers.get(name.partition("/")[0]) or ProviderSettings(), notify)
        for name in setup.models
    }


def _result(task: asyncio.Task[Reply]) -> Reply | Exception | None:
    if task.cancelled():
        return None
    if (error := task.exception()) is None:
        return task.result()
    # Only our own errors are sure to survive pickling.
    return error if isinstance(error, HagglerError) else RuntimeError("".join(traceback.format_exception(error)))
