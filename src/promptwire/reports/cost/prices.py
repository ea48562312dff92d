"""Dollars for a million tokens: from promptwire.toml, else from genai-prices."""

import math
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct

from promptwire.model.history import Record
from promptwire.model.request import Usage
from promptwire.plan.config import Config
from promptwire.wire.hosts import provider_of

MILLION = 1_000_000
_FIELDS = ("input", "output", "cache_read", "cache_write")
# Times the standard price, as each provider documents it, for models whose tiers genai-prices does not list.
_TIER_FACTORS = {
    ("openai", "flex"): 0.5,
    ("google", "flex"): 0.5,
    ("google", "priority"): 1.8,
    ("groq", "flex"): 1.0,
}


class Price(Struct, frozen=True):
    input: float
    output: float
    cache_read: float
    cache_write: float
    long_cache_write: float  # for a cache that lives an hour

    def of_prompt(self, usage: Usage, long_write: float, first: float) -> float:
        """Dollars for the first tokens of a prompt: those read from the cache, those written to it, then the rest."""
        read = min(first, usage.cache_read)
        written = min(first - read, usage.cache_write)
        long = min(written, long_write)
        cached = read * self.cache_read + long * self.long_cache_write + (written - long) * self.cache_write
        return (cached + (first - read - written) * self.input) / MILLION


class Prices:
    def __init__(self, config: Config | None = None) -> None:
        """Raises PromptwireError for a fault in the config's `[prices]`."""
        self._own = _configured(config) if config else {}
        self._listed: dict[tuple[object, ...], tuple[Any, float]] = {}

    def of(
        self, record: Record, prompt_tokens: int, listed: bool = True, served: str = "", tier: str = ""
    ) -> Price | None:
        """The price at the request's time and size. Without `listed`, only the user's own prices count.

        `served` is the model that the reply names. On Azure, the request names only a deployment.
        """
        models = tuple(filter(None, (served, record.model)))
        names = [*(f"{model}:{tier}" for model in models if tier), *models, "*"]
        if own := next(filter(None, map(self._own.get, names)), None):
            return own
        if not listed:
            return None
        # Some providers' prices change with the hour of the day.
        key = models, tier, record.host, int(record.time // 1800)
        if key not in self._listed:
            self._listed[key] = _look_up(record, models, tier)
        rates, factor = self._listed[key]

        def rate(name: str) -> float | None:
            found = _at_size(getattr(rates, f"{name}_mtok", None), prompt_tokens)
            return found and found * factor

        base = rate("input")
        if base is None:
            return None
        read, write = rate("cache_read"), rate("cache_write") or base
        return Price(base, rate("output") or 0, base if read is None else read, write, rate("cache_write_1h") or write)


def _at_size(rate: Any, prompt_tokens: int) -> float | None:
    if not hasattr(rate, "tiers"):
        return None if rate is None else float(rate)
    return float(next((tier.price for tier in reversed(rate.tiers) if prompt_tokens > tier.start), rate.base))


def _look_up(record: Record, models: tuple[str, ...], tier: str) -> tuple[Any, float]:
    """The listed rates, or None, and what to multiply them by."""
    import genai_prices

    provider = provider_of(record.host)
    when = datetime.fromtimestamp(record.time, UTC)
    attempts: list[tuple[str, str | None]] = [(model, provider.name) for model in models] if provider else []
    # A gateway's name for a model is often its maker's, with a prefix.
    attempts += [(name, None) for model in models for name in (model, model.rpartition("/")[2])]
    for model, provider_id in attempts:
        with suppress(LookupError, ValueError):
            found = genai_prices.calc_price(
                genai_prices.Usage(), model, provider_id=provider_id, genai_request_timestamp=when
            )
            if not tier:
                return found.model_price, 1
            rates = found.model.get_prices(when, {"service_tier": tier, "speed": tier})
            if rates != found.model.get_prices(when):
                return rates, 1
            if factor := _TIER_FACTORS.get((found.provider.id, tier)):
                return rates, factor
    return None, 1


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
