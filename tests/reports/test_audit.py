import json

import pytest

from promptwire.reports.audit.report import LEAST_GROUP
from tests.support.recording import chat, record, system, user

BOTH = "--harness", "claude-code", "--harness", "codex"
RULE = "Run the linter before each commit."


def cells(project, *words):
    rows = project.ask("audit", *words)["files"]
    return {
        (row["path"].removeprefix(f"{project.root}/"), name): (cell["verdict"], cell["cause"], cell["basis"])
        for row in rows
        for name, cell in row["by"].items()
    }


def commit(project):
    project.track()
    project.call("git", "commit", "-qm", "Change", check=True)


def test_each_kind_of_cell(project):
    project.write("CLAUDE.md", "Be brief in every answer.\n<!-- Never force a push. -->\n")
    project.write("AGENTS.md", RULE + "\n")
    project.write(".claude/skills/tides/SKILL.md", "---\nname: tides\ndescription: Works out tides.\n---\nBody.\n")
    found = {key: value[:2] for key, value in cells(project).items()}
    assert found == {
        ("CLAUDE.md", "claude-code"): ("partial", "stripped"),
        ("CLAUDE.md", "codex"): ("lost", "not-discovered"),
        ("AGENTS.md", "claude-code"): ("lost", "shadowed"),
        ("AGENTS.md", "codex"): ("sent", None),
        (".claude/skills/tides/SKILL.md", "claude-code"): ("on-trigger", None),
        (".claude/skills/tides/SKILL.md", "codex"): ("lost", "not-discovered"),
    }


def test_a_record_outranks_the_description_until_the_file_changes(project):
    project.write("GEMINI.md", RULE + "\n")
    record(project, chat(system(RULE), user("Hello?")), harness_name="codex")
    assert cells(project, "--harness", "codex")["GEMINI.md", "codex"] == ("sent", None, "observed")
    project.write("GEMINI.md", "Something else entirely now.\n")
    assert cells(project, "--harness", "codex")["GEMINI.md", "codex"] == ("lost", "not-discovered", "inferred")


@pytest.mark.parametrize(("count", "rows"), [(LEAST_GROUP - 1, LEAST_GROUP - 1), (LEAST_GROUP, 1), (89, 1)])
def test_like_files_are_one_row(project, count, rows):
    for number in range(count):
        project.write(f".cursor/rules/r{number}.mdc", f"---\nalwaysApply: true\n---\nRule number {number}.\n")
    assert len(project.ask("audit", "--harness", "claude-code", "--harness", "cursor")["groups"]) == rows


@pytest.mark.parametrize(
    ("path", "text", "status"),
    [
        ("README.md", "A shop.\n", 0),
        (".cursor/rules/old.mdc", "More for another agent.\n", 0),
        ("AGENTS.md", "A new rule in place of the old.\n", 0),
        ("AGENTS.override.md", "Skip the slow tests.\n", 1),
        ("AGENTS.md", "Some filler for the file.\n" * 1_400 + RULE + "\n", 1),
        ("CLAUDE.md", "@AGENTS.md\n<!-- A rule in a comment. -->\n", 1),
    ],
    ids=["unrelated", "already lost", "reworded", "shadowed", "cut", "stripped"],
)
def test_only_a_new_loss_fails_against_a_base(project, path, text, status):
    project.write("AGENTS.md", RULE + "\n")
    project.write("CLAUDE.md", "@AGENTS.md\n")
    project.write(".cursor/rules/old.mdc", "A rule for another agent.\n")
    commit(project)
    project.write(path, text)
    assert project.promptwire("audit", *BOTH, "--base", "HEAD").returncode == status
    results = json.loads(project.promptwire("audit", *BOTH, "--base", "HEAD", "--format", "sarif").stdout)
    assert bool(results["runs"][0]["results"]) == bool(status)


def test_a_files_name_stays_text_in_a_comment_and_an_annotation(project):
    project.write(".cursor/rules/a|[x](y) @team\n::error.mdc", RULE + "\n")
    comment = project.promptwire("audit", *BOTH, "--format", "markdown").stdout
    assert "[x]" not in comment and "@team" not in comment and "a|" not in comment
    assert len(project.promptwire("audit", *BOTH, "--format", "github").stdout.splitlines()) == 2


def test_lint_names_a_loss_that_only_one_agent_has_and_forgives_the_base(project):
    project.write("CLAUDE.md", "Be brief in every answer that you give.\n")
    project.write("AGENTS.md", RULE + "\n")
    project.write(".codex/config.toml", "")
    commit(project)
    (finding,) = project.ask("lint")["findings"]
    assert (finding["rule"], finding["severity"], finding["harnesses"]) == ("shadowed", "warning", ["claude-code"])
    assert project.promptwire("lint", "--base", "HEAD").returncode == 0
