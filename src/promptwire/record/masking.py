"""Keeps secrets out of the store and out of exports."""

import codecs
import re
from collections.abc import Callable, Iterable, Mapping
from urllib.parse import parse_qsl

import msgspec
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from promptwire.model.files import File
from promptwire.model.receipt import Note
from promptwire.model.request import Exchange
from promptwire.model.workspace import Setting
from promptwire.record.key_files import KeyFiles
from promptwire.store.overlap import shared_after, shared_before
from promptwire.text import secrets
from promptwire.wire.pieces import change_pieces

_MOST_PARTS = 50_000
_MOST_LABELS = 5_000
_CREDENTIAL_NAME = re.compile("auth|key|token|secret|password|websocket-protocol")
# The whole value, what follows its scheme, or the key in a list of WebSocket protocols.
_CREDENTIAL = re.compile(r"(?:^(?:\w+ )?(?=[^\s,]+$)(?![\w-]*api-key\.)|api-key\.)([^\s,]+)")
_NOT_A_CREDENTIAL = re.compile("idempotency|cache|websocket-key|authority|tokens")
# No secret holds this, and in JSON it falls between the messages that each turn repeats.
_SEAM = b'"}'


def _wide_codec(file: File) -> str | None:
    """The codec, with its byte order, of a file in which ASCII is not itself."""
    if b"\0" not in file.data:
        return None
    if file.encoding in ("utf-16", "utf-32"):
        return f"{file.encoding}-{'le' if file.data.startswith(codecs.BOM_UTF16_LE) else 'be'}"
    return {0: "utf-16-be", 1: "utf-16-le"}.get(file.data.index(0))  # without a mark it is not read, but still masked


def _with_text(data: bytes, wide_codec: str | None, change: Callable[[str], str]) -> bytes:
    """The bytes with their text changed, and with their encoding, byte-order mark and every offset as they were."""
    codec, errors = (wide_codec, "surrogatepass") if wide_codec else ("utf-8", "surrogateescape")
    whole = len(data) - len(data) % len("x".encode(codec))
    try:
        text = data[:whole].decode(codec, errors)
    except UnicodeDecodeError:
        text = data[:whole].decode(codec, "replace")
    return data if (changed := change(text)) == text else changed.encode(codec, errors) + data[whole:]


def _each_text(value: object, change: Callable[[str], str]) -> object:
    if isinstance(value, dict):
        return {name: _each_text(part, change) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_each_text(part, change) for part in value)
    return change(value) if isinstance(value, str) else value


def _changed_part(data: bytes, earlier: bytes) -> tuple[int, int]:
    """From seam to seam, what is left of `data` without the start and the end that it shares with `earlier`."""
    head, tail = shared_after(data, 0, earlier, 0), shared_before(data, len(data), earlier, len(earlier))
    start = max(data.rfind(_SEAM, 0, head), 0)
    end = data.find(_SEAM, max(head, len(data) - tail))
    return start, len(data) if end < 0 else end + len(_SEAM)


