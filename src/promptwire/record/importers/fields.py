"""The fields that every kind of record has, as different tools write them."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct

from promptwire.model.receipt import Note
from promptwire.model.request import Exchange
from promptwire.text.display import excerpt
from promptwire.wire.values import as_text, mapping, mappings

_LAST_TIME = 32_503_680_000  # the year 3000, in seconds


class Unreadable(Exception):
    """One record cannot be read. The message says why."""


class Found(Struct, frozen=True):
    exchange: Exchange
    fingerprint: bytes
    dated: bool = True
    exported_as: int = 0  # its id in the store that `export` took it from
    notes: Sequence[Note] = ()  # the library's, as `export` wrote them
    root: str = ""  # the folder of the project that their paths lead into


def seconds(value: Any) -> float:
    """A time in ISO 8601 (local if it has no zone), or in seconds, milliseconds or finer since 1970."""
    try:
        number = float(value) if not isinstance(value, str) or re.fullmatch(r"[\d.]+", value) else None
        number = datetime.fromisoformat(value.strip().upper()).timestamp() if number is None else number
    except (TypeError, ValueError, OverflowError, OSError):
        number = -1
    for unit in (1, 1e3, 1e6, 1e9):
        if 0 <= number / unit < _LAST_TIME:
            return number / unit
    raise Unreadable(f"its time, {excerpt(as_text(value), 40)}, is neither ISO 8601 nor seconds since 1970")


def header_map(value: Any) -> dict[str, str]:
    """Headers as an object, as pairs, or as a list of names and values."""
    pairs: list[tuple[Any, Any]] = list(mapping(value).items())
    if isinstance(value, list):
        pairs = [(item.get("name"), item.get("value")) for item in mappings(value)]
        pairs += [(item[0], item[1]) for item in value if isinstance(item, list) and len(item) == 2]
    return {
        as_text(name).lower(): ", ".join(map(as_text, text)) if isinstance(text, list) else as_text(text)
        for name, text in pairs
    }


def host_and_path(url: str) -> tuple[str, str]:
    whole = re.match(r"\w+://([^/?#]*)([^#]*)", url)
    return (whole[1], whole[2] or "/") if whole else ("", url)


def as_bytes(value: Any) -> bytes:
    return as_text(value).encode("utf-8", "backslashreplace")
