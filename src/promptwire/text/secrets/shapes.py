"""Secrets that show what they are: a key with a vendor's prefix, and the body of a private key.

detect-secrets' 46 patterns for this take 20 times the CPU of this whole package, and a third of a second to import.
"""

from collections.abc import Iterator

from promptwire.text.secrets.escapes import Stretch, compiled
from promptwire.text.secrets.values import LINE_END, looks_random

# A well-known prefix, which stays visible, and then the secret.
_KEY = r"""(?x) (?<![A-Za-z0-9_]) (?<![A-Za-z0-9]-) (?:
      (?:sk-|xox[abeprs]-|xapp-|whsec_|lsv2_|sb_secret_|pcsk_) (?=[\w-]{0,40}[A-Z\d]|[a-z]{20}) ([\w-]{16,})
    | [sr]k_(?:live|test)_ ([A-Za-z0-9]{16,})
    | (?: gh[pousr]_|hf_|npm_|r8_|gsk_|xai-|pplx-|csk-|[se]k_|do[opr]_v1_|shp(?:at|ca|pa|ss)_|sbp_|dapi|ntn_|lin_api_
        | AGE-SECRET-KEY-1 ) ([A-Za-z0-9]{30,})
    | (?: github_pat_|gl(?:pat|rt|dt|ptt|sa|c)[-_]|nvapi-|tvly-|pypi-Ag[EN]|GOCSPX-|dckr_pat_|hv[sb]\.|sq0(?:csp|atp)-
        | figd_|tskey-|PMAK-|ATATT3|sntry[su]_|dp\.(?:pt|st)\.|1//0 ) ([\w=-]{20,})
    | A[KS]IA ([A-Z0-9]{16}) (?![A-Za-z0-9])
    | AIza ([\w-]{30,})
    | ABSK ([A-Za-z0-9+/]{40,})
    | (?:ya29|SG)\. ([\w-]{20,} (?:\.[\w-]+)*)
    | eyJ ([\w-]{8,2000} \.eyJ[\w-]{8,} \.[\w-]*)
    | (?<=\d{6}:) AA ([\w-]{33}) (?![\w-])
    | (?:hooks\.slack\.com/[a-z]+|discord(?:app)?\.com/api/webhooks)/ ([\w/-]{30,})
)"""
_SHORTEST_RUN = b"k" * 19
_KEY_STARTS = 4096  # a longer run is an image or a signature, in which a key would have to start this early
_KEY_BYTES = bytes(
    ord("k" if byte < 128 and (chr(byte).isalnum() or chr(byte) in "_-.+/") else " ") for byte in range(256)
)
_BASE64 = "[A-Za-z0-9+/]"
# PEM, OpenSSH and MIME lines. A diff puts `+` in front.
_KEY_LINE = (
    rf"""(?<![A-Za-z0-9+/_])\+?({_BASE64}{{76}}|{_BASE64}{{70}}|{_BASE64}{{64}})(?=["',\\$]{{0,2}}{LINE_END}|<)"""
)
_LINE_BREAK = r"""["',\\$ +]{0,4}\r?\n(?:["',\\ +]{1,4}\r?\n)?"""
# The rest of a wrapped key: the last word of the next line, whatever stands before it.
_LAST_WORD = (
    rf"""{_LINE_BREAK}[^\n]{{0,200}}?(?<![A-Za-z0-9+/])\+?({_BASE64}{{1,80}}+={{0,2}})(?=["',\\$]{{0,2}}{LINE_END}|<)"""
)
_FOOTER = rf"{_LINE_BREAK}[^\n]{{0,200}}?-----END"
_FIRST_WORD = r"""[ \\]{0,2}\r?\n[\s\d>|:→#*+-]{0,24}?([A-Za-z0-9_][\w+/-]{7,}+={0,2})(?![\w=:(])"""
_HEADER = r"PRIVATE KEY(?: BLOCK)?-----"
_LARGEST_KEY = 20_000  # RSA of 8,192 bits with a path before each line
_WIDEST_GAP = 200


def _is_encoded(run: str) -> bool:
    """Base64 has both cases and few words. A path or a long identifier is nearly all words."""
    words = sum(map(len, compiled("[A-Z]?[a-z]{3,}").findall(run)))
    return words < 0.6 * len(run) and run != run.lower() and run != run.upper()


def after_prefix(text: str, start: int, end: int) -> int:
    found = compiled(_KEY).match(text, start, end)
    return found.start(found.lastindex or 0) if found else start


def _runs(text: str) -> Iterator[Stretch]:
    """The patterns are slow, so they see only the runs of characters that are long enough to be a key."""
    runs, end = text.encode("latin-1", "replace").translate(_KEY_BYTES) + b" ", 0
    while (start := runs.find(_SHORTEST_RUN, end)) >= 0:
        end = runs.find(b" ", start)
        yield start, min(end, start + _KEY_STARTS)


def _wrapped(text: str, end: int) -> Iterator[Stretch]:
    while (rest := compiled(_FIRST_WORD).match(text, end)) and looks_random(rest[1] * 2):
        yield rest.span(1)
        end = rest.end()


def _key_line(text: str, start: int, end: int) -> Iterator[Stretch]:
    """A full line of a key's body, which needs no header, and the shorter line that ends the body."""
    line = compiled(_KEY_LINE).search(text, start, end + 50)
    if not line or not _is_encoded(line[1]):
        return
    if text.endswith(('":"', '": "'), 0, line.start()) and text[end : end + 1] != "\n":
        return  # a field of the protocol, such as an id
    yield line.span(1)
    last = compiled(_LAST_WORD).match(text, line.end())
    if last and (last[1].endswith("=") or looks_random(last[1]) or compiled(_FOOTER).match(text, last.end())):
        yield last.span(1)


def private_keys(text: str) -> Iterator[Stretch]:
    """From a header on, at any line width and on one line too."""
    done = 0
    while header := compiled(_HEADER).search(text, done):
        done = header.end()
        footer = text.find("-----", done, done + _LARGEST_KEY)
        last = None
        for run in compiled(rf"[A-Za-z0-9/]{_BASE64}*={{0,2}}").finditer(
            text, done, footer if footer > 0 else done + _LARGEST_KEY
        ):
            if run.start() - done > _WIDEST_GAP:
                break
            if len(run[0]) >= 16 and (_is_encoded(run[0]) or looks_random(run[0])):
                yield run.start() - (text[run.start() - 1] == "+" and len(run[0]) % 2), run.end()
                done, last = run.end(), run
        rest = last and (compiled(_LAST_WORD).match(text, done) or compiled(r" (\S{1,80}) ?-----").match(text, done))
        if rest and (rest[1].endswith("=") or rest[0].endswith("-----") or compiled(_FOOTER).match(text, rest.end())):
            yield rest.span(1)


def find(text: str) -> Iterator[Stretch]:
    """Those that need nothing around them."""
    followed = 0
    for start, end in _runs(text):
        for found in compiled(_KEY).finditer(text, start, end):
            yield found.span(found.lastindex or 0)
            if found.end() == end > followed:
                for rest in _wrapped(text, end):
                    yield rest
                    followed = rest[1]
        if 64 <= end - start <= _WIDEST_GAP:
            yield from _key_line(text, start, end)
