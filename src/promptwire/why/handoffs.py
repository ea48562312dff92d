"""Tells a hand-off to another agent from one agent's change of mode. Either replaces the system prompt."""

import re

from promptwire.model.request import Request

_SAYS_SO = (
    r"(?i)transfer|hand(?:s|ed|ing)?[ _-]?(?:off|over)|escalat|delegat|(?<![a-z])route[ _]to|specialist"
    r"""|to (?:the|an?) [\w ]{1,30} (?:agent|assistant)\b|["']assistant["']:"""
)


def _sentences(prompt: str) -> set[str]:
    """Without their digits, which differ from caller to caller."""
    return {sentence.strip() for sentence in re.split(r"[\n.。]", re.sub(r"\d+", "", prompt))} - {""}


def are_unlike(prompt: str, other: str) -> bool:
    mine, theirs = _sentences(prompt), _sentences(other)
    shared, (fewer, more) = len(mine & theirs), sorted((len(mine), len(theirs)))
    return 2 * shared < fewer or (shared < fewer and 4 * shared < more)


def _says_so(tool: str, earlier: Request, later: Request) -> bool:
    """By its name, its description or its result."""
    texts = (
        block.text for block in (*earlier.blocks, *later.blocks) if block.name == tool and block.role != "assistant"
    )
    return any(re.search(_SAYS_SO, text[:200]) for text in (tool, *texts))


def hand_off(earlier: Request, later: Request) -> str | None:
    """The tool that passed the conversation on between two requests."""
    old_calls = {block for block in earlier.blocks if block.kind == "tool-call"}
    called = [block.name for block in later.blocks if block.kind == "tool-call" and block not in old_calls]
    is_new_prompt = are_unlike(earlier.instructions, later.instructions)
    # A mode may take tools away; another agent brings its own.
    has_new_tools = not set(later.tool_names) <= set(earlier.tool_names)
    for tool in called or earlier.tool_names:
        signs = is_new_prompt + (has_new_tools and tool not in later.tool_names) + _says_so(tool, earlier, later)
        # Some frameworks take the call out of the history that they pass on. Then it takes every sign.
        if signs >= (2 if called else 3):
            return tool
    return None
