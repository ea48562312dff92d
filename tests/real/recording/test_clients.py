"""The providers' own SDKs, and other common clients, through `run`."""

import json
import sys

import pytest

from promptwire.store.store import Store
from tests.real import agents
from tests.real.recording import clients
from tests.real.recording.serve import AWS_KEYS, TEXT
from tests.support.proxies import stored
from tests.support.upstream import chat

DEFAULT_HOSTS = {
    "openai_chat": "api.openai.com",
    "openai_responses": "api.openai.com",
    "openai_realtime": "api.openai.com",
    "anthropic": "api.anthropic.com",
    "google_genai": "generativelanguage.googleapis.com",
    "ollama": "127.0.0.1:11434",
    "bedrock": "bedrock-runtime.us-east-1.amazonaws.com",
}
CASES = [
    (name, mode)
    for name in DEFAULT_HOSTS
    for mode in ("whole", "streamed")
    if (name, mode) != ("openai_realtime", "whole")
]


def last_request(project):
    with Store.open(str(project.store)) as store:
        return store.request(store.last_id()), store.reply(store.last_id())


@pytest.mark.parametrize(("name", "mode"), CASES)
def test_offline_with_its_default_host_and_no_key(project, name, mode):
    project.write("replies.yaml", "- tool_calls: [{name: sound, arguments: {unit: metres}}]\n- Twelve.\n")
    command = ["promptwire", "run", "--offline", "--script", "replies.yaml", "--", sys.executable, clients.__file__]
    done = agents.run_isolated(project, *command, name, mode)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [[["sound", {"unit": "metres"}]], "Twelve."]
    assert [exchange.host for exchange in stored(project)] == [DEFAULT_HOSTS[name]] * 2
    request, reply = last_request(project)
    assert (request.instructions, request.tool_names, reply.text) == (clients.SYSTEM, ["sound"], "Twelve.")
    assert clients.QUESTION in [block.text for block in request.blocks]
    assert clients.RESULT in request.blocks[-1].text


@pytest.mark.parametrize("name", DEFAULT_HOSTS)
def test_in_front_of_a_server(project, served, name):
    urls = ("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "OLLAMA_HOST", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME")
    project.env |= dict.fromkeys(urls, served.url) | {"OPENAI_BASE_URL": served.url + "/v1"} | AWS_KEYS
    project.env |= dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"), "dummy")
    project.env["NO_PROXY"] = "localhost,127.0.0.1"
    done = served.run("promptwire", "run", "--", sys.executable, clients.__file__, name, "streamed")
    assert json.loads(done.stdout) == [[], TEXT]
    request, reply = last_request(project)
    assert (request.instructions, reply.text) == (clients.SYSTEM, TEXT)
    if name == "openai_realtime":
        assert all(entry["compressed"] for entry in served.seen)
    else:
        relayed = [entry for entry in served.seen if "_debug_render_only" not in entry["body"]]  # asked of Ollama
        assert [(entry["body"], entry["signed"]) for entry in relayed] == [
            (exchange.body.decode(), name == "bedrock") for exchange in stored(project)
        ]


FETCH = "fetch(process.argv[1], {method: 'POST', body: process.argv[2]}).then(r => r.text()).then(console.log)"
REQUESTS = "import requests, sys; print(requests.post(sys.argv[1], sys.argv[2]).text)"


@pytest.mark.parametrize(
    "client",
    [
        ["sh", "-c", 'curl -sS "$0" -d "$1"'],
        [agents.NODE / "bin" / "node", "-e", FETCH],
        [sys.executable, "-c", REQUESTS],
    ],
    ids=["curl", "node", "requests"],
)
def test_other_clients_find_the_proxy_and_trust_it(project, served, client):
    agents.install("codex")  # for its Node
    url = served.url + "/v1/chat/completions"
    assert (
        TEXT in served.run("promptwire", "run", "--intercept", "localhost", "--", *client, url, chat().decode()).stdout
    )
    assert [exchange.body for exchange in stored(project)] == [chat()]


@pytest.mark.parametrize("intercept", [[], ["--intercept", "localhost"]], ids=["tunnelled", "opened"])
def test_git_still_reaches_its_server(project, served, intercept):
    if roots := project.env.get("SSL_CERT_FILE"):
        project.write("~/.gitconfig", f"[http]\nsslCAInfo = {roots}\n")
    done = served.run("promptwire", "run", *intercept, "--", "sh", "-c", f"! git ls-remote {served.url}/repository")
    assert "not found" in done.stderr
