"""One conversation, by wire and by the agent's own log. No verdict may differ, except towards `unknown`."""

import json
import re
import sys

import pytest

from promptwire.sources.disk import Disk
from promptwire.store.store import Store
from promptwire.trace.scene import Scene
from promptwire.why.ask import why
from tests.harnesses.traps import padding
from tests.real import agents
from tests.real.test_harness_turns import JUDGE, SUB_AGENTS

STANDING, HIDDEN = "Give every depth in metres below the keel.", "Ask before you delete any branch at all."
LISTED, BODY = "Works out the height of the tide.", "Use the rule of twelfths between two tides."
UNUSED, STRAY = "Reef the main when the wind gets up.", "Polish the brass before every regatta."
SENTENCES = STANDING, HIDDEN, LISTED, BODY, UNUSED, STRAY, JUDGE
FILES = {"claude-code": "CLAUDE.md", "gemini": "GEMINI.md"}
SKILLS = {"claude-code": ".claude", "hermes": "~/.hermes"}


COMPACTION = {"mode": "default", "keepRecentTokens": 100, "memoryFlush": {"enabled": False}}
OPENCLAW = json.loads(agents.openclaw_config(compaction=COMPACTION).replace("200000", "48000"))
SETTINGS = {
    "hermes": agents.hermes_config() + "compression: {threshold: 0.1, protect_last_n: 1, protect_first_n: 0}\n",
    "openclaw": json.dumps(OPENCLAW | {"tools": {"toolSearch": False, "allow": ["read", "sessions_spawn"]}}),
}


def compacting(name, command):
    """Further turns, which ask for a compaction or fill the model's window."""
    if name == "codex":
        return [[*command, "-c", "model_auto_compact_token_limit=1000", "resume", "--last", "And now?"]]
    if name in SETTINGS:
        start = ["hermes", "chat", "--continue", "-Q", "-q"] if name == "hermes" else command
        return [[*start, words] for words in (padding(100_000, "Bay"), padding(100_000, "Pier"), "And now?")]
    resume = ["--resume", "latest"] if name == "gemini" else ["--continue"]
    return [[*command, words, *resume] for words in ("/compress" if name == "gemini" else "/compact", "And now?")]


def verdicts(project, folder):
    """For each request, by the id of its reply or else by its turn: the verdict and cause of each sentence."""
    found = {}
    with Store.open(folder) as store:
        for record in sorted((each for each in store.records() if each.kind != "side"), key=lambda each: each.time):
            scene = Scene(store, record.id, today=Disk(str(project.cwd), project.env))
            turn = record.kind, record.question, scene.reply and [call.name for call in scene.reply.tool_calls]
            key = str(turn) if record.harness in ("gemini", "hermes") else scene.reply.id
            found[key] = [((verdict := why(scene, sentence)).verdict, verdict.cause) for sentence in SENTENCES]
    return found


@pytest.mark.timeout(600)
@pytest.mark.parametrize("name", ["claude-code", "codex", "copilot", "gemini", "hermes", "openclaw"])
def test_no_verdict_differs_from_the_wires(project, name):
    project.write(FILES.get(name, "AGENTS.md"), f"{STANDING}\n\n<!-- {HIDDEN} -->\n")
    project.write(".windsurfrules", STRAY + "\n")
    for skill, description, body in (("tides", LISTED, BODY), ("reefing", "Says when to shorten sail.", UNUSED)):
        text = f"---\nname: {skill}\ndescription: {description}\n---\n{body}\n"
        project.write(f"{SKILLS.get(name, '.agents')}/skills/{skill}/SKILL.md", text)
    delegate = [{"tool_calls": [{"name": "delegate_task", "arguments": {"goal": "Work out the tide."}}]}]
    spawn = [{"tool_calls": [{"name": "sessions_spawn", "arguments": {"task": "Work out the tide."}}]}]
    path, text, script, _ = SUB_AGENTS.get(name, ("notes.md", JUDGE, delegate if name == "hermes" else spawn, False))
    project.write(path, text)
    project.track()
    if name in SETTINGS:
        project.write(next(iter(agents.AGENTS[name].files)), SETTINGS[name])
    command = agents.prepare(project, name)
    steps = ["--load-skill", "tides", "--script", project.write("~/script.json", json.dumps(script))]
    turns = [[*steps, "--", *command, "How deep?", *["--allowed-tools", "activate_skill"] * (name == "gemini")]]
    turns += [["--", *words] for words in compacting(name, command)]
    if name == "openclaw":
        turns = [[*steps, "--", *agents.under_a_gateway(project, *(turn[-1] for turn in turns))]]
    for turn in turns:
        done = agents.run_isolated(project, "promptwire", "run", "--offline", *turn)
        assert done.returncode == 0, done.stderr
    recorded = len(requests := project.ask("log")["requests"])
    assert {"summary", "compaction"} & {each["agent"] for each in requests}
    assert "sub-agent" in {each["kind"] for each in requests}
    assert project.ask("import", "--transcripts")["added"] == [], "a recorded conversation counts once"
    wire = verdicts(project, project.store)
    project.env["PROMPTWIRE_STORE"] = str(other := project.store.with_name("other"))
    assert 0 < len(project.ask("log")["requests"]) <= recorded
    logged, decided = verdicts(project, other), 0
    for key, row in logged.items():
        for sentence, answer, right in zip(SENTENCES, row, wire[key], strict=True):
            assert answer[0] in (right[0], "unknown") and answer[1] in (right[1], "unknown"), (sentence, answer, right)
            decided += answer[0] != "unknown"
    print(f"{name}: decided {decided} of {len(wire) * len(SENTENCES)}", file=sys.stderr)
    assert decided


def test_claude_code_asks_the_mcp_server_about_its_own_conversation(project):
    project.write("CLAUDE.md", f"{STANDING}\n\n<!-- {HIDDEN} -->\n")
    project.track()
    # The server reads the transcript alone, as it would with no `run` around the agent.
    server = {"command": "promptwire", "args": ["mcp"], "env": {"PROMPTWIRE_STORE": str(project.store) + "-own"}}
    config = project.write("~/servers.json", json.dumps({"mcpServers": {"promptwire": server}}))
    call = {"name": "mcp__promptwire__why", "arguments": {"rule": HIDDEN}}
    script = project.write(
        "~/script.json",
        json.dumps([{"tool_calls": [{"name": "Bash", "arguments": {"command": "sleep 1"}}]}, {"tool_calls": [call]}]),
    )
    command = [*agents.prepare(project, "claude-code"), f'Why do you ignore "{HIDDEN}"?', "--mcp-config", config]
    project.env["ENABLE_TOOL_SEARCH"] = "false"
    options = ["--allowedTools", "mcp__promptwire__why", "Bash"]
    assert (
        agents.run_isolated(
            project, "promptwire", "run", "--offline", "--script", script, "--", *command, *options
        ).returncode
        == 0
    )
    assert re.search(r"not sent in request \d+ \(claude-code.*: stripped", project.promptwire("show", "--raw").stdout)
