"""What real servers and a real gateway pass on."""

import json
import sys

import pytest

from tests.real import agents
from tests.real.local_model import beside, with_server
from tests.support.asking import ask

FIRST, SECOND = "You answer the phone for a ferry company.", "Offer a refund when a crossing is cancelled."
KEY = "sk-" + "0123456789abcdef" * 4
CLIENT = f"""import sys, urllib.request
headers = {{"content-type": "application/json", "authorization": "Bearer {KEY}"}}
request = urllib.request.Request(sys.argv[1], open(sys.argv[2], "rb").read(), headers)
print(urllib.request.urlopen(request).read())"""
PROVIDER = """import http.server, json, sys, time
class Answer(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200), self.end_headers()
    def do_POST(self):
        open(sys.argv[1], "wb").write(self.rfile.read(int(self.headers["content-length"])))
        time.sleep(1)
        choice = {"index": 0, "message": {"role": "assistant", "content": "Hello."}, "finish_reason": "stop"}
        self.send_response(200), self.send_header("content-type", "application/json"), self.end_headers()
        self.wfile.write(json.dumps({"id": "1", "model": "m", "choices": [choice]}).encode())
http.server.HTTPServer(("127.0.0.1", 9000), Answer).serve_forever()"""


def client(project, url, body):
    project.write("prompt.md", f"{FIRST}\n{SECOND}\n")
    return [sys.executable, "-c", CLIENT, url, project.write("~/body.json", json.dumps(body))]


def message(role, text):
    return {"role": role, "content": text}


@pytest.mark.parametrize(
    ("server", "path"),
    [("Ollama", "/api/chat"), ("Ollama", "/v1/chat/completions"), ("llama.cpp", "/v1/chat/completions")],
)
def test_a_template_that_drops_a_second_system_message(project, server, path):
    messages = [
        message("system", FIRST),
        message("user", "Hello?"),
        message("system", SECOND),
        message("user", "Well?"),
    ]
    body = {"model": "smol", "messages": messages, "max_tokens": 4, "options": {"num_predict": 4}}
    done = with_server(
        project, server, "promptwire", "run", "--", *client(project, f"http://127.0.0.1:11434{path}", body)
    )
    assert done.returncode == 0, done.stderr
    assert ask(project, FIRST).verdict == "sent"
    verdict = ask(project, SECOND)
    assert (verdict.verdict, verdict.cause, verdict.checkpoint) == ("lost", "dropped", server)


def test_a_window_that_cuts_the_start(project):
    talk = [message(role, "The tide turns at noon today. " * 12) for role in ("assistant", "user") * 4]
    messages = [message("system", FIRST), message("user", SECOND), *talk]
    body = {"model": "smol", "messages": messages, "options": {"num_predict": 4, "num_ctx": 256}}
    done = with_server(
        project, "Ollama", "promptwire", "run", "--", *client(project, "http://127.0.0.1:11434/api/chat", body)
    )
    assert done.returncode == 0, done.stderr
    assert (ask(project, FIRST).verdict, ask(project, SECOND).cause) == ("sent", "truncated")


def test_litellm_between_the_agent_and_the_model(project):
    folder = agents.CACHE / "litellm"
    if not (folder / "bin" / "litellm").exists():
        agents.install_from_pypi(agents.Agent("litellm", "litellm[proxy]", "1.108.22", ()), folder)
    model = {
        "model": "openai/m",
        "api_base": "http://127.0.0.1:9000/v1",
        "api_key": "x",
        "additional_drop_params": ["tools"],
    }
    config = project.write("~/gateway.yaml", json.dumps({"model_list": [{"model_name": "m", "litellm_params": model}]}))
    project.env |= {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_MASTER_KEY": KEY}
    tools = [{"type": "function", "function": {"name": "refund", "description": SECOND, "parameters": {}}}]
    body = {"model": "m", "messages": [message("system", FIRST), message("user", "Hello?")], "tools": tools}
    agent = client(project, "http://127.0.0.1:4000/v1/chat/completions", body)
    gateway = (
        [folder / "bin" / "litellm", "--config", config, "--host", "127.0.0.1"],
        "http://127.0.0.1:4000/health/liveliness",
    )
    provider = [sys.executable, "-c", PROVIDER, log := project.path("~/provider.log")], "http://127.0.0.1:9000"
    done = agents.run_isolated(project, *beside(*provider, "promptwire", "run", "--", *beside(*gateway, *agent)))
    assert done.returncode == 0, done.stderr
    assert FIRST in log.read_text() and SECOND not in log.read_text()
    assert [row["kind"] for row in project.ask("log")["requests"]] == ["main", "side"]
    verdict = ask(project, SECOND)
    assert (verdict.cause, verdict.checkpoint) == ("dropped", "the gateway at 127.0.0.1:4000")
    assert ask(project, FIRST).verdict == "sent"
