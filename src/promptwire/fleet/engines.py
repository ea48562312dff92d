"""A ClickHouse server, or the embedded engine, behind one method."""

import base64
import json
import os
import re
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from threading import Thread
from typing import Any
from urllib.parse import unquote, urlsplit

from promptwire.model.errors import PromptwireError
from promptwire.text.display import excerpt

PASSWORD_VARIABLE = "CLICKHOUSE_PASSWORD"
MOST_SECONDS = 3_600  # for one query

Row = dict[str, Any]
_EXAMPLE = "write it like https://USER@HOST:8443/DATABASE/TABLE"
_NO_EXTRA = PromptwireError("--from needs ClickHouse's libraries", "pip install 'promptwire[fleet]'")
_SETTINGS = {"output_format_json_quote_64bit_integers": 0, "output_format_json_validate_utf8": 1}
_FAULTS = {
    "AUTHENTICATION_FAILED|REQUIRED_PASSWORD|ACCESS_DENIED": f"check the URL's user, and {PASSWORD_VARIABLE}",
    "UNKNOWN_TABLE|UNKNOWN_DATABASE": _EXAMPLE,
    "MEMORY_LIMIT_EXCEEDED|TIMEOUT_EXCEEDED|TOO_MANY_|timed out": "ask about less with --since, or raise the limit",
    "INCORRECT_DATA|CANNOT_PARSE|CANNOT_EXTRACT": "keep only OTLP JSON in UTF-8, or Parquet, in the folder",
}


def constant(name: str, kind: str) -> str:
    """SQL for a value that is given to `rows`. It travels as base64 JSON, which no client or server reinterprets."""
    return f"JSONExtract(base64Decode({{{name}:String}}), '{kind}')"


class Engine:
    """`run` takes SQL and its parameters, and gives JSON Lines."""

    def __init__(self, name: str, run: Callable[[str, dict[str, str]], bytes], progress: Callable[[int], None]) -> None:
        self.name = name
        self._run = run
        self._progress = progress

    def rows(self, sql: str, values: Mapping[str, object] = {}, names: Mapping[str, str] = {}) -> list[Row]:
        """`values` are read with `constant`; `names` are plain parameters."""
        packed = {name: base64.b64encode(json.dumps(value).encode()).decode() for name, value in values.items()}
        given = {name: value for name, value in (packed | dict(names)).items() if f"{{{name}:" in sql}
        answer, began = Future[bytes](), time.monotonic()

        def work() -> None:
            try:
                answer.set_result(self._run(sql, given))
            except Exception as error:
                answer.set_exception(self._worded(error))

        Thread(target=work, daemon=True).start()  # so that this thread can hear Ctrl-C
        while not wait([answer], 0.25).done:
            self._progress(int(time.monotonic() - began))
        return [json.loads(line) for line in answer.result().splitlines() if line]

    def _worded(self, error: Exception) -> PromptwireError:
        said = str(error)
        fix = next((fix for signs, fix in _FAULTS.items() if re.search(signs, said)), f"check it, or {_EXAMPLE}")
        code = re.findall(r"\(([A-Z_]{6,})\)", said)  # the rest of an engine's message may quote a prompt
        return PromptwireError(f"{self.name} could not be read: {code[-1] if code else excerpt(said, 200)}", fix)


def embedded(name: str, folder: str, progress: Callable[[int], None]) -> Engine:
    """Keeps its tables in `folder`."""
    try:
        from chdb.session import Session
    except ImportError:
        raise _NO_EXTRA from None
    session = Session(folder)
    session.query("SET " + ", ".join(f"{key} = {value}" for key, value in _SETTINGS.items()))
    return Engine(name, lambda sql, given: bytes(session.query(sql, "JSONEachRow", params=given).bytes()), progress)


def server(url: str, progress: Callable[[int], None]) -> tuple[Engine, str, str]:
    """With the database and the table that the URL names, if it does."""
    try:
        parts = urlsplit(url)
        port, secure = parts.port, parts.scheme.lower() in ("https", "clickhouses")
    except ValueError:
        raise PromptwireError("--from has no valid host and port", _EXAMPLE) from None
    if parts.password is not None or parts.query:
        raise PromptwireError("--from takes no password or query", f"put the password in {PASSWORD_VARIABLE}")
    if not parts.hostname or parts.scheme.lower() not in ("http", "https", "clickhouse", "clickhouses"):
        raise PromptwireError("--from is not the URL of ClickHouse's HTTP interface", _EXAMPLE)
    try:
        import clickhouse_connect
    except ImportError:
        raise _NO_EXTRA from None
    clients: list[Any] = []

    def run(sql: str, given: dict[str, str]) -> bytes:
        if not clients:
            clickhouse_connect.common.set_setting("invalid_setting_action", "drop")  # a read-only user may change none
            login: dict[str, Any] = {"username": unquote(parts.username or "default")}
            login |= {"password": os.environ.get(PASSWORD_VARIABLE, ""), "host": parts.hostname, "port": port or 0}
            manner: dict[str, Any] = {"send_receive_timeout": MOST_SECONDS, "form_encode_query_params": True}
            clients.append(clickhouse_connect.get_client(secure=secure, **login, **manner))
        settings = {**_SETTINGS, "readonly": 2, "cancel_http_readonly_queries_on_client_close": 1}
        return bytes(clients[0].raw_query(sql, given, settings, "JSONEachRow"))

    database, _, table = unquote(parts.path).strip("/").partition("/")
    return Engine(parts.netloc.rpartition("@")[2], run, progress), database, table
