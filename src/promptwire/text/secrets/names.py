"""Secrets that only a name or a place shows: `api_key = "…"`, `--password …`, "the wifi password is …", a URL's login.

A search for a few words finds the candidates. The name then says how sure we are, and the surer it is, the less the
value has to look like a secret. No pattern needs the start of a line, so line numbers and prefixes change nothing.
"""

from collections.abc import Iterator
from functools import lru_cache
from re import Match
from typing import Literal

from promptwire.text.secrets.escapes import Stretch, compiled
from promptwire.text.secrets.values import LINE_END, is_mixed, is_predicate, is_stand_in, looks_random

# `password`: any word may be one. `token`: it must be more than a word. `hint`: it must look random.
Kind = Literal["password", "token", "hint"]

_OTHER_LANGUAGES = ("kennwort", "contraseña", "senha", "wachtwoord", "пароль", "密码", "密碼", "パスワード", "비밀번호")
_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "passwort", "pwd", *_OTHER_LANGUAGES)
_SHORT_PASSWORDS = ("pass", "passe", "pw", "psk", "pin")  # ordinary words too, unless they are part of a longer name
_TOKENS = ("token", "secret", "credential", "authorization", "apikey")
_HINTS = ("key", "keys", "auth", "tokens", "secrets", "credentials", "cookie", "salt", "sig", "signing", "pat")
_KEY_KINDS = {"api", "secret", "access", "private", "auth", "license", "subscription", "account", "master", "client"}
_STEMS = ("pass", "pw", "psk", "pin", "key", "token", "secret", "credential", "auth", "cookie", "salt", "sig")
# After the telling word, these leave the name's meaning as it is. Any other makes it a hint.
_SAME = {"value", "data", "base", "b64", "base64", "prod", "production", "dev", "staging", "test", "live", "old", "new"}
_NOT_SECRET = (
    r"(?i)(?:(?<![a-z])ids?|(?-i:Ids?)|sha\d*|hash|commit|rev|revision|digest|checksum|version|model|name|uuid)$"
)
_FOLDER_VARIABLES = ("PWD", "OLDPWD")
_PUBLIC = {"cache", "idempotency", "public", "publishable", "page", "pagination", "session", "trace", "thread"}

_NAME_BYTES = bytes(ord("n" if chr(byte).isalnum() or chr(byte) in "_-." else " ") for byte in range(128)) + b" " * 128
_LONGEST_NAME = 60
_GAP = r"[ \t]{0,40}"
_SEPARATOR = rf"""(?x)
    (?P<closed>["'`]\]?|\*\*)? {_GAP}
    (?: (?P<element> > ) (?:<!\[CDATA\[)? (?=[^<\s][^<\n]{{0,4096}}(?:</|\]\]>))
      | ,? (?:\r?\n[^\n]{{0,60}}?)?? ["']? \b(?i:value) ["']? \ ?[:=]        # a name and a value as two fields
      | :[ ]?[A-Za-z]{{1,12}}[ ]?= | := | => | \?= | (?<=[A-Z]["']),
      | (?P<sign>=(?!=)|:(?!:)|：|\|(?!\|)) (?:\*\*(?=\ ))?
    )
    (?P<below> (?:\ [|>][+-]?)? \r?\n (?:[^\n]{{0,60}}?[\t→:|])?? [\d\#>+-]{{0,6}} [ ]{{2,40}}
        (?=\S+{LINE_END}) (?!\S+:\s) )?
    {_GAP}
"""
_PROSE = r"""(?xi) (?:\*\*)?
    (?: (?: \ (?:for|to|of|on|at|für|de|du|del|do|da|от|для) (?:\ [^\s,;:"]{1,40}){1,5}? )?
        (?: :\s
          | \ (?:is|was|ist|lautet|es|est|é|[-–—]|(?:set\ |changed\ |reset\ )?to) (?:\ (?:now|still|set\ to))? :?\s )
      | \ ?(?:是|为|は|는) [:：]?\ ? )
    (?:(?:\ {0,8}\d{1,6}[\t→]|\ {0,8}>)?\ {0,8})
"""
# A JSON string is followed by one of `,:}]`, so a value that starts otherwise cannot run from one string into the next.
_VALUE = r"""(?x) (?:[bfru](?=["']))?
    (?: (?P<quote>["'`]|\*\*) (?![,:}\]\s]) (?:(?:Bearer|Basic|Token)\ )?
        (?P<quoted> (?:(?!(?P=quote))[^"\n]){1,4096}+ ) (?P=quote)
      | [“‘«「] (?P<curly>[^\s"”’»」]{1,200}) [”’»」]
      | (?:(?:Bearer|Basic|Token)\ )? (?P<bare> [^\s"'`] (?: (?!</|\]\]>|\)\]\(|[;&,][\w\ -]{1,30}=) [^\s"`，。、] )*+ )
    )
"""
_JUDGED = 120  # characters of a bare value that decide whether it is a secret; the rest is read only if it is one
_TRAILING = ".,;:)]}'\\?>"
_CALL = r"(?:[a-z_]{3}|[A-Z][a-z]{2}|[a-z]{1,2}\.)[A-Za-z_.]*\d{0,3}[(\[<]|[a-z_][a-z\d_.]*\([a-z_]{2,}[).,\[(]"
_IDENTIFIER = r"(?i:.*(?:pass|pwd|secret|token|key).*)|[a-z]*_[a-z_]*|[a-z]+(?:[A-Z][a-z]+)+"
_CONDITION = r"(?i)\b(?:if|when|whether|unless|until|once|that|sure|ensure|an?|any|each|every|no)\b[^.,;:!?\n]*$"

