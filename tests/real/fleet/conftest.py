"""chdb behind ClickHouse's HTTP interface, since no package of a current server is to be had."""

import email
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from chdb.session import Session

# Both shards are the engine itself, so a Distributed table has each row twice, and no connection is made.
SHARD = "<shard><replica><host>127.0.0.1</host><port>9000</port></replica></shard>"
CLUSTER = f"<clickhouse><tcp_port>9000</tcp_port><remote_servers><two>{SHARD * 2}</two></remote_servers></clickhouse>"


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        fields = dict(parse_qsl(urlsplit(self.path).query))
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if "multipart" in self.headers.get("content-type", ""):
            parts = email.message_from_bytes(f"content-type: {self.headers['content-type']}\r\n\r\n".encode() + body)
            for part in parts.get_payload():
                fields[part.get_param("name", header="content-disposition")] = part.get_payload(decode=True).decode()
        sql = fields.pop("query", None) or body.decode()
        self.server.log.append((sql, fields, self.headers.get("authorization")))
        given = {name.removeprefix("param_"): value for name, value in fields.items() if name.startswith("param_")}
        if self.server.stalls and "AS kind" in sql:
            self.server.stalled.set()
            self.rfile.read(1)
            self.server.hung_up.set()
            return
        try:
            if self.server.fault and "AS kind" in sql:
                raise RuntimeError(self.server.fault)
            status, answer = 200, self.server.session.query(sql, "TabSeparated", params=given).bytes()
        except RuntimeError as error:
            status, answer = 500, str(error).encode()
        self.send_response(status)
        self.send_header("content-length", str(len(answer)))
        if status == 500:
            self.send_header("x-clickhouse-exception-code", "1")
        self.end_headers()
        self.wfile.write(answer)


class Server(HTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        (config := folder.with_suffix(".xml")).write_text(CLUSTER)
        self.session, self.log, self.fault = Session(f"{folder}?config-file={config}"), [], ""
        self.session.query("SET output_format_json_quote_64bit_integers = 0")
        self.url = f"http://reader@127.0.0.1:{self.server_port}"
        self.folder = folder
        self.stalls, self.stalled, self.hung_up = False, threading.Event(), threading.Event()

    def table(self, name, columns, rows):
        self.session.query(f"CREATE DATABASE IF NOT EXISTS {name.partition('.')[0]}")
        self.session.query(f"CREATE TABLE {name} ({columns}) ENGINE = MergeTree ORDER BY tuple()")
        (path := self.folder.with_name("rows.jsonl")).write_text("\n".join(map(json.dumps, rows)))
        self.session.query(f"INSERT INTO {name} SELECT * FROM file('{path}', JSONEachRow, $${columns}$$)")


@pytest.fixture
def clickhouse(tmp_path):
    with Server(tmp_path / "clickhouse") as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
        server.session.close()
