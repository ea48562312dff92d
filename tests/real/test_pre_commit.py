"""Our hook, the user's own and the real pre-commit framework, installed in any order, all run once."""

import pytest

FRAMEWORK = """\
repos:
  - repo: local
    hooks:
      - {id: theirs, name: theirs, entry: sh -c 'echo framework >> ~/ran', language: system, pass_filenames: false}
"""
ENTRY = "      - {id: deploy, name: deploy, entry: promptwire hook run, language: system, pass_filenames: false}\n"


@pytest.mark.parametrize(
    ("steps", "entry"),
    [
        ("promptwire hook install; pre-commit install", ""),
        ("promptwire hook install; pre-commit install; promptwire hook install", ""),
        ("pre-commit install; promptwire hook install; pre-commit install", ""),
        ("pre-commit install", ENTRY),
    ],
)
def test_every_hook_runs(project, steps, entry):
    def ran(commands):
        project.write("~/ran", "")
        done = project.call("sh", "-ec", commands)
        assert done.returncode == 0, done.stdout + done.stderr
        return sorted(project.path("~/ran").read_text().split())

    project.write("promptwire.toml", 'harness = "hermes"\n[[deploy]]\nsource = "SOUL.md"\ntarget = "~/.hermes/"\n')
    project.write("SOUL.md", "Give depths in metres.\n")
    project.write(".pre-commit-config.yaml", FRAMEWORK + entry)
    ran("git init -q")
    project.write(".git/hooks/pre-commit", "#!/bin/sh\necho own >> ~/ran\n").chmod(0o755)
    assert ran(f"{steps}; git add .; git commit -m one") == ["framework", "own"]
    assert project.path("~/.hermes/SOUL.md").read_text() == "Give depths in metres.\n"
    assert ran("promptwire hook remove; pre-commit uninstall; echo More. >> SOUL.md; git commit -am two") == ["own"]
    assert "More." not in project.path("~/.hermes/SOUL.md").read_text()
