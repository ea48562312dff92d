"""A model call, in no provider's terms."""

from functools import cached_property
from typing import Any, Literal

from msgspec import Struct

from promptwire.model.causes import Loss

Role = Literal["system", "developer", "user", "assistant", "tool", "tools"]
BlockKind = Literal["text", "tool-definition", "tool-call", "tool-result", "reasoning", "media"]


class Block(Struct, frozen=True, gc=False):
    """One run of text with one role. A tool definition has role `tools`; a tool's result has role `tool`."""

    role: Role
    text: str
    kind: BlockKind = "text"
    name: str = ""  # the tool that is defined or called, or that answered
    call_id: str = ""
    deferred: bool = False  # a tool that is in the request, but not in the prompt until it is searched for
    held: bool = False  # not in this request's bytes: the server holds it from an earlier one
    cache_seconds: int = 0  # a cache mark ends here, with this lifetime
    transient: bool = False  # for this request alone: the server does not carry it into one that continues this
    appended: bool = False  # a tool that was loaded on the way: it joins the conversation, not the cached tool list
    losses: tuple[Loss, ...] = ()  # parts of `text` that the server removes before the model reads it

    @property
    def instructs(self) -> bool:
        return self.role in ("system", "developer")

    @property
    def readable(self) -> str:
        """The text with blanks in place of what the server removes, so that offsets stay as they are."""
        text = self.text
        for loss in self.losses:
            text = text[: loss.start] + "\n" * len(text[loss.start : loss.end]) + text[loss.end or len(text) :]
        return text


class Request(Struct, frozen=True, dict=True):
    """What the model was given: leading instructions, then tool definitions, then the conversation."""

    format: str
    model: str
    blocks: tuple[Block, ...]
    host: str = ""
    path: str = ""
    headers: dict[str, str] = {}  # lower-case names
    stream: bool = False
    continues: str = ""  # the id of a reply, conversation or cache that the server puts in front
    user: str = ""  # the end user, where the request names one
    metadata: dict[str, str] = {}  # the caller's own labels, flattened
    reply_schema: dict[str, Any] | None = None  # set when the reply must be JSON; empty for any object
    gaps: tuple[str, ...] = ()  # why this may not be all that the model saw; any gap makes an absence `unknown`
    without_tools: bool = False  # its tool definitions are not known
    generates: bool = True  # False when it only gives the server text to hold: a new cache, a warm-up

    @cached_property
    def instructions(self) -> str:
        return "\n\n".join(block.text for block in self.blocks if block.instructs)

    @cached_property
    def tool_names(self) -> list[str]:
        return [block.name for block in self.blocks if block.kind == "tool-definition" and not block.losses]


class Usage(Struct, frozen=True):
    """The provider's token counts. `prompt` includes cached tokens, whatever the provider's own convention."""

    prompt: int
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


class ToolCall(Struct, frozen=True):
    name: str
    arguments: dict[str, Any] | str = {}  # a string for tools that take free text
    id: str = ""
    namespace: str = ""


class Reply(Struct, frozen=True):
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    usage: Usage | None = None
    id: str = ""  # what a later request's `continues` may name
    error: str = ""


class Removal(Struct, frozen=True):
    """Code points of one block that a server's own rendering, or a gateway's onward request, does not have."""

    block: int
    start: int
    end: int
    by: str

    @property
    def is_rendering(self) -> bool:
        return not self.by.startswith("the gateway")


class Exchange(Struct, frozen=True):
    """One model call as it crossed the wire, with any content coding undone."""

    time: float
    method: str
    host: str
    path: str  # with its query
    headers: dict[str, str]  # lower-case names
    body: bytes
    status: int = 0  # 0 when no reply was seen
    reply_type: str = ""  # the reply's content type
    reply_body: bytes = b""
    stand_in: bool = False
    failure: str = ""  # how the exchange broke off, if it did
    gaps: tuple[str, ...] = ()  # known incompleteness that the body does not show
    removals: tuple[Removal, ...] = ()
    without_tools: bool = False  # rebuilt from a transcript that leaves out tool definitions
    release: str = ""  # the commit or version that served it, as its trace says
    receipt: str = ""  # as the library marked it on the span
