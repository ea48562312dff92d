"""Keeps credentials out of what the recorder stores."""

import codecs
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from urllib.parse import parse_qsl

import msgspec
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from promptwire.model.files import File
from promptwire.model.receipt import Note
from promptwire.model.request import Exchange, Reply
from promptwire.store.overlap import shared_after, shared_before
from promptwire.text import secrets
from promptwire.wire.registry import answer, parse_reply
from promptwire.wire.streams import streamed_reasoning

MAX_KNOWN = 256
_MAX_CLEAN = 50_000
_CREDENTIAL_NAME = re.compile("auth|key|token|secret|password|websocket-protocol")
# The whole value, what follows its scheme, or the key in a list of WebSocket protocols.
_CREDENTIAL = re.compile(r"(?:^(?:\w+ )?(?=[^\s,]+$)(?![\w-]*api-key\.)|api-key\.)([^\s,]+)")
_NOT_A_CREDENTIAL = re.compile("idempotency|cache|websocket-key|authority|tokens")
# No credential holds this byte, and in JSON it falls between the messages that each turn repeats.
_SEAM = b"}"


def _wide_codec(file: File) -> str | None:
    """The codec, with its byte order, of a file in which ASCII is not itself."""
    if b"\0" not in file.data:
        return None
    if file.encoding in ("utf-16", "utf-32"):
        return f"{file.encoding}-{'le' if file.data.startswith(codecs.BOM_UTF16_LE) else 'be'}"
    return {0: "utf-16-be", 1: "utf-16-le"}.get(file.data.index(0))  # without a mark it is not read, but still masked


def _with_text(data: bytes, wide_codec: str | None, change: Callable[[str], str]) -> bytes:
    """The bytes with their text changed, and with their encoding, byte-order mark and every offset as they were."""
    codec = wide_codec or "latin-1"
    whole = len(data) - len(data) % len("x".encode(codec))
    try:
        text = data[:whole].decode(codec, "surrogatepass")
    except UnicodeDecodeError:
        text = data[:whole].decode(codec, "replace")
    return data if (changed := change(text)) == text else changed.encode(codec, "surrogatepass") + data[whole:]


def without_split_keys(exchange: Exchange, mask: Callable[[str], str]) -> tuple[Exchange, Reply | None]:
    """A stream carries a key in pieces that no search of its bytes finds. Such a reply is written afresh."""
    reply = parse_reply(exchange)
    if reply is None:
        return exchange, None
    masked = msgspec.convert(_each_text(msgspec.to_builtins(reply), mask), Reply)
    if masked == reply and all(mask(text) == text for text in streamed_reasoning(exchange.reply_body)):
        return exchange, reply
    reply_type, chunks = answer(exchange, masked)
    return replace(exchange, reply_type=reply_type, reply_body=b"".join(chunks)), masked


def _each_text(value: object, change: Callable[[str], str]) -> object:
    if isinstance(value, dict):
        return {name: _each_text(part, change) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_each_text(part, change) for part in value)
    return change(value) if isinstance(value, str) else value


def _changed_part(data: bytes, earlier: bytes) -> tuple[int, int]:
    """From seam to seam, what is left of `data` without the start and the end that it shares with `earlier`."""
    head, tail = shared_after(data, 0, earlier, 0), shared_before(data, len(data), earlier, len(earlier))
    start = data.rfind(_SEAM, 0, head) + 1
    end = data.find(_SEAM, max(start, len(data) - tail))
    return start, len(data) if end < 0 else end


