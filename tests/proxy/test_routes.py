"""Which connections are opened, which are only tunnelled, and how they leave the machine."""

import asyncio
import contextlib
import http.client
import os
import socket
import ssl
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from promptwire.model.errors import PromptwireError
from promptwire.proxy.dialer import proxy_for
from promptwire.proxy.nearby import is_nearby
from promptwire.proxy.origins import Origin
from promptwire.record.run_environment import DUMMY_KEY, dummy_keys, proxy_variables
from promptwire.record.run_hosts import OpenedHosts
from promptwire.sources.disk import Disk
from tests.support.proxies import eventually, forward, post
from tests.support.upstream import CHAT, Upstream, completion


def tunnel(proxy, host, port):
    client = proxy.socket()
    client.sendall(f"CONNECT {host}:{port} HTTP/1.1\r\n\r\n".encode())
    assert client.recv(39, socket.MSG_WAITALL) == b"HTTP/1.1 200 Connection established\r\n\r\n"
    return client


def join(one, other):
    def pump(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    threading.Thread(target=pump, args=(one, other), daemon=True).start()
    with other:
        pump(other, one)


def test_tls_to_another_host_is_tunnelled_untouched(proxy, tmp_path):
    other = Upstream(tls_folder=tmp_path, certified_for="127.0.0.1")
    only_its_own = ssl.create_default_context(cafile=other.ca_file)
    connection = http.client.HTTPSConnection(*proxy.address, context=only_its_own, timeout=30)
    connection.set_tunnel("127.0.0.1", other.port)
    assert post(connection).read() == completion()
    connection.close()
    other.close()
    assert proxy.stored() == []
    assert proxy.live.result().hosts[f"127.0.0.1:{other.port}"] == "unopened"


def test_a_tunnel_carries_a_server_that_speaks_first_and_a_half_close(proxy):
    with socket.create_server(("127.0.0.1", 0)) as listener, tunnel(proxy, *listener.getsockname()) as client:
        server, _ = listener.accept()
        with server:
            server.sendall(b"220 ready")
            assert client.recv(99) == b"220 ready"
            client.sendall(b"QUIT")
            client.shutdown(socket.SHUT_WR)
            assert server.recv(99, socket.MSG_WAITALL) == b"QUIT"
            server.sendall(b"221 bye")
        assert client.recv(99, socket.MSG_WAITALL) == b"221 bye"


def test_an_endless_download_ends_when_its_client_has_gone(proxy):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        tunnel(proxy, *listener.getsockname()).close()
        with listener.accept()[0] as server, pytest.raises(ConnectionError):
            for _ in range(1000):
                server.sendall(bytes(1 << 20))


def test_a_client_that_speaks_only_http2_is_tunnelled_and_reported(proxy, secure_upstream):
    context = ssl.create_default_context(cafile=secure_upstream.ca_file)
    context.set_alpn_protocols(["h2"])
    context.wrap_socket(tunnel(proxy, "localhost", secure_upstream.port), server_hostname="localhost").close()
    assert "HTTP/2 alone" in proxy.problems


def test_a_client_that_refuses_our_certificate_is_reported(proxy, secure_upstream):
    pinned = ssl.create_default_context(cafile=secure_upstream.ca_file)
    with pytest.raises(ssl.SSLCertVerificationError):
        pinned.wrap_socket(tunnel(proxy, "localhost", secure_upstream.port), server_hostname="localhost")
    eventually(lambda: "refused this run's certificate for localhost" in proxy.problems)


def test_no_key_is_left_on_disk_and_the_folder_goes_with_the_run(project, secure_upstream):
    with forward(project, {"AWS_CA_BUNDLE": str(secure_upstream.ca_file)}, intercept=["localhost"]) as proxy:
        assert proxy.post(secure_upstream.url).status == 200
        folder = Path(proxy.live.environment["SSL_CERT_FILE"]).parent
        files = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
        assert files
        assert not any(b"PRIVATE KEY" in data for data in files)
        assert os.name == "nt" or folder.stat().st_mode & 0o077 == 0
    assert not folder.exists()


def test_the_users_own_proxy_is_used_upstream_with_its_password(project, upstream, tmp_path):
    far = Upstream(tls_folder=tmp_path, certified_for="model.test")

    def answer(seen):
        if seen.method != "CONNECT":
            return upstream.answer(seen)
        seen.send(b"HTTP/1.1 200 OK\r\n\r\n")
        return join(seen.connection, socket.create_connection(("127.0.0.1", far.port)))

    theirs = Upstream(answer)
    url = f"http://ada:p%40ss@127.0.0.1:{theirs.port}"
    variables = {"http_proxy": url, "HTTPS_PROXY": url, "SSL_CERT_FILE": str(far.ca_file)}
    with forward(project, variables, intercept=["model.test"]) as proxy:
        assert proxy.post("http://model.test").read() == proxy.post("https://model.test").read() == completion()
        assert len(proxy.stored()) == 2
    theirs.close()
    far.close()
    assert [(seen.path, seen.headers["proxy-authorization"]) for seen in theirs.seen] == [
        ("http://model.test/v1/chat/completions", "Basic YWRhOnBAc3M="),
        ("model.test:443", "Basic YWRhOnBAc3M="),
    ]
    assert "proxy-authorization" not in far.seen[0].headers


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "app.localhost", "0.0.0.0"])
def test_a_prompt_for_this_machine_never_goes_to_the_users_proxy(project, upstream, host):
    theirs = Upstream()
    with forward(project, {"HTTP_PROXY": theirs.url}) as proxy:
        assert proxy.post(f"http://{host}:{upstream.port}").read() == completion()
    theirs.close()
    assert (theirs.accepted, [seen.path for seen in upstream.seen]) == (0, [CHAT])


