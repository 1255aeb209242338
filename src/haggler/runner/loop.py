"""Runs a coroutine from ordinary code, in a notebook too."""

import asyncio
import gc
import signal
import sys
import threading
from collections.abc import Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from time import monotonic
from typing import Any

if sys.platform == "win32":
    from asyncio import run
else:
    from uvloop import run

WIND_DOWN_SECONDS = 10.0
"""How long after one Ctrl-C another is ignored."""


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Hundreds of live transcripts make each collection slow, and play leaves few cycles."""
    usual = gc.get_threshold()
    gc.set_threshold(50_000, 20, 100)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@contextmanager
def _one_ctrl_c() -> Iterator[None]:
    """A second Ctrl-C would have the caller close the store while the loop's thread still writes to it."""
    usual = signal.getsignal(signal.SIGINT)
    if usual is not signal.default_int_handler or threading.current_thread() is not threading.main_thread():
        yield
        return
    deaf_until = 0.0

    def interrupt(*_: object) -> None:
        nonlocal deaf_until
        if monotonic() >= deaf_until:
            deaf_until = monotonic() + WIND_DOWN_SECONDS
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


@_collecting_seldom()
@_one_ctrl_c()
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
