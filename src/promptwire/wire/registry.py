"""Finds the format of an exchange, and reads or answers it. Nothing that a client or server sends is an error."""

import re
from typing import Any

from msgspec.structs import replace

from promptwire.model.files import decode
from promptwire.model.request import Block, Exchange, Reply, Request
from promptwire.text.display import excerpt
from promptwire.wire import streams
from promptwire.wire.base import Caching, Format, error_in
from promptwire.wire.formats.anthropic import Anthropic
from promptwire.wire.formats.bedrock_converse import BedrockConverse
from promptwire.wire.formats.bedrock_invoke import BedrockInvoke
from promptwire.wire.formats.gemini import Gemini
from promptwire.wire.formats.gemini_interactions import GeminiInteractions
from promptwire.wire.formats.ollama import Ollama
from promptwire.wire.formats.openai_chat import OpenAIChat
from promptwire.wire.formats.openai_conversations import OpenAIConversations
from promptwire.wire.formats.openai_realtime import OpenAIRealtime
from promptwire.wire.formats.openai_responses import OpenAIResponses
from promptwire.wire.formats.unknown import Unknown
from promptwire.wire.quirks import reaches_prompt
from promptwire.wire.values import Json, load, mapping, string

USER_HEADER = "x-promptwire-user"
SOCKET = "WS"  # the method of an exchange that crossed a WebSocket

UNKNOWN = Unknown()
# Where a body fits several, the first wins.
FORMATS: tuple[Format, ...] = (
    Gemini(),
    GeminiInteractions(),
    Ollama(),
    BedrockConverse(),
    Anthropic(),
    OpenAIChat(),
    OpenAIResponses(),
    OpenAIRealtime(),
    OpenAIConversations(),
    BedrockInvoke(UNKNOWN),
    UNKNOWN,
)
_PATHS = re.compile("|".join(f"(?P<f{index}>{each.paths})/?$" for index, each in enumerate(FORMATS)))
# These may carry a prompt, and no model answers it.
_NOT_CALLS = re.compile(
    r"(?i)token|embed|moderation|rerank|batch|/(audio|images|videos|api/show|api/create|logs|traces)\b"
    r"|telemetry|metrics|event_logging"
)


def format_for(method: str, path: str, body: bytes | None = None) -> Format | None:
    """None when this is not a model call. Given the body, a model call to a path of any name is found too."""
    if method.upper() not in ("POST", SOCKET):
        return None
    if found := _at_path(path):
        return found
    if body is None or _NOT_CALLS.search(path.partition("?")[0]):
        return None
    return format_of_body(mapping(load(body)))


def could_be_call(exchange: Exchange) -> bool:
    """Whether a request in no known format may still be a model call: it posts prose to a path that could be one."""
    if exchange.method != "POST" or _NOT_CALLS.search(exchange.path.partition("?")[0]):
        return False
    return any(" " in block.text for block in parse_request(exchange).blocks)


def format_of_body(body: Json) -> Format | None:
    fitting = next((each for each in FORMATS if each.fits(body)), None)
    return fitting or (UNKNOWN if "model" in body and "prompt" in body else None)


def _at_path(path: str) -> Format | None:
    found = _PATHS.search(path.partition("?")[0][-1000:])
    return FORMATS[int(found.lastgroup[1:])] if found and found.lastgroup else None


def format_of(path: str, body: Json) -> Format:
    found = _at_path(path)
    if isinstance(found, BedrockInvoke):
        return BedrockInvoke(format_of_body(body) or UNKNOWN)
    return found or format_of_body(body) or UNKNOWN


def parse_request(exchange: Exchange) -> Request:
    """The request as it crossed the wire. `wire.held` adds what the server put in front of it."""
    request = _read_request(exchange, load(exchange.body))
    return replace(
        request,
        host=exchange.host,
        path=exchange.path,
        headers=exchange.headers,
        user=exchange.headers.get(USER_HEADER) or request.user,
        gaps=exchange.gaps + request.gaps,
        without_tools=exchange.without_tools,
    )


def _read_request(exchange: Exchange, value: Any) -> Request:
    if isinstance(value, dict | list):
        body = value if isinstance(value, dict) else {"messages": value}
        try:
            request = format_of(exchange.path, body).request(body, exchange.path)
            if request.blocks or request.continues or request.gaps or not request.generates:
                return request
            # The path named a format, and the body is in another.
            return (format_of_body(body) or UNKNOWN).request(body, exchange.path)
        except RecursionError:
            pass
    text = decode(exchange.body)[0]
    gap = "its body is not JSON, is cut short or is nested too deeply" if text else "its body was not recorded"
    return Request(UNKNOWN.name, "", (Block("user", text),) if text else (), gaps=(gap,))


def parse_reply(exchange: Exchange) -> Reply | None:
    """As much of the reply as arrived; None if there was none."""
    failed = exchange.status >= 400
    if not exchange.reply_body and not failed:
        return None
    try:
        events = streams.events(exchange.reply_body)
        error = next(filter(None, map(error_in, events)), "")
        if failed:
            said = error or (string(events[0].get("message")) if events else "") or decode(exchange.reply_body)[0]
            return Reply(error=excerpt(f"HTTP {exchange.status}: {said}", 500).removesuffix(":"))
        if not events:
            return Reply(error=exchange.failure or "the reply is in no known format")
        reply = _reply_format(exchange).reply(events)
    except RecursionError:
        return Reply(error="the reply is nested too deeply")
    return replace(reply, error=reply.error or error or exchange.failure)


def _reply_format(exchange: Exchange) -> Format:
    found = _at_path(exchange.path)
    if found and not isinstance(found, BedrockInvoke):
        return found
    return format_of(exchange.path, mapping(load(exchange.body)))


def answer(exchange: Exchange, reply: Reply) -> streams.Answer:
    """The reply in the caller's format, streamed if it asked for that: a content type and the body's chunks."""
    body = mapping(load(exchange.body))
    return format_of(exchange.path, body).answer(body, exchange.path, reply)


def caching(request: Request) -> Caching:
    return next((each for each in FORMATS if each.name == request.format), UNKNOWN).caching


def cache_order(request: Request) -> list[int]:
    """The indexes of the blocks in the order that the provider caches them, without those outside the prompt.

    Tools that a search loaded are left out too: they follow the search, and change nothing before it.
    """
    blocks = request.blocks
    indexes = [index for index, block in enumerate(blocks) if reaches_prompt(block) and not block.appended]
    if caching(request).tools_first:
        indexes.sort(key=lambda index: blocks[index].role != "tools")
    return indexes
