"""Files that exist to hold credentials, and the secrets in them."""

import os
from collections.abc import Iterator

from promptwire.text.secrets import names
from promptwire.text.secrets.escapes import Unescaped, compiled
from promptwire.text.secrets.values import is_location, is_stand_in, looks_random

_KEY_FILE = (
    r"\.env(?:[._-].*|rc)?|.*\.(?:env|pem|key|p8|p12|pfx|jks|keystore|ppk|tfvars)|id_(?:rsa|dsa|ecdsa|ed25519).*"
    r"|[._](?:netrc|npmrc|pypirc|pgpass|git-credentials|htpasswd|dev\.vars|secrets?|token|vault[_-]pass\w*)"
    r"|auth(?:-profiles)?\.json|oauth_creds\.json|kubeconfig|(?:.*[._-])?service[_-]?account(?:[_-]?key)?\.json"
    r"|(?:.*[._-])?(?:secrets?|credentials?|passwords?|api[_-]?keys?)(?:\.\w+)?\.(?:json|ya?ml|toml|ini|txt)"
    r"|credentials|(?:keys?|tokens?)\.txt"
)
_SETTING = r"""(?m)^[ \t#]*(?:export )?([\w.-]+) *[=:] *(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|(\S.*?)(?: #.*)?\r?$)"""
_LONGEST_LINE = 8192


def is_key_file(path: str) -> bool:
    """Whether a file, by its name, exists to hold credentials."""
    return compiled(_KEY_FILE).fullmatch(os.path.basename(path).lower()) is not None


def variable_values(name: str, value: str) -> Iterator[str]:
    """The secrets in one variable: all of it if its name says so, or a part such as the password of a URL."""
    if names.kind_of(name) in ("password", "token") and not (is_stand_in(value) or os.path.isabs(value)):
        yield value
    plain = Unescaped(f"{name} = {value[:_LONGEST_LINE]}").text
    yield from (plain[start:end] for start, end in names.find(plain))


def key_file_values(text: str) -> Iterator[str]:
    """The values that are named as secrets or look random. Ports, hosts, paths and models' names are neither."""
    plain = Unescaped(text).text
    yield from (plain[start:end] for start, end in names.find(plain))
    for line in text.splitlines():
        if setting := compiled(_SETTING).match(line[:_LONGEST_LINE]):
            value = (setting[2] or setting[3] or setting[4] or "").strip()
            yield from variable_values(setting[1], value)
            if " " not in value and looks_random(value) and not is_stand_in(value):
                yield value
        elif login := compiled(r"[^:\s]+:(?:\d+|\*):[^:\s]+:[^:\s]+:(.+)").fullmatch(line):  # .pgpass
            yield login[1]
    for word in compiled(r"""[^\s"'=:,;?&@]{16,}=*""").findall(plain):
        parts = word.split("/") if word.startswith("//") or is_location(word) else [word]
        yield from filter(looks_random, parts)
