"""A model server for tests, which speaks raw HTTP so that it can also misbehave."""

import contextlib
import json
import socket
import struct
import threading
from dataclasses import dataclass

from promptwire.proxy.authority import Authority
from promptwire.proxy.origins import Origin

CHAT = "/v1/chat/completions"
STREAM_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
LAST_CHUNK = b"0\r\n\r\n"


def chat(question="hello", system="Be brief.", **fields):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": question}]
    return json.dumps({"model": "test-model", "messages": messages, **fields}).encode()


def delta(text):
    return b"data: %s\n\n" % json.dumps({"choices": [{"index": 0, "delta": {"content": text}}]}).encode()


def chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


def whole(body, status="200 OK", content_type="application/json", extra=""):
    head = f"HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\nContent-Length: {len(body)}\r\n{extra}\r\n"
    return head.encode() + body


def completion(text="fine"):
    return json.dumps({"choices": [{"message": {"role": "assistant", "content": text}}]}).encode()


@dataclass
class Seen:
    """One request, and the connection on which to answer it."""

    head: bytes
    body: bytes
    connection: socket.socket

    @property
    def method(self):
        return self.head.split()[0].decode()

    @property
    def path(self):
        return self.head.split()[1].decode()

    @property
    def headers(self):
        lines = (line.partition(": ") for line in self.head.decode().split("\r\n")[1:] if line)
        return {name.lower(): value for name, _, value in lines}

    def send(self, data):
        self.connection.sendall(data)

    def close(self):
        self.connection.shutdown(socket.SHUT_RDWR)

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        raise ConnectionAbortedError

    def wait_for_close(self):
        with contextlib.suppress(OSError):
            while self.connection.recv(65536):
                pass


class Upstream:
    """Calls `answer(seen)` for each request, in its connection's thread. Given a folder, it speaks TLS."""

    def __init__(self, answer=None, tls_folder=None, certified_for="localhost"):
        self.answer = answer or (lambda seen: seen.send(whole(completion())))
        self.seen = []
        self.accepted = 0
        self._open = set()
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self.port = self._listener.getsockname()[1]
        self.url = f"https://localhost:{self.port}" if tls_folder else f"http://127.0.0.1:{self.port}"
        self._tls = None
        if tls_folder:
            authority = Authority(str(tls_folder))
            self._tls = authority.context_for(Origin(certified_for, self.port))
            self.ca_file = tls_folder / f"test-ca-{self.port}.pem"
            self.ca_file.write_bytes(authority.certificate)
        threading.Thread(target=self._accept, daemon=True).start()

    @property
    def open_connections(self):
        return len(self._open)

    def close(self):
        for each in (self._listener, *self._open):
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                connection, _ = self._listener.accept()
                self.accepted += 1
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection):
        with contextlib.suppress(OSError, ValueError):
            connection = self._tls.wrap_socket(connection, server_side=True) if self._tls else connection
            self._open.add(connection)
            with connection, connection.makefile("rb") as incoming:
                while seen := _read_request(connection, incoming):
                    self.seen.append(seen)
                    self.answer(seen)
        self._open.discard(connection)


def _read_request(connection, incoming):
    seen = Seen(b"", b"", connection)
    while not seen.head.endswith(b"\r\n\r\n"):
        if not (line := incoming.readline()):
            return None
        seen.head += line
    if "expect" in seen.headers:
        seen.send(b"HTTP/1.1 100 Continue\r\n\r\n")
    if "transfer-encoding" in seen.headers:
        while size := int(incoming.readline(), 16):
            seen.body += incoming.read(size + 2)[:-2]
        incoming.readline()
    else:
        seen.body = incoming.read(int(seen.headers.get("content-length", 0)))
    return seen
