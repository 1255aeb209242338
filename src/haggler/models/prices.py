"""What a model costs: by the study's own table, or else by the one that genai-prices bundles."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import cache
from typing import Any

lazy from genai_prices.data import providers

from haggler.models.settings import Price

_FREE = Price(input=0, output=0)
_TABLE_IDS = {"gemini": "google", "xai": "x-ai"}
_RELEASE = re.compile(r"-(?:\d{4}-\d\d-\d\d|\d{8}|latest)$")
_COLUMNS = {
    "input": "input_mtok",
    "output": "output_mtok",
    "cached": "cache_read_mtok",
    "cache_write": "cache_write_mtok",
}
# For a tier that the table does not list.
_USUAL_FACTORS = {
    (provider, tier): factor
    for provider in ("openai", "azure", "gemini")
    for tier, factor in {"flex": 0.5, "batch": 0.5, "priority": 2.0, "fast": 2.0}.items()
} | {("anthropic", "batch"): 0.5, ("anthropic", "fast"): 6.0}


class _Stepped(Price):
    """A price that gives way to another for the whole request once the prompt is long."""

    above: int
    then: Price

    def cost(self, input_tokens: float, output_tokens: float, cached: float = 0, written: float = 0) -> float:
        cost = self.then.cost if input_tokens > self.above else super().cost
        return cost(input_tokens, output_tokens, cached, written)


def price_of(model: str, prices: Mapping[str, Price], tier: str | None = None) -> Price | None:
    """The price at a tier such as `flex`, `priority` or `batch`, or else the standard one. None when unknown."""
    standard = prices.get(model) or _listed_price(model, None)
    if standard is None or tier is None:
        return standard
    listed, special = _listed_price(model, None), _listed_price(model, tier)
    if listed and special and special != listed:
        return _scaled(standard, special.output / listed.output) if model in prices and listed.output else special
    return _scaled(standard, _USUAL_FACTORS.get((model.partition("/")[0], tier), 1.0))


def has_flex_tier(model: str) -> bool:
    """Whether the table lists a flex tier for the model that costs no more than a batch."""
    flex, standard = _listed_price(model, "flex"), _listed_price(model, None)
    return bool(flex and standard and flex.input <= standard.input / 2 and flex.output <= standard.output / 2)


def _listed_price(model: str, tier: str | None) -> Price | None:
    provider, _, name = model.partition("/")
    # Ollama passes models tagged "cloud" on to a paid service.
    if provider == "local" or (provider == "ollama" and not name.endswith(("-cloud", ":cloud"))):
        return _FREE
    if provider in ("service", "vllm"):
        return None
    return _listed(_TABLE_IDS.get(provider, provider), name.lower(), tier)


def _scaled(price: Price, factor: float) -> Price:
    changed: dict[str, Any] = {field: factor * rate for field in _COLUMNS if (rate := getattr(price, field))}
    if isinstance(price, _Stepped):
        changed["then"] = _scaled(price.then, factor)
    return price.model_copy(update=changed)


@cache
def _listed(provider_id: str, name: str, tier: str | None) -> Price | None:
    provider = next((each for each in providers if each.id == provider_id), None)
    model = provider and provider.find_model(name, all_providers=providers)
    # The table also matches by prefix, which would give a new model the price of an older one.
    if not model or not {name, _RELEASE.sub("", name)} & {model.id.lower(), *_aliases(model.match)}:
        return None
    # Where the price depends on the hour, the day's highest stands.
    context: Any = tier and {"service_tier": tier, "processing": tier, "speed": tier}
    now = datetime.now(UTC)
    day = [_convert(model.get_prices(now.replace(hour=hour), context)) for hour in range(24)]
    return max(filter(None, day), key=lambda price: price.input + price.output, default=None)


def _aliases(clause: Any) -> Iterator[str]:
    """The names that a matching rule spells out."""
    for kind in ("equals", "starts_with", "contains"):
        if hasattr(clause, kind):
            yield getattr(clause, kind).lower()
    for part in getattr(clause, "or_", ()):
        yield from _aliases(part)


def _convert(listed: Any, prompt: int = 0) -> Price | None:
    """The price for prompts longer than `prompt` tokens."""
    rates: dict[str, float] = {}
    later: list[int] = []
    for field, column in _COLUMNS.items():
        rate = getattr(listed, column)
        if hasattr(rate, "tiers"):
            later += [tier.start for tier in rate.tiers if tier.start > prompt]
            rate = [rate.base, *(tier.price for tier in rate.tiers if tier.start <= prompt)][-1]
        if rate is not None:
            rates[field] = float(rate)
    if "input" not in rates or "output" not in rates or listed.requests_kcount:
        return None
    rates.setdefault("cache_write", rates["input"])
    if later and (then := _convert(listed, min(later))):
        return _Stepped(**rates, above=min(later), then=then)
    return Price(**rates)
