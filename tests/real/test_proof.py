"""`why --prove` on real agents, with each one's description and without it."""

import pytest

from tests.harnesses.traps import padding
from tests.real import agents

RULE, OTHER = "The tender is called Petrel by the crew.", "Give depths in metres below the keel."
CAPS = {"hermes": ("AGENTS.md", 40_000), "openclaw": ("AGENTS.md", 30_000), "codex": ("AGENTS.md", 40_000)}
NAMES = {"claude-code": "claude.md", "gemini": "gemini.md"}
RIVALS = {
    "hermes": ("AGENTS.md", ".hermes.md"),
    "claude-code": ("AGENTS.md", "CLAUDE.md"),
    "codex": ("AGENTS.md", "AGENTS.override.md"),
    "opencode": ("CLAUDE.md", "AGENTS.md"),
}


def cap(project, name):
    path, size = CAPS[name]
    end = "" if name == "codex" else padding(size // 4, "Mooring")  # the others keep both ends of a file
    project.write(path, f"{padding(size * 3 // 4 if end else size)}{RULE}\n{end}")
    project.write("SOUL.md" if name == "openclaw" else f"~/.{name}/{'SOUL' if end else 'AGENTS'}.md", OTHER + "\n")
    return "truncated"


def wrong_name(project, name):
    project.write(NAMES.get(name, "AGENT.md"), RULE + "\n")
    return "not-discovered"


def rival(project, name):
    for path, text in zip(RIVALS[name], (RULE, OTHER), strict=True):
        project.write(path, text + "\n")
    return "shadowed"


CASES = [*((name, cap) for name in CAPS), *((name, rival) for name in RIVALS)]
CASES += [(name, wrong_name) for name in agents.FIRST_SEVEN]


def proven(project, name, build, *options):
    cause, command = build(project, name), [*agents.prepare(project, name), "Say hello."]
    project.track()

    def turn():
        assert agents.run_isolated(project, "promptwire", "run", "--offline", "--", *command).returncode == 0
        return project.promptwire("show", "--raw").stdout

    before = turn()
    assert RULE not in before
    answer = agents.ask_isolated(project, "why", RULE, "--prove", "--yes", *options)
    assert (answer["cause"], answer["basis"]) == (cause, "proven"), answer
    project.call("git", "apply", "--unsafe-paths", input=answer["proof"]["patch"], check=True)
    after = turn()
    assert RULE in after and (OTHER in after or OTHER not in before)
    return answer


@pytest.mark.parametrize(("name", "build"), CASES)
def test_a_fix_is_found_with_no_description(project, name, build):
    proven(project, name, build, "--harness", "none")


@pytest.mark.parametrize(
    ("name", "build"), [("codex", cap), ("hermes", cap), ("claude-code", rival), ("gemini", wrong_name)]
)
def test_the_proposed_fix_works_at_once(project, name, build):
    assert [tried["arrived"] for tried in proven(project, name, build)["proof"]["tried"]] == [True]
