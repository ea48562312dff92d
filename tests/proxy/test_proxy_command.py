"""`promptwire proxy`, as a process."""

import itertools
import random
import signal
import socket
import sys
from collections import Counter

import pytest

from tests.support.proxies import eventually, post, proxy_command, stored
from tests.support.upstream import CHAT, chat, completion, whole


def test_it_stands_in_the_servers_place_until_ctrl_c(project, secure_upstream):
    project.env["SSL_CERT_FILE"] = str(secure_upstream.ca_file)
    with proxy_command(project, "--upstream", secure_upstream.url + "/v1/") as proxy:
        connection = proxy.connect()
        assert post(connection, CHAT).read() == post(connection, "/chat/completions").read() == completion()
        post(connection, headers={"Authorization": "AWS4-HMAC-SHA256 SignedHeaders=host"}).read()
        proxy.send_signal(signal.SIGINT)
        assert proxy.wait(30) == 0
    theirs, ours = f"localhost:{secure_upstream.port}", proxy.url.removeprefix("http://")
    assert [(seen.path, seen.headers["host"]) for seen in secure_upstream.seen] == [(CHAT, theirs)] * 2 + [(CHAT, ours)]
    assert [each.body for each in stored(project)] == [chat()] * 3
    assert "recorded 3 requests" in proxy.said


def test_a_token_is_required_and_goes_no_further(project, upstream):
    project.env["PROMPTWIRE_TOKEN"] = token = "open-sesame"
    with proxy_command(project, "--upstream", upstream.url) as proxy:
        tries = [(CHAT, {}), ("/wrong" + CHAT, {}), (f"/{token}{CHAT}", {}), (CHAT, {"x-promptwire-token": token})]
        assert [post(proxy.connect(), path, headers=headers).status for path, headers in tries] == [401, 401, 200, 200]
    assert len(upstream.seen) == len(stored(project)) == 2
    assert token not in repr((upstream.seen, stored(project), proxy.said))


def test_a_busy_port(project, upstream):
    done = project.promptwire("proxy", "--upstream", upstream.url, "--port", upstream.port)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert f"port {upstream.port} is in use; choose another" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="shares a port that is not listening")
def test_it_will_not_stand_in_front_of_itself(project):
    with socket.socket() as held:
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.bind(("127.0.0.1", 0))
        port = held.getsockname()[1]
        done = project.promptwire("proxy", "--upstream", f"http://localhost:{port}/v1", "--port", port)
    assert (done.returncode, "is this proxy's own address" in done.stderr) == (2, True)


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")
def test_what_was_sent_is_recorded_though_the_proxy_is_killed(project, upstream):
    with proxy_command(project, "--upstream", upstream.url) as proxy:
        connection = proxy.connect()
        for number in range(20):
            post(connection, body=chat(str(number))).read()
        proxy.kill()
    eventually(lambda: [each.body for each in stored(project)] == [chat(str(number)) for number in range(20)])


def test_a_server_that_is_down_is_told_at_once(project):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with proxy_command(project, "--upstream", f"http://127.0.0.1:{unused.getsockname()[1]}") as proxy:
            with pytest.raises(ConnectionError):
                post(proxy.connect())
            assert "connection refused" in proxy.stderr.readline()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_it_finishes_what_it_began_at_sigterm_and_says_that_it_is_stopping(project, upstream):
    def health():
        (connection := proxy.connect()).request("GET", "/_promptwire/health")
        return connection.getresponse().status

    upstream.answer = lambda seen: None
    with proxy_command(project, "--upstream", upstream.url) as proxy:
        assert health() == 200
        (slow := proxy.connect()).request("POST", CHAT, chat())
        eventually(lambda: upstream.seen)
        proxy.terminate()
        eventually(lambda: health() == 503)
        upstream.seen[0].send(whole(completion()))
        assert slow.getresponse().read() == completion() and proxy.wait(30) == 0
    assert [each.status for each in stored(project)] == [200]


def test_a_sample_keeps_whole_conversations(project, upstream):
    with proxy_command(project, "--upstream", upstream.url, "--sample", "50") as proxy:
        for turn, session in itertools.product(range(3), range(20)):
            post(proxy.connect(), body=chat(f"turn {turn}"), headers={"x-session-id": f"s{session}"}).read()
        proxy.terminate()
        proxy.wait(30)
    kept = Counter(each.headers["x-session-id"] for each in stored(project))
    assert set(kept.values()) == {3} and 5 <= len(kept) <= 15 and len(upstream.seen) == 60


def test_a_capped_store_keeps_the_newest(project, upstream):
    bodies = [chat(random.Random(number).randbytes(30_000).hex(" ")) for number in range(40)]
    with proxy_command(project, "--upstream", upstream.url, "--max-size", "600kb") as proxy:
        for body in bodies:
            post(proxy.connect(), body=body).read()
        proxy.terminate()
        proxy.wait(30)
    kept = [each.body for each in stored(project)]
    assert 0 < len(kept) < 20 and kept == bodies[-len(kept) :]
