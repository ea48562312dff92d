"""`fires` and `reply` through real agents."""

import json
import sys

import pytest

from tests.real import agents
from tests.real.local_model import beside, with_server
from tests.support import scripted_model

URL = "http://127.0.0.1:9100"
CLIENT = """import json, urllib.request
messages = [{"role": "system", "content": "The boat is called Kestrel."}, {"role": "user", "content": "Name the boat."}]
body = json.dumps({"model": "smol", "messages": messages, "max_tokens": 24, "temperature": 0}).encode()
urllib.request.urlopen("http://127.0.0.1:11434/v1/chat/completions", body).read()"""


@pytest.mark.parametrize(
    ("name", "skills", "standing"),
    [
        ("claude-code", ".claude/skills", "CLAUDE.md"),
        ("opencode", ".opencode/skills", "AGENTS.md"),
        ("copilot", ".github/skills", "AGENTS.md"),
    ],
)
def test_rates_against_a_scripted_model(project, name, skills, standing):
    scripted_model.lay_out(project, skills, standing, agents.prepare(project, name))
    project.track()
    server = [sys.executable, scripted_model.__file__, 9100]
    done = agents.run_isolated(project, *beside(server, URL, "promptwire", "test", "--yes", "--json", "--url", URL))
    assert done.returncode == 1, done.stderr
    scripted_model.assert_known_rates(json.loads(done.stdout))


def test_a_reply_of_a_model_on_this_machine(project):
    run = json.dumps([sys.executable, "-c", CLIENT])
    config = f'[[test]]\nname = "name"\nrun = {run}\nmodel = "live"\nrepeat = 3\nreply = {{ expect = ["Kestrel"] }}\n'
    project.write("promptwire.toml", config)
    done = with_server(project, "llama.cpp", "promptwire", "test", "--yes", "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout)["tests"][0]["rates"][0]["passed"] == 3


@pytest.mark.parametrize(
    ("name", "skills"),
    [
        ("pi", "~/.agents/skills"),
        ("crush", "~/.config/agents/skills"),
        ("kilo", ".agents/skills"),
        ("cline", ".agents/skills"),
        ("continue", ".continue/skills"),
        ("openhands", ".agents/skills"),
    ],
)
def test_a_skill_is_loaded_by_whatever_tool_the_agent_offers(project, name, skills):
    body = "Take the lowest tide from the almanac."
    project.write(f"{skills}/tides/SKILL.md", f"---\nname: tides\ndescription: Works out depths.\n---\n{body}\n")
    project.track()
    command = [*agents.prepare(project, name), "How deep is it?"]
    done = agents.run_isolated(project, "promptwire", "run", "--offline", "--load-skill", "tides", "--", *command)
    last = [each for each in project.ask("log")["requests"] if each["kind"] == "main"][-1]
    assert project.ask("why", body, "--request", last["id"])["verdict"] == "sent", done.stderr
