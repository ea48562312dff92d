"""Finds the prompt-like files that a request's text names by absolute path."""

import os
import re
from collections.abc import Iterator

_ENDING = re.compile(r"\.(?:mdc?|txt|MD|TXT)(?![A-Za-z0-9])")
_START = re.compile(r"(?:(?<![\w./\\~-])|(?<=\\n)|(?<=file://))(?:~?/(?!/)|[A-Za-z]:[\\/])")
_LONGEST = 400
_MAX_ENDINGS = 5_000


def named_files(text: str, home: str) -> Iterator[str]:
    """Those that exist. A path may hold spaces, so each place where it could start is tried, nearest first."""
    for count, ending in enumerate(_ENDING.finditer(text)):
        if count == _MAX_ENDINGS:
            return
        line = max(text.rfind("\n", max(ending.start() - _LONGEST, 0), ending.start()), ending.start() - _LONGEST, 0)
        for start in list(_START.finditer(text, line, ending.start()))[:-4:-1]:
            path = text[start.start() : ending.end()]
            path = os.path.normpath(home + path[1:] if path[0] == "~" else path)
            if os.path.isabs(path) and os.path.isfile(path):
                yield path
                break
