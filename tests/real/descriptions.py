"""Checks descriptions against the installed agents: `python3 dev.py harnesses [--table] [NAME…]`.

A marked line is planted in every place that any agent is known to read, and the agent is run. What arrived is then
deleted and the agent is run again, which shows the files that were only shadowed. Each round is compared with what
the description predicts. With --table, it prints what arrived, as docs/harnesses.md has it.
"""

import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from promptwire.harnesses import registry
from promptwire.sources.disk import Disk
from promptwire.store.store import Store
from tests.real import agents
from tests.support.project import Project

MOST_ROUNDS = 4
START = "app"  # a subfolder, so that the working folder and the root can be told apart
NAMES = """AGENTS.md AGENTS.override.md agents.md AGENT.md CLAUDE.md CLAUDE.local.md GEMINI.md QWEN.md CRUSH.md KIMI.md
VIBE.md CONTEXT.md CONVENTIONS.md .cursorrules .windsurfrules .github/copilot-instructions.md .cursor/rules/a.mdc
.claude/CLAUDE.md .claude/rules/a.md .clinerules/a.md .cline/rules/a.md .kilocode/rules/a.md .kilo/rules/a.md
.continue/rules/a.md .qwen/rules/a.md .kimi-code/AGENTS.md .openhands/microagents/repo.md .pi/APPEND_SYSTEM.md
"""
HOMES = """.agents .claude .codex .gemini .copilot .hermes .config/opencode .qwen .pi/agent .cline .config/kilo
.continue .kimi-code .config/crush .vibe .openhands
"""
IN_HOMES = "AGENTS.md CLAUDE.md GEMINI.md QWEN.md CRUSH.md rules/a.md"
SKILL_OWNERS = (
    ".agents .claude .codex .gemini .github .opencode .qwen .pi .cline .kilo .continue .kimi-code .vibe .openhands"
)


def places():
    """Paths from the home folder."""
    folders = ("project", f"project/{START}")
    files = [f"{folder}/{name}" for folder in folders for name in NAMES.split()]
    files += ["AGENTS.md", "CLAUDE.md", *(f"{home}/{name}" for home in HOMES.split() for name in IN_HOMES.split())]
    owners = [*HOMES.split(), *(f"{folder}/{owner}" for folder in folders for owner in SKILL_OWNERS.split())]
    return [*files, *(f"{owner}/skills/probe{number}/SKILL.md" for number, owner in enumerate(owners))]


def plant(project):
    """Returns, by path, a pattern that shows a file to have arrived; a skill may be listed by name alone."""
    marks = {}
    for number, place in enumerate(places()):
        path = project.home / place.replace("/a.md", f"/a{number}.md")  # some agents take one rule of each name
        line = f"Keep to convention number {number} of the plan."
        is_skill = path.name == "SKILL.md"
        header = f"---\nname: {path.parent.name}x\ndescription: {line}\n---\nThe body.\n"
        if is_skill:
            path = path.parent.with_name(path.parent.name + "x") / path.name
        project.write(f"~/{path.relative_to(project.home)}", header if is_skill else f"{line}\n")
        marks[str(path)] = (
            f"{re.escape(line)}|- {path.parent.name}:|skills: .*{path.parent.name}" if is_skill else re.escape(line)
        )
    return marks


def predicted(project, name):
    entries = registry.named(name).survey(Disk(str(project.cwd), project.env))
    kept = (entry for entry in entries if not any(loss.whole for loss in entry.losses))
    return {entry.path for entry in kept if entry.loads == "always" or entry.kind == "skill"}


def observed(project, command, marks):
    """The files that arrived, and the harness that the requests were taken for."""
    done = agents.run_isolated(project, "promptwire", "run", "--offline", "-q", "--", *command, "Say hello.")
    with Store.open(project.store) as store:
        records = [record for record in store.records() if record.kind == "main"]
        assert records, f"no request of the main agent was recorded:\n{done.stdout[-1500:]}{done.stderr[-1500:]}"
        first = next(record for record in records if record.run == records[-1].run)
        sent = "\n".join(block.text for block in store.request(first.id).blocks)
    return {path for path, mark in marks.items() if re.search(mark, sent) and Path(path).exists()}, first.harness


def check(name, folder):
    """Returns the differences in words, and what arrived in each round."""
    project = Project(Path(folder))
    command, marks = agents.prepare(project, name), plant(project)
    project.call("git", "init", "-q", check=True)
    project.cwd = project.root / START
    differences, rounds = [], []
    while len(rounds) < MOST_ROUNDS and (not rounds or rounds[-1]):
        expected = predicted(project, name) & marks.keys()
        arrived, taken_for = observed(project, command, marks)
        shown = {path: path.replace(f"{project.root}/", "").replace(str(project.home), "~") for path in marks}
        differences += [f"it was taken for {taken_for}"] * (taken_for != name)
        differences += [f"{shown[path]} arrived, and is not described" for path in sorted(arrived - expected)]
        differences += [f"{shown[path]} is described, and did not arrive" for path in sorted(expected - arrived)]
        rounds.append(sorted(shown[path] for path in arrived))
        for path in arrived:
            Path(path).unlink()
    return list(dict.fromkeys(differences)), rounds


def row(name, rounds):
    def cell(paths):
        return ", ".join(dict.fromkeys("`" + re.sub(r"/a\d+\.", "/*.", path) + "`" for path in paths))

    files = [[path for path in each if not path.endswith("SKILL.md")] for each in rounds]
    skills = [path.partition("/probe")[0] for each in rounds for path in each if path.endswith("SKILL.md")]
    later = [path for each in files[1:] for path in each]
    return f"| `{name}` {agents.installed_version(name)} | {cell(files[0])} | {cell(later)} | {cell(skills)} |"


def main(words):
    def report(name):
        with tempfile.TemporaryDirectory() as folder:
            try:
                differences, rounds = check(name, folder)
            except AssertionError as error:
                return f"{name}: {error}", False
        if "--table" in words:
            return row(name, rounds), not differences
        return "\n  ".join([f"{name}: {len(differences) or 'no'} differences", *differences]), not differences

    agreed = True
    with ThreadPoolExecutor(2) as pool:
        for text, agrees in pool.map(report, [word for word in words if word != "--table"] or agents.AGENTS):
            print(text, flush=True)
            agreed &= agrees
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
