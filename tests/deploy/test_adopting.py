"""A project that fills and copies its files with a script of its own."""

import json

import pytest

from tests.support.recording import system, user

SOUL = "You assist the crew of {{VESSEL_NAME}}.\nGive depths in metres.\nKeep a log of each passage.\n"
BODY = "Check the tide before {{VESSEL_NAME}} sails.\nQuote heights above chart datum.\n"
HEADER = "name: navigator\ndescription: Plans a passage.\n"


@pytest.fixture
def boat(project):
    project.env["HERMES_HOME"] = str(project.path("~/agent"))
    files = {"SOUL.md": SOUL, "skills/navigator/body.md": BODY, "skills/navigator/frontmatter.yaml": HEADER}
    files |= {"~/agent/SOUL.md": SOUL, "~/agent/skills/navigator/SKILL.md": f"---\n{HEADER}---\n{BODY}"}
    for name, text in files.items():
        project.write(name, text.replace("{{VESSEL_NAME}}", "Kestrel") if name.startswith("~") else text)
    project.write("~/agent/config.yaml", "model: m\n")
    return project


def runtime(project):
    return {path: path.read_bytes() for path in project.path("~/agent").rglob("*.md")}


@pytest.mark.parametrize("has_profile", [True, False])
def test_init_adopts_it_and_changes_nothing(boat, has_profile):
    if has_profile:
        boat.write("profiles/kestrel.yaml", "boat:\n  name: Kestrel\n")
        boat.write("profiles/active", "kestrel\n")
    boat.track()
    before = runtime(boat)
    assert "adopted" in boat.promptwire("init", "--harness", "hermes", check=True).stdout
    assert boat.promptwire("status").returncode == 0 and runtime(boat) == before
    if has_profile:
        boat.write("profiles/tern.yaml", "boat:\n  name: Tern\n")
        boat.write("profiles/active", "tern\n")
        boat.promptwire("deploy", check=True)
        assert runtime(boat) == {path: data.replace(b"Kestrel", b"Tern") for path, data in before.items()}


def test_with_no_config_a_sent_line_leads_to_its_source_and_a_new_one_is_not_deployed(boat):
    boat.write("SOUL.md", SOUL + "Never whistle on deck.\n")
    boat.track()
    body = json.dumps({"model": "m", "messages": [system(boat.path("~/agent/SOUL.md").read_text()), user("Hello?")]})
    boat.promptwire("import", "--harness", "hermes", "-", input=body, check=True)
    assert boat.ask("why", "SOUL.md:1")["verdict"] == "sent"
    assert boat.ask("why", "SOUL.md:4")["cause"] == "not-deployed"


def test_a_skill_that_the_harness_would_not_list_is_refused(project):
    project.write("body.md", "---\nname: navigator\n---\nCheck the tide.\n")
    rule = '[[deploy]]\nsource = "body.md"\ntarget = "~/.agents/skills/navigator/SKILL.md"\n'
    project.write("promptwire.toml", f'harness = "codex"\n{rule}')
    done = project.promptwire("deploy")
    assert done.returncode == 1 and "malformed" in done.stdout + done.stderr and not project.path("~/.agents").exists()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("duties", ["Keep watch.", "- Keep watch at night.\n- Trim the sails.\n- Pump the bilge."])
def test_a_placeholder_alone_on_its_line_in_a_file_named_as_a_template(project, duties, newline):
    template = f"{SOUL}Your duties:\n{{{{FIRST}}}}\n{{{{DUTIES}}}}\nNever leave the helm.\n"
    rendered = template.replace("{{VESSEL_NAME}}", "Kestrel").replace("{{DUTIES}}", duties)
    rendered = rendered.replace("{{FIRST}}", "Mind the anchor.")
    project.write("SOUL.md.template", "").write_bytes(template.replace("\n", newline).encode())
    project.write("~/.hermes/SOUL.md", "").write_bytes(rendered.replace("\n", newline).encode())
    project.write("~/.hermes/config.yaml", "model: m\n")
    project.track()
    row = {"path": "/v1/chat/completions", "body": {"model": "m", "messages": [system(rendered), user("Hello")]}}
    project.promptwire("import", project.write("~/one.jsonl", json.dumps(row)), "--harness", "hermes", check=True)
    assert [project.ask("why", f"SOUL.md.template:{line}")["verdict"] for line in (5, 6)] == ["sent", "sent"]
    assert project.ask("why", "Never leave the helm.")["source"]["line"] == 7
    assert "adopted" in project.promptwire("init", "--harness", "hermes", check=True).stdout
    assert project.promptwire("status").returncode == 0
