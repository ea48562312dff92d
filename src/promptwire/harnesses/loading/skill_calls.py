"""How a model asks for a skill, going by the tools that it is offered."""

import re

from promptwire.harnesses.loading.listings import xml_listing
from promptwire.model.request import Request, ToolCall
from promptwire.wire.tool_schemas import required, schemas
from promptwire.wire.values import mapping

_LOADS = r"(?i)(?:(?:load|invoke|activate|use)_)?skills?"
_READS = r"(?i)read|view|read_file"


def offered_skill_call(name: str, request: Request) -> ToolCall | None:
    """A tool for skills, or else one that reads the file which the list of skills names."""
    listed = (xml_listing([request.instructions]) or {}).get(name)
    for pattern, value in ((_LOADS, name), (_READS, listed[0].location if listed else "")):
        for tool, schema in schemas(request).items():
            arguments = required(schema) or list(mapping(schema.get("properties")))[:1]
            if value and re.fullmatch(pattern, tool) and len(arguments) == 1:
                return ToolCall(tool, {arguments[0]: value})
    return None
