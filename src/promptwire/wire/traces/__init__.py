"""Model calls as tracing conventions describe them. A trace is not the wire, so whatever it may lack is a gap."""

from msgspec.structs import replace

from promptwire.model import span_marks
from promptwire.model.request import Exchange, Request
from promptwire.text import tokens
from promptwire.wire.registry import USER_HEADER, format_of, parse_request
from promptwire.wire.traces import ai_sdk, genai, openinference
from promptwire.wire.traces.base import Call, Event, Traced
from promptwire.wire.values import encode, string

__all__ = ["MARKS_OF_GAPS", "Event", "Traced", "exchange_of", "is_relevant"]

_HIDDEN = ("__REDACTED__", "[REDACTED]", "<redacted>")
_CUT = ("[truncated]", "<truncated>", "(truncated)", "[TRUNCATED]")
MARKS_OF_GAPS = (*_HIDDEN, *_CUT)
_TOKENS_PER_BLOCK = 16  # a generous allowance for the markup around a message or a tool


def is_relevant(attribute_names: list[str]) -> bool:
    return any(name.startswith(("gen_ai.", "openinference.", "ai.operationId")) for name in attribute_names)


def exchange_of(traced: Traced) -> Exchange | None:
    """None for a span that is not a model call."""
    call = openinference.read(traced) or genai.read(ai_sdk.restated(traced))
    if call is None:
        return None
    attributes = traced.attributes
    host, port = string(attributes.get("server.address")), attributes.get("server.port")
    labels = {
        USER_HEADER: attributes.get("user.id") or attributes.get("enduser.id"),
        "x-session-id": attributes.get("session.id") or attributes.get("gen_ai.conversation.id"),
    }
    reply_type, chunks = format_of("", call.body).answer({"model": call.body.get("model")}, "", call.reply)
    answered = bool(call.reply.text or call.reply.tool_calls or call.reply.usage)
    exchange = Exchange(
        traced.time,
        "POST",
        f"{host}:{port}" if host and port and port != 443 else host,
        "",
        {name: str(value) for name, value in labels.items() if value},
        encode(call.body),
        status=200 if answered else 0,
        reply_type=reply_type if answered else "",
        reply_body=b"".join(chunks) if answered else b"",
        failure=traced.error,
        release=string(attributes.get(span_marks.RELEASE)),
        receipt=string(attributes.get(span_marks.RECEIPT)),
    )
    return replace(exchange, gaps=tuple(call.gaps + _gaps(call, parse_request(exchange))))


def _gaps(call: Call, request: Request) -> list[str]:
    texts = [block.text for block in request.blocks]
    if not request.continues and all(block.role == "tools" for block in request.blocks):
        return [] if call.gaps else ["the trace does not hold the messages; turn on content capture"]
    if any(marker in text for text in texts for marker in _HIDDEN):
        return ["the trace hides some of the content"]
    if call.whole or call.gaps:
        return []
    # People end their own messages with dots, so only in instructions are those a sign of a cut.
    trails_off = any(block.instructs and block.text.endswith(("...", "…")) for block in request.blocks)
    if trails_off or any(text.rstrip(" .…").endswith(_CUT) for text in texts):
        return ["the trace cuts some of the content"]
    calls = {block.call_id for block in request.blocks if block.kind == "tool-call"}
    if any(block.kind == "tool-result" and block.call_id and block.call_id not in calls for block in request.blocks):
        return ["the trace holds a tool's result without its call, so earlier turns are missing"]
    if (calls or call.reply.tool_calls) and not request.tool_names:
        return ["the trace does not hold the tools' definitions"]
    if usage := call.reply.usage:
        held = sum(tokens.count_each(texts))
        # Other makers' vocabularies give up to half as many tokens again.
        slack = 1.1 if request.model.startswith(("gpt-", "o1", "o3", "o4")) else 1.6
        if usage.prompt > held * slack + _TOKENS_PER_BLOCK * (len(texts) + 1):
            return [f"the provider counted {usage.prompt:,} tokens, and the trace holds about {held:,}"]
    return []
