"""Dollars for a million tokens: from promptwire.toml, else from genai-prices."""

import math
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct

from promptwire.model.history import Record
from promptwire.plan.config import Config
from promptwire.wire.hosts import provider_of

MILLION = 1_000_000
_FIELDS = ("input", "output", "cache_read", "cache_write")


class Price(Struct, frozen=True):
    input: float
    output: float
    cache_read: float
    cache_write: float
    long_cache_write: float  # for a cache that lives an hour


class Prices:
    def __init__(self, config: Config | None = None) -> None:
        """Raises PromptwireError for a fault in the config's `[prices]`."""
        self._own = _configured(config) if config else {}
        self._listed: dict[tuple[str, str, int], Any] = {}

    def of(self, record: Record, prompt_tokens: int, listed: bool = True) -> Price | None:
        """The price at the request's time and size. Without `listed`, only the user's own prices count."""
        if own := self._own.get(record.model) or self._own.get("*"):
            return own
        if not listed:
            return None
        # Some providers' prices change with the hour of the day.
        key = record.model, record.host, int(record.time // 1800)
        if key not in self._listed:
            self._listed[key] = _look_up(record)
        rates = self._listed[key]

        def rate(name: str) -> float | None:
            return _at_size(getattr(rates, f"{name}_mtok", None), prompt_tokens)

        base = rate("input")
        if base is None:
            return None
        read, write = rate("cache_read"), rate("cache_write") or base
        return Price(base, rate("output") or 0, base if read is None else read, write, rate("cache_write_1h") or write)


def _at_size(rate: Any, prompt_tokens: int) -> float | None:
    if not hasattr(rate, "tiers"):
        return None if rate is None else float(rate)
    return float(next((tier.price for tier in reversed(rate.tiers) if prompt_tokens > tier.start), rate.base))


def _look_up(record: Record) -> Any:
    from genai_prices import Usage, calc_price

    provider = provider_of(record.host)
    when = datetime.fromtimestamp(record.time, UTC)
    # A gateway's name for a model is often its maker's, with a prefix.
    attempts = [(record.model, provider.name)] if provider else []
    for model, provider_id in [*attempts, (record.model, None), (record.model.rpartition("/")[2], None)]:
        with suppress(LookupError, ValueError):
            return calc_price(Usage(), model, provider_id=provider_id, genai_request_timestamp=when).model_price
    return None


def _configured(config: Config) -> dict[str, Price]:
    prices, models = {}, config.top.table("prices")
    for model, given in models.value.items():
        if not isinstance(given, dict) or any(isinstance(value, dict) for value in given.values()):
            fix = 'write a table for each model with its name in quotes, as in [prices."gpt-4.1"]'
            raise models.error(f"`{model}` is not a model's prices", fix, model)
        table = models.table(model)
        table.allow(*_FIELDS)
        for name, value in {"input": None, **given}.items():
            if not isinstance(value, int | float) or isinstance(value, bool) or not 0 <= value < math.inf:
                raise table.error(f"`{name}` must be a number", "give dollars for a million tokens", name)
        write: Any = given.get("cache_write", given["input"])
        read: Any = given.get("cache_read", given["input"])
        prices[model] = Price(given["input"], given.get("output", 0), read, write, write)
    return prices
