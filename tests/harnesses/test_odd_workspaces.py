"""No shape of file or folder may break a survey, or make it read too much."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from promptwire.harnesses import registry
from promptwire.model.files import File
from promptwire.model.workspace import Setting, Snapshot
from tests.harnesses.support import causes, disk, request, skill, survey

SETTINGS = {
    "hermes": "~/.hermes/config.yaml",
    "openclaw": "~/.openclaw/openclaw.json",
    "claude-code": "~/.claude/settings.json",
    "codex": "~/.codex/config.toml",
    "gemini": "~/.gemini/settings.json",
    "opencode": "opencode.json",
    "copilot": "~/.copilot/settings.json",
    "vscode": ".vscode/settings.json",
}
KEYS = """skills disabled external_dirs model agent agents defaults entries list workspace limits load extraDirs memory
    context fileName instructions permission skill prompt paths claudeMdExcludes skillOverrides env outputStyle a
    $include bootstrapMaxChars context_file_max_chars tool_output max_bytes chat.agentSkillsLocations"""
VALUES = st.recursive(
    st.sampled_from([None, True, -1, 0, 3, 1e300, "", "a", "**", "{", "~", "\0", "deny"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5),
    max_leaves=12,
)
PIECES = [
    "---\n",
    "name: a\n",
    "description: ",
    "metadata: ",
    "paths: ",
    "[",
    "{",
    '"',
    "x",
    " ",
    "\n",
    "\r\n",
    "@AGENTS.md",
]
TEXTS = st.lists(st.sampled_from([*PIECES, "<!--", "-->", "```", "#", ": ", "🧭", "@", "\0"]), max_size=14).map("".join)


@pytest.mark.parametrize("name", sorted(set(registry.NAMES) - {"aider", "cursor"}))
def test_broken_settings_are_reported_and_the_rest_goes_on(project, name):
    harness = registry.named(name)
    path = SETTINGS.get(name) or harness.locate(harness.description.settings[0], disk(project))
    project.write(path, '{"a": [')
    standing = registry.named(name).standing_file(disk(project))
    project.write(standing, "Text.")
    assert causes(project, name, path) == ["malformed"]
    assert causes(project, name, standing) == []


@settings(max_examples=60)
@given(VALUES, TEXTS)
def test_any_settings_and_any_text(value, text):
    roots = ("/h/.hermes", "/h/p", "/h/p/.claude", "/h/p/.agents")
    paths = [f"{root}/skills/a/SKILL.md" for root in roots] + ["/h/p/.claude/rules/a.md", "/h/p/.claude/agents/a.md"]
    contents = dict.fromkeys([*paths, "/h/p/AGENTS.md", "/h/p/CLAUDE.md", "/h/p/GEMINI.md"], text)
    contents |= {f"/h/p/{path}".replace("p/~/", ""): json.dumps(value) for path in SETTINGS.values()}
    files = {path: File(path, content.encode()) for path, content in contents.items()}
    workspace = Snapshot(Setting("/h/p", "/h/p", True, "/h", "linux"), files)
    for harness in registry.every():
        for sent in (None, request(f"<available_skills>\n{text}</available_skills>", text, tools=["skill_view"])):
            assert {entry.path for entry in harness.survey(workspace, sent)} <= files.keys()


@pytest.mark.parametrize("name", registry.NAMES)
def test_a_home_folder_is_not_walked(project, name):
    project.write("~/photos/2020/june/AGENTS.md", "Text.")
    project.cwd = project.home
    registry.named(name).survey(workspace := disk(project))
    assert str(project.path("~/photos/2020")) not in workspace.listings


def test_a_file_loaded_through_a_link_is_not_lost_under_its_other_name(project):
    project.path("CLAUDE.md").symlink_to(project.write("AGENTS.md", "Text."))
    project.write(".agents/skills/a/SKILL.md", skill("a", "Short."))
    project.path(".claude").symlink_to(project.path(".agents"))
    for name in ("claude-code", "opencode"):
        assert [entry.losses for entry in survey(project, name).values()] == [(), ()]


@pytest.mark.parametrize(("platform", "expected"), [("linux", ["not-discovered"]), ("darwin", [])])
def test_case_matters_only_where_the_file_system_says_so(project, platform, expected):
    project.write("claude.md", "Text.")
    workspace = disk(project)
    workspace.setting = replace(workspace.setting, platform=platform)
    [entry] = registry.named("claude-code").survey(workspace)
    assert [loss.cause for loss in entry.losses] == expected


def test_another_harness_s_file_is_foreign_and_a_misspelt_one_is_not(project):
    for name in ("GEMINI.md", "AGENT.md"):
        project.write(name, "Text.")
    entries = survey(project, "codex")
    assert [entries[str(project.path(name))].foreign for name in ("GEMINI.md", "AGENT.md")] == [True, False]


@pytest.mark.parametrize(
    ("name", "variable", "file"),
    [
        ("hermes", "HERMES_HOME", "SOUL.md"),
        ("openclaw", "OPENCLAW_WORKSPACE_DIR", "SOUL.md"),
        ("claude-code", "CLAUDE_CONFIG_DIR", "CLAUDE.md"),
        ("codex", "CODEX_HOME", "AGENTS.md"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/GEMINI.md"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/AGENTS.md"),
        ("copilot", "COPILOT_HOME", "copilot-instructions.md"),
    ],
)
def test_a_variable_moves_the_files(project, name, variable, file):
    path = project.write(f"~/moved/{file}", "Text.")
    assert str(path) not in survey(project, name)
    project.env[variable] = str(project.path("~/moved"))
    assert causes(project, name, f"~/moved/{file}") == []
