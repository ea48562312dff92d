"""Marks the current OpenTelemetry span, in a program that has imported that library."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import msgspec

from promptwire.model import span_marks
from promptwire.model.files import decode
from promptwire.model.receipt import Cut


def current() -> Any:
    """None unless a span is being recorded."""
    tracing = sys.modules.get("opentelemetry.trace")
    span = tracing.get_current_span() if hasattr(tracing, "get_current_span") and tracing else None
    return span if span is not None and span.is_recording() else None


def hash_of(text: str) -> str:
    from hashlib import sha256

    return sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]


@lru_cache(maxsize=256)
def _checksum(path: str, modified: int) -> int:
    with open(path, "rb") as stream:
        return span_marks.checksum(decode(stream.read())[0])


def mark_turn(span: Any, system: str, cuts: Iterable[Cut]) -> None:
    marked = []
    for cut in cuts:
        with suppress(OSError):  # text that is in no file cannot be found again
            file = os.path.basename(cut.path), _checksum(cut.path, os.stat(cut.path).st_mtime_ns)
            marked.append(span_marks.MarkedCut(cut.cause, *file, cut.line, cut.text.rstrip("\n").count("\n") + 1))
    span.set_attribute(span_marks.RECEIPT, msgspec.json.encode(list(dict.fromkeys(marked))).decode())
    span.set_attribute(span_marks.PROMPT, hash_of(system))
    if release := os.environ.get(span_marks.RELEASE_VARIABLE):
        span.set_attribute(span_marks.RELEASE, release)
