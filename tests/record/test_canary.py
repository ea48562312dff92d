"""A key put everywhere that keys are put must come out nowhere."""

import itertools
import json
import re

import pytest

from promptwire.harnesses.registry import NAMES
from promptwire.model.receipt import Checkpoint, Cut, Receipt
from promptwire.store.store import Store
from tests.support.recording import (
    called,
    chat,
    everything_stored,
    post,
    record,
    recorder,
    returned,
    said,
    system,
    user,
)

SECRET = "CANARY7f3a9c1e5b2d8064Zq"
NUMBERS = itertools.count(1000)
HEADERS = (
    "authorization proxy-authorization api-key x-api-key x-goog-api-key x-amz-security-token cookie "
    "sec-websocket-protocol openai-organization openai-project x-custom-auth"
)
QUERY = "key access_token api-key X-Amz-Credential X-Amz-Signature X-Amz-Security-Token"
FILES = {
    "config.py": 'OPENAI_API_KEY = "KEY"\nclient = Client(token="KEY")\nPROMPT = "Answer in metres, always."\n',
    "secrets.yaml": "openai: KEY\n",
    "settings.yaml": "model:\n  api_key: KEY\n",
    "agent.ts": "const client = new OpenAI({ apiKey: 'KEY' });\n",
    ".env": "ANYTHING=KEY\n",
    ".mcp.json": '{"mcpServers": {"a": {"headers": {"Authorization": "Bearer KEY"}, "env": {"GITHUB_PAT": "KEY"}}}}',
    "AGENTS.md": "Answer in metres, always.\n",
    "opencode.json": '{"provider": {"a": {"options": {"apiKey": "KEY"}}}}',
    "~/.hermes/.env": "OPENAI_API_KEY=KEY\n",
    "~/.hermes/auth.json": '{"a": "KEY"}',
    "~/.hermes/config.yaml": "model:\n  api_key: KEY\n  base_url: https://ada:KEY@models.example.com/v1\n",
    "~/.openclaw/openclaw.json": "{gateway: {auth: {token: 'KEY'}}, models: {providers: {a: {apiKey: 'KEY'}}}}",
    "~/.claude/settings.json": '{"env": {"ANTHROPIC_AUTH_TOKEN": "KEY", "ANTHROPIC_CUSTOM_HEADERS": "X-Team: KEY"}}',
    "~/.claude/.credentials.json": '{"a": "KEY"}',
    "~/.claude.json": '{"primaryApiKey": "KEY"}',
    "~/.codex/auth.json": '{"a": "KEY"}',
    "~/.codex/config.toml": '[providers.a]\nexperimental_bearer_token = "KEY"\nhttp_headers = { X-Team = "KEY" }\n',
    "~/.gemini/settings.json": '{"mcpServers": {"a": {"url": "https://a.example.com/sse?key=KEY"}}}',
    "~/.copilot/config.json": '{"copilot_tokens": {"https://github.com:ada": "KEY"}}',
}


def outputs(project):
    commands = ["log --json", "show 1", "show 1 --raw", "export", "export --spans --text", "coverage --json"]
    return "".join((done := project.promptwire(*words.split())).stdout + done.stderr for words in commands)


def planted(text):
    """A key of its own in each place, so that finding one does not hide another."""
    return re.sub(r"(?<![A-Z_])KEY", lambda _: f"{SECRET}{next(NUMBERS)}", text)


def test_no_key_in_a_request_is_stored_or_shown(project):
    headers = {name: planted("Bearer KEY") for name in HEADERS.split()}
    query = planted("&".join(f"{name}=KEY" for name in QUERY.split()))
    remote = '{"type": "mcp", "server_label": "a", "authorization": "KEY", "headers": {"X-Team": "KEY"}}'
    responses = json.loads(planted(f'{{"input": "hi", "api_key": "KEY", "tools": [{remote}]}}'))
    messages = json.loads(planted('{"mcp_servers": [{"authorization_token": "KEY"}]}')) | {"messages": [user("hi")]}
    own = headers["authorization"].split()[1]
    refusal = {"error": {"message": f"Incorrect API key provided: {own}"}}
    record(
        project,
        chat(system(f"Call the weather service with sk-{SECRET}."), user(f"I use {own} here"), headers=headers),
        post(f"/v1/responses?{query}", responses, refusal, headers=headers, status=401),
        post("/v1/messages", messages, headers=headers, failure=f"refused {own}"),
    )
    assert SECRET.encode() not in everything_stored(project)
    shown = outputs(project)
    assert "Call the weather service with sk-xxx" in shown and SECRET not in shown


