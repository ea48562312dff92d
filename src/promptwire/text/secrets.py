"""Finds credentials in text, and hides them without moving any offset.

A value is a credential by its shape (a well-known prefix), by its name (`api_key = "…"`), or because the caller
knows it. Each of its characters becomes `x`, which keeps JSON, YAML, TOML and code parsing as before.
"""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

Stretch = tuple[int, int]

# A well-known prefix, which stays visible, and then the secret.
_SHAPES = r"""
      (?:sk-|xox[bpa]-|xapp-|whsec_|lsv2_) ([\w-]{16,})
    | [sr]k_(?:live|test)_ ([A-Za-z0-9]{16,})
    | (?:gh[pousr]_|hf_|npm_|r8_|gsk_|xai-|pplx-|csk-|[se]k_) ([A-Za-z0-9]{30,})
    | (?:github_pat_|glpat-|nvapi-|tvly-|pypi-AgE|GOCSPX-) ([\w-]{20,})
    | A[KS]IA ([A-Z0-9]{16}) (?![A-Za-z0-9])
    | AIza ([\w-]{30,})
    | ABSK ([A-Za-z0-9+/]{40,})
    | ya29\. ([\w-]{20,} (?:\.[\w-]+)*)
    | eyJ ([\w-]{8,2000} \.eyJ[\w-]{8,} \.[\w-]*)
"""
_WORD_START = r"(?: (?<![\w-]) | (?<=\\[nrt]) | (?<=%20) | (?<=%3D) )"
_KEY = f"(?x) {_WORD_START} (?:{_SHAPES})"
_SHORTEST_KEY = b"k" * 19
_KEY_BYTES = bytes(
    ord("k" if byte < 128 and (chr(byte).isalnum() or chr(byte) in "_-.+/") else " ") for byte in range(256)
)
_PRIVATE_KEY = r"PRIVATE KEY-----((?:[A-Za-z0-9+/=\s]|\\{1,4}[nr/]){32,16384})"
_URL_PASSWORD = r"://[\w.~%+-]{0,100}:([\w.~%+!=-]{6,200})@"
_BEARER = r"Bearer (?=\S{0,64}\d)([\w.~+/=-]{16,})"
_NAMES = ("key", "token", "secret", "password", "passwd", "passphrase", "credential", "authorization", "auth", "pwd")
_ASSIGNED = r"""(?x) s? (?:\\*["'])? \]? [ \t]{0,40}
    (?: :[ \t]?\w{1,12}[ \t]?= | := | => | [:=] | (?<=[A-Z]["']), | (?P<prose>is:?\ ) ) [ \t]{0,40}
    (?P<quote>\\*["'`])? (?:(?:Bearer|Basic|Token)\ )? (?P<value>[\w.~+/=@\#$%^!*:-]{8,4096})
"""
_SURE_NAME = re.compile(
    r"(?i)(?:(?:api|secret|access|private|auth|license|subscription|account)[_ -]?key|token|secret|password|passwd"
    r"|passphrase|credential|authorization)$"
)
# In these tables of settings a key may go by any name. One ends at a brace, a blank line or the next table.
_TABLES = ("env", "environment", "headers", "tokens", "keys", "secrets", "credentials")
_TABLE = r"""(?:\\*["'])?[ \t]?(?:[:=][ \t]?[{\\"'\r\n]|\])((?:(?!\n\s*\n|\n\[)[^}]){0,2000})"""
_TABLE_VALUE = r"""(?<![\w-])([\w-]{1,60})\\*["']?[ \t]?[:=][ \t]?\\*["']?([\w+=.-]{16,})"""
_IDENTIFIER = r"(?i)id$|session|trace|thread|conversation"
_RANDOM = r"(?=[A-Za-z]{0,40}\d)(?=\d{0,40}[A-Za-z])[A-Za-z0-9]{16}|^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$"
# A variable's name, a dotted reference, a path, an address or a placeholder says where a secret is.
_REFERENCE = re.compile(r"[A-Z]+(?:_[A-Z0-9]+)+|[A-Za-z_]+(?:\.[A-Za-z_]+)+\.?|(?:[$%]|[.~]{0,2}/|\w+://|env:).*")
_MOST_HIDDEN = 100
_CONTEXT = 24
_KEY_FILE = re.compile(
    r"\.env(?:\..*|rc)?|.*\.(?:env|pem|key|p12|pfx|jks|keystore|ppk)|id_(?:rsa|dsa|ecdsa|ed25519).*"
    r"|[._](?:netrc|npmrc|pypirc|pgpass|git-credentials)|auth(?:-profiles)?\.json|oauth_creds\.json"
    r"|(?:.*[._-])?(?:secrets?|credentials?|passwords?|api[_-]?keys?)(?:\.\w+)?\.(?:json|ya?ml|toml|ini|txt)"
    r"|credentials|(?:keys?|tokens?)\.txt"
)


