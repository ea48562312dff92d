"""A running proxy and its store, from a client's side."""

import contextlib
import http.client
import re
import socket
import ssl
import subprocess
import time
from urllib.parse import urlsplit

from promptwire.record.recording import recording
from promptwire.record.run_options import RunOptions
from promptwire.store.store import Store
from tests.support.upstream import CHAT, chat

JSON = {"Content-Type": "application/json"}

# An agent of one file: it posts each argument after the URL as a question, and prints each reply.
AGENT = """
import json, sys, urllib.request
for question in sys.argv[2:]:
    body = {"model": "m", "messages": [{"role": "user", "content": question}]}
    request = urllib.request.Request(sys.argv[1], json.dumps(body).encode(), {"Content-Type": "application/json"})
    print(json.load(urllib.request.urlopen(request))["choices"][0]["message"]["content"], flush=True)
"""


def eventually(check, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.01)
    return result


def stored(project, after=0):
    """Every exchange in the project's store, in order of id."""
    with Store.open(str(project.store)) as store:
        return [store.exchange(record.id) for record in store.records() if record.id > after]


def post(connection, target=CHAT, body=None, headers=None):
    connection.request("POST", target, chat() if body is None else body, {**JSON, **(headers or {})})
    return connection.getresponse()


class Forward:
    """`recording`, used as a child would use it."""

    def __init__(self, project, live):
        self.project = project
        self.live = live
        self.address = ("127.0.0.1", urlsplit(live.url).port)

    def socket(self):
        return socket.create_connection(self.address, timeout=30)

    def connection(self, url):
        parts = urlsplit(url)
        if parts.scheme == "http":
            return http.client.HTTPConnection(*self.address, timeout=30)
        context = ssl.create_default_context(cafile=self.live.environment["SSL_CERT_FILE"])
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        connection = http.client.HTTPSConnection(*self.address, timeout=30, context=context)
        connection.set_tunnel(parts.hostname, parts.port or 443)
        return connection

    def post(self, origin, body=None, headers=None, path=CHAT):
        """The reply holds the connection, and closing it hangs up."""
        connection = self.connection(origin)
        reply = post(connection, path if origin.startswith("https") else origin + path, body, headers)
        connection.sock, held = None, connection.sock
        if held:
            held.close()
        return reply

    def stored(self, after=0):
        self.live.flush()
        return stored(self.project, after)

    @property
    def problems(self):
        return "\n".join(self.live.result().problems)


@contextlib.contextmanager
def forward(project, variables=None, **options):
    environment = {**project.env, **(variables or {})}
    with recording(RunOptions(cwd=str(project.cwd), environment=environment, **options)) as live:
        yield Forward(project, live)


@contextlib.contextmanager
def proxy_command(project, *words, **options):
    """`promptwire proxy` as a process, with its `url`, and `connect()` for a connection to it."""
    command = ["promptwire", "proxy", "--port", "0", *words]
    with subprocess.Popen(
        command, cwd=project.cwd, env=project.env, stderr=subprocess.PIPE, text=True, **options
    ) as it:
        try:
            it.said = ""
            while not (found := re.search(r"recording at (http://([\d.]+):(\d+))", it.said)):
                line = it.stderr.readline()
                assert line, it.said
                it.said += line
            it.url, it.address = found[1], ("127.0.0.1", int(found[3]))
            it.connect = lambda: http.client.HTTPConnection(*it.address, timeout=60)
            yield it
        finally:
            it.terminate()
            it.said += it.stderr.read()
