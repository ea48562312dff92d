"""Finds the command, runs it, and turns errors into one line and an exit status."""

import argparse
import io
import os
import sys
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from promptwire.cli.output import complain
from promptwire.model.errors import PromptwireError

GROUPS = {
    "record": {
        "run": "run an agent and record its model calls",
        "proxy": "record a program that takes a base URL",
        "import": "read requests from JSON Lines, HAR, dumps or OTLP",
        "export": "write requests or spans as JSON Lines, or a one-file page",
        "prune": "delete old requests",
        "demo": "watch a lost rule be found and fixed",
    },
    "explain": {
        "audit": "show which agent gets which instruction file",
        "log": "list recorded requests",
        "show": "print one request and its reply",
        "blame": "print a request with the source of each line",
        "why": "say whether some text was sent, and if not, why",
        "coverage": "show which lines reach the model, and how often",
        "diff": "compare two requests by source and line",
        "cost": "show tokens, money and cache breaks by source",
        "replay": "send a request again, with and without a change",
        "view": "browse recorded requests in a local page",
        "mcp": "let an agent ask `why` about its own conversation",
    },
    "ship": {
        "init": "copy hand-placed prompt files into the repository",
        "status": "compare deployed files with their sources",
        "deploy": "render sources to where the agent reads them",
        "pull": "bring an edit to a deployed file back into its source",
        "lint": "find text that will be lost, before the agent runs",
        "test": "check what reaches the model, through the real harness",
        "hook": "deploy on each git commit",
        "promote": "add a fact to a standing file, with its provenance",
    },
    "shell": {"completion": "print a completion script for your shell"},
}
COMMANDS = {name: summary for group in GROUPS.values() for name, summary in group.items()}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise PromptwireError(message, f"see `{self.prog} --help`")


def command_module(name: str) -> ModuleType:
    # Imported on demand, so that no command pays for another's start-up.
    return import_module(f"promptwire.cli.commands.{'import_' if name == 'import' else name}")


def _overview() -> str:
    lines = [
        "usage: promptwire COMMAND [--help] | --version",
        "",
        "Find out why a prompt line did not reach the model.",
    ]
    for group, commands in GROUPS.items():
        lines += ["", f"{group}:", *(f"  {name:<12}{summary}" for name, summary in commands.items())]
    lines += ["", "New here? Run `promptwire audit` in your project, and then `promptwire why FILE`."]
    return "\n".join(lines)


def _dispatch(words: list[str]) -> int:
    if len(words) == 2 and words[0] in ("-h", "--help", "help"):
        words = [words[1], "--help"]
    if not words or words[0] in ("-h", "--help", "help"):
        print(_overview())
        return 0
    if words[0] in ("-V", "--version"):
        from importlib.metadata import version

        print(f"promptwire {version('promptwire')}")
        return 0
    name = words[0]
    if name.startswith("-"):
        raise PromptwireError(f"{name} stands before any command", "name the command first; see `promptwire --help`")
    if name not in COMMANDS:
        from difflib import get_close_matches

        close = get_close_matches(name, COMMANDS, 1)
        raise PromptwireError(f"no command {name!r}", f"try `promptwire {close[0] if close else '--help'}`")
    module = command_module(name)
    parser = Parser(prog=f"promptwire {name}", description=module.__doc__, allow_abbrev=False)
    module.configure(parser)
    # Elsewhere `--` only ends the flags, as before a text that begins with a dash.
    end = (
        words.index("--") if name == "why" and "--" in words and "--prove" in words[: words.index("--")] else len(words)
    )
    status: int = module.execute(parser.parse_args(words[1:end], argparse.Namespace(after=words[end + 1 :])))
    sys.stdout.flush()
    return status


def main(words: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _dispatch(sys.argv[1:] if words is None else words)
    except PromptwireError as error:
        complain(str(error), "error")
    except BrokenPipeError:
        # The reader has gone. Without this, Python fails again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        subject = f"{error.filename}: " if error.filename else ""
        complain(f"{subject}{error.strerror or error}; check the path, its permissions and free space", "error")
    except KeyboardInterrupt:
        return 130
    return 2
