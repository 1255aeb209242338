"""What stays with the run wherever a request is sent from: rates, the cap, prices and retries that cost money."""

import asyncio
from collections.abc import Callable

from msgspec.json import encode
from msgspec.structs import replace

from haggler.errors import NegotiationError
from haggler.models.cap import Cap
from haggler.models.pacing import Rate
from haggler.models.protocol import Bill, Model, Payer, Reply, Request
from haggler.models.settings import Price, ProviderSettings

MORE_ROOM = 2
BLANK_RETRIES = 4


class Rates:
    """One provider's allowances, shared by its models."""

    def __init__(self, settings: ProviderSettings) -> None:
        self.requests = Rate(settings.requests_per_minute) if settings.requests_per_minute else None
        self.tokens = Rate(settings.tokens_per_minute) if settings.tokens_per_minute else None


class MeteredModel:
    def __init__(
        self, name: str, inner: Model, price: Price | None, cap: Cap | None, rates: Rates, notify: Callable[[str], None]
    ) -> None:
        self._name = name
        self._inner = inner
        self._price = price
        self._cap = cap if price and (price.input or price.output) else None
        self._rates = rates
        self._notify = notify
        self._room = 0
        self._excess = 0.0
        self._first_bill: asyncio.Future[None] | None = None

    async def complete(self, request: Request, pay: Payer) -> Reply:
        if request.max_tokens < self._room:
            request = replace(request, max_tokens=self._room)
        cuts = blanks = 0
        while True:
            try:
                reply = await self._call(request, pay)
            except NegotiationError as error:
                if error.kind == "output_limit" and cuts < MORE_ROOM:
                    cuts += 1
                    request = replace(request, max_tokens=max(4 * request.max_tokens, 2048))
                elif error.kind == "empty" and blanks < BLANK_RETRIES:
                    blanks += 1
                    # The same seed mends a passing fault without changing the sample. If it does not, it is the cause.
                    if blanks > 2 and request.seed is not None:
                        request = replace(request, seed=(request.seed + 1) % 2**31)
                else:
                    raise
            else:
                if cuts and not self._room:
                    # Only the first step is kept, or each long reply would raise the limit further.
                    self._room = request.max_tokens
                    self._notify(f"{self._name} ran out of room to answer, so it now gets {self._room} output tokens.")
                return reply

    async def close(self) -> None:
        await self._inner.close()

    async def _call(self, request: Request, pay: Payer) -> Reply:
        cap, price, tokens = self._cap, self._price, self._rates.tokens
        prompt = _most_prompt_tokens(request) if cap or tokens else 0
        expected = prompt / 4 + request.max_tokens
        most = reserved = cost = 0.0

        def settle(bill: Bill) -> None:
            nonlocal cost
            bill = self._priced(bill)
            cost += reserved if bill.cost is None else bill.cost
            if tokens and bill.input_tokens is not None and bill.output_tokens is not None:
                tokens.correct(bill.input_tokens + bill.output_tokens - expected)
            pay(bill)

        if cap and price:
            await self._after_first_bill()
            most = max(price.cost(prompt, request.max_tokens), price.cost(prompt, request.max_tokens, written=prompt))
            reserved = most + 2 * self._excess
            await cap.reserve(reserved)
        try:
            if tokens:
                await tokens.take(expected)
            if self._rates.requests:
                await self._rates.requests.take(1)
            return await self._inner.complete(request, settle)
        finally:
            if cap:
                if cost != reserved:
                    self._excess = max(self._excess, cost - most)
                cap.settle(reserved, cost)
                if self._first_bill and not self._first_bill.done():
                    self._first_bill.set_result(None)

    async def _after_first_bill(self) -> None:
        """A service may add a prompt of its own. One call goes ahead of the rest to show how much that costs."""
        if self._first_bill is None:
            self._first_bill = asyncio.get_running_loop().create_future()
        elif not self._first_bill.done():
            await asyncio.wait([self._first_bill], timeout=10)

    def _priced(self, bill: Bill) -> Bill:
        cost, price = bill.cost, self._price
        if cost is None and price:
            if bill.input_tokens is not None and bill.output_tokens is not None:
                cached = min(bill.cached_tokens or 0, bill.input_tokens)
                written = min(getattr(bill, "written_tokens", 0), bill.input_tokens - cached)
                cost = price.cost(bill.input_tokens, bill.output_tokens, cached, written)
            elif not (price.input or price.output):
                cost = 0.0
        return Bill(
            model=bill.model,
            input_tokens=bill.input_tokens,
            cached_tokens=bill.cached_tokens,
            output_tokens=bill.output_tokens,
            cost=cost,
            seconds=bill.seconds,
            settings=bill.settings,
        )


def _most_prompt_tokens(request: Request) -> int:
    """No token is shorter than a byte, and the JSON around each turn is longer than a chat template's markers."""
    return len(encode((request.system, request.turns, request.schema, request.extra)))
