"""Reads the notes that the library leaves in a run's spool folder, while they are still being written."""

import contextlib
import os

import msgspec

from promptwire.model.receipt import Note

_decoder: msgspec.json.Decoder[Note] = msgspec.json.Decoder(Note)


def spool_folder(run_folder: str) -> str:
    return os.path.join(run_folder, "spool")


class Spool:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._read_to: dict[str, int] = {}
        self.notes: list[Note] = []  # oldest first; emptied by whoever stores them
        self.broken = 0  # lines that are not notes

    def read(self) -> None:
        for line in self._new_lines():
            try:
                self.notes.append(_decoder.decode(line))
            except (ValueError, RecursionError):
                self.broken += 1
        self.notes.sort(key=lambda note: note.time)

    def _new_lines(self) -> list[bytes]:
        lines: list[bytes] = []
        with contextlib.suppress(OSError), os.scandir(self._folder) as entries:
            for entry in entries:
                start = self._read_to.get(entry.name, 0)
                if entry.name.endswith(".jsonl") and entry.stat().st_size > start:
                    with open(entry.path, "rb") as stream:
                        stream.seek(start)
                        whole, newline, _ = stream.read().rpartition(b"\n")
                    self._read_to[entry.name] = start + len(whole) + len(newline)
                    lines += filter(bytes.strip, whole.split(b"\n"))
        return lines
