"""What runs on a worker: the models of each run, and the task that answers one request."""

import asyncio
import pickle
import traceback
import weakref
from collections.abc import Mapping, Sequence
from concurrent.futures import CancelledError
from functools import partial
from threading import Thread

lazy from distributed import get_worker, secede

from haggler.models.environment import load_environment
from haggler.models.pool import Pool, connect
from haggler.models.protocol import Model
from haggler.models.remote import RemoteResult, answer_prepaid
from haggler.models.settings import ProviderSettings

_open: dict[str, tuple[asyncio.AbstractEventLoop, dict[str, Model]]] = {}


class Lease:
    """Keeps a run's models open. It is a Dask actor, so it goes when its driver does, and is never made again."""

    def __init__(self, key: str, topic: str, names: Sequence[str], providers: Mapping[str, ProviderSettings]) -> None:
        notify = partial(get_worker().log_event, topic)
        load_environment()
        Pool(providers, {}, max_cost=None, spent=0.0, notify=notify).check(names)
        settings = {name: providers.get(name.partition("/")[0]) or ProviderSettings() for name in names}
        models = {name: connect(name, settings[name], notify) for name in names}
        loop = asyncio.new_event_loop()
        _open[key] = loop, models
        Thread(target=_serve, args=(key,), daemon=True).start()
        weakref.finalize(self, loop.call_soon_threadsafe, loop.stop)


def model_call(key: str, name: str, request: bytes) -> RemoteResult | Exception | None:
    """None means that the lease has ended, so a task that is run again pays nothing."""
    # So that waiting takes none of the worker's `--nthreads`.
    secede()  # type: ignore[no-untyped-call]
    if not (opened := _open.get(key)):
        return None
    loop, models = opened
    try:
        return asyncio.run_coroutine_threadsafe(answer_prepaid(models[name], pickle.loads(request)), loop).result()
    except CancelledError:
        return None
    except Exception:  # Only our own errors are sure to survive pickling.
        return RuntimeError(traceback.format_exc())


def _serve(key: str) -> None:
    loop, models = _open[key]
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        loop.run_forever()
        del _open[key]
        runner.run(_close(models))


async def _close(models: dict[str, Model]) -> None:
    calls = asyncio.all_tasks() - {asyncio.current_task()}
    for call in calls:
        call.cancel()
    await asyncio.gather(*calls, return_exceptions=True)
    while models:
        await models.popitem()[1].close()