# Places where a secret stands with no name of its own. Each is tried only if the text has the word before it.
_PLACES = (
    ("://", r"""://[^\s/:@"]{0,100}:(?!\d{1,5}/)([^\s"/]{3,200}|[^\s"@]{3,200})@[\w\[$.{-]"""),
    ("Bearer ", r"Bearer (?=\S{0,64}\d)([\w.~+/=-]{16,})"),
    ("curl ", r""" (?:-u ?|--user[ =])["']?[\w.@+-]{0,60}:([^\s"']{4,200})"""),
    ("mysql", r"""mysql\w{0,8} [^\n"]{0,200}?(?<= )-p["']?([^\s"']{4,200})"""),
    ("sshpass", r"""sshpass -p ?["']?([^\s"']{4,200})"""),
    (" login ", r""" login [^\n"]{0,100}?(?<= )-p ["']?([^\s"']{4,200})"""),
    ("redis-cli", r"""redis-cli [^\n"]{0,100}?(?<= )-a ["']?([^\s"']{4,200})"""),
    ("IDENTIFIED BY", r"""IDENTIFIED BY '([^\s"']{4,200})'"""),
)
# Here a random value is a secret under any name: a variable, a login in a URL, a cookie, a signed address.
_VARIABLE = r"""=["']?([\w+/.~@#$%^&*!-]{16,4096}+={0,2})(?![(\[])"""
_VARIABLE_NAME = r"(?:(?<![\w-])[A-Z][A-Z\d_]+|[?&](?:[\w-]*[Ss]ignature|code))$"
_RANDOM_PLACES = (("://", r"://([\w.~+-]{16,200})@"), ("ookie: ", r"""ookie: [^\n"]{0,4096}"""))
# So it is in these tables of settings. One ends at a brace, a blank line or the next table.
_TABLES = ("env", "environment", "headers", "tokens", "keys", "secrets", "credentials", "kind: secret")
_TABLE = r"""["']?[ \t]?(?:[:=][ \t]?[{"'\r\n]|\]|(?<=Secret))(?:(?!\n\s{0,40}\n|\n\[)[^}]){0,2000}+"""
_TABLE_VALUE = r"""(?<![\w-])([\w-]{1,60}+)["']?[ \t]?[:=][ \t]?["']?([\w+/=.-]{16,})"""


