"""Hands notes to `promptwire run`. Outside it there is no spool, and nothing is written."""

import os
import time
from _thread import allocate_lock

import msgspec

from promptwire.assemble.site import PromptWarning, warn
from promptwire.model.receipt import SPOOL_VARIABLE, Note, Receipt


class _Writer:
    def __init__(self) -> None:
        self.lock = allocate_lock()
        self.name = f"{os.getpid()}-{os.urandom(4).hex()}.jsonl"
        self.last: tuple[str, Note] | None = None


_writers: dict[int, _Writer] = {}  # by process, so that a forked child has its own file and lock


def is_open() -> bool:
    return bool(os.environ.get(SPOOL_VARIABLE))


def write(note: Note) -> None:
    """Never fails: the agent matters more than the record of it."""
    folder = os.environ.get(SPOOL_VARIABLE, "")
    writer = _writers.get(os.getpid()) or _writers.setdefault(os.getpid(), _Writer())
    try:
        with writer.lock:
            if folder and not (isinstance(note, Receipt) and writer.last == (folder, note)):
                line = _encode(msgspec.structs.replace(note, time=time.time()))
                with open(os.path.join(folder, writer.name), "ab", opener=_open_private) as stream:
                    stream.write(line + b"\n")
                writer.last = folder, note
    except OSError as error:
        warn(PromptWarning(f"{folder}: {error.strerror}; `why` and `blame` will lack this program's receipts"))


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _encode(note: Note) -> bytes:
    try:
        return msgspec.json.encode(note)
    except UnicodeEncodeError:
        import json

        # Each lone surrogate becomes one "?", so that offsets hold.
        return json.dumps(msgspec.to_builtins(note), ensure_ascii=False).encode("utf-8", "replace")
