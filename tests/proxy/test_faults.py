"""A failing server reaches the agent as it would have without us, and the request is recorded all the same."""

import gzip
import http.client
import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from promptwire.proxy import relay
from promptwire.proxy.tap import MAX_BODY_BYTES
from tests.support.proxies import eventually, forward
from tests.support.upstream import LAST_CHUNK, STREAM_HEAD, Upstream, chat, chunk, completion, delta, whole


def test_an_error_status_passes_with_its_headers(proxy, either):
    error = b'{"error": {"message": "slow down"}}'
    either.answer = lambda seen: seen.send(whole(error, "429 Too Many Requests", extra="Retry-After: 7\r\n"))
    reply = proxy.post(either.url)
    assert (reply.status, reply.headers["Retry-After"], reply.read()) == (429, "7", error)
    assert [(each.status, each.reply_body) for each in proxy.stored()] == [(429, error)]


@pytest.mark.parametrize(("ending", "error"), [("close", http.client.IncompleteRead), ("reset", ConnectionResetError)])
def test_a_dropped_stream_is_not_made_to_look_whole(proxy, upstream, ending, error):
    received = threading.Event()

    def answer(seen):
        seen.send(STREAM_HEAD + chunk(delta("half")))
        received.wait(30)
        getattr(seen, ending)()

    upstream.answer = answer
    reply = proxy.post(upstream.url)
    assert reply.read(len(delta("half"))) == delta("half")
    received.set()
    with pytest.raises(error):
        reply.read()
    (exchange,) = proxy.stored()
    assert exchange.reply_body == delta("half")
    assert ("reset" if ending == "reset" else "closed") in exchange.failure


def test_a_server_that_closes_without_a_word(proxy, either):
    either.answer = lambda seen: seen.close()
    with pytest.raises(http.client.RemoteDisconnected):
        proxy.post(either.url)
    assert [(each.body, each.status) for each in proxy.stored()] == [(chat(), 0)]


def test_a_server_that_does_not_speak_http(proxy, upstream):
    upstream.answer = lambda seen: seen.send(b"SSH-2.0-x\r\n")
    with pytest.raises(ConnectionError):
        proxy.post(upstream.url)
    assert "not valid HTTP" in proxy.stored()[0].failure


@pytest.mark.parametrize("origin", ["http://127.0.0.1", "https://localhost"])
def test_a_server_that_is_down(proxy, origin):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
        body = chat("long " * 500_000)
        with pytest.raises(ConnectionError):
            proxy.post(f"{origin}:{port}", body)
    (exchange,) = proxy.stored()
    assert exchange.body == body
    assert f":{port}: connection refused" in exchange.failure
    assert exchange.failure in proxy.problems


def test_an_untrusted_certificate_gets_no_request(proxy, tmp_path):
    stranger = Upstream(tls_folder=tmp_path)
    reply = proxy.post(stranger.url)
    assert reply.status == 502
    assert b"certificate verify failed" in reply.read()
    assert stranger.seen == []
    assert "certificate verify failed" in proxy.stored()[0].failure
    stranger.close()


def test_a_trusted_certificate_for_another_name_gets_no_request(project, tmp_path):
    impostor = Upstream(tls_folder=tmp_path, certified_for="other.test")
    with forward(project, {"NODE_EXTRA_CA_CERTS": str(impostor.ca_file)}, intercept=["localhost"]) as proxy:
        assert b"mismatch" in proxy.post(impostor.url).read()
    assert impostor.seen == []
    impostor.close()


@pytest.mark.parametrize("sent", [b"", STREAM_HEAD + chunk(delta("a"))], ids=["before the reply", "within it"])
def test_hanging_up_on_a_stalled_server_hangs_up_upstream(proxy, either, sent):
    either.answer = lambda seen: (seen.send(sent), seen.wait_for_close())
    connection = proxy.connection(either.url)
    connection.request("POST", ("" if "https" in either.url else either.url) + "/v1/chat/completions", chat())
    eventually(lambda: either.seen)
    connection.close()
    eventually(lambda: either.open_connections == 0)
    assert [(each.body, each.failure) for each in eventually(proxy.stored)] == [(chat(), "the client hung up")]


