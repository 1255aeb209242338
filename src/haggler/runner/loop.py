"""Runs a coroutine from ordinary code, in a notebook too."""

import asyncio
import gc
import sys
from collections.abc import Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any

if sys.platform == "win32":
    from asyncio import run
else:
    from uvloop import run


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Hundreds of live transcripts make each collection slow, and play leaves few cycles."""
    usual = gc.get_threshold()
    gc.set_threshold(50_000, 20, 100)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@_collecting_seldom()
def wait_for(work: Coroutine[Any, Any, None]) -> None:
    """Ctrl-C cancels `work`, lets it wind down, and is then raised."""
    started: Future[asyncio.Task[None]] = Future()

    async def main() -> None:
        started.set_result(task := asyncio.ensure_future(work))
        await task

    # On a thread of its own, because a notebook's thread already runs a loop.
    with ThreadPoolExecutor(1) as thread:
        finished = thread.submit(run, main())
        try:
            while wait([finished], timeout=0.2).not_done:  # Windows delivers Ctrl-C only between waits.
                pass
        except KeyboardInterrupt:
            if not finished.done():
                task = started.result()
                task.get_loop().call_soon_threadsafe(task.cancel)
            raise
    finished.result()