def is_key_file(path: str) -> bool:
    """Whether a file, by its name, exists to hold credentials."""
    return _KEY_FILE.fullmatch(os.path.basename(path).lower()) is not None


def is_distinctive(value: str) -> bool:
    """Whether a value can be hidden wherever it occurs. A dummy such as `not-needed` would take prose with it."""
    mixed = any(character.isdigit() for character in value) and not value.isdigit()
    return value.isascii() and len(value) >= (8 if mixed else 16) and not re.search(r"""[\s"\\{}]|x{8}""", value)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def _by_shape(text: str) -> Iterator[Stretch]:
    # The pattern is slow, so it sees only the runs of characters that are long enough to be a key.
    runs, end = text.encode("latin-1", "replace").translate(_KEY_BYTES) + b" ", 0
    while (start := runs.find(_SHORTEST_KEY, end)) >= 0:
        end = runs.find(b" ", start)
        for found in _compiled(_KEY).finditer(text, start, end):
            yield found.span(found.lastindex or 0)
    if "PRIVATE KEY-----" in text:
        for found in _compiled(_PRIVATE_KEY).finditer(text):
            for line in _compiled(r"\\+.|([A-Za-z0-9+/=]+)").finditer(text, *found.span(1)):
                if line[1]:
                    yield line.span()


def _looks_secret(name: str, value: str, quoted: bool, ends_line: bool) -> bool:
    if _REFERENCE.fullmatch(value) or not any(character.isalpha() for character in value):
        return False
    if not _SURE_NAME.search(name) and not (name.endswith("_KEY") and "MODEL" not in name and len(value) >= 16):
        return bool(_compiled(_RANDOM).search(value)) and not name.lower().endswith("cache_key")
    if any(character.isdigit() for character in value):
        return True
    return len(value) >= 12 if quoted else len(value) >= 16 and ends_line and "_" not in value


def _assigned(text: str, lowered: str) -> Iterator[Stretch]:
    for name in _NAMES:
        at = 0
        while (at := lowered.find(name, at)) >= 0:
            at += len(name)
            if found := _compiled(_ASSIGNED).match(text, at):
                after = text[found.end() : found.end() + 1]
                quoted = bool(found["quote"]) and after in "\\\"'`"
                label = "" if found["prose"] else text[max(at - 20, 0) : at]  # "the token is base64-encoded"
                if after not in ("(", "[") and _looks_secret(label, found["value"], quoted, after in "\\\r\n"):
                    yield found.span("value")
                    at = found.end()
                at = max(at, found.end() - 200)  # or `key:key:key:…` is read again from each name in it


def _tabled(text: str, lowered: str) -> Iterator[Stretch]:
    for name in _TABLES:
        at = 0
        while (at := lowered.find(name, at)) >= 0:
            at += len(name)
            if table := _compiled(_TABLE).match(text, at):
                for found in _compiled(_TABLE_VALUE).finditer(text, at, table.end()):
                    if _compiled(_RANDOM).search(found[2]) and not _compiled(_IDENTIFIER).search(found[1]):
                        yield found.span(2)
                at = table.end()


