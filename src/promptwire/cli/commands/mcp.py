"""Serve `why`, `audit` and `coverage` to an agent, read-only, over standard input and output."""

import argparse
import subprocess
import sys

from promptwire.model.errors import PromptwireError

MOST_CHARACTERS = 6_000  # of one answer: about 1,500 tokens
_INSTRUCTIONS = "When asked why a rule or a skill is being ignored, call `why` before you answer."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "For Claude Code: claude mcp add promptwire -- promptwire mcp"


def _answer(*words: str) -> str:
    """In a process of its own, so that each answer reads the transcript as it is now."""
    command = [sys.executable, "-P", "-m", "promptwire", *words]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace")
    text = done.stdout.strip() or done.stderr.strip()
    if len(text) <= MOST_CHARACTERS:
        return text
    return f"{text[:MOST_CHARACTERS]}\n[cut; `promptwire {words[0]}` prints all of it]"


def why(rule: str) -> str:
    """Whether a rule reached the model in this conversation, and if not, why. Give FILE:LINE, FILE or its words."""
    return _answer("why", "--", rule)


def audit() -> str:
    """Which coding agent gets which instruction file of this project."""
    return _answer("audit")


def coverage(file: str = "") -> str:
    """How often each line reached the model, and which skills and tools were never used."""
    return _answer("coverage", *(["--", file] if file else []))


def execute(arguments: argparse.Namespace) -> int:
    try:
        from mcp.server.mcpserver import MCPServer
        from mcp.types import ToolAnnotations
    except ImportError:
        raise PromptwireError("the MCP server needs the official SDK", "pip install 'promptwire[mcp]'") from None
    server = MCPServer("promptwire", instructions=_INSTRUCTIONS)
    for tool in (why, audit, coverage):
        server.add_tool(tool, annotations=ToolAnnotations(read_only_hint=True), structured_output=False)
    server.run()
    return 0
