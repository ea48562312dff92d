"""Reads a project's .env and key files, so that their secrets can be masked wherever they turn up."""

import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from promptwire.model.files import decode
from promptwire.model.workspace import Setting
from promptwire.sources.disk import SKIPPED_FOLDERS
from promptwire.text.secrets import is_key_file, key_file_values

MOST_FOLDERS = 500  # nearest first; this many are listed in about 10 ms
LARGEST_FILE = 256 << 10  # a larger one is a bundle of certificates, or data
_SEARCH_SECONDS = 10  # how long a key file that is new in a subfolder may go unnoticed
_SAMPLES = (".example", ".sample", ".template", ".dist", ".pub")

Stamp = tuple[int, int, int] | None


def _stamp(path: str) -> Stamp:
    with suppress(OSError, ValueError):
        status = os.stat(path)
        return status.st_mtime_ns, status.st_ino, status.st_size
    return None


def _search(setting: Setting) -> Iterator[str]:
    """Ignored files too, as key files usually are. The home folder is no project, so nothing below it is searched."""
    pending, seen = deque([setting.cwd, setting.root]), set[str]()
    while pending and len(seen) < MOST_FOLDERS:
        if (folder := pending.popleft()) in seen:
            continue
        seen.add(folder)
        descend = not (setting.home + os.sep).startswith(folder.rstrip(os.sep) + os.sep)
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    pending += [entry.path] if descend and entry.name not in SKIPPED_FOLDERS else []
                # Not a pipe, by which a password manager serves a .env to its first reader.
                elif is_key_file(entry.name) and not entry.name.endswith(_SAMPLES) and entry.is_file():
                    yield entry.path


class KeyFiles:
    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._stamps: dict[str, Stamp] = {}
        self._searched: tuple[object, ...] = ()

    def new_values(self) -> Iterator[str]:
        """The secrets of the files that are new or changed since the last call."""
        state = _stamp(self._setting.cwd), _stamp(self._setting.root), time.monotonic() // _SEARCH_SECONDS
        if state != self._searched:
            self._searched = state
            self._stamps = {path: self._stamps.get(path) for path in _search(self._setting)}
        for path, old in self._stamps.items():
            if (stamp := _stamp(path)) and stamp != old and 0 < stamp[2] <= LARGEST_FILE:
                self._stamps[path] = stamp
                with suppress(OSError), open(path, "rb") as stream:
                    yield from key_file_values(decode(stream.read())[0])
