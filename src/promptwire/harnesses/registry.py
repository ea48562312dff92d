"""The harnesses that are known. Each is imported when it is first asked for."""

import os
import re
from collections.abc import Sequence
from functools import cache
from importlib import import_module

from promptwire.harnesses.base import Harness
from promptwire.harnesses.description import Description, read_description
from promptwire.harnesses.interpreter import Described
from promptwire.model.errors import PromptwireError
from promptwire.model.files import decode
from promptwire.model.request import Request
from promptwire.model.workspace import Workspace

# In the order in which they are tried: one that grew out of another comes before it.
NAMES = (
    *("qwen", "pi", "cline", "kilo", "continue", "kimi", "crush", "aider", "vibe", "openhands"),
    *("hermes", "openclaw", "claude-code", "codex", "gemini", "opencode", "copilot", "vscode", "cursor"),
)
_WITH_OWN_RULES = frozenset({"hermes", "openclaw", "claude-code", "codex", "gemini", "opencode", "copilot", "vscode"})

_LAUNCHERS = frozenset({"npx", "bunx", "pnpm", "pnpx", "yarn", "npm", "uv", "uvx", "pipx", "env", "node", "gh"})
_LAUNCHER_VERBS = frozenset({"run", "exec", "dlx", "tool", "x"})


@cache
def named(name: str) -> Harness:
    """`name` may be the path of a project's own description."""
    if name.endswith(".toml"):
        return Described(name, _users_description(name))
    if name not in NAMES:
        from difflib import get_close_matches

        spelt = re.sub(r"[\s_]+", "-", name.strip().lower())
        close = [harness.name for harness in every() if spelt in harness.commands] or get_close_matches(spelt, NAMES, 1)
        fix = f"did you mean {close[0]}?" if close else f"use one of {', '.join(sorted(NAMES))}"
        raise PromptwireError(f"there is no harness named {name!r}", fix)
    path = os.path.join(os.path.dirname(__file__), "descriptions", f"{name}.toml")
    rules = import_module(f"{__package__}.{name.replace('-', '_')}").RULES if name in _WITH_OWN_RULES else Described
    with open(path, encoding="utf-8") as stream:
        harness: Harness = rules(name, read_description(path, stream.read()))
    return harness


def _users_description(path: str) -> Description:
    try:
        with open(path, "rb") as stream:
            return read_description(path, decode(stream.read())[0])
    except OSError as error:
        raise PromptwireError(f"cannot read {path}: {error.strerror}", "name a harness, or its description") from None


def every() -> list[Harness]:
    return [named(name) for name in NAMES]


def detect(request: Request) -> Harness | None:
    """A harness that signs the request wins over one that its text only resembles."""
    harnesses = every()
    signed = (harness for harness in harnesses if harness.signs(request))
    return next(signed, None) or next((harness for harness in harnesses if harness.resembles(request)), None)


def for_command(argv: Sequence[str]) -> Harness | None:
    """The harness that a command line starts, also through a launcher such as `npx`."""
    for word in argv:
        program = re.sub(r"(\.(exe|cmd|bat|ps1|m?js)|(@|==).*)$", "", re.split(r"[/\\]", word)[-1].lower())
        for harness in every():
            if program in harness.commands:
                return harness
        if not (program in _LAUNCHERS or word in _LAUNCHER_VERBS or word.startswith("-") or "=" in word):
            break
    return None


def in_use(workspace: Workspace) -> list[Harness]:
    """The harnesses that the files alone point to."""
    return [harness for harness in every() if harness.in_use(workspace)]
