"""The reports on a conversation of 2,000 turns beside one of 200: CPU time and peak memory. Linux.

The conversation is that of `recording_workload`, with the provider's usage in each reply. Give a folder to keep the
two stores in, since recording them takes longer than any report.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from recording_workload import PATH, Conversation, encode

SHORT, LONG = 200, 2_000
MOST_RATIO = 12
UNSENT_KB = (0, 10, 100, 1_000)
PROMPTWIRE = [sys.executable, "-m", "promptwire"]
COMMANDS = ("cost", "diff", "export --html page.html", "coverage", "view")
VIEWS = ("request", "diff", "timeline", "assembly", "cost")


def record(turns, unsent_kb=0):
    """Runs in the project's folder. A tracked log and an untracked cache of `unsent_kb` change at every turn."""
    from promptwire.model.request import Exchange
    from promptwire.record.recorder import Recorder
    from promptwire.store.store import Store

    conversation, cached = Conversation(turns), 0
    Path("prompts").mkdir()
    Path("prompts/system.md").write_text(conversation.system)
    Path("prompts/unused.md").write_text("Speak like a pirate on every turn of the conversation.\n")
    Path("promptwire.toml").write_text('[prices."*"]\ninput = 3\noutput = 15\ncache_read = 0.3\n')
    if unsent_kb:
        Path("log.txt").touch()
        subprocess.run("git init -q && git add log.txt", shell=True, check=True)
    with Store.open(os.environ["PROMPTWIRE_STORE"], create=True) as store:
        recorder = Recorder(store)
        for turn, body in enumerate(conversation.bodies()):
            for name in ("log.txt", "cache.json") if unsent_kb else ():
                Path(name).write_text(json.dumps(os.urandom(unsent_kb * 500).hex(" ", 4)[: unsent_kb * 1_000]))
            counts = {"prompt_tokens": len(body) // 4, "completion_tokens": 100}
            message = {"role": "assistant", "content": conversation.turns[turn][1]}
            usage = {**counts, "prompt_tokens_details": {"cached_tokens": cached}}
            reply = encode({"choices": [{"message": message}], "usage": usage})
            recorder.add(
                Exchange(
                    time.time() if unsent_kb else 1.8e9 + 20 * turn,
                    "POST",
                    "model.test",
                    PATH,
                    {},
                    body,
                    200,
                    "",
                    reply,
                )
            )
            cached = counts["prompt_tokens"]


def place(scratch, turns, unsent_kb=0):
    project, home = scratch / f"project{turns}-{unsent_kb}", scratch / f"home{turns}-{unsent_kb}"
    options = {"cwd": project, "env": {"HOME": str(home), "PROMPTWIRE_STORE": str(home / "store")}}
    if not project.exists():
        project.mkdir(parents=True)
        command = [sys.executable, Path(__file__).resolve(), "--record", str(turns), str(unsent_kb)]
        subprocess.run(command, check=True, **options)
        shutil.copytree(home / "store", home / "recorded")
    return options


def browse(address):
    """Opens each view of the latest request."""
    opener = build_opener(ProxyHandler({}))

    def ask(question):
        with opener.open(f"{address}api/{question}") as response:
            answer = json.load(response)
        assert "problem" not in answer, answer
        return answer

    latest = ask("status")["latest"]
    for view in VIEWS:
        ask(f"{view}?id={latest}")


def used(command, options):
    """CPU seconds and peak megabytes, on the store as it was recorded, with nothing that a report left in it."""
    store = Path(options["env"]["PROMPTWIRE_STORE"])
    shutil.rmtree(store)
    shutil.copytree(store.with_name("recorded"), store)
    with subprocess.Popen([*PROMPTWIRE, *command.split()], stdout=subprocess.PIPE, text=True, **options) as process:
        if command == "view":
            try:
                browse(process.stdout.readline().strip())
            finally:
                process.terminate()
        process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert command == "view" or os.waitstatus_to_exitcode(status) in (0, 1), command
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure(scratch, commands):
    stores = [place(scratch, turns) for turns in (SHORT, LONG)]
    print(f"{'':10}{f'CPU s on {SHORT}':>14}{f'on {LONG:,}':>10}{'ratio':>7}", end="")
    print(f"{f'MB on {SHORT}':>12}{f'on {LONG:,}':>10}  ratio")
    for command in commands:
        (seconds, memory), (long_time, long_memory) = (used(command, options) for options in stores)
        ratios = long_time / seconds, long_memory / memory
        print(
            f"{command.split()[0]:10}{seconds:14.2f}{long_time:10.2f}{ratios[0]:7.1f}{memory:12.0f}{long_memory:10.0f}"
            f"{ratios[1]:7.1f}  target {MOST_RATIO} {'met' if max(ratios) <= MOST_RATIO else 'MISSED'}",
            flush=True,
        )
    for unsent_kb in UNSENT_KB:
        store = Path(place(scratch, SHORT, unsent_kb)["env"]["PROMPTWIRE_STORE"]).with_name("recorded")
        size = sum(file.stat().st_size for file in store.iterdir()) / 1e6
        print(f"store of {SHORT} turns, with two unsent files of {unsent_kb:,} KB that keep changing: {size:.2f} MB")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--record"]:
        record(*map(int, sys.argv[2:]))
    else:
        chosen = [command for command in COMMANDS if command.split()[0] in sys.argv[2:]]
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(sys.argv[1] if sys.argv[1:] else folder).resolve(), chosen or COMMANDS)
