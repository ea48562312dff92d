"""Everything that commands print goes through here, so that recorded text never acts on the terminal."""

import argparse
import os
import sys
from typing import Literal, TextIO

import msgspec

from promptwire.text.display import safe, short_path

Style = Literal["bold", "dim", "red", "green", "yellow", "blue", "cyan"]
Part = str | tuple[str, Style | None]

_CODES: dict[Style, int] = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34, "cyan": 36}


def _coloured(stream: TextIO) -> bool:
    if not stream.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return os.name != "nt" or "WT_SESSION" in os.environ


def say(*parts: Part, stream: TextIO | None = None) -> None:
    """Print one line. A part is text, or text and its style."""
    stream = stream or sys.stdout
    colour = _coloured(stream)
    line = ""
    for part in parts:
        text, style = (part, None) if isinstance(part, str) else part
        line += f"\x1b[{_CODES[style]}m{safe(text)}\x1b[0m" if style and colour else safe(text)
    stream.write(line + "\n")


def complain(message: str, level: Literal["error", "warning"] = "warning") -> None:
    say((f"promptwire: {level}: ", "red" if level == "error" else "yellow"), message, stream=sys.stderr)


def note(message: str) -> None:
    say(("promptwire: ", "dim"), message, stream=sys.stderr)


def add_json_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def say_json(value: object) -> None:
    # ASCII output is safe in any terminal and any locale.
    import json

    sys.stdout.write(json.dumps(msgspec.to_builtins(value)) + "\n")


def shown(path: str, line: int | None = None) -> str:
    """A path as the user would type it here."""
    short = short_path(path, os.getcwd(), os.path.expanduser("~"))
    return f"{short}:{line}" if line else short


def width() -> int | None:
    """The terminal's columns; None in a pipe, where nothing should be cut or wrapped."""
    if not sys.stdout.isatty():
        return None
    import shutil

    return max(shutil.get_terminal_size().columns, 40)
