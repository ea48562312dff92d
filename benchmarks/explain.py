"""`why` and `blame` as whole processes, beside `python -c pass`; then at ten times the request, files and store.

The project has 1,000 skills of 4 KB. The request is 400 KB: a 30 KB instruction file, the list of 1,000 skills,
ten loaded skills and a conversation. The store holds 200 requests. Figures are medians of interleaved runs.
"""

import json
import os
import random
import re
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

ROUNDS = 21
PROMPTWIRE = str(Path(sys.executable).with_name("promptwire"))
TARGETS = {"why, sent": 25, "why, lost": 25, "blame": 75}


def sentences():
    """Made of real words at their real frequencies, and never repeated."""
    library = sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py"))
    comments = " ".join(" ".join(re.findall(r"# (.*)", path.read_text("utf-8", "replace"))) for path in library)
    words, chance = re.findall(r"\b[a-z]{2,12}\b", comments), random.Random(0)
    while True:
        yield " ".join(chance.choices(words, k=chance.randint(7, 16))).capitalize() + "."


def prose(source, size):
    lines = []
    while size > 0:
        lines.append(next(source))
        size -= len(lines[-1]) + 1
    return "\n".join(lines) + "\n"


def line(system, *messages):
    body = {"model": "bench-model", "messages": [{"role": "system", "content": system}, *messages]}
    return json.dumps({"method": "POST", "path": "/v1/chat/completions", "headers": {}, "body": body}) + "\n"


def lay_out(home, harness, request_bytes=400_000, files=1_000, stored=200):
    source, project = sentences(), home / "project"
    project.mkdir(parents=True)
    folder = home / ".hermes" if harness else project
    skills = []
    for number in range(files):
        description = next(source)[:55].rpartition(" ")[0] + "."
        skills.append((description, f"---\nname: s{number}\ndescription: {description}\n---\n{prose(source, 4_000)}"))
        path = folder / "skills" / f"s{number}" / "SKILL.md"
        path.parent.mkdir(parents=True)
        path.write_text(skills[-1][1])
    standing = prose(source, 30_000)
    (folder / "SOUL.md").write_text(standing)
    listing = "".join(f"    - s{number}: {description}\n" for number, (description, _) in enumerate(skills[:1_000]))
    system = f"{standing}\n<available_skills>\n{listing}</available_skills>"
    messages = [
        {"role": "tool", "tool_call_id": "1", "content": json.dumps({"content": text})} for _, text in skills[:10]
    ]
    for turn in range((request_bytes - len(line(system, *messages))) // 1_500):
        messages.append({"role": "assistant" if turn % 2 else "user", "content": prose(source, 1_400)})
    earlier = [line(standing[:2_000], {"role": "user", "content": next(source)}) for _ in range(stored - 1)]
    (home / "capture.jsonl").write_text("".join(earlier) + line(system, *messages))
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "PROMPTWIRE_STORE": str(home / "store")}
    flags = ["--harness", harness] if harness else []
    command = [PROMPTWIRE, "import", *flags, home / "capture.jsonl"]
    subprocess.run(command, cwd=project, env=environment, check=True, capture_output=True)
    commands = {
        "python -c pass": ([sys.executable, "-c", "pass"], 0),
        "why, sent": ([PROMPTWIRE, "why", standing.split("\n")[200]], 0),
        "why, lost": ([PROMPTWIRE, "why", skills[500][1].split("\n")[20]], 1),
        "blame": ([PROMPTWIRE, "blame"], 0),
    }
    return project, environment, commands


def measure(project, environment, commands, rounds):
    """Seconds and peak megabytes of each command. A small launcher keeps this process's memory out of the peak."""
    launcher = (
        "import os, subprocess, sys, time; start = time.perf_counter();"
        "child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL); _, status, usage = os.wait4(child.pid, 0);"
        "print(time.perf_counter() - start, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status))"
    )
    samples = {name: [] for name in commands}
    for _ in range(rounds):
        for name, (command, expected) in commands.items():
            output = subprocess.check_output([sys.executable, "-c", launcher, *command], cwd=project, env=environment)
            seconds, megabytes, status = map(float, output.split())
            if status != expected:
                sys.exit(f"{name} ended with status {status:.0f}")
            samples[name].append((seconds, megabytes))
    return {name: [statistics.median(column) for column in zip(*rows, strict=True)] for name, rows in samples.items()}


def main():
    began = time.time()
    with tempfile.TemporaryDirectory() as scratch:
        for harness in ("hermes", None):
            base = measure(*lay_out(Path(scratch, f"base-{harness}"), harness), ROUNDS)
            bare = base["python -c pass"][0]
            print(f"{harness or 'no known harness'} (python -c pass: {bare * 1000:.0f} ms)")
            for name, target in TARGETS.items():
                seconds, megabytes = base[name]
                figures = f"{seconds * 1000:5.0f} ms {megabytes:4.0f} MB  {seconds / bare:5.1f}x"
                print(f"  {name:<10} {figures}  (at most {target})")
        scaled = {"request": {"request_bytes": 4_000_000}, "files": {"files": 10_000}, "store": {"stored": 2_000}}
        for what, size in scaled.items():
            large = measure(*lay_out(Path(scratch, what), None, **size), 3)
            print(f"ten times the {what} (at most 10 times the time and memory)")
            for name in TARGETS:
                slower, larger = (big / small for big, small in zip(large[name], base[name], strict=True))
                print(f"  {name:<10} time {slower:4.1f}x  memory {larger:4.1f}x")
    print(f"took {time.time() - began:.0f} s")


if __name__ == "__main__":
    main()
