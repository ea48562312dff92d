"""Connections to real servers, made as the agent would have made them: through the user's own proxy, and verified."""

import asyncio
import base64
import contextlib
import ipaddress
import os
import re
import socket
import ssl
from collections.abc import Mapping
from urllib.parse import unquote, urlsplit

from aiohappyeyeballs import start_connection
from msgspec import Struct

from promptwire.proxy.http import Fields, Head
from promptwire.proxy.nearby import is_nearby
from promptwire.proxy.origins import Origin
from promptwire.proxy.streams import Socket, Stream, read_exactly
from promptwire.proxy.tls import Tls
from promptwire.proxy.trust import upstream_context

CONNECT_SECONDS = 60


class UsersProxy(Struct, frozen=True):
    origin: Origin
    socks: bool
    user: bytes
    password: bytes

    @property
    def authorization(self) -> Fields:
        credentials = base64.b64encode(self.user + b":" + self.password)
        return [(b"Proxy-Authorization", b"Basic " + credentials)] if self.user else []


def _variable(environment: Mapping[str, str], name: str) -> str:
    return (environment.get(name) or environment.get(name.upper()) or "").strip()


def _exempts(rule: str, origin: Origin) -> bool:
    """One entry of NO_PROXY: `*`, a domain, an address or a network, with or without a port."""
    with contextlib.suppress(ValueError):
        network = ipaddress.ip_network(rule.strip("[]"), strict=False)
        return origin.ip is not None and origin.ip in network
    name = rule.removesuffix(f":{origin.port}").lstrip("*.").strip("[]")
    return rule == "*" or f".{origin.host}".endswith(f".{name}")


def proxy_for(origin: Origin, environment: Mapping[str, str]) -> UsersProxy | None:
    url = _variable(environment, "https_proxy" if origin.secure else "http_proxy")
    url = url or _variable(environment, "all_proxy")
    rules = re.findall(r"[^\s,]+", _variable(environment, "no_proxy").lower())
    if not url or origin.loopback or any(_exempts(rule, origin) for rule in rules):
        return None
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        socks = parts.scheme.startswith("socks")
        place = Origin.of(url + ":1080" if socks and not parts.port else url)
    except ValueError:
        # The value may hold a password, so it is not quoted.
        raise ConnectionError("your proxy variable (HTTPS_PROXY, HTTP_PROXY or ALL_PROXY) is not a URL") from None
    return UsersProxy(place, socks, unquote(parts.username or "").encode(), unquote(parts.password or "").encode())


def describe(error: OSError) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"certificate verify failed: {error.verify_message}"
    if isinstance(error, ssl.SSLError):
        return f"TLS failed: {(error.reason or 'unknown error').lower().replace('_', ' ')}"
    if isinstance(error, TimeoutError):
        return "the connection timed out"
    # Where several addresses failed, their numbers are only in the message.
    number = error.errno or int(["0", *re.findall(r"Errno (\d+)", str(error))][-1])
    text = os.strerror(number) if number and not isinstance(error, socket.gaierror) else error.strerror or str(error)
    return text[:1].lower() + text[1:]


class Dialer:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._nearby: set[Origin] = set()
        self._context: asyncio.Future[ssl.SSLContext] | None = None

    def forwarder(self, origin: Origin) -> UsersProxy | None:
        """The user's proxy, if plain requests for this origin go to it as whole URLs and not through a tunnel."""
        proxy = None if origin in self._nearby else proxy_for(origin, self._environment)
        return proxy if proxy and not proxy.socks and not origin.secure else None

    async def open(self, origin: Origin, tunnel: bool = False) -> Stream:
        """A stream for HTTP requests, or with `tunnel` for any bytes, with no TLS of ours. Raises OSError."""
        proxy = proxy_for(origin, self._environment)
        if proxy and (origin in self._nearby or await is_nearby(origin)):
            self._nearby.add(origin)
            proxy = None
        first = proxy.origin if proxy else origin
        stream: Stream
        async with asyncio.timeout(CONNECT_SECONDS):
            stream = await _connect(first)
            try:
                if proxy and proxy.origin.secure:
                    stream = await self._secure(stream, proxy.origin)
                if proxy and proxy.socks:
                    await _socks_connect(stream, origin, proxy)
                elif proxy and (tunnel or origin.secure):
                    await _http_connect(stream, origin, proxy)
                return await self._secure(stream, origin) if origin.secure and not tunnel else stream
            except BaseException:
                stream.close()
                raise

    async def _secure(self, stream: Stream, origin: Origin) -> Stream:
        # Loading the roots takes long enough to stutter other streams.
        self._context = self._context or asyncio.create_task(asyncio.to_thread(upstream_context, self._environment))
        return await Tls(stream, await asyncio.shield(self._context), origin.host).shake_hands()


async def _connect(origin: Origin) -> Socket:
    """Addresses are raced as most clients race them, so that broken IPv6 does not stall us."""
    loop = asyncio.get_running_loop()
    # Browsers and curl take any name under .localhost for this machine. Many systems' resolvers do not know them.
    names = ("127.0.0.1", "::1") if origin.host.endswith(".localhost") else (origin.host,)
    addresses = []
    for name in names:
        addresses += await loop.getaddrinfo(name, origin.port, type=socket.SOCK_STREAM)
    connected = await start_connection(addresses, happy_eyeballs_delay=0.25)
    connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return (await loop.create_connection(Socket, sock=connected))[1]


async def _http_connect(stream: Stream, origin: Origin, proxy: UsersProxy) -> None:
    request = Head("1.1", proxy.authorization, True, "CONNECT", origin.address)
    request.set_host(origin.address)
    stream.write(request.encode())
    # The tunnel's first bytes may follow at once, and must not be taken for a body.
    received = b""
    while not received.endswith((b"\r\n\r\n", b"\n\n")) and len(received) < 65536:
        received += await read_exactly(stream, 1)
    if not (found := re.match(rb"HTTP/1\.\d (\d{3})", received)) or not found[1].startswith(b"2"):
        raise ConnectionError(f"your proxy {proxy.origin} answered {found[1].decode() if found else 'without HTTP'}")


async def _socks_connect(stream: Stream, origin: Origin, proxy: UsersProxy) -> None:
    """RFC 1928, with the password of RFC 1929."""

    def counted(data: bytes) -> bytes:
        return bytes([len(data[:255])]) + data[:255]

    async def ask(question: bytes, size: int, wanted: int = 0) -> bytes:
        stream.write(question)
        answer = await read_exactly(stream, size)
        if answer[1] != wanted:
            raise ConnectionError(f"your SOCKS proxy {proxy.origin.address} refused the connection")
        return answer

    method = 2 if proxy.user else 0
    await ask(bytes([5, 1, method]), 2, method)
    if proxy.user:
        await ask(b"\x01" + counted(proxy.user) + counted(proxy.password), 2)
    answer = await ask(b"\x05\x01\x00\x03" + counted(origin.host.encode()) + origin.port.to_bytes(2), 5)
    await read_exactly(stream, {1: 3, 4: 15}.get(answer[3], answer[4]) + 2)
