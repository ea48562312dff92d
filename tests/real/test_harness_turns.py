"""Each real agent over several requests: side calls, a skill that loads, a sub-agent and a resumed session."""

import json

import pytest

from tests.real import agents

QUESTION = "how deep is it here?"
STANDING = "You assist the crew of the catamaran Marigold."
SKILL = "---\nname: navigator\ndescription: Plans passages.\n---\n\n# Navigator\nYou navigate the catamaran Kestrel.\n"
JUDGE = "Weigh each claim against the log."

# The standing file, the folder of skills, and the side calls that come with a turn.
LAYOUTS = {
    "hermes": ("~/.hermes/SOUL.md", "~/.hermes/skills/boat", set()),
    "openclaw": ("SOUL.md", "skills", set()),
    "claude-code": ("CLAUDE.md", ".claude/skills", set()),
    "codex": ("AGENTS.md", ".agents/skills", {"warm-up"}),
    "gemini": ("GEMINI.md", ".gemini/skills", {"router"}),
    "opencode": ("AGENTS.md", ".opencode/skills", {"title"}),
    "copilot": ("AGENTS.md", ".github/skills", set()),
}
OPTIONS = {"gemini": ["--allowed-tools", "activate_skill"], "copilot": ["--allow-all-tools"]}


def run(project, name, *options, command=None):
    usual = agents.prepare(project, name)
    words = [*options, "--", *(command or usual), QUESTION, *OPTIONS.get(name, [])]
    done = agents.run_isolated(project, "promptwire", "run", "--offline", *words)
    assert done.returncode == 0, done.stderr
    return project.ask("log")["requests"]


def ask(project, text, request):
    return project.ask("why", text, "--request", request["id"])


@pytest.mark.parametrize("name", agents.FIRST_SEVEN)
def test_a_skill_before_and_after_it_loads(project, name):
    standing, skills, side_calls = LAYOUTS[name]
    standing, skill = (
        project.write(standing, f"# Boat\n{STANDING}\n"),
        project.write(f"{skills}/navigator/SKILL.md", SKILL),
    )
    requests = run(project, name, "--load-skill", "navigator")

    assert {request["harness"] for request in requests} == {name}
    assert {request["agent"] for request in requests if request["kind"] == "side"} == side_calls
    before, after = (request for request in requests if request["kind"] == "main")
    assert before["conversation"] == after["conversation"]
    old = ask(project, "Marigold", before)
    assert (old["verdict"], old["source"]) == ("sent", {"path": str(standing), "line": 2})
    waiting, loaded = (ask(project, "the catamaran Kestrel", request) for request in (before, after))
    assert (waiting["cause"], loaded["verdict"]) == ("not-triggered", "sent")
    assert waiting["source"] == loaded["source"] == {"path": str(skill), "line": 7}


def test_hermes_keeps_its_own_base_url_and_an_edit_waits_for_a_new_session(project):
    soul = project.write("~/.hermes/SOUL.md", f"{STANDING}\n")
    project.write("~/.hermes/skills/navigator/SKILL.md", SKILL)
    run(project, "hermes", command=["hermes", "chat", "-Q", "-q"])
    assert project.path("~/.hermes/config.yaml").read_text() == agents.hermes_config()
    assert project.ask("why", "the catamaran Kestrel")["cause"] == "not-triggered"

    soul.write_text(f"{STANDING}\nGive depths in fathoms.\n")
    project.write("~/.hermes/skills/cook/SKILL.md", "---\nname: cook\ndescription: Plans meals for one burner.\n---\n")
    run(project, "hermes", command=["hermes", "chat", "--continue", "-Q", "-q"])
    assert [project.ask("why", text)["cause"] for text in ("depths in fathoms", "meals for one burner")] == [
        "stale"
    ] * 2


def call(name, namespace="", /, **arguments):
    return {"tool_calls": [{"name": name, "namespace": namespace, "arguments": arguments}]}


def definition(more=""):
    return f"---\nname: judge\ndescription: Judges claims.\n{more}---\n{JUDGE}\n"


TASK = {"description": "Judge", "prompt": "Look at the log."}
# Where the agent is defined and how, the calls that start it, and whether it gets the standing file.
SUB_AGENTS = {
    "claude-code": (
        ".claude/agents/judge.md",
        definition(),
        [call("Agent", **TASK, subagent_type="judge", run_in_background=False)],
        True,
    ),
    "codex": (
        "~/.codex/agents/judge.toml",
        f'name = "judge"\ndescription = "Judges claims."\ndeveloper_instructions = "{JUDGE}"\n',
        [
            call(
                "spawn_agent", "collaboration", task_name="look", message="Look.", agent_type="judge", fork_turns="none"
            ),
            call("wait_agent", "collaboration", timeout_ms=30_000),
        ],
        True,
    ),
    "gemini": (
        "~/.gemini/agents/judge.md",
        definition(),
        [call("invoke_agent", agent_name="judge", prompt="Look.")],
        True,
    ),
    "opencode": (
        ".opencode/agents/judge.md",
        definition("mode: subagent\n"),
        [call("task", **TASK, subagent_type="judge")],
        True,
    ),
    "copilot": (
        ".github/agents/judge.agent.md",
        definition(),
        [call("task", **TASK, name="look", agent_type="judge", mode="sync")],
        False,
    ),
}


@pytest.mark.parametrize("name", SUB_AGENTS)
def test_an_agent_s_text_goes_to_that_agent_alone(project, name):
    path, text, script, inherits = SUB_AGENTS[name]
    project.write(path, text)
    project.write(LAYOUTS[name][0], STANDING)
    requests = run(project, name, "--script", project.write("~/script.json", json.dumps(script)))

    main, child = (next(request for request in requests if request["kind"] == kind) for kind in ("main", "sub-agent"))
    assert (ask(project, JUDGE, main)["cause"], ask(project, JUDGE, child)["verdict"]) == ("other-agent", "sent")
    assert ask(project, STANDING, child)["cause"] == (None if inherits else "other-agent")
