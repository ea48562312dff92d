import json
import sys

import pytest

from promptwire.model.request import Reply, ToolCall
from tests.support import scripted_model
from tests.support.recording import system, user

AGENT = """import json, sys, urllib.request
messages = [{"role": "system", "content": open("system.md").read()}, {"role": "user", "content": "And the keel?"}]
urllib.request.urlopen(sys.argv[1], json.dumps({"model": "m", "messages": messages}).encode()).read()"""
PROMPT = "Be kind to the crew.\nGive depths in metres.\nNever whistle on deck.\n"


@pytest.fixture
def model():
    with scripted_model.serving() as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1/chat/completions"
        yield server
        server.shutdown()


@pytest.mark.parametrize(("at_least", "status"), [(0.8, 0), (0.81, 1)])
def test_a_live_model_is_called_only_with_consent_and_a_local_one_gets_no_key(project, model, at_least, status):
    project.write("system.md", PROMPT)
    run = json.dumps([sys.executable, "-c", AGENT, model.url])
    says = f'reply = {{ expect = ["metres"], at_least = {at_least} }}'
    project.write("promptwire.toml", f'[[test]]\nname = "units"\nrun = {run}\nmodel = "live"\nrepeat = 10\n{says}\n')
    project.env["OPENAI_API_KEY"] = "sk-" + "a1b2c3d4" * 5
    assert project.promptwire("test", input="").returncode == 2 and model.seen == []
    done = project.promptwire("test", "--yes")
    assert done.returncode == status and "8 of 10 (49% to 94%)" in done.stdout, done.stdout + done.stderr
    assert [key for _, key in model.seen] == [None] * 10


def test_each_rule_is_ranked_by_its_effect(project, model):
    project.write("system.md", PROMPT)
    body = json.dumps({"model": "m", "messages": [system(PROMPT), user("And the keel?")]})
    project.promptwire("import", "-", input=body, check=True)
    report = project.ask("replay", "--each", "system.md", "--expect", "metres", "-n", 10, "--url", model.url, "--yes")
    assert [each["could_be_chance"] for each in report["effects"]] == [False, True, True]
    assert "system.md:2" in report["effects"][0]["label"]


READER = """import json, sys, urllib.request
read = {"name": "read", "parameters": {"type": "object", "properties": {"path": {}}, "required": ["path"]}}
messages = [{"role": "system", "content": "Skills: tides"}, {"role": "user", "content": "Depth?"}]
body = {"model": "m", "messages": messages, "tools": [{"type": "function", "function": read}]}
urllib.request.urlopen(sys.argv[1], json.dumps(body).encode()).read()"""


@pytest.mark.parametrize(
    ("reply", "decided", "message"),
    [
        (Reply(""), 0, "the replies were empty"),
        (Reply("", (ToolCall("read", {"path": "skills/tides/SKILL.md"}),)), 0, "could not be loaded offline"),
        (Reply("", (ToolCall("read", {"place": "skills/tides/SKILL.md"}),)), 2, "0 of 2 trials"),
    ],
)
def test_only_a_reply_that_shows_a_miss_is_one(project, model, reply, decided, message):
    model.reply = reply
    project.write("skills/tides/SKILL.md", "---\nname: tides\ndescription: Works out depths.\n---\nUse the table.\n")
    run, fires = (
        json.dumps([sys.executable, "-c", READER, model.url, "{prompt}"]),
        'fires = { skill = "tides", on = ["Depth?"] }',
    )
    project.write("promptwire.toml", f'[[test]]\nname = "t"\nrun = {run}\nmodel = "live"\nrepeat = 2\n{fires}\n')
    project.track()
    (test,) = project.ask("test", "--yes")["tests"]
    assert test["rates"][0]["decided"] == decided and message in test["failures"][0]["message"]