def test_hanging_up_at_the_last_event_is_no_failure(proxy, upstream, monkeypatch):
    monkeypatch.setattr(relay, "_LAST_BYTES_SECONDS", 30)
    upstream.answer = lambda seen: seen.send(STREAM_HEAD + chunk(delta("a") + b"data: [DONE]\n\n"))
    proxy.post(upstream.url).close()
    assert proxy.stored() == []
    upstream.seen[0].send(LAST_CHUNK)
    assert [each.failure for each in eventually(proxy.stored)] == [""]


def test_a_request_cut_short_is_reported_and_not_stored(proxy, upstream):
    with proxy.socket() as client:
        client.sendall(b"POST %s/v1/messages HTTP/1.1\r\nContent-Length: 500\r\n\r\n{" % upstream.url.encode())
    eventually(lambda: f"{upstream.port} was not recorded: it was never sent whole" in proxy.problems)
    assert proxy.stored() == []


def test_ending_the_run_does_not_wait_for_a_stalled_server(project, upstream):
    upstream.answer = lambda seen: (seen.send(STREAM_HEAD), seen.wait_for_close())
    with forward(project) as proxy:
        reply = proxy.post(upstream.url)
    reply.close()
    assert [each.failure for each in proxy.stored()] == ["promptwire stopped before the reply ended"]
    eventually(lambda: upstream.open_connections == 0)


def test_a_slow_client_slows_the_server_and_gets_every_byte(proxy, either):
    block, blocks, blocked = os.urandom(1 << 20), 48, threading.Event()

    def answer(seen):
        seen.send(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % (blocks << 20))
        for number in range(blocks):
            sent.append(number)
            seen.send(block)
        blocked.set()

    sent, either.answer = [], answer
    reply = proxy.post(either.url, b"", path="/download")
    assert not blocked.wait(0.5), "the proxy took in the whole reply"
    assert len(sent) < blocks // 2
    assert all(reply.read(1 << 20) == block for _ in range(blocks))


def test_a_body_past_the_limit_is_forwarded_and_reported(proxy, upstream):
    body = chat("x" * MAX_BODY_BYTES)
    assert proxy.post(upstream.url, body).read() == completion()
    assert upstream.seen[0].body == body
    assert proxy.stored() == []
    assert f"{upstream.port} was not recorded: its body is over the limit of 64 MiB" in proxy.problems


@pytest.mark.parametrize(
    ("body", "reason"),
    [(gzip.compress(bytes(1 << 20)) * 1000, "unpacks to over the limit"), (b"not gzip", "not valid gzip")],
    ids=["bomb", "damaged"],
)
def test_a_body_that_cannot_be_unpacked_is_forwarded_and_reported(proxy, upstream, body, reason):
    assert proxy.post(upstream.url, body, {"Content-Encoding": "gzip"}).read() == completion()
    assert upstream.seen[0].body == body
    assert proxy.stored() == []
    assert reason in proxy.problems


def test_a_body_nested_too_deeply_is_forwarded_and_kept(proxy, upstream):
    body = b'{"messages":' + b"[" * 100_000 + b"]" * 100_000 + b"}"
    assert proxy.post(upstream.url, body).read() == completion()
    assert upstream.seen[0].body == proxy.stored()[0].body == body


def test_200_streams_at_once_are_each_relayed_and_recorded_once(proxy, upstream):
    together = threading.Barrier(200)

    def answer(seen):
        seen.send(STREAM_HEAD + chunk(delta(seen.body.decode())))
        together.wait(60)
        for number in range(5):
            seen.send(chunk(delta(str(number))))
        seen.send(LAST_CHUNK)

    upstream.answer = answer
    bodies = [chat(f"question {number}") for number in range(200)]
    wanted = [delta(body.decode()) + b"".join(delta(str(number)) for number in range(5)) for body in bodies]
    with ThreadPoolExecutor(200) as pool:
        assert list(pool.map(lambda body: proxy.post(upstream.url, body).read(), bodies)) == wanted
    assert sorted((each.body, each.reply_body) for each in proxy.stored()) == sorted(zip(bodies, wanted, strict=True))
    eventually(lambda: upstream.open_connections == 0)
