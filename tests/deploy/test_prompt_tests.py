import json
import shlex
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

AGENT = [sys.executable, str(Path(__file__).parent / "fixtures" / "agent.py")]
HEAD = 'harness = "hermes"\nprofile = "~/boat.yaml"\n[[deploy]]\nsource = "SOUL.md"\ntarget = "{}/SOUL.md"\n'


@pytest.fixture(autouse=True)
def boat(project):
    project.write("~/boat.yaml", "name: Kestrel\n")
    project.write("SOUL.md", "You assist the crew of {{ name }}.\nGive every depth in metres.\n")
    project.write("~/.hermes/SOUL.md", "You assist the crew of Marigold.\n")


def configure(project, checks, run=(*AGENT, "how deep is it?"), home="~/.hermes", rules=""):
    test = f'[[test]]\nname = "a <boat>"\nrun = {json.dumps(run)}\n{checks}\n'
    project.write("promptwire.toml", HEAD.format(home) + rules + test)


def failures(project):
    (test,) = project.ask("test")["tests"]
    return [(failure["check"], failure["message"]) for failure in test["failures"]]


@pytest.mark.parametrize("home", ["tilde", "absolute", "variable"])
def test_a_scratch_run_uses_the_plan_and_a_live_run_the_real_home(project, home):
    real = project.path("~/.hermes")
    if home == "variable":
        real = project.env["HERMES_HOME"] = str(real.rename(project.home.parent / "elsewhere"))
    checks = 'sent = [{ file = "SOUL.md" }]\nabsent = ["Marigold"]\nlast = [{ file = "SOUL.md" }]\n'
    checks += 'once = [{ file = "SOUL.md" }, { file = "SOUL.md", line = 1 }]\ntools = ["read_depth"]\nmax_tokens = 200'
    configure(project, checks, home="~/.hermes" if home == "tilde" else real)
    done = project.promptwire("test")
    assert done.returncode == 0, done.stdout + done.stderr
    assert [path.name for path in Path(real).iterdir()] == ["SOUL.md"]
    assert not project.store.exists()

    done = project.promptwire("test", "--live", "--junit", "out/report.xml")
    assert done.returncode == 1
    case = ElementTree.parse(project.path("out/report.xml")).find("testsuite/testcase")
    assert case.get("name") == "a <boat>"
    for text in (done.stdout, case.find("failure").text):
        assert "promptwire.toml:9: sent: SOUL.md was not sent" in text and "not-deployed" in text


def test_each_check_can_fail(project):
    checks = 'sent = ["how deep is it?", "Wear a hat."]\nabsent = [{ file = "SOUL.md" }]\n'
    checks += 'last = [{ file = "SOUL.md", line = 1 }]\nonce = [{ file = "SOUL.md" }, "in metres"]\n'
    configure(
        project, checks + 'tools = ["read_dept"]\nmax_tokens = 5', (*AGENT, "how deep is it?", "SOUL.md", "SOUL.md")
    )
    expected = [
        ("sent", "only because it was typed"),
        ("sent", '"Wear a hat." was not sent'),
        ("absent", "SOUL.md was sent"),
        ("last", 'from "Give every depth in metres."'),
        ("once", "SOUL.md was sent 2 times"),
        ("once", "was sent 2 times"),
        ("tools", "did you mean 'read_depth'?"),
        ("max_tokens", "over the ceiling of 5"),
    ]
    for (check, message), (expected_check, words) in zip(failures(project), expected, strict=True):
        assert check == expected_check and words in message


@pytest.mark.parametrize(
    ("run", "options", "words"),
    [
        (["true"], "", "no request was recorded"),
        (["no-such-agent"], "", "command not found"),
        (["sleep", "60"], "timeout = 1", "stopped after 1 second"),
        ([*AGENT, "hi"], 'agent = "reviewer"', "no request came from the agent 'reviewer'; those recorded: main"),
    ],
)
def test_a_run_with_nothing_to_check_fails(project, run, options, words):
    configure(project, f'absent = ["Marigold"]\n{options}', run)
    assert words in failures(project)[0][1]


def test_a_named_agent_is_checked_apart_from_the_main_one(project):
    project.write("task.md", "You are a focused subagent. Sound the channel.\n")
    both = f"{shlex.join(AGENT)} hi && {shlex.join(AGENT)} go task.md"
    configure(project, 'agent = "delegate"\nsent = ["Sound the channel.", { file = "SOUL.md" }]', ["sh", "-c", both])
    (failure,) = project.ask("test")["tests"][0]["failures"]
    assert (failure["message"], failure["why"]["cause"]) == ("SOUL.md was not sent", "other-agent")


def test_a_target_in_the_project_is_rendered_into_a_copy_and_explained_by_its_real_name(project):
    project.write("rules.md", "Keep {{ name }} off the rocks at all times.\n")
    project.write("AGENTS.md", "Stale.\n")
    rule = '[[deploy]]\nsource = "rules.md"\ntarget = "AGENTS.md"\n'
    configure(project, 'absent = ["off the rocks"]', (*AGENT, "hi", "AGENTS.md"), rules=rule)
    (failure,) = project.ask("test")["tests"][0]["failures"]
    assert failure["why"]["source"] == {"path": str(project.path("rules.md")), "line": 1}
    assert project.path("AGENTS.md").read_text() == "Stale.\n"


@pytest.mark.parametrize(
    ("checks", "words", "message"),
    [
        ('sent = [{ file = "SOLU.md" }]', [], "promptwire.toml:9: SOLU.md is not a file; did you mean 'SOUL.md'?"),
        ('absent = [{ file = "SOUL.md", line = 3 }]', [], "SOUL.md has no line 3"),
        ("", ["ship"], "no test has 'ship' in its name"),
    ],
)
def test_a_mistake_in_a_test_is_an_error_before_any_runs(project, promptwire, checks, words, message):
    configure(project, checks, ["touch", "ran"])
    status, output = promptwire("test", *words)
    assert status == 2 and message in output
    assert not project.path("ran").exists()


@pytest.mark.parametrize("target", ["~/other/SOUL.md", "~/.hermes/skills/crew/notes.md"])
def test_a_source_with_two_targets_has_arrived_if_one_has(project, target):
    checks = 'sent = [{ file = "SOUL.md" }, { file = "SOUL.md", line = 1 }]\nonce = [{ file = "SOUL.md" }]'
    configure(project, checks, rules=f'[[deploy]]\nsource = "SOUL.md"\ntarget = "{target}"\n')
    assert failures(project) == []
