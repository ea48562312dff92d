"""What the library writes on an OpenTelemetry span. None of it is prompt text."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from zlib import crc32

import msgspec
from msgspec import Struct

from promptwire.model.causes import Cause
from promptwire.model.files import File
from promptwire.model.receipt import Cut

RECEIPT = "promptwire.receipt"
PROMPT = "promptwire.prompt"  # a hash of the system text
CHECKPOINT = "promptwire.checkpoint."  # followed by its name; a hash of what it held
RELEASE = "promptwire.release"
RELEASE_VARIABLE = "PROMPTWIRE_RELEASE"
RELEASE_NAMES = (RELEASE, "vcs.ref.head.revision", "service.version")  # on a resource, best first


class MarkedCut(Struct, frozen=True, array_like=True):
    """Lines of a file, which is known by its name and checksum, since its folder differs from machine to machine."""

    cause: Cause
    name: str
    checksum: int
    line: int
    lines: int


def checksum(text: str) -> int:
    return crc32(text.replace("\r\n", "\n").encode("utf-8", "replace"))


def cuts_in(receipt: str, files: Mapping[str, File]) -> Iterable[Cut]:
    """Those whose file is here as the worker had it."""
    with suppress(msgspec.DecodeError):
        for cut in msgspec.json.decode(receipt, type=list[MarkedCut]):
            for path in (path for path in files if os.path.basename(path) == cut.name):
                if checksum(text := files[path].text) == cut.checksum:
                    lost = "\n".join(text.split("\n")[cut.line - 1 :][: cut.lines])
                    reason = f"the library's receipt on the span says that it was {cut.cause}"
                    yield Cut(cut.cause, lost, reason, path, cut.line, fix=_FIXES.get(cut.cause, ""))


_FIXES = {
    "starved": "raise the budget, or move the rule out of the layer that shares it",
    "truncated": "raise the budget, or shorten the file",
    "overwritten": "if it must outlast a change of mode, move it to the baseline or the tail",
}
