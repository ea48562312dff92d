"""What `--offline` answers, and what it refuses."""

import gzip
import json

import pytest

from promptwire.harnesses import registry
from promptwire.harnesses.base import Identity
from promptwire.model.errors import PromptwireError
from promptwire.model.request import Block, Reply, Request, ToolCall
from promptwire.proxy.standin.model import TEXT, StandIn
from promptwire.proxy.standin.schema import example
from promptwire.proxy.standin.script import LoadSkill, read_script
from promptwire.sources.disk import Disk
from promptwire.wire.registry import parse_reply
from tests.support.upstream import chat

CONTENTS = b'{"contents": [{"role": "user", "parts": [{"text": "hi"}]}]}'


@pytest.mark.parametrize(
    ("path", "body", "content_type"),
    [
        ("/v1/chat/completions", chat(), "application/json"),
        ("/v1/chat/completions", chat(stream=True), "text/event-stream"),
        ("/v1/messages?beta=true", chat(stream=True), "text/event-stream"),
        ("/v1/responses", b'{"model": "m", "input": "hi"}', "application/json"),
        ("/v1beta/models/m:streamGenerateContent?alt=sse", CONTENTS, "text/event-stream"),
        ("/an/unusual/path", chat(), "application/json"),
    ],
)
def test_it_answers_in_the_callers_format_and_sends_nothing_on(offline, upstream, path, body, content_type):
    reply = offline.post(upstream.url, gzip.compress(body), {"Content-Encoding": "gzip"}, path)
    assert reply.headers["Content-Type"].startswith(content_type)
    (exchange,) = offline.stored()
    assert (exchange.body, exchange.reply_body, exchange.stand_in) == (body, reply.read(), True)
    assert parse_reply(exchange).text == TEXT
    assert f"127.0.0.1:{upstream.port}" not in offline.live.result().hosts
    assert upstream.accepted == 0


def test_it_refuses_all_else(offline, upstream, secure_upstream):
    assert offline.post(upstream.url, b'{"events": []}', path="/telemetry").status == 404
    with pytest.raises(OSError):
        offline.post(secure_upstream.url)
    assert offline.stored() == []
    assert upstream.accepted == secure_upstream.accepted == 0


def test_a_reply_that_must_be_json_is(offline, upstream):
    schema = {"type": "object", "properties": {"route": {"enum": ["fast", "slow"]}}, "required": ["route"]}
    body = chat(response_format={"type": "json_schema", "json_schema": {"name": "r", "schema": schema}})
    assert json.loads(json.load(offline.post(upstream.url, body))["choices"][0]["message"]["content"]) == {
        "route": "fast"
    }


def stand_in(project, steps, harness=None):
    problems = []
    disk = Disk(str(project.root), project.env)
    return StandIn(steps, lambda: disk, problems.append, harness and registry.named(harness), True), problems


def asking(text):
    return Request("openai-chat", "m", (Block("user", text),))


def test_only_the_main_agent_uses_up_the_script(project, monkeypatch):
    harness = registry.named(registry.NAMES[0])
    kinds = {"title": "side", "route": "side", "task": "sub-agent", "ask": "main"}
    monkeypatch.setattr(harness, "identify", lambda request: Identity(kinds[request.blocks[0].text]))
    monkeypatch.setattr(harness, "side_reply", lambda request: Reply("left") if request == asking("route") else None)
    model, _ = stand_in(project, [Reply("first"), Reply("second")], harness.name)
    replies = [model.reply(asking(text)).text for text in ("title", "route", "ask", "task", "ask", "ask")]
    assert replies == [TEXT, "left", "first", TEXT, "second", TEXT]


def test_an_unknown_programs_title_call_takes_no_step(project):
    model, _ = stand_in(project, [Reply("first"), Reply("second")])
    asked = ("How deep is it?", "Generate a short title for this conversation.", "And now?")
    assert [model.reply(asking(text)).text for text in asked] == ["first", TEXT, "second"]


def test_a_skill_cannot_be_asked_for_without_a_harness(project):
    model, problems = stand_in(project, [LoadSkill("navigator"), Reply("next")])
    assert model.reply(asking("hi")).text == "next"
    assert "'navigator' was not asked for" in problems[0]


SCRIPTS = {
    "s.yaml": "- tool_calls:\n  - name: look\n    arguments: {at: é}\n- load_skill: nav\n- done\n",
    "s.json": '[{"tool_calls": [{"name": "look", "arguments": {"at": "é"}}]},\n{"load_skill": "nav"}, "done",]',
    "s.jsonl": '{"tool_calls": {"name": "look", "arguments": {"at": "é"}}}\n\n# then\n'
    '{"load_skill": "nav"}\n{"text": "done"}',
    "s.toml": '[[replies]]\ntool_calls = [{name = "look", arguments = {at = "é"}}]\n'
    '[[replies]]\nload_skill = "nav"\n[[replies]]\ntext = "done"\n',
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", SCRIPTS)
def test_scripts_in_each_syntax(project, name, encoding):
    path = project.write(name, SCRIPTS[name].replace("\n", "\r\n").encode(encoding))
    assert read_script(str(path)) == [Reply("", (ToolCall("look", {"at": "é"}),)), LoadSkill("nav"), Reply("done")]


@pytest.mark.parametrize(
    ("name", "text", "error"),
    [
        ("s.yaml", "", "holds no replies"),
        ("s.yaml", "- ok\n- txet: x\n", "s.yaml:2: unknown key `txet`"),
        ("s.yaml", "- tool_calls: [{arguments: {}}]", "s.yaml:1: a tool call has no `name`"),
        ("s.yaml", "- load_skill:\u00a0nav", "put a plain space after its colon"),
        ("s.yaml", "- text: [a]", "must be a string"),
        ("s.jsonl", '"ok"\n\n{"text": \n', "s.jsonl:3: cannot be read"),
    ],
)
def test_a_bad_script_is_named_with_its_line(project, name, text, error):
    with pytest.raises(PromptwireError, match=error):
        read_script(str(project.write(name, text)))


def field(schema, **rest):
    return {"type": "object", "properties": {"x": schema}, "required": ["x"], **rest}


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({}, {}),
        (field({"type": "INTEGER", "minimum": 5, "maximum": 9}), {"x": 5}),
        (field({"type": "integer", "exclusiveMinimum": 10, "multipleOf": 4}), {"x": 12}),
        (field({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}), {"x": 0.5}),
        (field({"type": "string", "minLength": 10}), {"x": "stand-in.."}),
        (field({"type": "string", "format": "date"}), {"x": "2000-01-01"}),
        (field({"type": "array", "items": {"type": "boolean"}, "minItems": 2}), {"x": [False, False]}),
        (field({"$ref": "#/$defs/a"}, **{"$defs": {"a": {"const": 3}}}), {"x": 3}),
        (field({"anyOf": [{"$ref": "#"}, {"type": "null"}]}), {"x": None}),
        ({"allOf": [field({"const": 1}), {"required": ["y"], "properties": {"y": {"const": 2}}}]}, {"x": 1, "y": 2}),
        (field({"$ref": "#"}), {}),
        (field({"type": 7}), {}),
    ],
)
def test_examples_satisfy_their_schema_or_give_up(schema, value):
    assert example(schema) == value
