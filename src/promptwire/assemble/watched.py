"""A file that is read again when it changes, for the price of one `stat`."""

import os
import stat
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from promptwire.model.errors import PromptwireError
from promptwire.model.files import MAX_FILE_BYTES, File

T = TypeVar("T")
PathLike = str | os.PathLike[str]

# File clocks tick coarsely, so a second edit soon after the first can leave every timestamp as it was.
_FINE_TICK_NS = 50_000_000
_COARSE_TICK_NS = 2_000_000_000


def absolute(path: PathLike) -> str:
    """Fixed when the layer is made, so that a later change of folder does not move it."""
    if not isinstance(path, str | os.PathLike):
        raise PromptwireError(f"a {type(path).__name__} is not a path", "pass each path as a string or a Path")
    return os.path.abspath(os.path.expanduser(path))


def read_text(path: str) -> str:
    """As its author meant it, whatever the encoding and line ends."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise PromptwireError(f"{path} is not a file", "name a text file")
        if status.st_size > MAX_FILE_BYTES:
            raise PromptwireError(f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MiB", "check the path")
        with open(path, "rb") as stream:
            text = File(path, stream.read()).text
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        fix = "check the path and its permissions; a relative path starts at the working folder"
        raise PromptwireError(f"{path}: {reason}", fix) from None
    if "\0" in text:
        raise PromptwireError(f"{path} is not text", "save it as UTF-8")
    return text.replace("\r\n", "\n")


def trimmed(text: str, line: int = 1) -> tuple[str, int]:
    """Without the blank lines around it, and the line on which it then starts."""
    start = text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1
    return text[start:].rstrip(), line + text.count("\n", 0, start)


class Watched(Generic[T]):
    def __init__(self, path: str, parse: Callable[[str], T]) -> None:
        self.path = path
        self._parse = parse
        # One attribute, so that a thread never sees a new stamp with an old value.
        self._known: tuple[object, str, T] | None = None

    def current(self) -> T:
        known = self._known
        try:
            status = os.stat(self.path)
        except (OSError, ValueError):
            return self._parse(read_text(self.path))
        stamp = (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)
        if known and known[0] == stamp:
            return known[2]
        tick = _FINE_TICK_NS if status.st_mtime_ns % 10**9 else _COARSE_TICK_NS
        settled = time.time_ns() - max(stamp[:2]) > tick
        text = read_text(self.path)
        value = known[2] if known and known[1] == text else self._parse(text)
        self._known = stamp if settled else None, text, value
        return value
