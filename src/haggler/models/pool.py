"""All the models of one run."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, Self

from haggler.errors import InputError
from haggler.models.batch import queue
from haggler.models.batch.model import BatchedModel, FlexFirst
from haggler.models.batch.store import BatchStore, records_of
from haggler.models.cap import Cap
from haggler.models.endpoints import locate
from haggler.models.hosted import HostedModel
from haggler.models.meter import Books, Rates
from haggler.models.metered import MeteredModel
from haggler.models.prices import has_flex_tier, price_of
from haggler.models.protocol import Model
from haggler.models.settings import Price, ProviderSettings
from haggler.models.tariff import Tariff
from haggler.models.transport import Transport
lazy from haggler.models.local import LocalModel, prepare

Notify = Callable[[str], None]
Connect = Callable[[str, ProviderSettings, Notify], Model]

_FLEX_TIMEOUT = 900.0  # As OpenAI advises.


def half_price_route(name: str, providers: Mapping[str, ProviderSettings]) -> Literal["flex", "batch"] | None:
    """How a pool with `batch` first tries the model: at once, in batches of up to 24 hours, or (None) as usual."""
    provider = name.partition("/")[0]
    if provider == "openai" and providers.get(provider, ProviderSettings()).flex and has_flex_tier(name):
        return "flex"
    return "batch" if provider in ("openai", "anthropic") else None


def connect(name: str, settings: ProviderSettings, notify: Notify) -> Model:
    """The model as this process reaches it, with no thought for money or rates."""
    if not name.startswith("local/"):
        return HostedModel(name, settings, notify)
    options = settings.model_dump(include={"threads", "slots", "context", "cache"}, exclude_none=True)
    return LocalModel(prepare(name.removeprefix("local/")), name, **options)


class Pool:
    """Gives out models that share one cost cap, and one set of rates for each provider."""

    def __init__(
        self,
        providers: Mapping[str, ProviderSettings],
        prices: Mapping[str, Price],
        *,
        max_cost: float | None,
        spent: float,
        notify: Notify,
        connect: Connect = connect,
        batch: BatchStore | None = None,
    ) -> None:
        """`spent` is what earlier runs were billed or possibly billed. With `batch`, models go at half price."""
        self._batch = batch
        grace = 5 * queue.PACE if batch is not None and batch.load() else 0.0
        self._providers = providers
        self._prices = prices
        self._cap = None if max_cost is None else Cap(max_cost, spent, grace)
        self._notify = notify
        self._connect = connect
        self._rates: dict[str, Rates] = {}
        self._models: dict[str, Model] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        while self._models:
            await self._models.popitem()[1].close()

    def check(self, names: Iterable[str]) -> None:
        """Raises `InputError` for a model that cannot be used. Makes no call, but downloads local models."""
        local = []
        for name in dict.fromkeys(names):
            # Otherwise requests leave from other processes, which have their own keys and weights.
            if self._connect is connect or (self._batch is not None and half_price_route(name, self._providers)):
                if name.startswith("local/"):
                    local.append(name.removeprefix("local/"))
                else:
                    Transport(locate(name)[0], timeout=1)
            if self._cap:
                self._price(name)
        for name in local:
            prepare(name)

    def model(self, name: str) -> Model:
        if name not in self._models:
            self._price(name)
            self._models[name] = self._open(name)
        return self._models[name]

    def _open(self, name: str) -> Model:
        provider = name.partition("/")[0]
        settings = self._providers.get(provider) or ProviderSettings()
        route = self._batch is not None and half_price_route(name, self._providers)
        if self._batch is None or not route:
            return self._metered(name, settings)
        inner = BatchedModel(name, settings, self._notify, self._batch)
        account = self._account(Tariff(name, self._prices, batched=True), Rates(ProviderSettings()), head_start=0)
        batched = MeteredModel(name, inner, account, self._notify)
        if route == "batch" or records_of(self._batch, name):
            return batched
        if "timeout" not in settings.model_fields_set:
            settings = settings.model_copy(update={"timeout": _FLEX_TIMEOUT})
        return FlexFirst(name, self._metered(name, settings), batched, self._notify)

    def _metered(self, name: str, settings: ProviderSettings) -> MeteredModel:
        provider = name.partition("/")[0]
        rates = self._rates.setdefault(provider, Rates(settings))
        # These two are the likeliest to charge for more than they were sent.
        head_start = 120 if provider in ("service", "openrouter") else 10
        account = self._account(Tariff(name, self._prices), rates, head_start)
        return MeteredModel(name, self._connect(name, settings, self._notify), account, self._notify)

    def _account(self, tariff: Tariff, rates: Rates, head_start: float) -> Books:
        return Books(tariff, None if tariff.free else self._cap, rates, head_start)

    def _price(self, name: str) -> Price | None:
        price = price_of(name, self._prices)
        if price is None and self._cap:
            raise InputError(
                f"--max-cost needs the price of {name}, which is not known. Add it to the study, in dollars for a "
                f"million tokens:\n\nprices:\n  {json.dumps(name)}: {{input: 1.00, output: 4.00}}\n\n"
                f"or to the command: --set 'prices.{name}={{input: 1.00, output: 4.00}}'"
            )
        return price
