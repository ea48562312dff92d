"""Splits a file into JSON documents: one a line, one in all, or several in a row. It may be compressed."""

import io
import itertools
import json
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import IO, Any, cast

import zstandard
from msgspec import Struct

from promptwire.model.errors import PromptwireError
from promptwire.model.files import decode
from promptwire.wire.values import load

MAX_DOCUMENT_BYTES = 256 * 1024 * 1024
_HEAD = 512
_SPACE = re.compile(r"\s*")


class Document(Struct, frozen=True):
    line: int  # where it starts
    data: bytes
    value: Any = None
    problem: str = ""  # why it is not JSON
    binary: bool = False


def documents(path: str) -> Iterator[Document]:
    """`-` is standard input. Raises PromptwireError, after what came before, if the rest cannot be read."""
    with ExitStack() as stack:
        try:
            stream = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
            yield from _split(_unpacked(cast("io.BufferedReader", stream)), path)
        except IsADirectoryError:
            raise PromptwireError(f"{path} is a folder", f"name the files in it, as in {path.rstrip('/')}/*") from None
        except FileNotFoundError:
            raise PromptwireError(f"{path} does not exist", "check the path") from None
        except (OSError, EOFError, zlib.error, zstandard.ZstdError) as error:
            reason = getattr(error, "strerror", None) or error
            raise PromptwireError(f"{path} cannot be read ({reason})", "check that it is whole and readable") from None


def _unpacked(stream: io.BufferedReader) -> io.BufferedReader:
    head = stream.peek(4)
    if head.startswith(b"\x1f\x8b"):
        import gzip

        # It has a buffer of its own. A second one would swallow the last whole lines of a file that was cut short.
        return cast("io.BufferedReader", gzip.GzipFile(fileobj=stream))
    if head.startswith(b"\x28\xb5\x2f\xfd"):
        return io.BufferedReader(
            cast("io.RawIOBase", zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True))
        )
    return stream


def _split(stream: io.BufferedReader, path: str) -> Iterator[Document]:
    head = stream.peek(_HEAD)[:_HEAD]
    if b"\0" in head or head.startswith(b"\n") or b"\r" in head.replace(b"\r\n", b"").rstrip(b"\r"):
        yield from _whole(_rest(stream, path), path)
        return
    lines = _lines(stream, path)
    first = next(lines, b"")
    if isinstance(load(first), dict | list):
        yield from _each_line(itertools.chain([first], lines))
    else:
        yield from _whole(first + _rest(stream, path), path)


def _too_large(subject: str) -> PromptwireError:
    return PromptwireError(
        f"{subject} is over the limit of {MAX_DOCUMENT_BYTES >> 20} MiB for one document",
        "split it, or write it as UTF-8 JSON Lines, which may be of any length",
    )


def _rest(stream: IO[bytes], path: str) -> bytes:
    data = bytearray()
    while piece := stream.read(1 << 20):
        data += piece
        if len(data) > MAX_DOCUMENT_BYTES:
            raise _too_large(path)
    return bytes(data)


def _lines(stream: IO[bytes], path: str) -> Iterator[bytes]:
    for number, line in enumerate(iter(lambda: stream.readline(MAX_DOCUMENT_BYTES + 1), b""), 1):
        if len(line) > MAX_DOCUMENT_BYTES:
            raise _too_large(f"{path}:{number}")
        yield line


def _each_line(lines: Iterable[bytes]) -> Iterator[Document]:
    for number, line in enumerate(lines, 1):
        line = line if line.isascii() else decode(line)[0].encode()
        if data := line.strip(b" \t\r\n\0\x1a\x1e").removesuffix(b","):
            value = load(data)
            yield Document(number, data, value, "" if value is not None else _fault(data.decode("utf-8", "replace"))[1])


def _fault(text: str, start: int = 0) -> tuple[int, str]:
    """The line at which a document stops being JSON, and how."""
    try:
        json.JSONDecoder(strict=False).raw_decode(text, start)
    except json.JSONDecodeError as error:
        return error.lineno, f"it is not JSON ({error.msg.lower().removesuffix(' at')} at column {error.colno})"
    except RecursionError:
        return text.count("\n", 0, start) + 1, "it is nested too deeply"
    except ValueError:
        pass
    return text.count("\n", 0, start) + 1, "it is not one JSON object"


def _whole(data: bytes, path: str) -> Iterator[Document]:
    if _is_protobuf(data):
        yield Document(1, data, binary=True)
        return
    text = decode(data)[0]
    text = text if "\n" in text else text.replace("\r", "\n")
    if "\0" in text[:_HEAD]:
        raise PromptwireError(f"{path} is not a text file", "give JSON Lines, JSON, HAR or OTLP")
    lines = text.encode().split(b"\n")
    one_a_line = any(line.startswith(b"{") and isinstance(load(line), dict) for line in lines[:100])
    if one_a_line and load(text) is None:
        yield from _each_line(lines)
        return
    decoder, position, line = json.JSONDecoder(strict=False), 0, 1
    while (space := _SPACE.match(text, position)) and (start := space.end()) < len(text):
        line += text.count("\n", position, start)
        try:
            value, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            faulty, problem = _fault(text, start)
            yield Document(faulty, b"", problem=problem)
            return
        yield Document(line, text[start:position].replace("\r\n", "\n").encode(), value)
        line += text.count("\n", start, position)


def _is_protobuf(data: bytes) -> bool:
    """OTLP opens with field 1, whose tag is a line feed. A collector puts four bytes of length in front."""
    if data[4:5] == b"\n" and 4 < int.from_bytes(data[:4]) <= min(len(data), 1 << 28) and data[:2] != b"\0{":
        return b"\x12" in data[:4096]
    return data.startswith(b"\n") and b"\x12" in data[:4096] and not decode(data)[1].startswith("utf-16")
