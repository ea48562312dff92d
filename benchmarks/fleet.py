"""`coverage --from` on a million spans, beside one bare scan of the same column and beside `import`. CPU seconds.

    python benchmarks/fleet.py [SPANS [LINES]]

The spans are in a MergeTree table with the Collector's columns. Each prompt has LINES lines of 60 characters and a
caller's number, so no two are alike, and one in ten lacks a rule. The engine runs in this process, behind HTTP, so that
the two costs are apart. Figures are medians of interleaved runs, and each run is divided by the scan before it.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.real.fleet.conftest import Server
from tests.support.project import Project
from tests.support.spans import call, commit, export

RULE = "Tell each caller that this call is recorded."
IMPORTED = 5_000
ROUNDS = 21
FILL = """CREATE TABLE otel.{name} ENGINE = MergeTree ORDER BY Timestamp AS SELECT now64(9) + 60 AS Timestamp,
    lower(hex(sipHash128(number))) AS TraceId, toString(number) AS SpanId, '' AS ParentSpanId,
    CAST(map('gen_ai.operation.name', 'chat', 'gen_ai.request.model', 'gpt-4.1', 'user.id', toString(number % 5000),
        'gen_ai.system_instructions', concat('[{{"type": "text", "content": "', $${text}$$,
            if(number % 10, $${rule}$$, ''),
            '\\\\nThe caller is number ', toString(number), '."}}]'),
        'gen_ai.input.messages', concat('[{{"role": "user", "parts": [{{"type": "text", "content": "Is slot ',
            toString(number), ' free?"}}]}}]')), 'Map(LowCardinality(String), String)') AS SpanAttributes,
    CAST(map(), 'Map(LowCardinality(String), String)') AS ResourceAttributes FROM numbers({count})"""


def spend(project, *words):
    """The command's CPU seconds, the engine's CPU seconds, and what it printed."""
    before = time.process_time()
    child = subprocess.Popen(
        ["promptwire", *map(str, words)], cwd=project.root, env=project.env, stdout=subprocess.PIPE
    )
    said = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, time.process_time() - before, said


def peak_megabytes(project, *words):
    program = (
        "import sys; from promptwire.cli.main import main; main(sys.argv[1:]); print(open('/proc/self/status').read())"
    )
    return (
        int(project.call(sys.executable, "-c", program, *words, timeout=900).stdout.split("VmHWM:")[1].split()[0])
        / 1024
    )


def main(folder, count=1_000_000, lines=41):
    project, chance = Project(folder), random.Random(1)
    words = ["".join(chance.choices("aeioubcdfglmnprst", k=chance.randint(3, 8))) for _ in range(800)]
    text = "".join(" ".join(chance.choices(words, k=9)).capitalize() + ".\n" for _ in range(lines - 2))
    project.write("prompts/system.md", f"{text}{RULE}\nThe caller is number {{{{ number }}}}.\n")
    commit(project)
    with Server(Path(folder) / "engine") as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        server.session.query("CREATE DATABASE otel")
        for name, size in (("small", count // 10), ("large", count)):
            server.session.query(FILL.format(name=name, text=json.dumps(text)[1:-1], rule=RULE, count=size))
            server.session.query(f"OPTIMIZE TABLE otel.{name} FINAL")
        scans, runs = [], []
        for _ in range(ROUNDS):
            before = time.process_time()
            column = "SpanAttributes['gen_ai.system_instructions']"
            server.session.query(f"SELECT countIf(position({column}, '{RULE}') > 0) FROM otel.large")
            scans.append(time.process_time() - before)
            runs.append(spend(project, "coverage", "--json", "--from", f"{server.url}/otel/large"))
        ours, engine, said = sorted(runs, key=lambda run: run[0] + run[1])[ROUNDS // 2]
        rule = next(row for row in json.loads(said)["files"][0]["lines"] if row["text"] == RULE)
        assert (rule["sent"], rule["of"]) == (count * 9 // 10, count)
        peaks = [
            peak_megabytes(project, "coverage", "--from", f"{server.url}/otel/{name}") for name in ("small", "large")
        ]
    calls = [call(f"{text}{RULE * bool(n % 10)}\nThe caller is number {n}.", n) for n in range(IMPORTED)]
    traces = project.write("~/traces.json", export(calls, time.time() + 60))
    stored = (spend(project, "import", traces)[0] + spend(project, "coverage")[0]) * count / IMPORTED
    scan = sorted(scans)[ROUNDS // 2]
    print(f"{count:,} spans: engine {engine:.1f} s, promptwire {ours:.1f} s, bare scan {scan:.1f} s")
    ratios = sorted((run[0] + run[1]) / beside for run, beside in zip(runs, scans, strict=True))
    low, middle, high = statistics.quantiles(ratios)
    print(f"  {middle:.2f} times the scan, with quartiles {low:.2f} and {high:.2f} (target: at most 3)")
    print(f"  {stored / (engine + ours):.0f} times less than import, scaled from {IMPORTED:,} (target: at least 50)")
    print(f"  peak memory {peaks[0]:.0f} MB at a tenth of the size, and {peaks[1]:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch, *map(int, sys.argv[1:]))
