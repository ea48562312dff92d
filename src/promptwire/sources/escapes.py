"""Backslash escapes, which are nearly the same in every language and data format."""

import re

_ESCAPE = re.compile(
    r"\\(?:u(?P<high>[dD][89abAB][0-9a-fA-F]{2})\\u(?P<low>[dD][c-fC-F][0-9a-fA-F]{2})"
    r"|(?P<hex>x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|u\{[0-9a-fA-F]{1,6}\})"
    r"|(?P<octal>[0-7]{1,3})|N\{(?P<name>[^{}\n]{1,100})\}|\r\n|.)",
    re.DOTALL,
)
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "\n": "", "\r\n": ""}
_QUOTES = {mark: mark for mark in "\\'\""}
_C_LETTERS = {"a": "\a", "e": "\x1b", "s": " "}


def unescape(raw: str, like_c: bool = False, keep_unknown: bool = False) -> str:
    """An unknown escape stands for its letter, and a backslash at the end of a line joins it to the next."""
    if "\\" not in raw:
        return raw
    letters = _LETTERS | _QUOTES | ({"a": "\a"} if keep_unknown else _C_LETTERS if like_c else {})

    def character(found: re.Match[str]) -> str:
        if found["high"]:
            return chr(0x10000 + (int(found["high"], 16) - 0xD800 << 10) + int(found["low"], 16) - 0xDC00)
        if found["hex"]:
            return chr(min(int(found["hex"][1:].strip("{}"), 16), 0x10FFFF))
        if found["octal"]:
            return chr(int(found["octal"], 8))
        if found["name"]:
            return found[0].encode().decode("unicode_escape", "backslashreplace")
        return letters.get(found[0][1:], found[0] if keep_unknown else found[0][1:])

    return _ESCAPE.sub(character, raw)
