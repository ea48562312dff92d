"""JSON from strangers: any value may be missing or of the wrong type, and that is never an error."""

import json
from typing import Any

import msgspec

from promptwire.model.files import decode

Json = dict[str, Any]

_decode = msgspec.json.Decoder().decode
_encode = msgspec.json.Encoder().encode


def load(data: bytes | str) -> Any:
    """The value, or None if this is not JSON or is nested too deeply."""
    try:
        try:
            return _decode(data)
        except ValueError:
            # Real clients send what the strict decoder refuses: half a surrogate pair, NaN, a byte-order mark.
            return json.loads(data if isinstance(data, str) else decode(data)[0], strict=False)
    except (ValueError, RecursionError):
        return None


def encode(value: Any) -> bytes:
    try:
        return _encode(value)
    except UnicodeEncodeError:
        return json.dumps(value, separators=(",", ":")).encode()


def as_text(value: Any) -> str:
    """A string as it is, and any other value as JSON."""
    if isinstance(value, str):
        return value
    return "" if value is None else encode(value).decode()


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def listed(value: Any) -> list[Any]:
    """A list as it is, and a lone value as a list of one."""
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def mappings(value: Any) -> list[Json]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def count(value: Any) -> int:
    return int(value) if isinstance(value, int | float) and 0 < value < 2**40 else 0


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
