"""A prompt made of named sections, whose text depends on their content alone."""

from collections.abc import Iterable, Mapping, Set, Sized
from typing import Any

from promptwire.assemble import layers
from promptwire.assemble.filling import Syntax, Values, sorted_json
from promptwire.assemble.layers import Layer, Text
from promptwire.assemble.prompt import Prompt
from promptwire.assemble.site import Site, call_site
from promptwire.model.errors import PromptwireError


def layered_prompt(
    *,
    identity: object = None,
    rules: object = None,
    context: object = None,
    tools: Iterable[object] | None = None,
    tail: str | Layer | Iterable[str | Layer] | None = None,
    values: Values | None = None,
    **sections: object,
) -> Prompt:
    """Sections under headings: identity, rules, context, tools, then any others by name. Empty ones are left out.

    A string stands as written, a list of strings becomes bullets, and other data becomes sorted JSON.
    `tools` are only described: the model can call those that the request offers, and no others.
    """
    site = call_site()
    if isinstance(tools, str | Mapping):
        raise PromptwireError(f"tools is a {type(tools).__name__}", "pass a list of names, functions or definitions")
    described = [_described(tool) for tool in tools or ()]
    if isinstance(tools, Set):
        described.sort(key=lambda tool: tool[0])
    named = {"identity": identity, "rules": rules, "context": context, "tools": [tool for _, tool in described]}
    tool_names = tuple(name for name, _ in described)
    body = [
        _section(name, content, site, tool_names if name == "tools" else ())
        for name, content in (*named.items(), *sorted(sections.items()))
    ]
    rules_last = layers.tail(*([tail] if isinstance(tail, str | Layer) else tail or ()))
    return Prompt(*filter(None, body), rules_last, values=values)


def _section(name: str, content: object, site: Site, tools: tuple[str, ...]) -> Layer | None:
    if isinstance(content, Layer | Prompt):
        raise PromptwireError(f"the section {name} is a layer", "add layers to the result, with append()")
    if content is None or (isinstance(content, Sized) and not len(content)):
        return None
    syntax: Syntax = "template"
    if isinstance(content, str):
        text = content.strip()
    elif isinstance(content, list | tuple) and all(isinstance(item, str | None) for item in content):
        text = "\n".join(f"- {item.strip()}" for item in content if item and item.strip())
    else:
        text, syntax = sorted_json(content, indent=2), "literal"
    heading = name.replace("_", " ").capitalize()
    return Text(f"# {heading}\n{text}", syntax, site, tools=tools) if text else None


def tool_name(tool: Any) -> str | None:
    """Of a name, a function, a framework's tool object, or a definition that may be wrapped in another."""
    if isinstance(tool, Mapping):
        holders = [tool, *(inner for inner in tool.values() if isinstance(inner, Mapping))]
        name = next((holder["name"] for holder in holders if "name" in holder), None)
    elif isinstance(tool, str):
        name = tool.partition(":")[0].partition("(")[0].strip().partition(" ")[0]
    else:
        name = getattr(tool, "name", None) or getattr(tool, "__name__", None)
    return name if name and isinstance(name, str) else None


def _described(tool: Any) -> tuple[str, object]:
    name = tool_name(tool)
    if name is None:
        raise PromptwireError(f"a {type(tool).__name__} in tools has no name", "give each tool a name")
    if isinstance(tool, str | Mapping):
        return name, tool
    description = getattr(tool, "description", None) or tool.__doc__ or ""
    return name, {"name": name, "description": " ".join(str(description).strip().partition("\n\n")[0].split())}
