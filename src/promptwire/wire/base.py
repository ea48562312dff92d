"""What every format describes, and the small conversions that they share."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from msgspec import Struct

from promptwire.model.request import Reply, Request, ToolCall, Usage
from promptwire.wire.streams import Answer
from promptwire.wire.values import Json, as_text, count, dig, load, mapping, mappings, string

NO_USAGE = Usage(0)


class Caching(Struct, frozen=True):
    """How a provider reuses the start of a prompt."""

    tools_first: bool  # tool definitions come before the instructions; the conversation is always last
    needs_marks: bool = False  # only a prefix that ends at a cache mark is kept
    seconds: int = 300  # how long an idle prefix can be counted on, where no mark says


class Format(ABC):
    name: str
    paths: str  # a pattern for the end of its paths, without the query
    caching = Caching(tools_first=False)
    usual_path = ""  # for a request that was recorded without one; `{model}` is filled in
    key_variables: tuple[str, ...] = ("OPENAI_API_KEY",)

    def fits(self, body: Json) -> bool:
        """Whether a body is in this format, for when the path does not say."""
        return False

    @abstractmethod
    def request(self, body: Json, path: str) -> Request: ...

    @abstractmethod
    def reply(self, events: list[Json]) -> Reply:
        """From a stream's events, or from the one object of a reply that was not streamed."""

    @abstractmethod
    def answer(self, body: Json, path: str, reply: Reply) -> Answer:
        """The reply as the provider would send it."""

    def instruct(self, body: Json, text: str) -> bool:
        """Give instructions to a body that has none. False if this format has no place for them."""
        return False

    def absorb(self, body: Json, earlier: Json, reply: Reply) -> bool:
        """Put the exchange that the body continues into it, so that it continues whatever that one did."""
        return False

    def key_headers(self, key: str, host: str) -> dict[str, str]:
        return {"api-key": key} if host.endswith(".azure.com") else {"authorization": f"Bearer {key}"}

    def unsign(self, body: Json) -> bool:
        """Takes out earlier thinking whose signature covers the text before it. Returns whether there was any."""
        return False

    def disarm(self, body: Json) -> list[str]:
        """Remove what would make the provider run a tool or change what it holds, and name what went."""
        return []


def new_id(prefix: str) -> str:
    return prefix + os.urandom(12).hex()


def usage(prompt: Any, output: Any = 0, cache_read: Any = 0, cache_write: Any = 0) -> Usage | None:
    """None for a prompt of no tokens, which is how servers that do not count say so."""
    return Usage(count(prompt), count(output), count(cache_read), count(cache_write)) if count(prompt) else None


def output_tokens(counts: Json, prompt_field: str, output_field: str) -> int:
    """With reasoning. Most servers count that inside the output; xAI counts it beside, as its total shows."""
    output, reasoning = (
        count(counts.get(output_field)),
        count(dig(counts, f"{output_field}_details", "reasoning_tokens")),
    )
    is_beside = count(counts.get("total_tokens")) >= count(counts.get(prompt_field)) + output + reasoning
    return output + reasoning if is_beside else output


def tool_call(name: Any, arguments: Any, call_id: Any = "", namespace: Any = "") -> ToolCall:
    parsed = load(arguments or "{}") if isinstance(arguments, str) else arguments or {}
    return ToolCall(
        string(name), parsed if isinstance(parsed, dict) else as_text(arguments), string(call_id), string(namespace)
    )


def object_arguments(call: ToolCall) -> Json:
    """For formats in which a tool cannot take free text."""
    return call.arguments if isinstance(call.arguments, dict) else {"input": call.arguments}


def error_in(event: Json) -> str:
    error = event.get("error")
    return as_text(dig(error, "message") or error) if error else ""


def labels(*fields: Any) -> dict[str, str]:
    return {key: as_text(value) for field in fields for key, value in mapping(field).items() if value is not None}


def pieces(text: str, size: int = 24) -> list[str]:
    """The text as a stream's deltas."""
    return [text[start : start + size] for start in range(0, len(text), size)]


def remove_fields(body: Json, *names: str) -> list[str]:
    return [name for name in names if body.pop(name, None) is not None]


def remove_tools(body: Json, runs_on_client: Callable[[Json], bool]) -> list[str]:
    """Keep only the tools that the caller would run, and name the others."""
    tools = mappings(body.get("tools"))
    hosted = [tool for tool in tools if not runs_on_client(tool)]
    if hosted:
        body["tools"] = [tool for tool in tools if runs_on_client(tool)]
        if not body["tools"]:
            remove_fields(body, "tools", "tool_choice", "parallel_tool_calls")
    return [string(tool.get("name") or tool.get("type")) or next(iter(tool), "a tool") for tool in hosted]
