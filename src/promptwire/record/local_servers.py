"""Asks the user's own Ollama or llama.cpp for the prompt that it made of a request. No text is generated for it."""

from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from typing import Any

from promptwire.model.request import Exchange
from promptwire.wire.values import dig, encode, load, mapping, string

_TIMEOUT_SECONDS = 10
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]", "0.0.0.0")


def is_local(host: str) -> bool:
    return host.rpartition(":")[0] in _LOOPBACK


class LocalServers:
    def __init__(self) -> None:
        self._unable: set[str] = set()

    def rendered(self, exchange: Exchange) -> tuple[str, str] | None:
        """The prompt and the server's name. It is asked only if its reply shows it to be one of the two."""
        if exchange.stand_in or exchange.status != 200 or not is_local(exchange.host) or exchange.host in self._unable:
            return None
        reply = exchange.reply_body
        is_ollama = b'"fp_ollama"' in reply or (exchange.path == "/api/chat" and b'"done_reason"' in reply)
        if not is_ollama and not (b'"predicted_per_second"' in reply and exchange.path.endswith("/chat/completions")):
            return None
        body = {**mapping(load(exchange.body)), "stream": False}
        if is_ollama:
            # One too old to know the flag would answer in full.
            brief = {"max_tokens": 1, "options": {**mapping(body.get("options")), "num_predict": 1}}
            answer = _post(exchange, exchange.path, {**body, **brief, "_debug_render_only": True})
            prompt, name = string(dig(answer, "_debug_info", "rendered_template")), "Ollama"
        else:
            prompt, name = string(dig(_post(exchange, "/apply-template", body), "prompt")), "llama.cpp"
        if not prompt:
            self._unable.add(exchange.host)
        return (prompt, name) if prompt else None


def _post(exchange: Exchange, path: str, body: object) -> Any:
    headers = {name: value for name, value in exchange.headers.items() if name == "authorization"}
    connection = HTTPConnection(exchange.host, timeout=_TIMEOUT_SECONDS)
    with suppress(OSError, HTTPException):
        try:
            connection.request("POST", path, encode(body), {**headers, "content-type": "application/json"})
            return load(connection.getresponse().read())
        finally:
            connection.close()
    return None
