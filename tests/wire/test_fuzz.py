"""Nothing that a client or a server sends may raise, or give a value of the wrong type."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from promptwire.model.request import Reply, ToolCall, Usage
from promptwire.wire import sockets, streams
from promptwire.wire.credentials import scrub
from promptwire.wire.registry import answer, parse_reply, parse_request
from tests.support import formats
from tests.support.damage import damaged, damaged_bytes
from tests.support.formats import exchange

REPLY = Reply("Eight metres under the keel, Captain.", (ToolCall("tides", {"port": "Brest"}),), Usage(9, 2, 1))
CALLS = [written("Be brief.", "Depth?") for written in formats.EVERY]
ASKED = [exchange(*call) for call in CALLS] + [exchange(*formats.streamed(*call)) for call in CALLS]


def check(sent):
    request, reply = parse_request(scrub(sent)), parse_reply(sent) or Reply()
    texts = [
        request.model,
        request.user,
        request.continues,
        *request.metadata.values(),
        reply.text,
        reply.id,
        reply.error,
    ]
    texts += [field for block in request.blocks for field in (block.text, block.name, block.call_id)]
    assert {type(text) for text in texts} == {str}
    assert all(isinstance(call.arguments, dict | str) for call in reply.tool_calls)
    assert answer(sent, REPLY)[1]


@given(st.data(), st.sampled_from(CALLS), st.sampled_from([path for path, _ in CALLS] + ["/unknown", None, None, None]))
def test_requests(data, call, path):
    check(exchange(path or call[0], data.draw(damaged(call[1]))))


@given(st.data(), st.sampled_from(ASKED))
def test_bytes(data, asked):
    reply = data.draw(damaged_bytes(b"".join(answer(asked, REPLY)[1])))
    check(replace(asked, body=data.draw(damaged_bytes(asked.body)), status=200, reply_body=reply))


@given(st.data(), st.sampled_from(ASKED))
def test_events(data, asked):
    events = data.draw(damaged(streams.events(b"".join(answer(asked, REPLY)[1]))))
    check(replace(asked, status=200, reply_body=json.dumps(events).encode()))


@pytest.mark.parametrize("path", ["/v1/realtime", "/v1/responses"])
@given(data=st.data())
def test_sockets(path, data):
    item = {"id": "i", "type": "message", "role": "user", "content": [{"type": "input_audio", "transcript": "Hi"}]}
    sent = [
        {"type": "session.update", "session": {"instructions": "A.", "tools": []}},
        {"type": "conversation.item.create", "item": item, "previous_item_id": "root"},
        {"type": "response.create", "input": "Hi", "response": {"metadata": {"a": "b"}, "input": [item]}},
        {"type": "response.create", "previous_response_id": "r", "stream_id": "s"},
    ]
    follower, server = sockets.follower(exchange(path, b"")), sockets.stand_in(exchange(path, b""), lambda _: REPLY)
    found = []
    for event in data.draw(damaged(sent)):
        follower.message(True, json.dumps(event), 0)
        for reply in data.draw(damaged([json.loads(text) for text in server.message(json.dumps(event))])):
            found += follower.message(False, json.dumps(reply), 0)
    for each in found + follower.close():
        check(each)


@pytest.mark.parametrize("depth", [400, 900, 990, 5000])
def test_deep_nesting(depth):
    for opening, closing in ((b'{"tools":[', b"]}"), (b"[", b"]")):
        nested = opening * (depth // len(closing)) + closing * (depth // len(closing))
        for path, _ in CALLS:
            check(exchange(path, b'{"model":%s,"tools":%s}' % (nested, nested), status=200, reply_body=nested))


@pytest.mark.parametrize("frame", [b"\0" * 12, b"\0" * 64, b"\0\0\0\x14\xff\xff\xff\xff" + b"\0" * 20])
def test_a_frame_of_impossible_length_ends_the_stream(frame):
    assert streams.events(frame) == []
