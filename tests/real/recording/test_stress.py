"""Faults that take too long for the default suite, or need a file system of their own."""

import contextlib
import http.client
import json
import os
import random
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path

import pytest

from promptwire.store.store import Store
from tests.support.proxies import AGENT, eventually, post, proxy_command, stored
from tests.support.upstream import CHAT, LAST_CHUNK, STREAM_HEAD, Upstream, chat, chunk, delta


@pytest.fixture
def upstream():
    with contextlib.closing(Upstream()) as server:
        yield server


def questions(project):
    return Counter(json.loads(exchange.body)["messages"][-1]["content"] for exchange in stored(project))


def run_agent(upstream, *asked):
    return ["promptwire", "run", "-q", "--", sys.executable, "-c", AGENT, upstream.url + CHAT, *asked]


def writer_of(proxy):
    return int(Path(f"/proc/{proxy.pid}/task/{proxy.pid}/children").read_text())


def has_ended(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    return True


def test_8_runs_write_one_new_store(project, upstream):
    asked = [[f"run {run} turn {turn}" for turn in range(50)] for run in range(8)]
    options = {"cwd": project.root, "env": project.env, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    runs = [subprocess.Popen(run_agent(upstream, *each), **options) for each in asked]
    assert [run.communicate()[0] for run in runs] == [b"fine\n" * 50] * 8
    assert questions(project) == Counter(question for each in asked for question in each)
    assert [row["id"] for row in project.ask("log", "--all")["requests"]] == list(range(1, 401))


@pytest.mark.timeout(900)
def test_kill_9_at_random_moments(project, upstream):
    """Every other time the writer is killed too, and then what it had not yet committed is in flight."""

    def answer(seen):
        time.sleep(0.03)
        seen.send(STREAM_HEAD + chunk(delta("fine")) + LAST_CHUNK)

    def ask_until_cut_off():
        connection = proxy.connect()
        with contextlib.closing(connection), contextlib.suppress(OSError, http.client.HTTPException):
            for turn in range(1000):
                post(connection, body=chat(question := f"round {number} turn {turn}")).read()
                answered.append(question)

    upstream.answer, moments, known = answer, random.Random(9), 0
    project.env["TMPDIR"] = str(project.home)
    for number in range(100):
        answered, both = [], number % 2
        with proxy_command(project, "--upstream", upstream.url) as proxy:
            writer = writer_of(proxy)
            (agent := threading.Thread(target=ask_until_cut_off)).start()
            time.sleep(moments.uniform(0, 0.4))
            with Store.open(str(project.store)) as store:
                committed = store.count() - known
            if both:
                os.kill(writer, signal.SIGKILL)
            proxy.kill()
            agent.join()
        eventually(lambda writer=writer: has_ended(writer))
        found = [json.loads(exchange.body)["messages"][-1]["content"] for exchange in stored(project, after=known)]
        assert found == [f"round {number} turn {turn}" for turn in range(len(found))]
        assert len(found) >= (committed if both else len(answered))
        known += len(found)
    assert known > 100
    with contextlib.closing(sqlite3.connect(project.store / "store.sqlite3")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def with_mounts(project, setup, command):
    """Runs shell commands, and then the command, with mounts of their own."""
    return project.call("unshare", "--map-root-user", "--mount", "sh", "-c", f'{setup} && exec "$@"', "sh", *command)


def test_the_disk_fills_during_a_run(project, upstream):
    project.store.mkdir()
    noise = random.Random(1)
    command = run_agent(upstream, *(noise.randbytes(30_000).hex() for _ in range(15)))
    done = with_mounts(project, 'mount -t tmpfs -o size=300k none "$PROMPTWIRE_STORE"', command)
    assert (done.returncode, done.stdout) == (0, "fine\n" * 15)
    assert "requests were not recorded" in done.stderr
    assert "full disk" in done.stderr


def test_a_read_only_store(project, upstream):
    assert project.call(*run_agent(upstream, "before")).returncode == 0
    done = with_mounts(
        project, 'mount -o bind,ro "$PROMPTWIRE_STORE" "$PROMPTWIRE_STORE"', run_agent(upstream, "after")
    )
    assert (done.returncode, done.stdout) == (0, "fine\n")
    assert "1 request was not recorded" in done.stderr
    assert "cannot be written" in done.stderr
    assert questions(project) == {"before": 1}


def test_a_full_temporary_folder(project, upstream):
    project.env["TMPDIR"] = str(project.write("~/tmp/file", "").parent)
    setup = 'mount -t tmpfs -o size=8k none "$TMPDIR"'
    done = with_mounts(project, setup, run_agent(upstream, "one"))
    assert (done.returncode, done.stdout) == (0, "fine\n")
    assert "nothing was recorded: cannot set up recording: No space left" in done.stderr
    offline = with_mounts(project, setup, ["promptwire", "run", "--offline", "--", "echo", "started"])
    assert (offline.returncode, offline.stdout) == (2, "")


def test_a_store_that_stays_locked(project, upstream):
    Store.open(str(project.store), create=True).close()
    with contextlib.closing(sqlite3.connect(project.store / "store.sqlite3", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        done = project.call(*run_agent(upstream, *map(str, range(30))), timeout=60)
    assert (done.returncode, done.stdout) == (0, "fine\n" * 30)
    assert "30 requests were not recorded" in done.stderr
    assert "locked" in done.stderr


def test_broken_connections_leak_nothing(project, upstream):
    def answer(seen):
        seen.send(STREAM_HEAD + chunk(delta("half")))
        getattr(seen, json.loads(seen.body)["messages"][-1]["content"])()

    def break_some():
        for ending in ("close", "reset", "wait_for_close") * 100:
            with contextlib.closing(proxy.connect()) as connection, contextlib.suppress(OSError):
                post(connection, body=chat(ending)).close()

    def held():
        memory = int(Path(f"/proc/{proxy.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        return len(os.listdir(f"/proc/{proxy.pid}/fd")), memory

    upstream.answer = answer
    with proxy_command(project, "--upstream", upstream.url) as proxy:
        idle = held()[0]
        for _ in range(4):  # until the garbage collector has found its rhythm
            break_some()
        memory = held()[1]
        for _ in range(4):
            break_some()
        # libuv keeps one spare descriptor from its first connection on.
        eventually(lambda: held()[0] <= idle + 1 and upstream.open_connections == 0)
        assert held()[1] < memory + (3 << 20)
    assert len(stored(project)) == 2400
