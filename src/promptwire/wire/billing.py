"""What a reply says about its price beyond its token counts: the model that served it, its tier, and extra passes."""

import re
from collections.abc import Iterator

from msgspec import Struct

from promptwire.model.request import Exchange, Usage
from promptwire.wire import streams
from promptwire.wire.formats.anthropic import usage_of
from promptwire.wire.formats.bedrock_invoke import unframed
from promptwire.wire.registry import parse_reply
from promptwire.wire.values import Json, count, dig, mapping, mappings, string

_ENVELOPES = ("message", "response", "interaction", "metadata")
_PRICED_TIER = re.compile("ultrafast|fast|priority|flex")
_ASKED_TIER = re.compile(rb'"service(?:_t|T)ier"\s*:\s*"(\w+)"')


class Pass(Struct, frozen=True):
    """One reading of a prompt by one model."""

    usage: Usage
    model: str = ""  # as the reply names it
    tier: str = ""  # fast, ultrafast, priority or flex; empty at the standard price
    long_cache_write: int | None = None  # the part of `cache_write` that lives an hour, if the reply says


def passes(exchange: Exchange) -> list[Pass]:
    """All that was billed. The first read the request; others read what the server added. Empty with no counts."""
    reply = parse_reply(exchange)
    if reply is None or reply.usage is None:
        return []
    facts: Json = {}
    counts: Json = {}
    for part in _parts(exchange.reply_body):
        facts |= {name: value for name, value in part.items() if value}
        counts |= {
            name: value for name, value in mapping(part.get("usage") or part.get("usageMetadata")).items() if value
        }
    model, tier = string(facts.get("model") or facts.get("modelVersion")), _tier(facts, counts, exchange)
    first = Pass(reply.usage, model, tier, _long_cache_write(counts))
    # Gemini counts what its own tools fed back to the model apart from the prompt.
    fed_back = count(counts.get("toolUsePromptTokenCount") or counts.get("total_tool_use_tokens"))
    return _iterations(counts, first) or [first, *([Pass(Usage(fed_back), model, tier)] if fed_back else [])]


def _parts(reply_body: bytes) -> Iterator[Json]:
    for event in map(unframed, streams.events(reply_body)):
        yield event
        yield from (mapping(event[name]) for name in _ENVELOPES if name in event)


def _tier(facts: Json, counts: Json, exchange: Exchange) -> str:
    if "speed" in counts:
        return "fast" if counts["speed"] == "fast" else ""
    # Anthropic's `usage.service_tier` is not read: its priority tier is capacity bought ahead, with no list price.
    tier = facts.get("service_tier") or dig(facts, "serviceTier", "type")
    tier = tier or counts.get("serviceTier") or counts.get("trafficType")
    # The Gemini API may confirm a tier only in a header of the reply, which is not recorded.
    if not tier and "promptTokenCount" in counts and (asked := _ASKED_TIER.search(exchange.body)):
        tier = asked[1].decode()
    found = _PRICED_TIER.search(string(tier).lower())
    return found[0] if found else ""


def _long_cache_write(counts: Json) -> int | None:
    if lifetimes := mapping(counts.get("cache_creation")):
        return count(lifetimes.get("ephemeral_1h_input_tokens"))
    if details := mappings(counts.get("cacheDetails")):
        return sum(count(each.get("inputTokens")) for each in details if each.get("ttl") == "1h")
    return None


def _iterations(counts: Json, whole: Pass) -> list[Pass]:
    """Anthropic's totals leave out compaction, advisors and attempts that a fallback model took over."""
    iterations = mappings(counts.get("iterations"))
    if len(iterations) < 2:
        return []
    if any(each.get("type") == "fallback_message" for each in iterations):
        # An attempt that was declined before any output is free, but for a few kinds of refusal.
        iterations = [each for each in iterations if each.get("output_tokens") or each.get("type") != "message"]
    return [
        Pass(
            usage,
            string(each.get("model")) or whole.model,
            "" if each.get("type") == "advisor_message" else whole.tier,
            _long_cache_write(each),
        )
        for each in iterations
        if (usage := usage_of(each))
    ]
