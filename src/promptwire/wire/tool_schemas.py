"""The parameters of the tools that a request offers."""

from typing import Any

from promptwire.model.request import Request
from promptwire.wire.values import listed, load, mapping


def schemas(request: Request) -> dict[str, dict[str, Any]]:
    """By the tool's name. A definition's text ends with its schema."""
    tools = (block for block in request.blocks if block.kind == "tool-definition")
    return {tool.name: mapping(load(tool.text.rpartition("\n")[2])) for tool in tools}


def required(schema: dict[str, Any]) -> list[str]:
    """A strict schema lists every parameter as required, and lets the optional ones be null."""
    properties = mapping(schema.get("properties"))
    names = (name for name in listed(schema.get("required")) if isinstance(name, str))
    return [name for name in names if not _may_be_null(mapping(properties.get(name)))]


def _may_be_null(schema: dict[str, Any]) -> bool:
    kinds = [schema.get("type"), *listed(schema.get("type"))]
    return "null" in kinds or any(mapping(each).get("type") == "null" for each in listed(schema.get("anyOf")))