class Masker:
    """Hides secrets by shape and by name, and every secret that it has met before, wherever that stands.

    It meets them in headers, variables, key files and the texts that it masks, and holds them in memory only.
    A value that is hidden in a file is thus hidden in requests too, and the file's line still matches.
    """

    def __init__(self) -> None:
        self._known = secrets.Known()
        self._key_files: dict[Setting, KeyFiles] = {}
        self._cached_at = 0  # what follows holds until another secret is learnt
        self._parts: dict[int, bytes | None] = {}  # None for a part with no secret
        self._labels: dict[str, str] = {}
        self._last = b"", b""

    @property
    def learnt(self) -> int:
        """Grows when a secret is learnt. What was masked before may hold that one."""
        return self._known.count

    def learn_project(self, setting: Setting) -> None:
        """Call it before each request, since key files change."""
        self._known.pin(self._key_files.setdefault(setting, KeyFiles(setting)).new_values())

    def learn_variables(self, environment: Mapping[str, str]) -> None:
        """An agent that prints its environment sends the keys in it to its model."""
        for name, value in environment.items():
            self._known.pin(secrets.variable_values(name, value))

    def learn_credentials(self, exchange: Exchange) -> None:
        """Call this before the exchange is scrubbed."""
        for name, value in [*exchange.headers.items(), *parse_qsl(exchange.path.partition("?")[2])]:
            if _CREDENTIAL_NAME.search(name.lower()) and not _NOT_A_CREDENTIAL.search(name.lower()):
                self._known.learn(_CREDENTIAL.findall(value))

    def learn_hidden(self, body: bytes, earlier: bytes) -> None:
        """Values that an earlier body has in the clear, and that were known as secrets when this one was stored."""
        start, end = _changed_part(earlier, body)
        if b"xxxx" in (changed := body[start : max(end, len(body) - len(earlier) + end)]):
            old = earlier[start:end].split(_SEAM)
            new = {len(part): part for part in changed.split(_SEAM) if b"xxxx" in part}
            for part in old:
                if new.get(len(part), part) != part:
                    texts = (each.decode("utf-8", "replace") for each in (new[len(part)], part))
                    self._known.pin(secrets.hidden_values(*texts))

    def text(self, text: str) -> str:
        return secrets.mask(text, self._known)

    def setting(self, name: str, value: str) -> str:
        return self.text(f"{name}={value}")[len(name) + 1 :]

    def command(self, words: Iterable[str]) -> tuple[str, ...]:
        return secrets.mask_command(words, self._known)

    def _refresh(self) -> bool:
        """Forgets what was masked before the last secret was learnt, and says whether it had to."""
        if self._cached_at == self.learnt:
            return False
        self._cached_at, self._parts, self._labels, self._last = self.learnt, {}, {}, (b"", b"")
        return True

    def body(self, data: bytes) -> bytes:
        """Only the parts that no earlier body had are searched."""
        if not data:
            return data
        self._refresh()
        last, last_masked = self._last
        start, end = _changed_part(data, last)
        changed = data[start:end]
        masked = self._by_parts(changed)
        if self._refresh():  # any part may hold what was just learnt
            masked = self._by_parts(data)
            self._cached_at = self.learnt
        elif masked is changed and last_masked is last:
            masked = data
        else:
            masked = last_masked[:start] + masked + last_masked[len(last) - len(data) + end :]
        if len(masked) == len(data):  # a secret that is not ASCII takes fewer bytes once it is masked
            self._last = data, masked
        return masked

    def _by_parts(self, data: bytes) -> bytes:
        if len(self._parts) > _MOST_PARTS:
            self._parts.clear()
        parts = data.split(_SEAM)
        keys = list(map(xxh3_64_intdigest, parts))
        if fresh := {key: part for key, part in zip(keys, parts, strict=True) if key not in self._parts}:
            pieces = secrets.mask_bytes(_SEAM.join([*fresh.values(), b""]), self._known).split(_SEAM)
            for (key, part), masked in zip(fresh.items(), pieces, strict=False):
                self._parts[key] = None if masked == part else masked
        found = list(map(self._parts.__getitem__, keys))
        return _SEAM.join([new or old for new, old in zip(found, parts, strict=True)]) if any(found) else data

    def label(self, text: str) -> str:
        """A short text that comes again and again. Half a surrogate pair is legal in JSON, and cannot be stored."""
        self._refresh()
        if (masked := self._labels.get(text)) is None:
            masked = text and self.text(text.encode("utf-8", "replace").decode())
            if len(text) < 200 and len(self._labels) < _MOST_LABELS:
                self._labels[text] = masked
        return masked

    def exchange(self, exchange: Exchange) -> Exchange:
        body, reply_body = self.body(exchange.body), exchange.reply_body
        labels = ("method", "host", "path", "reply_type", "failure", "release")
        return replace(
            exchange,
            body=body,
            reply_body=reply_body and change_pieces(reply_body, self.text),
            **{name: self.label(getattr(exchange, name)) for name in labels},
            headers={name: self.label(value) for name, value in exchange.headers.items()},
            status=exchange.status if 0 <= exchange.status < 1000 else 0,
            gaps=tuple(map(self.label, exchange.gaps)),
        )

    def files(self, files: list[File]) -> list[bytes]:
        """Their bytes. A value that one of them names as secret is hidden in all, whichever comes first."""
        first = [(_with_text(file.data, _wide_codec(file), self.text), self.learnt) for file in files]
        return [
            data if learnt == self.learnt else _with_text(file.data, _wide_codec(file), self.text)
            for file, (data, learnt) in zip(files, first, strict=True)
        ]

    def note(self, note: Note) -> Note:
        masked: Note = msgspec.convert(_each_text(msgspec.to_builtins(note), self.label), type(note))
        return masked
