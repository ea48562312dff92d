"""`audit` on 1,000 instruction files, and `why` on 50 MB of transcripts beside 1 GB of other projects'. Wall time."""

import json
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lint import body, vocabulary

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.support.project import Project

RULE = "Give every depth in metres below the keel."


def seconds(project, *command, runs=7, fresh=False):
    def once():
        if fresh:
            shutil.rmtree(project.store, ignore_errors=True)
        began = time.perf_counter()
        done = subprocess.run(command, cwd=project.root, env=project.env, capture_output=True)
        assert done.returncode in (0, 1), done.stderr
        return time.perf_counter() - began

    return statistics.median(once() for _ in range(runs))


def audit(project, bare):
    chance = random.Random(1)
    words = vocabulary(chance)
    for number in range(499):
        header = f"---\nname: s{number}\ndescription: Does task {number}.\n---\n"
        project.write(f".claude/skills/s{number}/SKILL.md", header + body(chance, words))
        project.write(f".cursor/rules/r{number}.mdc", "---\nalwaysApply: true\n---\n" + body(chance, words))
    for name in ("AGENTS.md", "CLAUDE.md"):
        project.write(name, body(chance, words))
    project.track()
    print(f"audit: {seconds(project, 'promptwire', 'audit') / bare:.0f} bare starts (target: 100)")


def conversation(folder, session):
    """One megabyte: 40 turns, each with a long message."""
    chance, rows = random.Random(session), []
    words = vocabulary(chance)
    for turn in range(80):
        role, text = ("assistant", "Done.") if turn % 2 else ("user", " ".join(chance.choices(words, k=3500)))
        message = {"role": role, "id": f"m{session}-{turn}", "model": "m", "content": [{"type": "text", "text": text}]}
        about = {"type": role, "uuid": f"u{turn}", "parentUuid": f"u{turn - 1}", "sessionId": f"s{session}"}
        when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 86_400 + session * 100 + turn))
        rows.append(json.dumps({**about, "cwd": str(folder), "timestamp": when, "message": message}) + "\n")
    return "".join(rows)


def transcripts(project, bare):
    project.write("CLAUDE.md", RULE + "\n")
    project.track()
    other, own = conversation("/elsewhere", 0), re.sub(r"[^A-Za-z0-9]", "-", str(project.root))
    for number in range(1_000):
        project.write(f"~/.claude/projects/-elsewhere-{number % 20}/{number}.jsonl", other)
    paths = [project.write(f"~/.claude/projects/{own}/s{n}.jsonl", conversation(project.root, n)) for n in range(50)]
    load = "import json, sys; [json.loads(line) for path in sys.argv[1:] for line in open(path)]"
    loading, first = (
        seconds(project, sys.executable, "-c", load, *paths),
        seconds(project, "promptwire", "why", RULE, fresh=True),
    )
    print(f"first why: {first / loading:.1f} times json.loads of this project's transcripts (target: 5)")
    print(f"later why: {seconds(project, 'promptwire', 'why', RULE) / bare:.0f} bare starts (target: 30)")


if __name__ == "__main__":
    for measure in (audit, transcripts):
        with tempfile.TemporaryDirectory() as scratch:
            project = Project(scratch)
            measure(project, seconds(project, sys.executable, "-c", "pass", runs=15))
