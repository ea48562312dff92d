"""Collects a request's blocks, the same way for every format."""

import binascii
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from promptwire.model.causes import Loss
from promptwire.model.files import decode
from promptwire.model.request import Block, Role
from promptwire.wire.values import as_text, string

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "developer",
    **dict.fromkeys(("assistant", "model", "ai", "chatbot"), "assistant"),
    **dict.fromkeys(("tool", "function", "ipython"), "tool"),
}
# Fields that a server reads and a model does not.
_PLUMBING = frozenset({"type", "id", "role", "status", "signature", "cache_control", "call_id", "tool_use_id"})
_TEXT_TYPES = ("text/", "application/json", "application/xml", "application/yaml", "application/x-yaml")


def role_named(name: Any) -> Role:
    return _ROLES.get(string(name).lower(), "user")


def strings_in(value: Any) -> Iterator[str]:
    """The prose in a part that has no reader of its own, in order."""
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            pending += [item for key, item in reversed(value.items()) if not _is_plumbing(key)]
        elif isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, str) and value and not is_encoded(value):
            yield value


def _is_plumbing(key: str) -> bool:
    return key in _PLUMBING or key.startswith(("encrypted", "internal_"))


def is_encoded(text: str) -> bool:
    """Whether this is base64 or the like, and not something to read."""
    return len(text) > 500 and text.isascii() and " " not in text and "\n" not in text


def attachment_text(media_type: Any, data: Any) -> str:
    """The text of a base64 attachment or `data:` URL; empty unless it is a text file."""
    media_type, data = string(media_type), string(data)
    if data.startswith("data:"):
        media_type, _, data = data[5:].partition(",")
    if not media_type.startswith(_TEXT_TYPES):
        return ""
    try:
        return decode(binascii.a2b_base64(data.replace("-", "+").replace("_", "/") + "=="))[0]
    except ValueError:
        return ""


def in_order(blocks: list[Block], tools: list[Block]) -> tuple[Block, ...]:
    """Leading instructions, then tool definitions, then the conversation."""
    first = next((index for index, block in enumerate(blocks) if not block.instructs), len(blocks))
    return (*blocks[:first], *tools, *blocks[first:])


class Blocks:
    def __init__(self) -> None:
        self.messages: list[Block] = []
        self.tools: list[Block] = []
        self.gaps: list[str] = []
        self._called: dict[str, str] = {}  # tool names by call id
        self._latest = self.messages

    @property
    def _has_begun(self) -> bool:
        """Whether the conversation has. Every format reads its list of tools before it."""
        return bool(self.messages) and not all(block.instructs for block in self.messages)

    def text(self, role: Role, text: Any) -> None:
        if role == "tool":
            self.result(text)
        elif text:
            self._add(Block(role, as_text(text)))

    def other(self, role: Role, part: Any) -> None:
        self.text(role, "\n".join(strings_in(part)))

    def reasoning(self, text: Any) -> None:
        if text:
            self._add(Block("assistant", as_text(text), "reasoning"))

    def media(self, role: Role, label: str, text: str = "") -> None:
        self._add(Block(role, text) if text else Block(role, f"[{label}]", "media"))

    def call(self, name: Any, arguments: Any, call_id: Any = "") -> None:
        name, call_id = string(name), string(call_id)
        self._called[call_id] = name
        self._add(Block("assistant", as_text(arguments), "tool-call", name, call_id))

    def result(self, text: Any, call_id: Any = "", name: Any = "") -> None:
        call_id = string(call_id)
        self._add(Block("tool", as_text(text), "tool-result", string(name) or self._called.get(call_id, ""), call_id))

    def tool(self, name: Any, description: Any, schema: Any, deferred: Any = False) -> None:
        text = "\n".join(filter(None, (string(name), as_text(description), as_text(schema))))
        self._latest = self.tools
        tool = Block("tools", text, "tool-definition", string(name), deferred=bool(deferred), appended=self._has_begun)
        self.tools.append(tool)

    def tool_group(self, name: Any, description: Any) -> None:
        """The model reads a group's heading, but cannot call it."""
        text = "\n".join(part for part in (string(name), as_text(description)) if part)
        self.tools.append(Block("tools", text, name=string(name), appended=self._has_begun))

    def reply_schema(self, schema: Any) -> None:
        """The model reads a reply schema's descriptions, so they count as sent."""
        if schema:
            self.tools.append(Block("tools", as_text(schema), transient=True))

    def mark_cache(self, seconds: int) -> None:
        if self._latest:
            self._latest[-1] = replace(self._latest[-1], cache_seconds=seconds)

    def make_transient(self) -> None:
        """Mark all that has been added so far."""
        for blocks in (self.messages, self.tools):
            blocks[:] = [replace(block, transient=True) for block in blocks]

    def undefer(self, name: Any) -> None:
        self.tools[:] = [
            replace(tool, deferred=False, appended=True, losses=())
            if tool.name == name and (tool.deferred or tool.losses)
            else tool
            for tool in self.tools
        ]

    def compact(self, by: str) -> None:
        """The server replaces the conversation so far with a summary. Leading instructions stay."""
        reason = f"it stands before {by}, and the provider reads the summary in its place"
        loss = Loss(
            "compacted", reason, "put it in the system prompt, or send it again after a compaction", observed=True
        )
        first = next((index for index, block in enumerate(self.messages) if not block.instructs), len(self.messages))
        self.messages[first:] = [replace(block, losses=(loss,)) for block in self.messages[first:]]

    def withdraw(self, name: Any) -> None:
        loss = Loss("overwritten", "a later message removes the tool", "add the tool again", observed=True)
        self.tools[:] = [replace(tool, losses=(loss,)) if tool.name == name else tool for tool in self.tools]

    def unseen(self, what: str) -> None:
        if (gap := f"it has {what}, whose text only the provider has") not in self.gaps:
            self.gaps.append(gap)

    def finish(self) -> tuple[Block, ...]:
        return in_order(self.messages, self.tools)

    def _add(self, block: Block) -> None:
        self._latest = self.messages
        self.messages.append(block)
