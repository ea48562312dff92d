"""`why --prove` on Claude Code, where the first fix works, beside one offline turn. Wall time, medians of three."""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.real import agents
from tests.support.project import Project


def timed(project, *words):
    began = time.perf_counter()
    done = agents.run_isolated(project, "promptwire", *words)
    return time.perf_counter() - began, done.stdout


with tempfile.TemporaryDirectory() as scratch:
    project = Project(scratch)
    project.write("CLAUDE.md", "Give depths in metres below the keel.\n")
    project.write("AGENTS.md", "The tender is called Petrel by the crew.\n")
    project.track()
    command = [*agents.prepare(project, "claude-code"), "Say hello."]
    turn = statistics.median(timed(project, "run", "--offline", "--", *command)[0] for _ in range(3))
    proofs = [timed(project, "why", "AGENTS.md:1", "--prove", "--yes", "--json") for _ in range(3)]
    assert all(json.loads(said)["proof"]["patch"] for _, said in proofs)
    print(f"a proof takes {statistics.median(each for each, _ in proofs) / turn:.1f} turns (target: 5)")
