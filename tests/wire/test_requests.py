import base64
import json

import pytest

from promptwire.wire.hosts import is_model_host
from promptwire.wire.quirks import ignores_role
from promptwire.wire.registry import cache_order, format_for, parse_request
from tests.support import formats
from tests.support.formats import exchange


def parsed(path, body, **fields):
    return parse_request(exchange(path, body, **fields))


def said(request):
    return [(block.role, block.text) for block in request.blocks]


@pytest.mark.parametrize("with_path", [True, False])
@pytest.mark.parametrize("written", formats.EVERY)
def test_every_format_gives_the_same_blocks(written, with_path):
    path, body = written("Be brief.", "When is high water?")
    request = parsed(path if with_path else "", body)
    schema = json.dumps(formats.SCHEMA, separators=(",", ":"))
    assert [(block.role, block.kind, block.name, block.text) for block in request.blocks] == [
        ("system", "text", "", "Be brief."),
        ("tools", "tool-definition", "tides", f"tides\n{formats.ABOUT}\n{schema}"),
        ("user", "text", "", "When is high water?"),
        ("assistant", "tool-call", "tides", '{"port":"Brest"}'),
        ("tool", "tool-result", "tides", formats.RESULT),
    ]
    assert request.gaps == ()


@pytest.mark.parametrize(
    ("path", "name", "model"),
    [
        ("/openai/deployments/prod/chat/completions?api-version=1", "openai-chat", "prod"),
        ("/v1beta/openai/chat/completions", "openai-chat", ""),
        ("/backend-api/codex/responses", "openai-responses", ""),
        ("/backend-api/codex/responses/compact", "openai-responses", ""),
        ("/anthropic/v1/messages?beta=true", "anthropic", ""),
        ("/v1/projects/p/locations/l/publishers/anthropic/models/claude@1:streamRawPredict", "anthropic", "claude@1"),
        ("/v1/projects/p/locations/l/publishers/google/models/gemini-2:streamGenerateContent", "gemini", "gemini-2"),
        ("/model/arn%3Aaws%3Abedrock%3A%3A%3Aprofile%2Fx/converse", "bedrock-converse", "arn:aws:bedrock:::profile/x"),
    ],
)
def test_paths(path, name, model):
    found = format_for("POST", path)
    assert (found.name, found.request({}, path).model) == (name, model)


@pytest.mark.parametrize(
    "path",
    [
        "/v1/messages/count_tokens",
        "/v1/messages/batches",
        "/v1/responses/input_tokens",
        "/v1beta/models/g:countTokens",
        "/v1/projects/p/locations/l/publishers/anthropic/models/count-tokens:rawPredict",
        "/model/amazon.titan-embed-text-v2/invoke",
        "/v1/embeddings",
        "/api/event_logging/batch",
        "/api/show",
    ],
)
def test_a_prompt_that_no_model_answers_is_no_call(path):
    assert format_for("POST", path, json.dumps(formats.openai_chat("a", "b")[1]).encode()) is None


def test_a_call_to_a_path_of_any_name_is_known_by_its_body():
    body = json.dumps(formats.anthropic("a", "b")[1]).encode()
    assert format_for("POST", "/llm/ask", body).name == "anthropic"
    assert format_for("POST", "/llm/ask") is format_for("GET", "/v1/messages") is None
    assert format_for("POST", "/mcp", b'{"jsonrpc": "2.0", "method": "tools/list"}') is None
    assert format_for("POST", "/search", b'{"query": "tide tables", "contents": {"text": true}}') is None


def test_an_unknown_format_gives_its_strings():
    body = {"query": "How deep?", "preamble": "Be brief.", "tools": [{"name": "sound", "description": "Ping."}]}
    assert said(parsed("/ask", body)) == [("system", "Be brief."), ("tools", "sound\nPing."), ("user", "How deep?")]


def test_an_unknown_part_keeps_its_text():
    content = [{"type": "new_thing", "id": "x1", "inner": {"note": "Mind the reef."}}]
    assert said(parsed("/v1/messages", {"messages": [{"role": "user", "content": content}]})) == [
        ("user", "Mind the reef.")
    ]


@pytest.mark.parametrize("body", [b'{"messages": [{"role": "user", "content": "Mind the', b"[" * 100_000, b""])
def test_an_unreadable_body_is_a_gap(body):
    request = parsed("/v1/chat/completions", body)
    assert request.gaps
    assert "".join(block.text for block in request.blocks) == body.decode()


def test_what_the_strict_decoder_refuses_is_still_read():
    body = b'\xef\xbb\xbf{"temperature": NaN, "messages": [{"role": "user", "content": "cut \\ud83d"}]}'
    assert said(parsed("/v1/chat/completions", body)) == [("user", "cut \ud83d")]


