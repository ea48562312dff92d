"""Finds the text files outside a project that its code, settings, command line or variables point at."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from promptwire.model.workspace import Setting
from promptwire.sources.project import DATA, PROSE

MAX_FOLDER_FILES = 200

_PATH = re.compile(r"""["'`=\s]((?:~[/\\]|\.\.[/\\]|/|[A-Za-z]:[/\\])[\w.][^"'`\n{}*<>]{0,200})""")
# `Path.home() / "shared" / "tone.md"`, or the same with commas.
_PIECES = re.compile(r"""(?:home\(\)|homedir\(\)|"~"\)?|'~'\)?)((?: ?[/,] ?["'][\w./ -]+["'])+)""")


def paths_in(text: str) -> Iterator[str]:
    yield from (path.rstrip() for path in _PATH.findall(text))
    for pieces in _PIECES.findall(text):
        yield os.path.join("~", *re.findall(r"""["']([^"']+)["']""", pieces))


def mentioned_files(paths: Iterable[str], setting: Setting, folder: str) -> list[str]:
    """The files that these paths name, and those directly in the folders. Relative ones are also tried in `folder`."""
    found = []
    for written in dict.fromkeys(paths):
        expanded = setting.home + written[1:] if written.startswith("~") else written
        for path in dict.fromkeys(os.path.normpath(os.path.join(base, expanded)) for base in (setting.cwd, folder)):
            with suppress(OSError, ValueError):
                if os.path.isfile(path):
                    found.append(path)
                elif not any((own + os.sep).startswith(os.path.join(path, "")) for own in (setting.home, setting.root)):
                    found += [os.path.join(path, name) for name in sorted(os.listdir(path))[:MAX_FOLDER_FILES]]
    return [path for path in found if path.lower().endswith(PROSE + DATA)]
