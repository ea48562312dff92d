import json

import pytest

from promptwire.harnesses import registry
from promptwire.model.errors import PromptwireError
from tests.harnesses.support import disk, request


@pytest.mark.parametrize(
    ("name", "sent"),
    [
        ("hermes", request("x", tools=["skill_view", "skills_list", "search_files"])),
        ("hermes", request("x\nActive Hermes profile: default.\nConversation started: today")),
        ("openclaw", request("<!-- openclaw:attempt:STABLE -->")),
        ("openclaw", request("x", tools=["sessions_yield", "tool_describe"])),
        ("claude-code", request("x", headers={"user-agent": "claude-cli/2.1.0 (external)"})),
        ("claude-code", request("x-anthropic-billing-header: cc_version=2.1.0.a;")),
        ("codex", request("x", headers={"user-agent": "codex_exec/0.1.0 (Linux)"})),
        ("codex", request("x", "<environment_context>\n  <cwd>/p</cwd>")),
        ("gemini", request("x", tools=["list_directory", "grep_search", "google_web_search"])),
        ("opencode", request("x", tools=["bash", "todowrite", "webfetch"])),
        ("copilot", request("x", tools=["bash", "read_bash", "stop_bash"])),
        ("vscode", request("x", headers={"editor-version": "vscode/1.99", "x-interaction-type": "conversation-agent"})),
        ("opencode", request("<!-- openclaw: quoted -->", headers={"user-agent": "opencode/1.0"})),
        (None, request("Compare Hermes Agent, OpenClaw and Codex.", "hello", tools=["bash", "read_file", "skill"])),
        (None, request()),
    ],
)
def test_detection(name, sent):
    assert getattr(registry.detect(sent), "name", None) == name


_CHILD = json.dumps({"thread_id": "t2", "thread_source": "subagent", "agent_name": "/root/look"})
_ENVIRONMENT = "<environment_context>"


@pytest.mark.parametrize(
    ("name", "sent", "kind", "agent"),
    [
        ("hermes", request("Generate a short, descriptive title (3-7 words)", "x"), "side", "title"),
        ("hermes", request("Generate a short, descriptive title", "x", tools=["todo"]), "main", "main"),
        ("hermes", request("x\nYOUR TASK:\ny", "y", tools=["terminal"]), "sub-agent", "delegate"),
        ("hermes", request("x\nYOUR TASK:\ny", "y", tools=["delegate_task"]), "main", "main"),
        ("hermes", request("x", "[IMPORTANT: You are running as a scheduled cron job", tools=["todo"]), "main", "cron"),
        (
            "openclaw",
            request("x", "y\n\nRuntime: agent=main | session=agent:main:subagent:1"),
            "sub-agent",
            "sub-agent",
        ),
        ("openclaw", request("Subagent Context", "y\n\nRuntime: agent=ops | session=agent:ops:main"), "main", "ops"),
        ("claude-code", request("x-anthropic-billing-header: cc_is_subagent=true;"), "sub-agent", "sub-agent"),
        ("claude-code", request("Give this a title.", "y"), "side", "title"),
        ("claude-code", request("Give this a title.", "<system-reminder>", "y"), "main", "main"),
        ("codex", request(headers={"x-codex-turn-metadata": _CHILD}), "sub-agent", "look"),
        ("codex", request(headers={"x-codex-turn-metadata": '{"request_kind": "compaction"}'}), "side", "compaction"),
        ("codex", request(headers={"x-codex-turn-metadata": "[{"}), "main", "main"),
        ("gemini", request("x", reply_schema={"properties": {"complexity_score": {}}}), "side", "router"),
        ("gemini", request("x", tools=["complete_task"]), "sub-agent", "sub-agent"),
        ("opencode", request("<env>", headers={"x-parent-session-id": "p"}), "sub-agent", "sub-agent"),
        ("opencode", request("<env>"), "main", "main"),
        ("copilot", request(_ENVIRONMENT, headers={"x-initiator": "agent"}), "sub-agent", "sub-agent"),
        ("copilot", request(f"{_ENVIRONMENT}<system_notifications>", headers={"x-initiator": "agent"}), "main", "main"),
    ],
)
def test_who_is_speaking(name, sent, kind, agent):
    identity = registry.named(name).identify(sent)
    assert (identity.kind, identity.agent) == (kind, agent)


@pytest.mark.parametrize(
    ("name", "turns"),
    [
        (
            "openclaw",
            ["[Fri 2026-12-25 08:28 UTC] Depth?\n\nRuntime: agent=main", "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>"],
        ),
        ("claude-code", ["<system-reminder>a", "Depth?", "Base directory for this skill: /s"]),
        ("opencode", ['"Depth?"']),
        ("copilot", ["<current_datetime>now</current_datetime>\n\nDepth?", "<skill-context>"]),
        ("vscode", ["<context>a</context><userRequest>\nDepth?\n</userRequest>"]),
    ],
)
def test_the_question_is_unwrapped(name, turns):
    assert registry.named(name).question(request("x", *turns)) == "Depth?"


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("/opt/bin/hermes -z hi", "hermes"),
        ("npx -y @openai/codex@latest exec", "codex"),
        (r"C:\npm\claude.CMD -p", "claude-code"),
        ("env A=1 uv run hermes", "hermes"),
        ("python agent.py codex", None),
    ],
)
def test_the_harness_of_a_command(command, name):
    assert getattr(registry.for_command(command.split()), "name", None) == name


@pytest.mark.parametrize(("name", "fix"), [("claude", "claude-code?"), ("Hermes", "hermes?"), ("zzz", "one of aider")])
def test_an_unknown_name_gets_a_suggestion(name, fix):
    with pytest.raises(PromptwireError) as error:
        registry.named(name)
    assert fix in error.value.fix


def test_a_shared_file_points_to_no_harness_but_an_own_file_does(project):
    project.write("AGENTS.md", "x")
    assert registry.in_use(disk(project)) == []
    project.write("GEMINI.md", "x")
    assert [harness.name for harness in registry.in_use(disk(project))] == ["gemini"]


def test_base_urls_are_found_in_settings(project):
    project.write(
        "~/.hermes/config.yaml", "providers:\n  own: {base_url: 'https://a.example/v1', docs: 'https://b.example'}"
    )
    assert registry.named("hermes").model_urls(disk(project)) == ["https://a.example/v1"]
