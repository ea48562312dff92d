"""Small readings of a request that several harnesses need."""

import re

from promptwire.model.request import Request


def has_tools(request: Request, *names: str, at_least: int | None = None) -> bool:
    return len(set(names).intersection(request.tool_names)) >= (at_least or len(names))


def user_texts(request: Request) -> list[str]:
    return [block.text for block in request.blocks if block.role == "user" and block.kind == "text"]


def opening(request: Request) -> str:
    """The start of the first text."""
    return next((block.text[:400].lstrip() for block in request.blocks if block.kind == "text"), "")


def labelled(request: Request | None, pattern: str) -> str | None:
    """What a pattern's group first matches in the text that comes before the model's first answer."""
    for block in request.blocks if request else ():
        if block.role == "assistant":
            break
        if block.kind == "text" and (found := re.search(pattern, block.text)):
            return found[1].strip()
    return None


def agent_version(request: Request, product: str) -> str | None:
    found = re.search(rf"{product}[\w-]*/v?(\d[\w.-]*)", request.headers.get("user-agent", ""), re.IGNORECASE)
    return found[1] if found else None


def unescape_xml(text: str) -> str:
    if "&" in text:
        for entity, character in (("lt", "<"), ("gt", ">"), ("quot", '"'), ("apos", "'"), ("#39", "'"), ("amp", "&")):
            text = text.replace(f"&{entity};", character)
    return text
