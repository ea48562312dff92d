import sys
import time
from xml.etree import ElementTree

import pytest

from tests.support.spans import call, commit, export

OPENING, RULE = "You answer the phone for a dental clinic.", "Tell each caller that this call is recorded."
CLAIMS = [f'"{RULE}"', '{ file = "system.md", line = 1 }', '{ file = "system.md" }']


def checked(project, claim, traces, *flags, more=""):
    project.write("promptwire.toml", f"[[test]]\nname = 'the \"rule\"'\nsent = [{claim}]\n{more}")
    project.promptwire("import", project.write("~/traces.json", traces), check=True)
    return project.ask("test", "--recorded", *flags)["tests"][0]


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_rolling_release_raises_no_alarm_and_a_real_loss_does(project, claim):
    project.write("system.md", OPENING + "\n")
    old = commit(project)
    project.write("system.md", f"{RULE}\n{OPENING}\n")
    new = commit(project)
    traces = export([call(OPENING, n) for n in range(5)], time.time(), old)
    traces += export([call(f"{RULE}\n{OPENING}", n) for n in range(5)], time.time(), new, 5)
    assert checked(project, claim, traces)["passed"]
    test = checked(project, claim, export([call(OPENING, 3)], time.time(), new, 10))
    assert not test["passed"] and test["reach"]["lost"] == 1
    assert {(each["by"], each["name"]) for each in test["reach"]["gatherings"]} >= {("user", "u3"), ("release", new)}


@pytest.mark.parametrize(("at_least", "passed"), [(0.9, True), (0.91, False)])
def test_the_bar_and_the_reports(project, at_least, passed):
    project.write("system.md", f"{RULE}\n{OPENING}\n")
    commit(project)
    calls = [call(f"{RULE}\n{OPENING}" if n else OPENING, n) for n in range(10)]
    calls.append({"gen_ai.operation.name": "chat"})
    flags = ["--junit", project.path("~/out.xml"), "--metrics", project.path("~/out.prom")]
    test = checked(project, CLAIMS[1], export(calls, time.time() + 5), *flags, more=f"at_least = {at_least}\n")
    assert (test["passed"], test["reach"]["of"], test["reach"]["undecided"]) == (passed, 10, 1)
    assert 'promptwire_test_lost_requests{test="the \\"rule\\""} 1\n' in project.path("~/out.prom").read_text()
    assert ElementTree.parse(project.path("~/out.xml")).getroot().get("failures") == str(int(not passed))


def test_no_request_to_judge_is_a_failure(project):
    project.write("system.md", f"{RULE}\n")
    commit(project)
    traces = export([call(OPENING, 1)], time.time() - 7200, "abcdef1234567")
    assert "too incomplete" in checked(project, CLAIMS[1], traces)["failures"][0]["message"]
    test = checked(project, CLAIMS[1], traces, "--since", "1h")
    assert not test["passed"] and "no request matches" in test["failures"][0]["message"]


def test_a_receipt_survives_export_into_another_checkout(project):
    project.write("first.md", "Be kind to everyone who rings the clinic.\n")
    project.write("system.md", RULE + "\n")
    program = """import json, urllib.request, promptwire as pw
turn = pw.Prompt(pw.files("first.md", "system.md", max_chars=50)).render()
body = {"model": "m", "messages": turn.messages([{"role": "user", "content": "Hi"}])}
urllib.request.urlopen("https://api.openai.com/v1/chat/completions", json.dumps(body).encode())
"""
    commit(project)
    project.promptwire("run", "--offline", "--", sys.executable, "-c", program, check=True)
    project.promptwire("export", "-o", exported := project.path("~/out.jsonl"), check=True)
    project.cwd = project.root.rename(project.root.with_name("elsewhere"))
    project.env["PROMPTWIRE_STORE"] += "-other"
    project.promptwire("import", exported, check=True)
    verdict = project.ask("why", "system.md:1")
    assert (verdict["cause"], verdict["source"]["path"]) == ("starved", str(project.cwd / "system.md"))