@pytest.mark.parametrize(("host", "near"), [("192.0.2.200", True), ("198.51.100.1", False), ("model.test", False)])
def test_only_this_machines_own_segment_is_nearby(monkeypatch, host, near):
    card = SimpleNamespace(family=socket.AF_INET, address="192.0.2.7", netmask="255.255.255.0")
    monkeypatch.setattr("psutil.net_if_addrs", lambda: {"eth0": [card]})
    assert asyncio.run(is_nearby(Origin(host, 80))) == near


def test_a_socks_proxy_is_used_upstream(project, upstream):
    heard = []

    def serve():
        client, _ = listener.accept()
        with client:
            for answer in (b"\x05\x02", b"\x01\x00", b"\x05\x00\x00\x01" + bytes(6)):
                heard.append(client.recv(999))
                client.sendall(answer)
            join(client, socket.create_connection(("127.0.0.1", upstream.port)))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        with forward(project, {"ALL_PROXY": f"socks5h://ada:pw@127.0.0.1:{listener.getsockname()[1]}"}) as proxy:
            assert proxy.post("http://model.test").read() == completion()
    assert heard == [
        b"\x05\x01\x02",
        b"\x01\x03ada\x02pw",
        b"\x05\x01\x00\x03\x0amodel.test\x00\x50",
    ]


@pytest.mark.parametrize(
    ("rules", "url", "direct"),
    [
        ("*", "https://a.test", True),
        ("b.test, A.test", "https://api.a.test", True),
        (".a.test", "https://a.test", True),
        ("*.a.test", "https://api.a.test", True),
        ("a.test", "https://not-a.test", False),
        ("a.test:8443", "https://a.test:8443", True),
        ("a.test:8443", "https://a.test", False),
        ("192.0.2.0/24", "http://192.0.2.9:1", True),
        ("192.0.2.1", "http://192.0.2.11", False),
        ("2001:db8::1", "http://[2001:db8::1]:1", True),
        ("[2001:db8::1]:1", "http://[2001:db8::1]:1", True),
        (",", "https://a.test", False),
    ],
)
def test_no_proxy_applies_upstream(rules, url, direct):
    assert (proxy_for(Origin.of(url), {"all_proxy": "localhost:3128", "NO_PROXY": rules}) is None) == direct


def test_the_child_exempts_no_host():
    variables = proxy_variables("http://us", {"NO_PROXY": "localhost", "all_proxy": "socks5://theirs"})
    assert variables["NO_PROXY"] == ""
    assert variables["HTTP_PROXY"] == variables["HTTPS_PROXY"] == variables["ALL_PROXY"] == "http://us"


def test_tls_is_opened_for_model_hosts_and_those_that_were_named(project):
    project.write("~/.hermes/config.yaml", "model:\n  provider: custom\n  base_url: https://settings.test/v1\n")
    environment = {**project.env, "OPENAI_BASE_URL": "https://Variable.test/v1", "HOMEPAGE": "https://other.test"}
    opens = OpenedHosts(["https://flag.test/v1", "*.wild.test"], environment, Disk(str(project.root), environment))
    hosts = [
        "api.anthropic.com",
        "settings.test",
        "variable.test",
        "flag.test",
        "a.wild.test",
        "other.test",
        "pypi.org",
    ]
    assert [host for host in hosts if not opens(Origin(host, 443, True))] == ["other.test", "pypi.org"]
    with pytest.raises(PromptwireError, match="is not a host"):
        OpenedHosts(["two words"], environment, Disk(str(project.root), environment))


@pytest.mark.parametrize(
    ("variables", "opened"),
    [
        ({"APP_BASE_URL": "https://corp.test:8443"}, []),
        ({"BASE_URL": "https://corp.test"}, []),
        ({"LLM_BASE_URL": "https://corp.test:8443"}, [8443]),
        ({"ACME_BASE_URL": "https://corp.test", "ACME_MODEL": "m"}, [443]),
        ({"ACME_API_BASE": "https://corp.test/v1"}, [443]),
    ],
)
def test_a_base_url_is_opened_only_if_it_points_to_a_model_and_only_on_its_port(project, variables, opened):
    opens = OpenedHosts([], variables, Disk(str(project.root), project.env))
    assert [port for port in (443, 993, 8443) if opens(Origin("corp.test", port, True))] == opened


def test_dummy_keys_replace_whatever_could_pay_for_a_model():
    paying = ["OPENAI_API_KEY", "GOOGLE_API_KEY", "ACME_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "AWS_SECRET_ACCESS_KEY"]
    given = {**dict.fromkeys([*paying, "COOKIE_SECRET", "DATABASE_URL"], "mine"), "ODD": "sk-" + "a1" * 12}
    keys = dummy_keys(given, ["python", "a.py"], None)
    assert {keys[name] for name in (*paying, "ODD", "ANTHROPIC_API_KEY", "GROQ_API_KEY")} == {DUMMY_KEY}
    assert not keys.keys() & {"GEMINI_API_KEY", "COOKIE_SECRET", "DATABASE_URL"}


def test_a_harness_gets_no_key_that_would_switch_on_a_tool():
    assert dummy_keys({}, ["sh", "-c", "cd x && hermes -z hi"], None).keys() == {
        "OPENAI_API_KEY",
        "ANTHROPIC_API_KEY",
        "GEMINI_API_KEY",
    }
