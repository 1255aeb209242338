"""Runs other people's code on daemon threads, so that it can hold up neither the run nor the process's exit."""

import asyncio
import ctypes
import inspect
import sys
import traceback
import weakref
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any, NamedTuple

_PING_SECONDS = 0.5


class Outcome(NamedTuple):
    """A failure travels as a value, since asyncio lets a `SystemExit` end the whole loop."""

    value: Any = None
    error: BaseException | None = None


class Stuck(Exception):
    """Time ran out. The message is the stack that the code was in."""


class Crowded(Exception):
    """Time ran out because other code was blocking the shared loop."""


class Worker:
    """One thread for all of a negotiation's calls, since some objects work only on the thread that made them."""

    def __init__(self) -> None:
        self._queue: SimpleQueue[tuple[Callable[[], Any], Future[Outcome]] | None] = SimpleQueue()
        self._thread = Thread(target=self._serve, args=(self._queue,), daemon=True)
        self._thread.start()
        weakref.finalize(self, self._queue.put, None)

    async def call(self, work: Callable[[], Any], seconds: float | None = None) -> Outcome:
        answer: Future[Outcome] = Future()
        answer.set_running_or_notify_cancel()
        self._queue.put((work, answer))
        try:
            return await asyncio.wait_for(asyncio.wrap_future(answer), seconds)
        except TimeoutError:
            raise Stuck(_stack(self._thread)) from None
        finally:
            if not answer.done():
                _interrupt(self._thread)

    @staticmethod
    def _serve(queue: "SimpleQueue[tuple[Callable[[], Any], Future[Outcome]] | None]") -> None:
        while job := queue.get():
            work, answer = job
            try:
                outcome = Outcome(work())
            except BaseException as error:
                outcome = Outcome(error=error)
            answer.set_result(outcome)
            del job, work, answer, outcome  # Or they would keep the worker's owner, and so this thread, alive.


class SharedLoop:
    """One loop for all of an agent's async turns, since HTTP clients are tied to the loop that first used them.

    Once it has been blocked until a turn ran out of time, each later turn gets a loop of its own.
    """

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = Thread(target=self._serve, args=(self._loop,), daemon=True)
        self._thread.start()
        self._blocked = False
        weakref.finalize(self, self._loop.call_soon_threadsafe, self._loop.stop)

    async def finish(self, work: Awaitable[Any], worker: Worker, seconds: float) -> Outcome:
        turn = _caught(work)
        if self._blocked:
            alone = await worker.call(lambda: asyncio.run(turn), seconds)
            return alone if alone.error else Outcome(*alone.value)
        answer = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(turn, self._loop))
        try:
            return await asyncio.wait_for(asyncio.shield(answer), seconds)
        except TimeoutError:
            if getattr(turn, "cr_running", False):
                self._blocked, stack = True, _stack(self._thread)
                _interrupt(self._thread)
                raise Stuck(stack) from None
            stack = _awaited(turn)
            if self._blocked or not await self._answers():
                self._blocked = True
                raise Crowded from None
            raise Stuck(stack) from None
        finally:
            answer.cancel()

    async def _answers(self) -> bool:
        ping: Future[None] = Future()
        self._loop.call_soon_threadsafe(ping.set_result, None)
        await asyncio.wait([asyncio.wrap_future(ping)], timeout=_PING_SECONDS)
        return ping.done() and not self._blocked

    @staticmethod
    def _serve(loop: asyncio.AbstractEventLoop) -> None:
        while not loop.is_closed():
            with suppress(SystemExit):  # From a task that their code started.
                loop.run_forever()
                loop.close()


async def _caught(work: Awaitable[Any]) -> Outcome:
    try:
        return Outcome(await work)
    except BaseException as error:
        return Outcome(error=error)


def _interrupt(thread: Thread) -> None:
    """Raises `SystemExit` in the thread when it next runs Python, so that it stops spinning, spending and printing."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit))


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
