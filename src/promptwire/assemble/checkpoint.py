"""Marks on the stages of a user's own pipeline, so that `why` can name the one that lost some text."""

import os
import re
from collections.abc import Iterable, Mapping, Set
from types import ModuleType
from typing import Any, TypeVar

from promptwire.assemble import spans, spool
from promptwire.assemble.layered import tool_name
from promptwire.assemble.prompt import Prompt
from promptwire.assemble.site import call_site
from promptwire.assemble.turn import Turn
from promptwire.model import span_marks
from promptwire.model.errors import PromptwireError
from promptwire.model.files import decode
from promptwire.model.passage import Place
from promptwire.model.receipt import Checkpoint

T = TypeVar("T")

MAX_ITEMS = 200_000
MAX_CHARS = 16 * 1024 * 1024

_CREDENTIAL = r"(?i)(?:key|token|secret|passw(?:or)?d|credentials?|authorization|auth|cookies?|headers|environ|env)$"


def checkpoint(name: str, held: T, *, agent: str = "", tools: Iterable[object] = ()) -> T:
    """Notes what this stage holds, and returns it. Outside `promptwire run` it only marks the current span.

    `held` is text, JSON, a Prompt, or any object with strings inside. `agent` is whose stage this is, where there
    are several. `tools` are those that the stage means the agent to have.
    """
    if not (isinstance(name, str) and name):
        raise PromptwireError("a checkpoint has no name", 'call it as checkpoint("spec", spec)')
    if span := spans.current():
        span.set_attribute(span_marks.CHECKPOINT + name, spans.hash_of(_text_within(held)[0]))
    if spool.is_open():
        site = call_site()
        from promptwire.text.secrets import mask

        text, partial = _text_within(held)
        names = tuple(filter(None, map(tool_name, [tools] if isinstance(tools, str) else tools)))
        place = Place(site.path, site.line)
        spool.write(Checkpoint(name, mask(text), str(agent), place, tools=names, partial=partial))
    return held


def _text_within(held: object) -> tuple[str, bool]:
    """The strings inside, in order, and whether any part could not be looked at."""
    texts: list[str] = []
    seen: dict[int, object] = {}  # holds each object, so that its id is not reused
    waiting, size, partial = [held], 0, False
    while waiting and len(seen) + len(texts) < MAX_ITEMS and size < MAX_CHARS:
        item = waiting.pop()
        if isinstance(item, str):
            texts.append(item)
            size += len(item)
        elif id(item) not in seen:
            seen[id(item)] = item
            try:
                waiting += reversed(_inside(item))
            except Exception:  # whatever a user's object raises, looking at it must not break their program
                partial = True
    return "\n".join(texts)[:MAX_CHARS], partial or bool(waiting) or size > MAX_CHARS


def _inside(item: Any) -> list[object]:
    if isinstance(item, bytes | bytearray):
        return [decode(bytes(item))[0]]
    if isinstance(item, Prompt):
        return [item._stack.turn()]
    if isinstance(item, Turn):
        return [item.system, item.once]
    if isinstance(item, list | tuple | Set) and not hasattr(item, "_asdict"):
        return list(item)
    if item is None or item is os.environ or isinstance(item, int | float | type | ModuleType):
        return []
    if hasattr(item, "__next__"):
        raise TypeError("reading an iterator would use it up")
    fields = item if isinstance(item, Mapping) else _fields(item)
    return [value for key, value in fields.items() if not _is_credential(str(key), value)]


def _is_credential(name: str, value: object) -> bool:
    is_prose = isinstance(value, str) and len(value.split(maxsplit=2)) > 2
    return not is_prose and re.search(_CREDENTIAL, name) is not None


def _fields(item: Any) -> Mapping[str, object]:
    if hasattr(type(item), "_asdict"):
        return dict(item._asdict())
    slots = [slot for kind in type(item).__mro__ for slot in vars(kind).get("__slots__", ()) if slot[:2] != "__"]
    fields = {slot: getattr(item, slot, None) for slot in slots} | dict(getattr(item, "__dict__", {}))
    if not fields and isinstance(item, Iterable):
        return {str(index): inner for index, inner in zip(range(MAX_ITEMS), item, strict=False)}
    return fields