class Masker:
    """Hides key-shaped values, and every credential that it has met in a header, a query, a variable or a file.

    A value that is hidden in a file is hidden in requests too, so that the file's line still matches. `pasted` also
    looks in bodies for values that only a name shows to be secret, which is right for what leaves the store.
    """

    def __init__(self, pasted: bool = False) -> None:
        self._pasted = pasted
        self._known: dict[str, None] = {}  # oldest first
        self._clean: set[int] = set()
        self._last_clean = b""
        self._clean_labels: set[str] = set()

    def _learn(self, values: Iterable[str]) -> None:
        for value in values:
            if value in self._known:
                self._known[value] = self._known.pop(value)
            elif secrets.is_distinctive(value):
                self._known[value] = None
                self._clean.clear()
                self._clean_labels.clear()
                self._last_clean = b""
        while len(self._known) > MAX_KNOWN:
            del self._known[next(iter(self._known))]

    def _learn_named(self, text: str) -> None:
        self._learn(text[start:end] for start, end in secrets.find_named(text))

    def learn_variables(self, environment: Mapping[str, str]) -> None:
        """An agent that prints its environment sends the keys in it to its model."""
        for name, value in environment.items():
            self._learn_named(f"{name}={value}")

    def learn_credentials(self, exchange: Exchange) -> None:
        """Call this before the exchange is scrubbed."""
        for name, value in [*exchange.headers.items(), *parse_qsl(exchange.path.partition("?")[2])]:
            if _CREDENTIAL_NAME.search(name.lower()) and not _NOT_A_CREDENTIAL.search(name.lower()):
                self._learn(_CREDENTIAL.findall(value))

    def text(self, text: str) -> str:
        if self._pasted:
            self._learn_named(text)
        return secrets.mask(text, self._known, by_name=self._pasted)

    def setting(self, name: str, value: str) -> str:
        return secrets.mask(f"{name}={value}", self._known)[len(name) + 1 :]

    def command(self, words: Iterable[str]) -> tuple[str, ...]:
        return secrets.mask_command(words, self._known)

    def body(self, data: bytes) -> bytes:
        """Only the parts that no earlier body had are searched."""
        start, end = _changed_part(data, self._last_clean)
        changed = data[start:end]
        if (masked := self._parts(changed)) is not changed:
            return data[:start] + masked + data[end:]
        if data and not self._pasted:
            self._last_clean = data
        return data

    def _parts(self, data: bytes) -> bytes:
        parts = data.split(_SEAM)
        keys = list(map(xxh3_64_intdigest, parts))
        fresh = [index for index, key in enumerate(keys) if key not in self._clean]
        joined = _SEAM.join([parts[index] for index in fresh])
        if self._pasted:
            self._learn_named(joined.decode("latin-1"))
            if not self._clean:  # a value was learnt, and any part may hold it
                fresh, joined = list(range(len(parts))), data
        masked = secrets.mask_bytes(joined, self._known, by_name=self._pasted)
        if len(self._clean) > _MAX_CLEAN:
            self._clean.clear()
        if masked is joined:
            self._clean.update(keys)
            return data
        for index, part in zip(fresh, masked.split(_SEAM), strict=True):
            if part == parts[index]:
                self._clean.add(keys[index])
            parts[index] = part
        return _SEAM.join(parts)

    def _label(self, text: str) -> str:
        """Half a surrogate pair is legal in JSON, and cannot be stored."""
        if text in self._clean_labels:
            return text
        masked = self.text(text.encode("utf-8", "replace").decode())
        if masked == text and len(text) < 200 and len(self._clean_labels) < _MAX_CLEAN // 10:
            self._clean_labels.add(text)
        return masked

    def exchange(self, exchange: Exchange) -> Exchange:
        labels = ("method", "host", "path", "reply_type", "failure")
        return replace(
            exchange,
            **{name: self._label(getattr(exchange, name)) for name in labels},
            headers={name: self._label(value) for name, value in exchange.headers.items()},
            body=self.body(exchange.body),
            status=exchange.status if 0 <= exchange.status < 1000 else 0,
            reply_body=secrets.mask_bytes(exchange.reply_body, self._known, by_name=self._pasted),
            gaps=tuple(map(self._label, exchange.gaps)),
        )

    def files(self, files: list[File]) -> list[bytes]:
        """Their bytes. A value that one of them names as secret is hidden in all, whichever comes first."""
        known = set(self._known)
        masked = [_with_text(file.data, _wide_codec(file), self._file_text) for file in files]
        if learnt := self._known.keys() - known:
            hide = partial(secrets.mask, known=learnt, by_name=False)
            return [_with_text(data, _wide_codec(file), hide) for file, data in zip(files, masked, strict=True)]
        return masked

    def _file_text(self, text: str) -> str:
        if stretches := secrets.find(text, self._known):
            self._learn_named(text)
        return secrets.hide(text, stretches)

    def note(self, note: Note) -> Note:
        masked: Note = msgspec.convert(_each_text(msgspec.to_builtins(note), self._label), type(note))
        return masked
