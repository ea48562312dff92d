"""Checksummed zstd frames, whole or as the difference from some earlier bytes."""

import struct
import threading

import zstandard
from zstandard import DICT_TYPE_RAWCONTENT, ZstdCompressionDict

MAX_FRAME_BYTES = 1 << 30

# Stores may hold frames that begin with a pointer to a stretch of the base. They are read, and no longer written.
_POINTER, _POINTER_MARK = struct.Struct("<4sIII"), b"same"

# Making a decompressor takes as long as unpacking a small file.
_plain, _plain_lock = zstandard.ZstdDecompressor(), threading.Lock()


class Damaged(Exception):
    """Stored bytes are missing, or are not those that were written."""


def unpack(frame: bytes, base: bytes = b"") -> bytes:
    if not (isinstance(frame, bytes) and frame.startswith(_POINTER_MARK) and len(frame) > _POINTER.size):
        return _decompress(frame, base)
    _, at, base_at, length = _POINTER.unpack_from(frame)
    rest = _decompress(frame[_POINTER.size :], base[:base_at] + base[base_at + length :])
    if rest[: _POINTER.size] != frame[: _POINTER.size] or base_at + length > len(base):
        raise Damaged
    split = _POINTER.size + at
    return b"".join((rest[_POINTER.size : split], memoryview(base)[base_at : base_at + length], rest[split:]))


def pack(data: bytes, base: bytes = b"", level: int = 3) -> bytes:
    """`level` is for a whole frame. In a difference the time goes on indexing the base, so the fastest is used."""
    if not base:
        return zstandard.ZstdCompressor(level, write_checksum=True).compress(data)
    # zstd indexes only as much of the base as eight times its table's size.
    window = min(max((len(base) + len(data)).bit_length(), 10), 27)
    tables = min(max(len(base).bit_length() - 3, 12), 24)
    parameters = zstandard.ZstdCompressionParameters.from_level(
        1, window_log=window, hash_log=tables, chain_log=tables, min_match=5, write_checksum=1
    )
    dictionary = ZstdCompressionDict(base, DICT_TYPE_RAWCONTENT)
    return zstandard.ZstdCompressor(compression_params=parameters, dict_data=dictionary).compress(data)


def _decompress(frame: bytes, base: bytes) -> bytes:
    try:
        if zstandard.frame_content_size(frame) > MAX_FRAME_BYTES:
            raise Damaged
        if base:
            return zstandard.ZstdDecompressor(dict_data=ZstdCompressionDict(base, DICT_TYPE_RAWCONTENT)).decompress(
                frame
            )
        with _plain_lock:
            return _plain.decompress(frame)
    except (zstandard.ZstdError, TypeError) as error:
        raise Damaged from error