@lru_cache(4096)
def kind_of(name: str) -> Kind | None:
    """How surely a setting of this name holds a secret."""
    words = [word.lower() for word in compiled(r"[A-Z]+(?![a-z])|[A-Z]?[^A-Z\d_. -]+|\d+").findall(name)]
    if compiled(_NOT_SECRET).search(name):
        return None
    while words and (words[-1] in _SAME or words[-1].isdigit()):
        words.pop()
    last, before = (words or [""])[-1], set(words[-2:-1])
    if last.endswith(_PASSWORDS) or (last in _SHORT_PASSWORDS and len(words) > 1 and name.isupper()):
        return "password"
    if before & (_PUBLIC if last == "key" else {"page", "pagination"}) and not name.isupper():
        return None
    if last.endswith(_TOKENS) or last in _SHORT_PASSWORDS or (last == "key" and before & _KEY_KINDS):
        return "token"
    return "hint" if any(word in _HINTS or word.endswith(("key", *_TOKENS, *_PASSWORDS)) for word in words) else None


def _value(text: str, at: int, whole: bool = False) -> tuple[Stretch, bool] | None:
    """Where the value that starts here stands, and whether it is quoted."""
    whole = whole or text[at : at + 2].lstrip("bfru").startswith(("'", '"', "`", "*"))
    if not (found := compiled(_VALUE).match(text, at, len(text) if whole else at + _JUDGED)):
        return None
    if found["bare"] is None:
        return found.span("quoted" if found["quoted"] else "curly"), True
    return (found.start("bare"), found.start("bare") + len(found["bare"].rstrip(_TRAILING))), False


def _end_of_long_value(text: str, start: int, end: int) -> int:
    is_cut = _JUDGED // 2 < end - start <= _JUDGED and text[end] not in "'\"`*"
    return max(end, found[0][1]) if is_cut and (found := _value(text, start, whole=True)) else end


def _assigned(text: str, name: str, kind: Kind, separator: Match[str]) -> Stretch | None:
    if not (found := _value(text, separator.end())):
        return None
    (start, end), quoted = found
    value = text[start:end]
    # A number, a list or an object in JSON, which would not parse if it were masked.
    if not quoted and separator["closed"] == '"' and compiled(r"[-\d{\[]|true|false|null").match(value):
        return None
    variable = name.isupper() and separator[0] == "="
    if is_stand_in(value) or (not quoted and not variable and compiled(_CALL).match(value)):
        return None
    if name.lower().endswith(value.lower()) or (name in _FOLDER_VARIABLES and value.startswith("/")):
        return None
    literal = quoted or variable or bool(separator["element"]) or (name.startswith("--") and separator[0] == "=")
    alone = compiled(LINE_END).match(text, end) is not None
    if separator["sign"] == "|" and not (is_mixed(value) or value.isdigit() or looks_random(value)):
        return None  # a list of choices
    if " " in value:
        is_secret = kind == "password" and not compiled(r"(?i)pass|^[A-Z]|\.$").search(value)
    elif looks_random(value):
        is_secret = True
    elif kind == "hint":
        is_secret = name.endswith("_KEY") and "MODEL" not in name and len(value) >= 16 and is_mixed(value)
    elif kind == "token":
        plain = 8 if variable else 12 if literal else 16 if alone and "_" not in value else 4096
        is_secret = len(value) >= (8 if is_mixed(value) else plain) and not value.isdigit()
        is_secret = is_secret and not (value.isalpha() and value.istitle())
    elif literal:
        is_secret = len(value) >= 4 and (variable or not is_predicate(value))
    elif is_mixed(value) or value.isdigit():
        is_secret = len(value) >= 5
    else:
        in_code = separator["sign"] == "=" and compiled(_IDENTIFIER).fullmatch(value)
        is_secret = alone and len(value) >= 6 and value.isascii() and not (in_code or is_predicate(value))
    return (start, end) if is_secret else None


