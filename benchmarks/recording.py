"""What recording costs, beside mitmproxy and claude-tap: time to first byte, CPU, memory and disk. Linux only.

The first run installs the peers with uv, outside the project. The measuring is done in a network namespace with
loopback alone. PEER_PYTHON names the Python 3.12 for them, if uv cannot find one.
The proxies take turns in short stretches, so that a busy moment falls on all of them.
"""

import contextlib
import http.client
import os
import re
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from recording_workload import PATH, TURNS, Conversation

PEERS = Path.home() / ".cache" / "promptwire-peers"
PINS = ("mitmproxy==12.3.2", "claude-tap==0.1.146")
COMMANDS = {
    "promptwire": f"{sys.executable} -m promptwire proxy --upstream UPSTREAM --port PORT",
    "mitmproxy": f"{PEERS}/bin/mitmdump -q --mode reverse:UPSTREAM --listen-host 127.0.0.1 -p PORT -w DATA/flows"
    " --set stream_large_bodies=1 --set store_streamed_bodies=true",
    "claude-tap": f"{PEERS}/bin/claude-tap --tap-no-launch --tap-no-live --tap-no-open --tap-no-update-check"
    " --tap-client kimi --tap-proxy-mode reverse --tap-host 127.0.0.1 --tap-port PORT --tap-target UPSTREAM",
}
STRETCH = 20


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    def __init__(self, command, port, **options):
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        self.first_bytes = []
        for _ in range(1200):
            with contextlib.suppress(OSError):
                self.connection.connect()
                return
            time.sleep(0.05)
        self.process.kill()
        sys.exit(f"{command[0]} did not start")

    def ask(self, conversation, turn, body, gap=1000):
        headers = {"Content-Type": "application/json", "Authorization": "Bearer sk-not-a-real-key"}
        began = time.perf_counter()
        self.connection.request("POST", f"{PATH}?turn={turn}&gap={gap}", body, headers)
        reply = self.connection.getresponse()
        first = reply.read(1)
        self.first_bytes.append(1000 * (time.perf_counter() - began))
        if first + reply.read() != b"".join(conversation.events(turn)):
            sys.exit(f"{self.process.args[0]} changed the reply of turn {turn}")

    def _processes(self):
        folders = [Path(f"/proc/{self.process.pid}")]
        for folder in folders:
            folders += [
                Path("/proc", pid) for file in folder.glob("task/*/children") for pid in file.read_text().split()
            ]
        return folders

    def cpu_ms(self):
        """Of it and its children, once they have gone quiet, so that deferred work counts."""
        readings = [-1e9]
        while len(readings) < 2 or readings[-1] - readings[-2] > 10:
            time.sleep(0.3)
            stats = [(folder / "stat").read_text().rpartition(")")[2].split() for folder in self._processes()]
            readings.append(1000 * sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK"))
        return readings[-1]

    def peak_mb(self):
        statuses = "".join((folder / "status").read_text() for folder in self._processes())
        return sum(map(int, re.findall(r"VmHWM:\s*(\d+)", statuses))) * 1024 / 1e6

    def close(self):
        self.connection.close()
        self.process.send_signal(signal.SIGINT)
        self.process.wait(60)


@contextlib.contextmanager
def recorder(name, upstream):
    with tempfile.TemporaryDirectory() as folder:
        data, port = Path(folder, "data"), free_port()
        data.mkdir()
        fields = {"UPSTREAM": f"http://127.0.0.1:{upstream}", "PORT": str(port), "DATA": str(data)}
        command = [re.sub("|".join(fields), lambda found: fields[found[0]], word) for word in COMMANDS[name].split()]
        (home := Path(folder, "home")).mkdir()
        environment = {"HOME": str(home), "PROMPTWIRE_STORE": str(data), "CLOUDTAP_DB": str(data / "traces")}
        with contextlib.closing(Server(command, port, cwd=home, env=environment)) as server:
            yield server
        server.disk_mb = sum(file.stat().st_size for file in data.rglob("*") if file.is_file()) / 1e6


def side_by_side(conversation, direct, upstream):
    turns = list(enumerate(conversation.bodies()))
    with contextlib.ExitStack() as stack:
        servers = {name: stack.enter_context(recorder(name, upstream)) for name in COMMANDS}
        idle = {name: server.cpu_ms() for name, server in servers.items()}
        for start in range(0, TURNS, STRETCH):
            for server in (direct, *servers.values()):
                for turn, body in turns[start : start + STRETCH]:
                    server.ask(conversation, turn, body)
        for name, server in servers.items():
            server.added_ms = statistics.median(server.first_bytes) - statistics.median(direct.first_bytes)
            server.request_ms, server.memory_mb = (server.cpu_ms() - idle[name]) / TURNS, server.peak_mb()
    return servers


def alone(name, conversation, upstream, repeats=1, clock=False):
    """With quicker replies, for the figures that do not depend on time."""
    with recorder(name, upstream) as server:
        for repeat in range(repeats):
            for turn, body in enumerate(conversation.bodies(clock, f"({repeat}) " if repeat else "")):
                server.ask(conversation, turn, body, gap=200)
        server.cpu_ms()
        server.memory_mb = server.peak_mb()
    return server


def main():
    conversation, upstream = Conversation(), free_port()
    model = [sys.executable, str(Path(__file__).with_name("recording_workload.py")), str(upstream)]
    with contextlib.closing(Server(model, upstream)) as direct:
        servers = side_by_side(conversation, direct, upstream)
        clocked = [alone(name, conversation, upstream, clock=True).disk_mb for name in ("promptwire", "claude-tap")]
        longer = alone("promptwire", conversation, upstream, repeats=10)

    print(f"{TURNS} streamed turns  first byte, ms  CPU, ms a request  peak memory, MB  disk, MB")
    for name, each in servers.items():
        print(f"{name:18}{each.added_ms:+16.2f}{each.request_ms:19.1f}{each.memory_mb:17.1f}{each.disk_mb:10.2f}")
    print(f"with a clock in the prompt: {clocked[0]:.2f} MB on disk, and claude-tap {clocked[1]:.2f} MB")
    print(f"after ten such conversations: {longer.memory_mb:.1f} MB of memory\n")
    ours, mitmproxy, tap = servers.values()
    for what, ratio, target in [
        ("added time to first byte / best peer", ours.added_ms / min(mitmproxy.added_ms, tap.added_ms), 0.25),
        ("CPU a request / best peer", ours.request_ms / min(mitmproxy.request_ms, tap.request_ms), 0.7),
        ("peak memory / mitmproxy", ours.memory_mb / mitmproxy.memory_mb, 1),
        ("peak memory at ten times the turns / at one", longer.memory_mb / ours.memory_mb, 1.1),
        ("disk / claude-tap", ours.disk_mb / tap.disk_mb, 0.05),
        ("disk with a clock / claude-tap", clocked[0] / clocked[1], 0.05),
    ]:
        print(f"{what:46}{ratio:6.3f}  target {target:<5} {'met' if ratio <= target else 'MISSED'}")


def run_isolated(main):
    """Install the peers, and start this script again with loopback alone."""
    if sys.argv[1:] == ["--isolated"]:
        # promptwire reads the project that its caller runs in, which would otherwise be this repository.
        with tempfile.TemporaryDirectory() as empty, contextlib.chdir(empty):
            main()
    else:
        if not (PEERS / "bin" / "claude-tap").exists():
            uv, python = os.environ.get("UV", "uv"), os.environ.get("PEER_PYTHON", "3.12")
            subprocess.run([uv, "venv", "--clear", "--python", python, PEERS], check=True)
            subprocess.run([uv, "pip", "install", "--python", PEERS / "bin" / "python", *PINS], check=True)
        script = os.path.abspath(sys.argv[0])
        inside = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", sys.executable, script, "--isolated"]
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", *inside])


if __name__ == "__main__":
    run_isolated(main)
