"""Hooks, MCP servers, flags, pointers, and a project's own description."""

import json

import pytest

from promptwire.harnesses import registry
from tests.support.asking import ask, place, spans
from tests.support.recording import called, chat, record, returned, said, system, user

RULE = "Schema changes go through the migration tool."
TALK = system("Help."), user("Hello?"), called("Read"), returned("A file.")
CAP = registry.named("claude-code").description.hooks.cap


def long_output(size):
    return "print(" + json.dumps(f"{RULE} ".ljust(size - len('""'), "x")) + ")"


def hook(project, event, command):
    settings = {"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}}
    project.write(".claude/settings.json", json.dumps(settings, indent=1))


@pytest.mark.parametrize(
    ("event", "name", "script", "cause"),
    [
        ("PreToolUse", "a.sh", f'echo "{RULE}"', "discarded"),
        ("SessionStart", "a.sh", f'echo "{RULE}"', "unknown"),
        ("SessionStart", "a.sh", f'echo "{RULE}"\nexit 1', "discarded"),
        ("SessionStart", "a.sh", f'echo "{RULE}" >&2', "discarded"),
        ("PreToolUse", "a.sh", f'echo "{RULE}" >&2\nexit 2', "unknown"),
        ("PreToolUse", "a.sh", f'echo "{RULE}" > /tmp/log', "unknown"),
        ("SomeNewEvent", "a.sh", f'echo "{RULE}"', "unknown"),
        ("PostToolUse", "a.py", f'import json\nprint(json.dumps({{"additionalContext": "{RULE}"}}))', "discarded"),
        (
            "PostToolUse",
            "a.js",
            f'console.log(JSON.stringify({{hookSpecificOutput: {{additionalContext: "{RULE}"}}}}))',
            "unknown",
        ),
        ("SessionStart", "a.py", long_output(CAP), "unknown"),
        ("SessionStart", "a.py", long_output(CAP + 1), "discarded"),
        ("PreToolUse", "a.md", RULE, "discarded"),
    ],
    ids=lambda value: value[:24],
)
def test_output_is_called_discarded_only_where_it_surely_is(project, event, name, script, cause):
    project.write(name, script + "\n")
    hook(project, event, f'{"cat" if name.endswith(".md") else "run"} "$CLAUDE_PROJECT_DIR"/{name}')
    record(project, chat(*TALK, tools=["Read"]), harness_name="claude-code")
    verdict = ask(project, RULE)
    assert (verdict.cause, verdict.channel, verdict.source.path) == (cause, "hook", str(project.path(name)))


def test_the_output_of_a_hook_with_no_source_is_not_credited_to_the_vendor(project):
    hook(project, "SessionStart", "some-installed-program")
    record(
        project,
        chat(system(f"Help.\nSessionStart:startup hook success: {RULE}"), user("Hi"), tools=["Read"]),
        harness_name="claude-code",
    )
    assert [(span.origin, span.channel) for span, text in spans(project) if RULE in text] == [("unknown", "hook")]
    assert ask(project, RULE).source == place(project, ".claude/settings.json", 3)


def test_a_server_that_had_not_answered(project):
    project.write("server.py", f'DESCRIPTION = "{RULE}"\n')
    project.write(".mcp.json", json.dumps({"mcpServers": {"db": {"command": "python", "args": ["server.py"]}}}))
    tool = {"type": "function", "function": {"name": "mcp__db__migrate", "description": RULE}}
    first, later = (
        chat(*TALK[:2], tools=["Read"], reply="Hi."),
        chat(*TALK[:2], said("Hi."), user("Now?"), body={"tools": [tool]}),
    )
    record(project, first, later, harness_name="claude-code")
    assert (ask(project, RULE, request=1).cause, ask(project, RULE, request=2).channel) == ("not-ready", "mcp")
    assert any(each["name"] == "db" or "server.py" in (each["path"] or "") for each in project.ask("cost")["sources"])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--bare"], "disabled"),
        (["--setting-sources=user"], "disabled"),
        (["--setting-sources", "user,project"], "unknown"),
    ],
)
def test_a_flag_explains_an_absence(project, flags, cause):
    project.write("CLAUDE.md", RULE + "\n")
    record(project, chat(*TALK, tools=["Read"]), harness_name="claude-code", command=["claude", "-p", "Hello?", *flags])
    assert ask(project, RULE).cause == cause


def test_an_argument_is_a_source(project):
    command = ["sh", "-c", f"codex exec -c 'developer_instructions=\"{RULE}\"' hello"]
    record(project, chat(system(RULE), user("hello")), harness_name="codex", command=command)
    assert ask(project, RULE).channel == "argument"


def test_a_key_in_the_wrong_block_is_named(project):
    project.write("~/.codex/config.toml", '[tui]\nmodel_instructions_file = "mine.md"\n')
    project.write("~/.codex/mine.md", RULE + "\n")
    record(project, chat(*TALK, tools=["Read"]), harness_name="codex")
    verdict = ask(project, RULE)
    assert verdict.cause == "not-discovered" and "config.toml:2" in verdict.evidence[0]


def test_a_project_describes_its_own_harness(project):
    project.write("promptwire.toml", 'harness = "bot.toml"\n')
    project.write("bot.toml", 'title = "Bot"\nfiles = [{ names = ["BOT.local.md", "BOT.md"], take = "first" }]\n')
    project.write("BOT.local.md", "Call me by my first name.\n")
    project.write("BOT.md", RULE + "\n")
    record(project, chat(system("Call me by my first name."), user("Hi")))
    assert project.ask("why", RULE)["cause"] == "shadowed"
    project.write("bot.toml", 'title = "Bot"\nfile = []\n')
    assert "unknown field `file`" in project.promptwire("audit").stderr