@pytest.mark.parametrize("harness", [None, *NAMES])
def test_no_key_in_a_file_is_stored(project, harness):
    for name, text in FILES.items():
        project.write(name, planted(text))
    project.path("linked.txt").symlink_to(".env")
    project.env |= {name: planted("KEY") for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GH_TOKEN")}
    project.track()
    record(project, chat(user("hi")), harness_name=harness)
    stored = everything_stored(project)
    assert b"Answer in metres" in stored
    assert re.findall(b".{0,40}" + SECRET.encode(), stored) == []


def test_a_key_from_a_file_is_not_stored_by_way_of_the_prompt_and_its_line_still_matches(project):
    line = f"Sign in to the marina's network with password: {SECRET}"
    project.write("prompt.md", line)
    with Store.open(project.store, create=True) as store:
        run = recorder(project, store)
        run.add(chat(system(line), user("hi")))
        run.add_notes([Receipt(line, (), (Cut("starved", line, ""),)), Checkpoint("spec", f"sk-{SECRET}")])
    assert SECRET.encode() not in everything_stored(project)
    assert [each["sent"] for each in project.ask("coverage")["files"][0]["lines"]] == [1]


def test_a_key_that_the_model_repeats_in_pieces_is_not_stored(project):
    pieces = ["Your key is sk-", *(SECRET[at : at + 8] for at in range(0, len(SECRET), 8)), "."]
    events = [json.dumps({"choices": [{"index": 0, "delta": {"content": piece}}]}) for piece in pieces]
    stream = "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"]).encode()
    record(project, chat(user("key?"), body={"stream": True}, status=200, reply_body=stream))
    assert SECRET[:8].encode() not in everything_stored(project)
    assert project.ask("show")["reply"]["text"] == f"Your key is sk-{'x' * len(SECRET)}."


def test_a_key_that_the_model_thinks_of_in_pieces_is_not_stored(project):
    deltas = [{"reasoning_content": piece} for piece in ("I have sk-", SECRET[:12], SECRET[12:])] + [{"content": "No."}]
    stream = "".join(f"data: {json.dumps({'choices': [{'delta': delta}]})}\n\n" for delta in deltas).encode()
    record(project, chat(user("key?"), body={"stream": True}, status=200, reply_body=stream))
    assert SECRET[:12].encode() not in everything_stored(project)
    assert project.ask("show")["reply"]["text"] == "No."


def test_a_key_in_the_environment_is_not_stored_when_a_tool_prints_it(project):
    project.env["MARINA_PASSWORD"] = SECRET
    record(project, chat(user("Print it."), called("shell"), returned(f"It is {SECRET}")))
    assert project.ask("show")["blocks"][-1]["text"] == f"It is {'x' * len(SECRET)}"


@pytest.mark.parametrize("name", ["a.md", "z.md"])
def test_a_key_that_one_file_names_is_hidden_in_all_and_their_lines_still_match(project, name):
    line = f"Type {SECRET} at the marina's gate when you are asked."
    project.write(name, line)
    project.write("m.md", f"password: {SECRET}")
    record(project, chat(system(line), user("hi")))
    assert SECRET.encode() not in everything_stored(project)
    assert project.ask("why", f"{name}:1")["verdict"] == "sent"
    assert project.ask("why", line)["verdict"] == "sent"
    assert SECRET not in json.dumps(project.ask("coverage"))
    project.write(name, f"Greet the harbour master.\n{line}")
    assert project.ask("why", f"{name}:2")["verdict"] == "sent"


@pytest.mark.parametrize("paste", ["my API key is {}", 'I set "db_password": "{}"', "export WEATHER_KEY={}"])
def test_a_pasted_key_is_masked_in_exports(project, paste):
    opening = user(paste.format(SECRET))
    record(project, chat(opening, reply=f"Noted: {SECRET}"), chat(opening, said(f"Noted: {SECRET}"), user("thanks")))
    for flags in ([], ["--spans", "--text"]):
        exported = project.promptwire("export", *flags).stdout
        assert "Noted: xxx" in exported and SECRET not in exported
        assert all(json.loads(line) for line in exported.splitlines())
