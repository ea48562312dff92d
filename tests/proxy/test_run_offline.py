"""An offline run spends nothing, runs beside others, and can be stopped."""

import os
import socket
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from promptwire.harnesses.servers import without_shared_server
from promptwire.model.errors import PromptwireError
from promptwire.model.request import Reply
from promptwire.record.run import RunOptions, run_recorded
from promptwire.record.run_network import private_network
from tests.support.proxies import AGENT, eventually, stored
from tests.support.upstream import CHAT

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX processes and socket files")
CONNECT = "import socket, sys; sys.exit(socket.socket().connect_ex(('127.0.0.1', int(sys.argv[1]))))"


def offline(project, **options):
    return RunOptions(offline=True, capture=True, cwd=str(project.root), environment=project.env, **options)


@pytest.fixture(scope="module")
def namespaces():
    if not (network := private_network()):
        pytest.skip("this system gives no network namespace")
    network.close()


@pytest.mark.parametrize("shared", [False, True])
def test_a_program_that_ignores_the_proxy_has_no_network(project, upstream, namespaces, shared):
    done = project.promptwire(
        "run", "--offline", *["--share-network"] * shared, "--", "python", "-c", CONNECT, upstream.port
    )
    assert (done.returncode == 0, "--share-network" in done.stderr) == (shared, not shared)


def test_the_child_is_not_given_a_real_key(project):
    project.env["OPENAI_API_KEY"] = "the-real-one"
    result = run_recorded([sys.executable, "-c", "import os; print(os.environ)"], offline(project))
    assert "OPENAI_API_KEY" in result.output
    assert "the-real-one" not in result.output


def test_runs_go_side_by_side_each_with_its_own_script(project):
    meet = "import os, sys, time\nopen(sys.argv[2], 'w')\nwhile len(os.listdir()) < 4: time.sleep(0.02)\n"

    def one(name):
        command = [sys.executable, "-c", meet + AGENT, "http://model.test" + CHAT, name]
        return run_recorded(command, offline(project, script=[Reply(f"for {name}")], timeout=60))

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(one, "abcd"))
    assert [(each.output.strip(), each.recorded, each.problems) for each in results] == [
        (f"for {n}", 1, ()) for n in "abcd"
    ]
    assert len({each.run for each in results}) == len(stored(project)) == 4


@posix
def test_a_stopped_run_keeps_its_record_and_leaves_nothing_running(project):
    stay = (
        "import pathlib, subprocess, time\n"
        "daemon = subprocess.Popen(['sleep', '600'], start_new_session=True)\n"
        "pathlib.Path('pid').write_text(str(daemon.pid))\ntime.sleep(600)"
    )
    stop, command = threading.Event(), [sys.executable, "-c", AGENT + stay, "http://model.test" + CHAT, "hi"]
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run_recorded, command, offline(project, stop=stop, timeout=60))
        daemon = psutil.Process(
            int(eventually(lambda: project.path("pid").exists() and project.path("pid").read_text()))
        )
        stop.set()
    result = running.result()
    assert (result.stopped, result.timed_out, result.recorded) == (True, False, 1)
    eventually(lambda: not daemon.is_running() or daemon.status() == psutil.STATUS_ZOMBIE)


@pytest.fixture
def codex_server(project):
    """A socket where Codex's background server would have it."""
    with tempfile.TemporaryDirectory() as home, socket.socket(socket.AF_UNIX) as listener:
        os.mkdir(f"{home}/app-server-control")
        listener.bind(path := f"{home}/app-server-control/app-server-control.sock")
        listener.listen()
        project.env["CODEX_HOME"] = home
        yield path


def adapted(project, command, offline=True, options="--no-daemon"):
    project.write("bin/codex", f"#!/bin/sh\necho {options}\n").chmod(0o755)
    environment = {**project.env, "PATH": str(project.path("bin"))}
    return " ".join(without_shared_server(command.split(" ", 2), str(project.root), environment, offline, False))


@posix
@pytest.mark.parametrize(
    ("command", "started"),
    [
        ("codex", "codex --no-daemon"),
        ("codex -p review", "codex --no-daemon -p review"),
        ("codex exec hi", "codex exec hi"),
        ("openclaw agent -m", "openclaw agent --local -m"),
        ("sh -c codex exec hi", "sh -c codex exec hi"),
    ],
)
def test_a_harness_does_the_turn_itself(project, codex_server, command, started):
    assert adapted(project, command) == started


@posix
def test_the_flag_is_left_out_where_it_is_not_needed_or_not_known(project):
    assert adapted(project, "codex", offline=False) == adapted(project, "codex", options="--older") == "codex"


@posix
@pytest.mark.parametrize("command", ["codex --remote x", "opencode run --attach=x", "sh -c cd exec && codex"])
def test_a_turn_that_needs_the_running_server_is_refused(project, codex_server, command):
    with pytest.raises(PromptwireError, match="a server that is not offline"):
        adapted(project, command)


def test_a_running_servers_socket_is_out_of_reach(project, namespaces, codex_server):
    program = [
        sys.executable,
        "-c",
        "import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])",
        codex_server,
    ]
    assert project.call(*program).returncode == 0
    assert "ConnectionRefusedError" in run_recorded(program, offline(project)).output