def _told(text: str, start: int, end: int, kind: Kind) -> Stretch | None:
    """A value that follows its name in a sentence, or after a space alone, as in a command or a netrc file."""
    name, link = text[start:end], compiled(_PROSE).match(text, end)
    gap = link or compiled(r"[ \t]{1,8}").match(text, end)
    if not gap or not (found := _value(text, gap.end())):
        return None
    (first, last), quoted = found
    value, before = text[first:last], text[max(start - 80, 0) : start]
    if is_stand_in(value) or value.startswith("-") or (not quoted and compiled(_CALL).match(value)):
        return None
    if looks_random(value) and " " not in value:
        return (first, last) if link or kind != "hint" or name.startswith("--") else None
    if name.lower() == "pin" and link:
        return (first, last) if value.isdigit() and len(value) >= 4 else None
    if kind != "password":
        return (first, last) if kind == "token" and name.startswith("--") and is_mixed(value) else None
    if is_mixed(value) and not compiled(
        r"(?i)\d+\+?-?[a-z-]+|(?:sha|aes|utf|base|argon|pbkdf|wpa)-?\d+[a-z-]*"
    ).fullmatch(value):
        is_secret = len(value) >= (5 if link or quoted else 7)
    elif link and not link[0].endswith(" to ") and value.isdigit():
        is_secret = len(value) >= 4
    elif quoted:
        is_secret = len(value) >= 4 and bool(link or name.isupper() or before.endswith("with "))
    elif link:
        ends = compiled(rf"\.(?!\w)|{LINE_END}").match(text, last) and " is" in link[0]
        is_secret = bool(ends) and len(value) >= 5 and not compiled(_CONDITION).search(before)
    else:
        is_secret = len(value) >= 4 and compiled(r"\blogin \S+\s[^a-z]*$").search(before) is not None
        is_secret = is_secret or (name.startswith("--") and compiled(rf" -|{LINE_END}").match(text, last) is not None)
    return (first, last) if is_secret and not is_predicate(value) else None


def _each(text: str, word: str) -> Iterator[int]:
    at = text.find(word)
    while at >= 0:
        yield at
        at = text.find(word, at + len(word))


def _named(text: str, lowered: str) -> Iterator[Stretch]:
    letters = text.encode("latin-1", "replace").translate(_NAME_BYTES)
    stems = [
        (at, at + len(stem)) for stem in _STEMS + _OTHER_LANGUAGES if stem in lowered for at in _each(lowered, stem)
    ]
    done = 0
    for at, end in sorted(stems):
        if at < done:
            continue
        start = letters.rfind(b" ", max(at - _LONGEST_NAME, 0), at) + 1 or max(at - _LONGEST_NAME, 0)
        if (stop := letters.find(b" ", end, end + _LONGEST_NAME)) < 0:
            done = end + _LONGEST_NAME
            continue
        name, done = text[start:stop], stop
        if name.lower() == "key" and (before := text[max(start - 14, 0) : start].split()):
            name = f"{word}_key" if (word := before[-1].lstrip("*_|(").lower()) in _KEY_KINDS else name
        if kind := kind_of(name):
            separator = compiled(_SEPARATOR).match(text, stop)
            if found := (separator and _assigned(text, name, kind, separator)) or _told(text, start, stop, kind):
                done = _end_of_long_value(text, *found)
                yield found[0], done


def _placed(text: str) -> Iterator[Stretch]:
    for word, pattern in _PLACES:
        for found in compiled(pattern).finditer(text) if word in text else ():
            if not is_stand_in(found[1]):
                yield found.span(1)
    for word, pattern in _RANDOM_PLACES:
        for found in compiled(pattern).finditer(text) if word in text else ():
            for run in compiled(r"[\w.~+-]{16,}").finditer(text, *found.span()):
                if looks_random(run[0]):
                    yield run.span()
    for found in compiled(_VARIABLE).finditer(text):
        if looks_random(value := found[1].rstrip(".")) and not is_stand_in(value):
            name = compiled(_VARIABLE_NAME).search(text, max(found.start() - _LONGEST_NAME, 0), found.start())
            if name and not compiled(_NOT_SECRET).search(name[0]):
                yield found.start(1), found.start(1) + len(value)


def _tabled(text: str, lowered: str) -> Iterator[Stretch]:
    for word in _TABLES:
        done = 0
        for at in _each(lowered, word):
            if at >= done and (table := compiled(_TABLE).match(text, at + len(word))):
                done = table.end()
                for found in compiled(_TABLE_VALUE).finditer(text, table.start(), done):
                    labels = compiled(_NOT_SECRET).search(found[1]) or _PUBLIC & set(found[1].lower().split("-"))
                    if looks_random(found[2]) and not labels:
                        yield found.span(2)


def find(text: str) -> Iterator[Stretch]:
    """`text` is unescaped."""
    lowered = text.replace("İ", "I").lower()  # the one letter that grows when it is lowered
    yield from _named(text + " ", lowered)
    yield from _placed(text)
    yield from _tabled(text, lowered)