def find_named(text: str) -> Iterator[Stretch]:
    """The values that only their name or their place shows to be credentials."""
    lowered = text.encode("ascii", "replace").lower().decode()
    yield from _assigned(text, lowered)
    yield from _tabled(text, lowered)
    for pattern in (_URL_PASSWORD, _BEARER):
        for found in _compiled(pattern).finditer(text):
            if is_distinctive(found[1]) and not _REFERENCE.fullmatch(found[1]):
                yield found.span(1)


def _by_value(text: str, known: Iterable[str]) -> Iterator[Stretch]:
    for value in known:
        # A key keeps its prefix whichever way it is found, so that a file and a request still agree.
        shown = next((start for start, end in _by_shape(value) if end == len(value)), 0) if value in text else 0
        at = text.find(value)
        while at >= 0:
            yield at + shown, at + len(value)
            at = text.find(value, at + len(value))


def find(text: str, known: Iterable[str] = (), *, by_name: bool = True) -> list[Stretch]:
    """Where the credentials are, in order. The stretches hold only ASCII, and may overlap."""
    stretches = [*_by_shape(text), *_by_value(text, known)]
    if by_name:
        ends = {end for _, end in stretches}
        stretches += [stretch for stretch in find_named(text) if stretch[1] not in ends]
    return sorted(stretch for stretch in stretches if text[stretch[0] : stretch[1]].strip("x"))


def hide(text: str, stretches: Iterable[Stretch]) -> str:
    parts, done = [], 0
    for start, end in stretches:
        if end > done:
            parts += [text[done:start], "x" * (end - max(start, done))]
            done = end
    return "".join([*parts, text[done:]]) if parts else text


def mask(text: str, known: Iterable[str] = (), *, by_name: bool = True) -> str:
    """The text, of the same length, with its credentials hidden."""
    return hide(text, find(text, known, by_name=by_name))


def hidden_values(stored: str, text: str) -> set[str]:
    """The values of a text that stand masked in its stored copy, though nothing in it shows them to be secret."""
    values: set[str] = set()
    for run in islice(re.finditer("x{8,}", stored), _MOST_HIDDEN):
        before = stored[max(run.start() - _CONTEXT, 0) : run.start()].rpartition("\n")[2].rpartition("xx")[2]
        after = stored[run.end() : run.end() + _CONTEXT].partition("\n")[0].partition("xx")[0]
        pattern = rf"(?m){re.escape(before) or '^'}(\S{{{len(run[0])}}}){re.escape(after) or '$'}"
        values.update(filter(is_distinctive, re.findall(pattern, text)))
    return values


def mask_like(stored: str, text: str) -> str:
    """A file's text of today, masked so that it can be compared with its stored copy."""
    return mask(text, hidden_values(stored, text))


def mask_bytes(data: bytes, known: Iterable[str] = (), *, by_name: bool = True) -> bytes:
    """As `mask`, for any encoding that extends ASCII. No other byte changes."""
    text = data.decode("latin-1")
    stretches = find(text, known, by_name=by_name)
    return hide(text, stretches).encode("latin-1") if stretches else data


def secret_lines(text: str) -> list[int]:
    """The numbers of the lines that hold a secret."""
    return [
        n for n, (old, new) in enumerate(zip(text.split("\n"), mask(text).split("\n"), strict=True), 1) if old != new
    ]


def mask_command(words: Iterable[str], known: Iterable[str] = ()) -> tuple[str, ...]:
    """A command line, in which one word may name the next as a secret."""
    words = list(words)
    masked = iter(mask(" ".join(words), known) + " ")
    return tuple("".join(islice(masked, len(word) + 1))[:-1] for word in words)
