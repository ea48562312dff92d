"""Where a replay goes, and which key goes with it.

A key is sent only to a URL that the user typed, or to the provider that served the request. A host in an imported
file can choose no more than a provider of ours whose host has no part that a stranger could register.
"""

import re
from collections.abc import Mapping
from urllib.parse import quote, urlsplit

from msgspec import Struct

from promptwire.model.errors import PromptwireError
from promptwire.model.history import Record
from promptwire.model.request import Exchange
from promptwire.wire.hosts import provider_of
from promptwire.wire.registry import format_for, format_of
from promptwire.wire.values import load, mapping

_VERSION = r"/v\d\w*"


class Destination(Struct, frozen=True):
    url: str
    key_variable: str | None
    key: str
    headers: dict[str, str]


def destination(
    record: Record,
    exchange: Exchange,
    url: str | None,
    key_variable: str | None,
    environment: Mapping[str, str],
    needs_key: bool = True,
) -> Destination:
    wire_format = format_of(exchange.path, mapping(load(exchange.body)))
    target = _joined(_checked(url), exchange.path) if url else _provider_url(record, exchange)
    host = urlsplit(target).hostname or ""
    provider, served_by = provider_of(host), provider_of(record.host)
    if key_variable:
        variables: tuple[str, ...] = (key_variable,)
    elif provider:
        variables = provider.key_variables
    else:
        variables = (
            *(served_by.key_variables if served_by and not record.imported else ()),
            *wire_format.key_variables,
        )
    found = next((name for name in variables if environment.get(name, "").strip()), None)
    if found is None and (provider or key_variable) and needs_key:
        fix = f"set {variables[0]}" if variables else "name the variable that holds one with --key-env"
        raise PromptwireError(f"there is no key for {host} in the environment", fix)
    key = environment[found].strip() if found else ""
    if not (key.isascii() and key.isprintable()):
        raise PromptwireError(f"{found} holds characters that no key has", "set it again")
    keyed = wire_format.key_headers(key, host) if key else {}
    kept = {name: value for name, value in exchange.headers.items() if value.isascii() and value.isprintable()}
    return Destination(
        target, found, key, {"content-type": "application/json", "user-agent": "promptwire"} | keyed | kept
    )


def _checked(url: str) -> str:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username
    except ValueError:
        valid = False
    if not valid or not url.isascii() or re.search(r"[\s\x00-\x1f]", url):
        raise PromptwireError("--url is not a plain HTTP URL", "write it as in http://localhost:8080/v1, with no key")
    return url


def _provider_url(record: Record, exchange: Exchange) -> str:
    host = record.host.lower().removesuffix(":443")
    provider = provider_of(host)
    if provider is None or not re.fullmatch(r"[a-z0-9.-]+", host) or (record.imported and host not in provider.hosts):
        where = f"{'was imported and names' if record.imported else 'went to'} {host}" if host else "names no host"
        raise PromptwireError(
            f"request {record.id} {where}, and replay sends a key only to a known provider or to a URL that you type",
            "give the base URL with --url",
        )
    return _joined(f"https://{host}", exchange.path)


def _joined(url: str, path: str) -> str:
    """A whole URL stays as it is. A base URL takes as much of the recorded path as it lacks."""
    address, _, query = url.partition("?")
    address = address.rstrip("/")
    if format_for("POST", urlsplit(address).path):
        return url
    if not format_for("POST", path) or ".." in path or "/models/:" in path:
        raise PromptwireError("the request's path is not known", "give the whole URL of the endpoint with --url")
    base_path, path = urlsplit(address).path, "/" + quote(path.lstrip("/"), safe="/%:?&=@$")
    if base_path and path.startswith(base_path + "/"):
        path = path.removeprefix(base_path)
    elif re.search(_VERSION, base_path):
        path = re.sub(f"^.*?{_VERSION}(/openai)?(?=/)", "", path)
    return address + path + (("&" if "?" in path else "?") + query if query else "")
