"""A local server that speaks only HTTP/2 without TLS."""

import contextlib
import socket
import threading

import pytest
from h2 import events
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.exceptions import ProtocolError

from tests.support.upstream import CHAT, chat


def echo(client):
    """Answers with the request's body, as fast as the other side gives room."""
    connection, body, whole = H2Connection(H2Configuration(client_side=False)), b"", False
    connection.initiate_connection()
    with client, contextlib.suppress(OSError, ProtocolError):
        client.sendall(connection.data_to_send())
        while data := client.recv(65536):
            for event in connection.receive_data(data):
                if isinstance(event, events.RequestReceived):
                    connection.send_headers(1, [(":status", "200"), ("x-path", dict(event.headers)[b":path"])])
                elif isinstance(event, events.DataReceived):
                    body += event.data
                    connection.acknowledge_received_data(event.flow_controlled_length, 1)
                whole |= isinstance(event, events.StreamEnded)
            while whole and (room := min(connection.local_flow_control_window(1), 16384)):
                piece, body = body[:room], body[room:]
                connection.send_data(1, piece, end_stream=not body)
                whole = bool(body)
            client.sendall(connection.data_to_send())


@pytest.fixture
def address():
    def accept():
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=echo, args=(listener.accept()[0],), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}"


@pytest.mark.parametrize("size", [10, 300_000])
def test_a_client_that_speaks_http1_to_its_proxy_is_translated_and_recorded(proxy, address, size):
    body = chat("x" * size)
    reply = proxy.post(f"http://{address}", body)
    assert (reply.status, reply.headers["x-path"], reply.read()) == (200, CHAT, body)
    assert [(each.body, each.reply_body) for each in proxy.stored()] == [(body, body)]


def ask_by_http2(proxy, address):
    connection = H2Connection()
    connection.initiate_connection()
    connection.send_headers(1, [(":method", "POST"), (":scheme", "http"), (":authority", address), (":path", "/")])
    connection.send_data(1, b"ping", end_stream=True)
    with proxy.socket() as client:
        client.sendall(connection.data_to_send())
        while data := client.recv(65536):
            for event in connection.receive_data(data):
                if isinstance(event, events.DataReceived):
                    return event.data
    return None


def test_a_client_that_speaks_http2_to_its_proxy_is_passed_on_unless_offline(proxy, offline, address):
    assert (ask_by_http2(proxy, address), ask_by_http2(offline, address)) == (b"ping", None)
    assert proxy.live.result().hosts[address] == "http2"