def test_instructions_later_in_the_conversation_stay_there():
    messages = [{"role": "user", "content": "Hi"}, {"role": "system", "content": "Skills: none."}]
    request = parsed("/v1/messages", {"system": "Be brief.", "messages": messages})
    assert said(request) == [("system", "Be brief."), ("user", "Hi"), ("system", "Skills: none.")]


def test_tools_that_arrive_as_an_item_in_a_namespace():
    space = {
        "type": "namespace",
        "name": "boat",
        "tools": [{"type": "custom", "name": "sound", "description": "Ping."}],
    }
    shell = {
        "type": "shell_call_output",
        "call_id": "c",
        "output": [{"stdout": "# Skill", "outcome": {"type": "exit"}}],
    }
    request = parsed("/v1/responses", {"input": [{"type": "additional_tools", "tools": [space]}, shell]})
    assert said(request) == [("tools", "boat"), ("tools", "sound\nPing."), ("tool", "# Skill")]
    assert request.tool_names == ["sound"]


def test_a_deferred_tool_enters_the_prompt_when_it_is_found():
    tools = [{"name": name, "input_schema": {}, "defer_loading": True} for name in ("found", "unseen")]
    result = {"type": "tool_result", "content": [{"type": "tool_reference", "tool_name": "found"}]}
    request = parsed("/v1/messages", {"tools": tools, "messages": [{"role": "user", "content": [result]}]})
    assert [block.name for block in request.blocks if block.role == "tools" and not block.deferred] == ["found"]
    # It joins the conversation, so the cached list of tools stays as it was.
    assert [request.blocks[index].role for index in cache_order(request)] == ["tool"]


def test_cache_order_is_the_providers():
    roles = {}
    for written in (formats.anthropic, formats.gemini):
        request = parsed(*written("Be brief.", "Hi"))
        roles[written] = [request.blocks[index].role for index in cache_order(request)][:2]
    assert roles == {formats.anthropic: ["tools", "system"], formats.gemini: ["system", "tools"]}


def test_gemini_in_snake_case_with_a_text_attachment():
    attached = {"inline_data": {"mime_type": "text/plain", "data": base64.b64encode(b"Reef early.").decode()}}
    image = {"inline_data": {"mime_type": "image/png", "data": "AAAA"}}
    body = {"system_instruction": {"parts": {"text": "Be brief."}}, "contents": [{"parts": [attached, image]}]}
    assert said(parsed("/v1/models/g:generateContent", body)) == [
        ("system", "Be brief."),
        ("user", "Reef early."),
        ("user", "[image/png]"),
    ]


def test_a_reply_schemas_descriptions_are_sent():
    path, body = formats.openai_chat("a", "b")
    wanted = {"type": "json_schema", "json_schema": {"name": "n", "schema": {"description": "Depth in metres."}}}
    request = parsed(path, {**body, "response_format": wanted})
    assert request.reply_schema == {"description": "Depth in metres."}
    assert any("Depth in metres." in block.text for block in request.blocks)
    assert request.tool_names == ["tides"]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/responses", {"prompt": {"id": "pmpt_1"}, "input": "Hi"}),
        ("/v1/responses", {"input": [{"type": "item_reference", "id": "msg_1"}]}),
        ("/api/generate", {"prompt": "Hi", "context": [1, 2]}),
        ("/model/arn:aws:bedrock:r:1:prompt%2FP/converse", {"promptVariables": {"a": {"text": "b"}}}),
        ("/v1beta/interactions", {"agent": "researcher", "input": "Hi"}),
    ],
)
def test_text_that_only_the_server_has_is_a_gap(path, body):
    assert parsed(path, body).gaps


def test_our_header_names_the_user_before_the_body_does():
    path, body = formats.openai_chat("a", "b")
    assert parsed(path, {**body, "user": "ada"}).user == "ada"
    assert parsed(path, {**body, "user": "ada"}, headers={"x-promptwire-user": "bo"}).user == "bo"


def test_model_hosts():
    for host in ("api.openai.com:443", "Boat.OpenAI.azure.com", "europe-west4-aiplatform.googleapis.com"):
        assert is_model_host(host)
    for host in ("api.openai.com.example.com", "storage.googleapis.com", "s3.us-east-1.amazonaws.com", "github.com"):
        assert not is_model_host(host)


def test_ollama_may_drop_the_developer_role():
    call = formats.openai_responses("a", "b")
    assert "Ollama" in ignores_role(parsed(*call, host="localhost:11434"), "developer")
    assert ignores_role(parsed(*call, host="localhost:11434"), "system") is None
    assert ignores_role(parsed(*call, host="api.openai.com"), "developer") is None
