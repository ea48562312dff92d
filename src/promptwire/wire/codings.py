"""Undoes HTTP content codings, within a limit. A body that was cut short gives what it holds."""

import zlib

from promptwire.model.errors import PromptwireError

MAX_BODY_BYTES = 128 * 1024 * 1024
_MOST_MEMBERS = 256  # of a gzip stream; each costs a copy of the rest
_STEP = 1024 * 1024


def decode_body(data: bytes, content_encoding: str, limit: int = MAX_BODY_BYTES) -> bytes:
    """Raises PromptwireError for an unknown coding, damaged data, or a result over `limit`."""
    for coding in reversed(content_encoding.lower().replace(",", " ").split()):
        if coding == "identity" or not data:
            continue
        if coding not in _DECODERS:
            raise PromptwireError(f"the body is in the unknown coding {coding!r}", "use gzip, deflate, br or zstd")
        try:
            data = _DECODERS[coding](data, limit)
        except (ValueError, zlib.error) as error:
            raise PromptwireError(f"the body is not valid {coding} ({error})", "check its Content-Encoding") from None
        if len(data) > limit:
            raise PromptwireError(f"the body unpacks to over the limit of {limit >> 20} MiB", "send a smaller one")
    return data


def _gzip(data: bytes, limit: int) -> bytes:
    result = bytearray()
    for _ in range(_MOST_MEMBERS):
        member = zlib.decompressobj(16 + zlib.MAX_WBITS)
        result += member.decompress(data, limit + 1 - len(result))
        data = member.unused_data
        if len(result) > limit or not data.startswith(b"\x1f\x8b"):
            return bytes(result)
    raise ValueError(f"it is in over {_MOST_MEMBERS} pieces")


def _deflate(data: bytes, limit: int) -> bytes:
    try:
        return zlib.decompressobj().decompress(data, limit + 1)
    except zlib.error:
        # Some servers leave out the zlib header.
        return zlib.decompressobj(-zlib.MAX_WBITS).decompress(data, limit + 1)


def _brotli(data: bytes, limit: int) -> bytes:
    import brotli

    decompressor, result = brotli.Decompressor(), bytearray()
    try:
        while len(result) <= limit and (piece := decompressor.process(data, output_buffer_limit=_STEP)):
            result += piece
            data = b""
    except brotli.error as error:
        raise ValueError(error) from None
    return bytes(result)


def _zstd(data: bytes, limit: int) -> bytes:
    import zstandard

    reader, result = zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True), bytearray()
    try:
        while len(result) <= limit and (piece := reader.read(_STEP)):
            result += piece
    except zstandard.ZstdError as error:
        raise ValueError(error) from None
    return bytes(result)


_DECODERS = {"gzip": _gzip, "x-gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}
