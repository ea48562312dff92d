"""The agent, and what it leaves running, work under `run` as they do without."""

import os
import signal
import sys

import pytest

from promptwire.model.errors import PromptwireError
from promptwire.record.run_windows import find_on_windows, windows_command
from tests.support.proxies import AGENT, eventually, stored
from tests.support.upstream import CHAT

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and sessions")

DAEMON = """
import os, sys, time
if os.fork():
    sys.exit()
os.setsid()
for number in (0, 1, 2):
    os.close(number)
sys.stdout = open("said", "w")
print(os.environ["SSL_CERT_FILE"], flush=True)
while not os.path.exists("go"):
    time.sleep(0.02)
"""


@posix
def test_a_daemon_keeps_its_network_and_the_relay_goes_with_it(project, secure_upstream):
    project.env["SSL_CERT_FILE"] = str(secure_upstream.ca_file)
    command = sys.executable, "-c", DAEMON + AGENT, secure_upstream.url + CHAT, "late"
    done = project.promptwire("run", "--intercept", "localhost", "--", *command)
    project.write("go", "")
    assert "still running: python" in done.stderr
    eventually(lambda: project.path("said").read_text().endswith("fine\n"))
    bundle = project.path("said").read_text().splitlines()[0]
    eventually(lambda: not os.path.exists(os.path.dirname(bundle)))
    assert stored(project) == []


@posix
@pytest.mark.parametrize("name", ["INT", "TERM", "KILL"])
def test_run_dies_by_the_childs_signal(project, name):
    program = f"import os, signal; signal.signal(2, signal.SIG_DFL); os.kill(os.getpid(), signal.SIG{name})"
    assert project.promptwire("run", "--", sys.executable, "-c", program).returncode == -signal.Signals[f"SIG{name}"]


def test_a_run_inside_a_run_records_once(project, upstream):
    done = project.promptwire(
        "run", "--", "promptwire", "run", "--", sys.executable, "-c", AGENT, upstream.url + CHAT, "hi"
    )
    assert (done.stdout, len(stored(project)), len(upstream.seen)) == ("fine\n", 1, 1)
    assert "recorded nothing" not in done.stderr


def test_a_run_inside_an_offline_run_is_offline(project, upstream):
    inner = "promptwire", "run", "--", sys.executable, "-c", AGENT, upstream.url + CHAT, "hi"
    done = project.promptwire("run", "--offline", "--share-network", "--", *inner)
    assert ("stand-in" in done.stdout, len(stored(project)), upstream.accepted) == (True, 1, 0)


def test_on_windows_an_npm_launcher_is_found_and_no_shell_reads_the_prompt(project):
    project.write("bin/agent", "#!/bin/sh\n")
    project.write(
        "bin/agent.cmd", 'SET "_prog=%dp0%\\node.exe"\r\n"%_prog%"  "%dp0%\\node_modules\\agent\\cli.js" %*\r\n'
    )
    node = project.write("node/node.exe", "")
    environment = {"PATH": f"{project.path('bin')};{node.parent}"}
    launcher = find_on_windows("agent", str(project.root), environment)
    script = project.path("bin/node_modules/agent/cli.js")
    assert windows_command(launcher, ["a & b\n%PATH%"], environment) == [str(node), str(script), "a & b\n%PATH%"]


def test_on_windows_another_batch_file_gets_quoted_arguments(project):
    batch = str(project.write("agent.bat", "@python agent.py %*\r\n"))
    assert windows_command(batch, ["-p", 'a & "b"', "c:\\my dir\\"], {}).endswith(' -p "a & ""b""" "c:\\my dir\\\\""')
    with pytest.raises(PromptwireError, match="line break"):
        windows_command(batch, ["a\nb"], {})
