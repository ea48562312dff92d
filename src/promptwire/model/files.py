"""A file's bytes, read as the text that its author meant."""

import codecs
from functools import cached_property
from typing import Literal

Channel = Literal["file", "hook", "mcp", "plugin", "argument", "package", "database"]

MAX_FILE_BYTES = 16 * 1024 * 1024

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes) -> tuple[str, str]:
    """The text without its byte-order mark, and the codec that read it. Never fails."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace"), encoding
    head = data[:512]
    if head.count(0) * 8 > len(head) and len(data) % 2 == 0:
        encoding = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
        return data.decode(encoding, "replace"), encoding
    try:
        return data.decode("utf-8"), "utf-8"
    except UnicodeDecodeError:
        patched = data.decode("utf-8", "replace")
    # A stray byte in otherwise good UTF-8 must not turn the rest into mojibake.
    if any(character > "\x7f" and character != "\ufffd" for character in patched):
        return patched, "broken utf-8"
    return data.decode("cp1252", "replace"), "cp1252"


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
    ) -> None:
        self.path = path
        self.data = data
        self.modified = modified
        self.link = link  # the real path, when the file or a folder above it is a symbolic link
        self.is_link = is_link  # the file itself is the link
        self.problem = problem  # why it could not be read; `data` is then empty
        self.channel = channel

    @cached_property
    def _decoded(self) -> tuple[str, str]:
        text, encoding = decode(self.data)
        return (text.replace("\r", "\n") if "\n" not in text else text), encoding

    @property
    def text(self) -> str:
        return self._decoded[0]

    @property
    def encoding(self) -> str:
        return self._decoded[1]

    def holding(self, data: bytes) -> "File":
        """The same file, with other contents."""
        return File(self.path, data, self.modified, self.link, is_link=self.is_link, channel=self.channel)

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1
