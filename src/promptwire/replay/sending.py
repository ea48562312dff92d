"""Sends one request, and waits when the server asks for that."""

import os
import re
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from email.message import Message
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from urllib.parse import urlsplit

from msgspec.structs import replace

from promptwire.model.errors import PromptwireError
from promptwire.model.request import Exchange, Reply
from promptwire.replay.destination import Destination
from promptwire.wire.codings import MAX_BODY_BYTES, decode_body
from promptwire.wire.credentials import REMOVED
from promptwire.wire.registry import parse_reply

ATTEMPTS = 6
LONGEST_WAIT = 300
_TIMEOUT = 600
_BUSY = (408, 429, 500, 502, 503, 504, 529)


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would carry the key to a host that nobody chose."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class Sender:
    def __init__(self, destination: Destination, on_wait: Callable[[float], None]) -> None:
        self._destination = destination
        self._on_wait = on_wait
        context = ssl.create_default_context()
        if not os.environ.get("SSL_CERT_FILE"):
            import certifi

            context.load_verify_locations(certifi.where())
        self._opener = urllib.request.build_opener(_NoRedirects, urllib.request.HTTPSHandler(context=context))

    def send(self, exchange: Exchange) -> Reply:
        """Raises PromptwireError when sending more would fail in the same way."""
        for attempt in range(1, ATTEMPTS + 1):
            answered, headers = self._post(exchange)
            wait = _asked_wait(headers, answered.reply_body)
            if answered.status not in _BUSY or attempt == ATTEMPTS or (wait or 0) > LONGEST_WAIT:
                break
            wait = 2 ** (attempt - 1) if wait is None else wait
            self._on_wait(wait)
            time.sleep(wait)
        reply = parse_reply(answered) or Reply(error="the reply is empty")
        if answered.status < 300:
            return reply
        fixes = {401: "check the key", 403: "check the key", 404: "check --url and --model"}
        fix = "try again later" if answered.status in _BUSY else fixes.get(answered.status, "check --url and --model")
        said = reply.error if answered.status >= 400 else f"HTTP {answered.status}, a redirect, which is not followed"
        raise PromptwireError(f"{urlsplit(self._destination.url).netloc} answered {said}", fix)

    def _post(self, exchange: Exchange) -> tuple[Exchange, Message]:
        url, key = self._destination.url, self._destination.key
        try:
            try:
                response = self._opener.open(
                    urllib.request.Request(url, exchange.body, self._destination.headers), timeout=_TIMEOUT
                )
            except urllib.error.HTTPError as refusal:
                response = refusal
            with response:
                body = decode_body(response.read(MAX_BODY_BYTES), response.headers.get("content-encoding", ""))
        except (OSError, HTTPException) as error:
            reason = getattr(error, "reason", error)
            raise PromptwireError(
                f"no reply from {urlsplit(url).netloc} ({reason})", "check --url and the network"
            ) from None
        body = body.replace(key.encode(), REMOVED.encode()) if len(key) >= 8 else body
        return replace(exchange, status=response.status, reply_body=body), response.headers


def _asked_wait(headers: Message, body: bytes) -> float | None:
    if found := re.search(rb'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', body):  # Gemini's RetryInfo
        return float(found[1])
    for name, unit in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            return max(0, float(headers.get(name, "")) / unit)
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    return None
