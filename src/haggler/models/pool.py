"""All the models of one run."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Self

from haggler.errors import InputError
from haggler.models.cap import Cap
from haggler.models.endpoints import locate
from haggler.models.hosted import HostedModel
from haggler.models.metered import MeteredModel, Rates
from haggler.models.prices import price_of
from haggler.models.protocol import Model
from haggler.models.settings import Price, ProviderSettings
from haggler.models.transport import Transport

Notify = Callable[[str], None]
Connect = Callable[[str, ProviderSettings, Notify], Model]


def connect(name: str, settings: ProviderSettings, notify: Notify) -> Model:
    """The model as this process reaches it, with no thought for money or rates."""
    if not name.startswith("local/"):
        return HostedModel(name, settings, notify)
    from haggler.models.local import LocalModel, prepare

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
    ) -> None:
        self._providers = providers
        self._prices = prices
        self._cap = None if max_cost is None else Cap(max_cost, spent)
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
            if self._connect is connect:
                if name.startswith("local/"):
                    local.append(name.removeprefix("local/"))
                else:
                    Transport(locate(name)[0], timeout=1)
            if self._cap:
                self._price(name)
        for name in local:
            from haggler.models.local import prepare

            prepare(name)

    def model(self, name: str) -> Model:
        if name not in self._models:
            provider = name.partition("/")[0]
            settings = self._providers.get(provider) or ProviderSettings()
            rates = self._rates.setdefault(provider, Rates(settings))
            price = self._price(name)
            inner = self._connect(name, settings, self._notify)
            self._models[name] = MeteredModel(name, inner, price, self._cap, rates, self._notify)
        return self._models[name]

    def _price(self, name: str) -> Price | None:
        price = price_of(name, self._prices)
        if price is None and self._cap:
            raise InputError(
                f"--max-cost needs the price of {name}, which is not known. Add it to the study, in dollars for a "
                f"million tokens:\n\nprices:\n  {json.dumps(name)}: {{input: 1.00, output: 4.00}}\n\n"
                f"or to the command: --set 'prices.{name}={{input: 1.00, output: 4.00}}'"
            )
        return price
