import gzip
import json
import zlib

import brotli
import pytest
import zstandard
from msgspec.structs import replace

from promptwire.model.errors import PromptwireError
from promptwire.model.request import Reply, ToolCall, Usage
from promptwire.wire.codings import decode_body
from promptwire.wire.registry import answer, parse_reply
from promptwire.wire.streams import events
from tests.support import formats
from tests.support.formats import exchange

TEXT = "High water is at 14:05, Captain. 水深は八メートル。"
CALLS = (ToolCall("tides", {"port": "Brest"}, "c1"), ToolCall("sound", {}, "c2"))


def replied(path, body, status=200, **fields):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    return parse_reply(exchange(path, {}, status=status, reply_body=data, **fields))


def sse(*values):
    return b"".join(b"data: %s\n\n" % json.dumps(value).encode() for value in values)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("written", formats.EVERY)
def test_an_answer_reads_back(written, stream):
    call = written("a", "b")
    asked = exchange(*(formats.streamed(*call) if stream else call))
    usage = Usage(100, 7, 0 if written is formats.ollama else 60)
    _, chunks = answer(asked, Reply(TEXT, CALLS, usage))
    reply = parse_reply(replace(asked, status=200, reply_body=b"".join(chunks)))
    assert replace(reply, id="") == Reply(TEXT, CALLS, usage)
    assert (len(chunks) > 1) == stream


@pytest.mark.parametrize("written", formats.EVERY)
def test_a_stream_cut_anywhere_gives_the_text_so_far(written):
    asked = exchange(*formats.streamed(*written("a", "b")))
    whole = b"".join(answer(asked, Reply(TEXT))[1])
    replies = [
        parse_reply(replace(asked, status=200, reply_body=whole[:end], failure="reset"))
        for end in range(1, len(whole), 13)
    ]
    assert all(TEXT.startswith(reply.text) and reply.error for reply in replies)
    assert {reply.text for reply in replies} >= {"", TEXT[:24]}


@pytest.mark.parametrize(
    ("path", "body"),
    [
        (
            "/v1/messages",
            {"usage": {"input_tokens": 10, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30}},
        ),
        ("/model/m/converse", {"usage": {"inputTokens": 10, "cacheReadInputTokens": 60, "cacheWriteInputTokens": 30}}),
        (
            "/v1/chat/completions",
            {"usage": {"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30}}},
        ),
    ],
)
def test_the_prompt_count_always_includes_cached_tokens(path, body):
    assert replied(path, body).usage == Usage(100, 0, 60, 30)


def test_running_totals_are_not_added_up():
    start = {"type": "message_start", "message": {"usage": {"input_tokens": 10, "output_tokens": 1}}}
    deltas = [{"type": "message_delta", "usage": {"input_tokens": None, "output_tokens": count}} for count in (5, 9)]
    assert replied("/v1/messages", sse(start, *deltas)).usage == Usage(10, 9)


def test_interleaved_pieces_of_two_calls():
    pieces = [(0, "a", '{"x"'), (1, "b", '{"y"'), (0, None, ":1}"), (1, None, ":2}")]
    deltas = [
        {"tool_calls": [{"index": at, "id": name, "function": {"name": name, "arguments": text}}]}
        for at, name, text in pieces
    ]
    reply = replied("/v1/chat/completions", sse(*({"choices": [{"delta": delta}]} for delta in deltas)))
    assert reply.tool_calls == (ToolCall("a", {"x": 1}, "a"), ToolCall("b", {"y": 2}, "b"))


def test_a_last_event_with_no_output_keeps_the_items():
    item = {"type": "custom_tool_call", "call_id": "c", "name": "exec", "namespace": "f", "input": "{}"}
    body = sse(
        {"type": "response.output_item.done", "item": item}, {"type": "response.completed", "response": {"id": "r"}}
    )
    assert replied("/v1/responses", body) == Reply("", (ToolCall("exec", "{}", "c", "f"),), None, "r")


def test_a_gemini_reply_that_a_client_saved_in_snake_case():
    parts = [{"function_call": {"name": "sound", "args": {}}}]
    body = {"candidates": [{"content": {"parts": parts}}], "usage_metadata": {"prompt_token_count": 9}}
    assert replied("/v1/models/m:generateContent", body) == Reply("", (ToolCall("sound"),), Usage(9))


def test_errors():
    assert replied("/v1/messages", {"error": {"message": "Too long."}}, 400).error == "HTTP 400: Too long."
    assert replied("/v1/messages", b"<h1>Bad gateway</h1>", 502).error == "HTTP 502: <h1>Bad gateway</h1>"
    assert replied("/v1/messages", sse({"type": "error", "error": {"message": "Overloaded"}})).error == "Overloaded"
    assert replied("/v1/messages", b"", 0) is None


@pytest.mark.parametrize(
    "body",
    [
        b': ping\r\n\r\nevent: x\r\ndata:{"n":1}\r\n\r\ndata: {"n":\r\ndata: 2}\r\n\r\ndata: [DONE]',
        b'data: {"n":1}\ndata: {"n":2}\n',
        b'{"n":1}\n{"n":2}\n{"n"',
        b'[{"n":1}\r\n,{"n":2}\r\n,{"n"',
    ],
)
def test_framings(body):
    assert events(body) == [{"n": 1}, {"n": 2}]


PACKERS = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "zstd": zstandard.compress}


@pytest.mark.parametrize("coding", PACKERS)
def test_codings(coding):
    data = TEXT.encode() * 50_000
    packed = brotli.compress(data, quality=1) if coding == "br" else PACKERS[coding](data)
    assert decode_body(packed, coding.upper()) == data
    assert data.startswith(decode_body(packed[:-10], coding))
    with pytest.raises(PromptwireError, match="over the limit"):
        decode_body(packed, coding, limit=1 << 20)
    with pytest.raises(PromptwireError, match=f"not valid {coding}"):
        decode_body(b"\xff" * 64, coding)


def test_codings_in_a_row():
    assert decode_body(brotli.compress(gzip.compress(b"a") + gzip.compress(b"b")), "gzip, identity, br") == b"ab"


def test_endless_empty_gzip_members_are_refused():
    with pytest.raises(PromptwireError, match="pieces"):
        decode_body(gzip.compress(b"") * 100_000, "gzip")
