"""Runs other people's code on daemon threads, so that it can hold up neither the run nor the process's exit.

Code that runs out of time is left to itself, and whatever it returns later is dropped.
"""

import asyncio
import inspect
import sys
import time
import traceback
import weakref
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any, NamedTuple

_BEAT_SECONDS = 0.1
_WAIT_STEPS = 10


class Returned(NamedTuple):
    """A failure travels as a value, since asyncio lets a `SystemExit` end the whole loop."""

    value: Any = None
    error: BaseException | None = None


class Stuck(Exception):
    """Time ran out. The message is the stack that the code was in."""


class Crowded(Exception):
    """Time ran out while the shared loop was blocked, perhaps by another negotiation. Take the turn again."""


class Loop:
    """An event loop on a thread. An agent's turns share one, since HTTP clients are tied to the first that they use."""

    def __init__(self) -> None:
        self.crowded = False
        self._loop = asyncio.new_event_loop()
        self._pulse = _Pulse(self._loop)
        self._thread = Thread(target=_spin, args=(self._loop,), daemon=True)
        self._thread.start()
        weakref.finalize(self, self._loop.call_soon_threadsafe, self._loop.stop)

    def wait(self, work: Awaitable[Any]) -> Any:
        """Runs `work` here, and blocks the calling thread until it is done."""
        answer = asyncio.run_coroutine_threadsafe(_caught(work), self._loop)
        try:
            value, error = answer.result()
        finally:
            answer.cancel()
        if error:
            raise error
        return value

    async def finish(self, work: Awaitable[Any], seconds: float | None) -> Returned:
        turn, blocked = _caught(work), self._pulse.blocked()
        if inspect.iscoroutine(work):  # Or a turn given up before it began warns that their code was never awaited.
            weakref.finalize(turn, work.close).atexit = False
        answer = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(turn, self._loop))
        try:
            return await _within(answer, seconds)
        except TimeoutError:
            self.crowded |= self._pulse.blocked() - blocked > (seconds or 0) / 10
            raise Stuck(_stack(self._thread) if getattr(turn, "cr_running", False) else _awaited(turn)) from None
        finally:
            answer.cancel()


class Worker:
    """One thread for all of a negotiation's calls, since some objects work only on the thread that made them."""

    def __init__(self, shared: Loop | None = None) -> None:
        self._shared = shared
        self._own: Loop | None = None
        self._jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._thread = Thread(target=_serve, args=(self._jobs,), daemon=True)
        self._thread.start()
        weakref.finalize(self, self._jobs.put, None)

    async def call(self, work: Callable[[], Any], seconds: float | None = None) -> Returned:
        """Calls sync or async `work` with the caller's context variables. Raises `Stuck`, or once `Crowded`."""
        job: Future[Returned] = Future()
        answer = asyncio.wrap_future(job)
        self._jobs.put(partial(copy_context().run, _answer, work, job))
        try:
            outcome = await _within(answer, seconds)
        except TimeoutError:
            raise Stuck(_stack(self._thread)) from None
        finally:
            answer.cancel()
        if not inspect.isawaitable(outcome.value):
            return outcome
        if self._shared is None or self._shared.crowded:
            self._own = self._own or Loop()
            return await self._own.finish(outcome.value, seconds)
        try:
            return await self._shared.finish(outcome.value, seconds)
        except Stuck:
            if self._shared.crowded:
                raise Crowded from None
            raise


class _Pulse:
    """Measures for how long a loop has been blocked, by how late a regular callback comes."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._last = 0.0, time.monotonic()
        loop.call_soon(self._beat)

    def blocked(self) -> float:
        total, then = self._last
        return total + max(0, time.monotonic() - then - 1.5 * _BEAT_SECONDS)

    def _beat(self) -> None:
        self._last = self.blocked(), time.monotonic()
        asyncio.get_running_loop().call_later(_BEAT_SECONDS, self._beat)


async def _within(answer: asyncio.Future[Returned], seconds: float | None) -> Returned:
    """Waits for `answer`, and raises `TimeoutError` without cancelling it."""
    # In steps, so that a stall of the run's own loop costs their code one step at most, however long it lasts.
    for _ in range(_WAIT_STEPS):
        await asyncio.wait([answer], timeout=seconds and seconds / _WAIT_STEPS)
        if answer.done():
            return answer.result()
    raise TimeoutError


def _serve(jobs: SimpleQueue[Callable[[], None] | None]) -> None:
    while job := jobs.get():
        job()
        del job  # Or it would keep the worker's owner, and so this thread, alive.


def _spin(loop: asyncio.AbstractEventLoop) -> None:
    while not loop.is_closed():
        with suppress(SystemExit):  # From a task that their code started.
            loop.run_forever()
            if given_up := [task for task in asyncio.all_tasks(loop) if task.cancelling()]:
                loop.run_until_complete(asyncio.wait(given_up))
            loop.close()


def _answer(work: Callable[[], Any], answer: Future[Returned]) -> None:
    if answer.set_running_or_notify_cancel():
        try:
            answer.set_result(Returned(work()))
        except BaseException as error:
            answer.set_result(Returned(error=error))


async def _caught(work: Awaitable[Any]) -> Returned:
    try:
        return Returned(await work)
    except BaseException as error:
        return Returned(error=error)


def _stack(thread: Thread) -> str:
    frame = sys._current_frames().get(thread.ident or 0)
    frames = traceback.extract_stack(frame) if frame else []
    ours = max((index for index, each in enumerate(frames) if each.filename == __file__), default=-1)
    return "".join(traceback.format_list(frames[ours + 1 :]))


def _awaited(waiting: Any) -> str:
    frames = []
    while inspect.iscoroutine(waiting := waiting.cr_await) and (frame := waiting.cr_frame):
        frames.append((frame, frame.f_lineno))
    return "".join(traceback.StackSummary.extract(frames).format())
