"""`promptwire run`, as a process: the child's terminal and signals, and a store that fails."""

import json
import os
import select
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from promptwire.record.run import RunOptions, run_recorded
from promptwire.store.store import Store
from tests.support.proxies import AGENT, eventually, forward, stored
from tests.support.upstream import CHAT, chat

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and terminals")

PATIENT = """
import signal, sys, time
heard = []
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
    signal.signal(number, lambda number, _: heard.append(number))
print("waiting", flush=True)
while not heard:
    time.sleep(0.01)
time.sleep(0.3)
sys.exit(10 * len(heard) + heard[0])
"""


def run(program, *arguments):
    return ["promptwire", "run", "--", sys.executable, "-c", program, *arguments]


@on_linux
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_reaches_the_child_once_and_loses_no_request(project, upstream, name):
    command = run(AGENT + PATIENT, upstream.url + CHAT, "one", "two")
    with subprocess.Popen(command, cwd=project.root, env=project.env, stdout=subprocess.PIPE, text=True) as process:
        assert [process.stdout.readline() for _ in range(3)] == ["fine\n", "fine\n", "waiting\n"]
        process.send_signal(signal.Signals[name])
        assert process.wait(30) == 10 + signal.Signals[name]
    assert len(stored(project)) == 2


class Terminal:
    """An interactive shell on a pseudo-terminal."""

    def __init__(self, project):
        self._screen, keyboard = os.openpty()
        take_terminal = "import os; os.login_tty(0); os.execvp('sh', ['sh', '-i'])"
        self.shell = subprocess.Popen(
            [sys.executable, "-c", take_terminal],
            stdin=keyboard,
            cwd=project.root,
            env={**project.env, "PS1": "ready> "},
        )
        os.close(keyboard)
        self._unread = ""

    def type(self, keys, then):
        os.write(self._screen, keys.encode())
        while then not in self._unread:
            assert select.select([self._screen], [], [], 30)[0], self._unread
            self._unread += os.read(self._screen, 65536).decode()
        self._unread = self._unread.partition(then)[2]

    def close(self):
        os.close(self._screen)
        self.shell.wait(30)


@on_linux
def test_an_interactive_agent_has_the_terminal(project, upstream):
    chatty = 'import os, sys\nprint("terminal:", os.isatty(0), os.isatty(1))\nsys.argv.append(input("say> "))\n'
    suspends = 'input("pause> ")\nimport signal\nsignal.raise_signal(signal.SIGTSTP)\nprint("resumed")\n'
    project.write("agent.py", chatty + AGENT + suspends + PATIENT)
    with closing(Terminal(project)) as terminal:
        terminal.type("", then="ready> ")
        terminal.type(f"promptwire run -- python agent.py {upstream.url}{CHAT}\n", then="terminal: True True\r\nsay> ")
        terminal.type("\x1a", then="Stopped")
        terminal.type("fg\nhow deep?\n", then="pause> ")
        terminal.type("\n", then="Stopped")
        terminal.type("fg\n", then="resumed\r\nwaiting")
        terminal.type("\x03", then="ready> ")
        terminal.type("echo status $?\n", then=f"status {10 + signal.SIGINT}")
    assert b"how deep?" in stored(project)[0].body


@on_linux
def test_a_captured_child_that_overruns_is_killed(project):
    options = RunOptions(cwd=str(project.root), environment=project.env, capture=True, timeout=0.5)
    result = run_recorded(["sh", "-c", "echo out; echo err >&2; sleep 60"], options)
    assert (result.output, result.timed_out, result.exit_status) == ("out\nerr\n", True, 137)


def test_notes_are_stored_while_the_run_is_live(project):
    with forward(project) as proxy, Store.open(str(project.store), create=True) as store:
        note = json.dumps({"type": "checkpoint", "name": "spec", "text": "Be brief."})
        with open(os.path.join(proxy.live.environment["PROMPTWIRE_SPOOL"], "1.jsonl"), "w") as spool:
            print(note, "not a note", note[:20], sep="\n", end="", file=spool, flush=True)
            eventually(lambda: len(store.checkpoints()) == 1)
            print(note[20:], file=spool, flush=True)
        assert [each.name for each in store.checkpoints(proxy.live.run)] == ["spec", "spec"]
        assert "1 note from the library could not be read" in proxy.problems


def corrupt(store):
    store.mkdir()
    (store / "store.sqlite3").write_bytes(b"not a database" * 999)


def newer(store):
    Store.open(str(store), create=True).close()
    with closing(sqlite3.connect(store / "store.sqlite3")) as connection, connection:
        connection.execute("INSERT INTO migrations VALUES ('from-the-future')")


@pytest.mark.parametrize(
    ("spoil", "reason"), [(corrupt, "is damaged"), (newer, "newer promptwire"), (lambda store: store.touch(), "cannot")]
)
def test_the_agent_goes_on_without_a_store(project, upstream, spoil, reason):
    spoil(project.store)
    before = {path: path.read_bytes() for path in project.store.glob("*")}
    done = project.call(*run(AGENT + "sys.exit(3)", upstream.url + CHAT, "one", "two"))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (3, "fine\nfine\n", 1)
    assert "2 requests were not recorded" in done.stderr
    assert reason in done.stderr
    assert {path: path.read_bytes() for path in project.store.glob("*")} == before


def test_a_lock_that_passes_delays_no_reply_and_loses_no_request(project, upstream):
    with forward(project) as proxy:
        proxy.live.flush()
        with closing(sqlite3.connect(project.store / "store.sqlite3", isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            assert [proxy.post(upstream.url).status for _ in range(3)] == [200] * 3
        assert (len(proxy.stored()), proxy.problems) == (3, "")


@on_linux
def test_a_store_that_is_deleted_during_a_run_is_made_again(project, upstream):
    with forward(project) as proxy:
        proxy.post(upstream.url, chat("before")).read()
        proxy.live.flush()
        shutil.rmtree(project.store)
        proxy.post(upstream.url, chat("after")).read()
    assert [each.body for each in stored(project)] == [chat("after")]
    assert "was removed during the run" in proxy.problems


@on_linux
def test_the_writer_outlives_a_signal_to_every_process(project, upstream):
    with forward(project) as proxy:
        proxy.live.flush()
        proxy.live.server.tap.writer.process.terminate()
        proxy.post(upstream.url).read()
    assert (len(stored(project)), proxy.problems) == (1, "")


def test_the_agent_goes_on_if_the_writer_dies(project, upstream):
    with forward(project) as proxy:
        proxy.live.server.tap.writer.process.kill()
        eventually(lambda: "the recording process stopped" in proxy.problems)
        assert [proxy.post(upstream.url).status for _ in range(2)] == [200] * 2
    assert "was not recorded: the recording process has stopped (2 times)" in proxy.problems
