"""What one model's requests can cost at most, and what they did cost."""

from collections.abc import Mapping
from functools import cache, partial

from msgspec.json import encode
from msgspec.structs import replace

from haggler.models.prices import price_of
from haggler.models.protocol import Bill, Request
from haggler.models.settings import Price

_TOOL_PREAMBLE = 800
"""Tokens that a provider may add to explain tools to its model."""


class Tariff:
    """The model's prices by tier, and what its bills have shown of charges beyond them."""

    def __init__(self, name: str, prices: Mapping[str, Price], *, batched: bool = False) -> None:
        self._price = cache(partial(price_of, name, prices))
        standard = self._price(None)
        self.free = standard is not None and not (standard.input or standard.output)
        self._batched = batched
        # OpenRouter adds a fee to what the user's own key is charged.
        self._markup = 1.05 if name.startswith("openrouter/") else 1.0
        self._excess = 0.0

    def ceiling(self, request: Request) -> float | None:
        """The most that the request can cost. None when the price is unknown."""
        if self.free:
            return 0.0
        listed = self._most(request, most_prompt_tokens(request), request.max_tokens)
        return None if listed is None else self._markup * listed + 2 * self._excess

    def priced(self, bill: Bill, request: Request, ceiling: float | None) -> Bill:
        """The bill with its cost, or else with its ceiling."""
        cost, tier = bill.cost, "batch" if self._batched else bill.tier
        prompt, output = bill.input_tokens, bill.output_tokens
        if prompt is not None and output is not None:
            # A reply that names no tier gets no discount, and pays for a dearer tier that was asked for.
            asked = _tier_asked(request)
            if cost is None and (price := self._price(tier or (None if asked == "flex" else asked))):
                cached = min(bill.cached_tokens or 0, prompt)
                cost = bill.fee + price.cost(prompt, output, cached, min(bill.written_tokens, prompt - cached))
            may_be_dearer = tier not in (None, "default") or bill.cost or bill.fee
            if cost and may_be_dearer and (listed := self._most(request, prompt, output)):
                self._markup = max(self._markup, cost / listed)
        if cost is None and self.free:
            cost = 0.0
        if cost and ceiling is not None and cost > ceiling:
            self._excess += max(0.0, cost - (self.ceiling(request) or 0.0))
        return replace(bill, cost=cost, ceiling=ceiling if cost is None else None, tier=tier)

    def _most(self, request: Request, prompt: int, output: int) -> float | None:
        # A request for the flex tier may be served, and charged, as a standard one.
        asked = "batch" if self._batched else _tier_asked(request)
        price = self._price(None if asked == "flex" else asked)
        if price is None:
            return None
        dearer = price.cache_write is None or price.cache_write > price.input
        return price.cost(prompt, output, 0, prompt if dearer else 0)


def most_prompt_tokens(request: Request) -> int:
    """No token is shorter than a byte, and the JSON around each turn is longer than a chat template's markers."""
    size = len(encode((request.system, request.turns, request.schema, request.tools, request.extra)))
    return size + _TOOL_PREAMBLE if request.tools else size


def _tier_asked(request: Request) -> str | None:
    if not request.extra:
        return None
    return "fast" if request.extra.get("speed") == "fast" else str(request.extra.get("service_tier") or "") or None
