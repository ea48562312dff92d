"""Users' text and paths, made fit to show."""

import os
import re

# Control characters but tab and newline, the marks that reorder a line, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(text: str) -> str:
    """The text with everything that a terminal would act on spelt out."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def excerpt(text: str, width: int = 100) -> str:
    """One line of at most `width` characters."""
    line = " ".join(text[: width * 8].split())
    return line if len(line) <= width and len(text) <= width * 8 else line[: width - 1].rstrip() + "…"


def short_path(path: str, cwd: str, home: str) -> str:
    """Relative inside the working folder, `~/…` inside the home folder, else as it is."""
    if cwd != home and path.startswith(cwd + os.sep):
        return path[len(cwd) + 1 :]
    return "~" + path[len(home) :] if path.startswith(home + os.sep) else path


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
