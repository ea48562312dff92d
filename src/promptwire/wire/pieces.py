"""Changes the texts of a streamed reply, which arrive in pieces that no search of its bytes would find."""

import binascii
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress

_FIELD = re.compile(r'"(\w+)": ?"([^"\\]*+(?:\\.[^"\\]*+)*+)"')
_WRAPPED = re.compile(r'(?<="bytes":")[A-Za-z0-9+/]+=*(?=")')  # an event inside one of Amazon's frames
_SHORTEST_WHOLE = 16  # a longer text that comes twice is no piece: the stream is repeating what it has sent
_LEAST_REPEATS = 12  # a field that comes less often may name the one beside it as a secret


def change_pieces(body: bytes, change: Callable[[str], str]) -> bytes:
    """`change` keeps a text's length. It sees each field's pieces joined, still escaped, and then the whole body."""
    if not body.startswith(b"\0"):
        text = body.decode("utf-8", "surrogateescape")
        is_stream = not text.lstrip().startswith("{") or "}\n{" in text or "}\r\n{" in text
        changed = _joined(text, change) if is_stream else text
        if not is_stream or change(short := _without_envelope(changed)) != short:
            changed = change(changed)
        return body if changed == text else changed.encode("utf-8", "surrogateescape")
    text = body.decode("latin-1")  # a binary frame states its length in bytes
    with suppress(ValueError):
        if events := [binascii.a2b_base64(event).decode("latin-1") for event in _WRAPPED.findall(text)]:
            inner = iter(change(_joined("\0".join(events), change)).split("\0"))
            text = _WRAPPED.sub(
                lambda _: binascii.b2a_base64(next(inner).encode("latin-1"), newline=False).decode(), text
            )
            return text.encode("latin-1")
    return change(_joined(text, change)).encode("latin-1")


def _without_envelope(stream: str) -> str:
    """Most of a stream is the same few fields around each piece. This has each of those once."""
    fields = stream.split(',"')
    counts = Counter(fields)
    repeated = [field for field, count in counts.items() if count >= _LEAST_REPEATS]
    return ',"'.join([*repeated, *[field for field in fields if counts[field] < _LEAST_REPEATS]])


def _joined(text: str, change: Callable[[str], str]) -> str:
    fields: dict[str, list[str]] = defaultdict(list)
    for name, piece in _FIELD.findall(text):
        fields[name].append(piece)
    ends: dict[str, list[str]] = {}
    for name, pieces in fields.items():
        if pieces.count(pieces[0]) < len(pieces):
            counts = Counter(pieces)
            ends[name] = ['"}' if len(each) > _SHORTEST_WHOLE and counts[each] > 1 else "" for each in pieces]
    whole = "".join("".join(map(str.__add__, fields[name], ends[name])) + '"}' for name in ends)
    if (changed := change(whole)) == whole:
        return text
    at, new = 0, {}
    for name, gaps in ends.items():
        parts = []
        for piece, gap in zip(fields[name], gaps, strict=True):
            parts.append(changed[at : at + len(piece)])
            at += len(piece) + len(gap)
        new[name], at = iter(parts), at + 2

    def rewritten(found: re.Match[str]) -> str:
        return f'{text[found.start() : found.start(2)]}{next(new[found[1]])}"' if found[1] in new else found[0]

    return _FIELD.sub(rewritten, text)
