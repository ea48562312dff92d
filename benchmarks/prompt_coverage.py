"""`promptwire coverage`, whole process, on 10,000 requests in 50 conversations, beside `json.loads` and `grep`.

    python benchmarks/prompt_coverage.py               needs 2.5 GB of temporary space
    python benchmarks/prompt_coverage.py --clock       the same, with a clock in the system prompt
    python benchmarks/prompt_coverage.py --ten-times   peak memory on 100,000 requests; recording them takes ten minutes

Each conversation is the 200 turns of `recording_workload`, with questions of its own. Times are CPU times.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from recording_workload import PATH, Conversation

from promptwire.model.request import Exchange
from promptwire.record.recorder import Recorder
from promptwire.store.store import Store

CLOCK, TEN_TIMES = "--clock" in sys.argv, "--ten-times" in sys.argv
CONVERSATIONS = 500 if TEN_TIMES else 50
WRITERS = 2


def bodies(conversation, number):
    return conversation.bodies(CLOCK, label=f"Customer {number} asks: ")


def record(home, numbers):
    conversation = Conversation()
    with Store.open(f"{home}/store", create=True) as store:
        recorder = Recorder(store, f"{home}/project", {"HOME": str(home)}, imported=True)
        for number in numbers:
            for body in bodies(conversation, number):
                recorder.add(Exchange(time.time(), "POST", "localhost", PATH, {}, body))


def spend(command, home):
    """CPU seconds, peak megabytes, and what it printed."""
    environment = {**os.environ, "HOME": str(home), "PROMPTWIRE_STORE": f"{home}/store", "LC_ALL": "C"}
    with subprocess.Popen(command, cwd=home / "project", env=environment, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, _, usage = os.wait4(process.pid, 0)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), output


def parse_and_write(conversation, path):
    spent = 0
    with open(path, "wb") as lines:
        for number in range(CONVERSATIONS):
            for body in bodies(conversation, number):
                began = time.process_time()
                json.loads(body)
                spent += time.process_time() - began
                lines.write(body + b"\n")
    return spent


def report(what, ours, theirs, target):
    verdict = "met" if ours / theirs <= target else "MISSED"
    print(f"{what:<28}{ours:7.2f} / {theirs:6.2f} = {ours / theirs:.2f}, target {target}: {verdict}")


def main(home):
    conversation = Conversation()
    (home / "project").mkdir()
    unsent = "Mention the next high water when asked about anchoring."
    (home / "project" / "prompt.md").write_text(f"{conversation.system}\n\n{unsent}\n", "utf-8")
    with ProcessPoolExecutor(WRITERS) as pool:
        list(pool.map(record, [home] * WRITERS, [range(start, CONVERSATIONS, WRITERS) for start in range(WRITERS)]))
    command = [sys.executable, "-m", "promptwire", "coverage", "--json"]
    first, later = spend(command, home), min(spend(command, home) for _ in range(3))
    answer = json.loads(first[2])
    lines, count = answer["files"][0]["lines"], CONVERSATIONS * 200
    assert first[2] == later[2] and (answer["requests"], lines[1]["sent"], lines[-1]["sent"]) == (count, count, 0)
    print(
        f"{count:,} requests: first {first[0]:.2f} s in {first[1]:.0f} MB, later {later[0]:.2f} s in {later[1]:.0f} MB"
    )
    if TEN_TIMES:
        report("peak memory, MB", max(first[1], later[1]), 300, 1)
        return
    parsing = parse_and_write(conversation, home / "requests.jsonl")
    searching = min(spend(["grep", "-cF", unsent, home / "requests.jsonl"], home) for _ in range(3))
    report("first / json.loads, s", first[0], parsing, 3)
    report("later / grep -cF, s", later[0], searching[0], 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder).resolve())
