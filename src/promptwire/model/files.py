"""A file's bytes, read as the text that its author meant."""

import os
import re
from functools import cache, cached_property
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from bs4.dammit import UnicodeDammit

Channel = Literal["file", "hook", "mcp", "plugin", "argument", "package", "database"]

MAX_FILE_BYTES = 16 * 1024 * 1024
_INSTALLED = frozenset({"site-packages", "dist-packages", "node_modules"})

# Latin-1 reads the five bytes that Windows-1252 lacks, so that nothing is left to a guess.
_UNMARKED = ("utf-8", "cp1252", "latin-1")
_NOT_WINDOWS_1252 = rb"[\x81\x8d\x8f\x90\x9d]|[\xc2\xc3][\x80-\xbf]|\xe2[\x80-\xbf]{2}"  # those five, or UTF-8
# Python's names for the codecs that write a byte-order mark.
_MARKED = {"utf-8": "utf-8-sig", "utf-16le": "utf-16", "utf-16be": "utf-16", "utf-32le": "utf-32", "utf-32be": "utf-32"}


def channel_of(path: str) -> Channel:
    return "file" if _INSTALLED.isdisjoint(path.split(os.sep)) else "package"


@cache
def _unicode_dammit() -> "type[UnicodeDammit]":
    """Imported late, as it costs 7 bare starts. w3lib, chardet and charset-normalizer misread some plain UTF-8."""
    import logging

    from bs4.dammit import UnicodeDammit

    logging.getLogger(UnicodeDammit.__module__).addHandler(logging.NullHandler())  # it warns of every empty file
    return UnicodeDammit


def decode(data: bytes) -> tuple[str, str]:
    """The text without its byte-order mark, and the codec that read it. Never fails."""
    read = _unicode_dammit()(data, user_encodings=_UNMARKED)
    codec = read.original_encoding or "utf-8"
    return read.unicode_markup or "", _MARKED.get(codec, codec) if len(read.markup) < len(data) else codec


class File:
    """One version of one file. Offsets everywhere are code points in `text`, which keeps its CRLFs."""

    def __init__(
        self,
        path: str,
        data: bytes,
        modified: float = 0.0,
        link: str = "",
        problem: str = "",
        is_link: bool = False,
        channel: Channel = "file",
        unstored: bool = False,
        is_utf8: bool = False,
    ) -> None:
        self.path = path
        self.data = data
        self.modified = modified
        self.link = link  # the real path, when the file or a folder above it is a symbolic link
        self.is_link = is_link  # the file itself is the link
        self.problem = problem  # why it could not be read; `data` is then empty
        self.channel = channel
        self.unstored = unstored  # a snapshot has only its checksum, and `data` is from the disk
        self._is_utf8 = is_utf8  # as `decode` found when the file was stored

    @cached_property
    def _decoded(self) -> tuple[str, str]:
        text, encoding = (self.data.decode("utf-8", "replace"), "utf-8") if self._is_utf8 else decode(self.data)
        return (text.replace("\r", "\n") if "\n" not in text else text), encoding

    @property
    def text(self) -> str:
        return self._decoded[0]

    @property
    def encoding(self) -> str:
        return self._decoded[1]

    @property
    def doubtful_line(self) -> int | None:
        """The first line that makes a file of mixed or unknown encoding unsafe to write out again."""
        found = None if self.encoding.startswith("utf") else re.search(_NOT_WINDOWS_1252, self.data)
        return self.line_at(found.start()) if found else None

    def holding(self, data: bytes) -> "File":
        """The same file, with other contents."""
        return File(self.path, data, self.modified, self.link, "", self.is_link, self.channel, self.unstored)

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1
