"""A model behind an HTTP endpoint: adaptation, retries and the endpoint's window. Prices are not its concern."""

import asyncio
import random
import re
from collections.abc import Callable
from time import monotonic
from weakref import WeakValueDictionary

from msgspec import DecodeError

from haggler.errors import RunStopped
from haggler.models.adaptation import Adapter, AxisRefused, Draft
from haggler.models.endpoints import Endpoint, locate
from haggler.models.failures import Cause, Failure, diagnose, refuses_tools
from haggler.models.pacing import Window
from haggler.models.patience import LONGEST_WAIT, PATIENCE, Patience
from haggler.models.protocol import Bill, Payer, Reply, Request
from haggler.models.replies import bill_of, reply_of
from haggler.models.settings import ProviderSettings
from haggler.models.transport import Transport
from haggler.models.wire.protocol import Completion, Wire

PROBE_PAUSES = (1.0, 2.0)
"""Seconds before each lone request that tries whether an account is really empty."""


class FlexUnavailable(RunStopped):
    """The flex tier is refused, or has no capacity."""


class _Link:
    """What the models of one endpoint share."""

    def __init__(self, endpoint: Endpoint, settings: ProviderSettings) -> None:
        self.transport = Transport(endpoint, settings.timeout)
        # Ollama queues what it cannot serve, and time-outs are a slow way to find its limit.
        self.window = Window(settings.concurrency or (4 if endpoint.format == "ollama" else None))
        self.users = 0


_links: WeakValueDictionary[object, _Link] = WeakValueDictionary()


class HostedModel:
    def __init__(self, name: str, settings: ProviderSettings, notify: Callable[[str], None]) -> None:
        self._name = name
        self._settings = settings
        self._endpoint, model = locate(name)
        self._adapter = Adapter(name, self._endpoint, model, settings, notify)
        self._patience = Patience(name, self._endpoint, settings)
        self._link: _Link | None = None
        self._probes = 0
        self._no_flex = False

    async def complete(self, request: Request, pay: Payer) -> Reply:
        failures = 0.0
        self._patience.calls += 1
        try:
            while True:
                draft = self._adapter.write(request)
                try:
                    completion = await self._attempt(request, draft, pay)
                except Failure as caught:
                    failure = caught
                else:
                    if completion is None:
                        continue
                    self._patience.answered()
                    return reply_of(completion, request, self._name)
                # Outside the handler, so that no traceback holds the server's raw words.
                if self._adapt(failure, request, draft, failures):
                    continue
                # Being refused while the window finds the limit says little about this request.
                failures += 0.25 if failure.cause is Cause.OVERLOAD or failure.doubtful else 1
                self._patience.give_up_if_hopeless(failure, failures)
                await asyncio.sleep((failure.wait or 0) + min(0.05 * 2**failures, 8) * random.uniform(0.5, 1))
        finally:
            self._patience.calls -= 1

    async def close(self) -> None:
        link, self._link = self._link, None
        if link:
            link.users -= 1
            if not link.users:
                await link.transport.close()

    def _join(self) -> _Link:
        key = (asyncio.get_running_loop(), self._endpoint, self._settings)
        link = _links.get(key)
        if link is None or not link.users:
            link = _links[key] = _Link(self._endpoint, self._settings)
        link.users += 1
        self._link = link
        return link

    async def _attempt(self, request: Request, draft: Draft, pay: Payer) -> Completion | None:
        """Sends the request once. None means that it has to be written again, at no cost."""
        link = self._link or self._join()
        window = link.window
        number = await window.enter()
        try:
            self._raise_if_stopped(request)
            if draft.lessons != self._adapter.lessons:
                return None
            await pay.reserve(self._name, None)
            started, answers = monotonic(), window.answers
            completion, free = None, True
            try:
                self._raise_if_stopped(request)
                free = False
                completion = self._read(await link.transport.post(draft.wire.route, draft.body), draft.wire, request)
            except Failure as failure:
                free = failure.free
                self._slow_down(window, number, failure, window.answers - answers)
                raise
            finally:
                seconds = monotonic() - started
                pay.settle(self._bill(completion, free, seconds, draft.settings))
            self._probes = 0
            window.answered(number, late=2 * seconds > self._settings.timeout)
            return completion
        finally:
            window.leave()

    def _raise_if_stopped(self, request: Request) -> None:
        if self._no_flex and _wants_flex(request):
            raise FlexUnavailable(f"{self._name} has no flex tier at present. Take service_tier out of extra, or wait.")
        if self._patience.stopped:
            raise RunStopped(self._patience.stopped)

    def _bill(self, completion: Completion | None, free: bool, seconds: float, settings: str) -> Bill:
        if completion:
            return bill_of(completion, self._name, seconds, settings)
        return Bill(model=self._name, answered=False, cost=0.0 if free else None, seconds=seconds, settings=settings)

    def _slow_down(self, window: Window, number: int, failure: Failure, answers: int) -> None:
        wait = failure.wait or 0
        if failure.cause is Cause.TIMEOUT:
            window.refused(number, None, served=answers)
        elif failure.cause is Cause.OVERLOAD:
            window.refused(number, None if wait > LONGEST_WAIT else failure.wait)
        elif failure.doubtful and (wait > PATIENCE or window.is_current(number)):
            if wait > PATIENCE or self._probes == len(PROBE_PAUSES):
                failure.doubtful = False
            else:
                window.probe(max(wait, PROBE_PAUSES[self._probes]))
                self._probes += 1

    def _read(self, data: bytes, wire: Wire, request: Request) -> Completion:
        # A short key is a placeholder such as "none" or "EMPTY", which is also a word.
        if len(key := self._endpoint.key) >= 8:
            data = data.replace(key.encode(), b"[key]")
        try:
            completion = wire.read(data, request)
        except DecodeError, UnicodeDecodeError, RecursionError:
            completion = None
        if completion is None:
            raise diagnose(200, data)
        return completion

    def _adapt(self, failure: Failure, request: Request, draft: Draft, failures: float) -> bool:
        """Whether the request can now be written in a way that the model may take."""
        if self._adapter.reroute(failure, draft):
            return True
        if request.tools and refuses_tools(failure):
            raise self._patience.stop("it takes no tools. Set `moves: text` for it, or choose another model", failure)
        if _wants_flex(request) and self._lacks_flex(failure, failures):
            self._no_flex = True
            self._raise_if_stopped(request)
        if failure.cause is Cause.NOT_FOUND and draft.wire.route == "/responses":
            reason = "it asks for the Responses route, but Haggler cannot use it there either. Choose another model"
            raise self._patience.stop(reason, failure)
        try:
            return failure.cause is Cause.REQUEST and self._adapter.learn(failure.blame, request, draft)
        except AxisRefused as refusal:
            reason = f"it refuses {refusal}, which the study varies. Take that value out or choose another model"
        raise self._patience.stop(reason, failure)

    def _lacks_flex(self, failure: Failure, failures: float) -> bool:
        if failure.cause is Cause.OVERLOAD and re.search("resource.{0,20}unavailable|capacity|flex", failure.blame):
            return self._patience.wearing_thin(failures)
        return failure.cause is Cause.REQUEST and bool(re.search("service.tier|flex", failure.blame))


def _wants_flex(request: Request) -> bool:
    return request.extra is not None and request.extra.get("service_tier") == "flex"
