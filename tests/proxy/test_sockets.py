"""WebSockets: relayed byte for byte, recorded response by response, and answered by the stand-in."""

import asyncio
import json

import aiohttp
import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st
from wsproto.connection import Connection, ConnectionType
from wsproto.events import TextMessage
from wsproto.extensions import PerMessageDeflate

from promptwire.proxy import frames
from promptwire.proxy.frames import Messages, UnreadableSocket
from promptwire.wire.registry import parse_reply, parse_request
from tests.support.proxies import eventually, forward


def create(text):
    return {"type": "response.create", "model": "m", "instructions": "Be brief. " * 500, "input": text}


def completed(text):
    output = [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}]
    return {"type": "response.completed", "response": {"id": f"resp_{text}", "output": output}}


async def converse(proxy, path, texts, compress=0, answers=True):
    """Returns what the server heard, what the client heard, and the compression that they agreed."""
    heard = []

    async def serve(request):
        socket = web.WebSocketResponse(compress=bool(compress))
        await socket.prepare(request)
        async for message in socket:
            heard.append(json.loads(message.data))
            await socket.ping()
            await socket.send_bytes(b"\x00")
            await (socket.send_json(completed(heard[-1]["input"])) if answers else socket.close())
        return socket

    application = web.Application()
    application.router.add_get(path, serve)
    await (runner := web.AppRunner(application)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    url, replies = f"http://127.0.0.1:{runner.addresses[0][1]}{path}", []
    async with (
        aiohttp.ClientSession() as session,
        session.ws_connect(url, proxy=proxy.live.url, compress=compress) as ws,
    ):
        for text in texts:
            await ws.send_json(create(text))
            await ws.receive_bytes()
            replies.append((await ws.receive()).data)
    await runner.cleanup()
    return heard, replies, ws.compress


@pytest.mark.parametrize("compress", [0, 15])
def test_each_response_is_recorded(proxy, compress):
    texts = ["one", "دو", "three"]
    heard, replies, agreed = asyncio.run(converse(proxy, "/v1/responses", texts, compress))
    assert (heard, list(map(json.loads, replies)), agreed) == (
        [*map(create, texts)],
        [*map(completed, texts)],
        compress,
    )
    exchanges = proxy.stored()
    assert [json.loads(each.body) for each in exchanges] == heard
    assert [parse_reply(each).text for each in exchanges] == texts


def test_a_request_with_no_response_is_recorded(proxy):
    asyncio.run(converse(proxy, "/v1/responses", ["one"], answers=False))
    (exchange,) = eventually(proxy.stored)
    assert (json.loads(exchange.body), "closed" in exchange.failure) == (create("one"), True)


def test_a_socket_that_carried_nothing_is_among_the_hosts_seen(project):
    with forward(project) as proxy:
        asyncio.run(converse(proxy, "/v1/realtime", []))
    assert list(proxy.live.result().hosts.values()) == ["socket"]


def test_another_socket_is_relayed_and_not_recorded(proxy):
    assert asyncio.run(converse(proxy, "/chat-room", ["one"]))[0] == [create("one")]
    assert proxy.stored() == []


def test_the_stand_in_speaks_realtime(offline):
    async def talk():
        url, protocols = "http://localhost/v1/realtime?model=voice", ["realtime", "openai-insecure-api-key.sk-canary1"]
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(url, proxy=offline.live.url, protocols=protocols) as ws,
        ):
            assert ws.protocol == "realtime"
            for instructions in ("Speak slowly.", "Speak up."):
                await ws.ping()
                await ws.send_json({"type": "session.update", "session": {"instructions": instructions}})
                await ws.send_json({"type": "response.create"})
                while (await ws.receive_json())["type"] != "response.done":
                    pass
        assert ws.close_code == 1000

    asyncio.run(talk())
    exchanges = offline.stored()
    assert [(parse_request(each).instructions, each.stand_in) for each in exchanges] == [
        ("Speak slowly.", True),
        ("Speak up.", True),
    ]
    assert "canary" not in repr(exchanges)


def client_frames(parts, extensions=""):
    deflate = PerMessageDeflate()
    if extensions:
        deflate.finalize(extensions)
    client = Connection(ConnectionType.CLIENT, [deflate])
    return b"".join(
        client.send(TextMessage(part, message_finished=at == len(parts))) for at, part in enumerate(parts, 1)
    )


@given(st.lists(st.text(min_size=1), min_size=1), st.integers(1, 9), st.sampled_from(["", "permessage-deflate"]))
def test_fragments_cut_anywhere_make_one_message(parts, step, extensions):
    data, messages = client_frames(parts, extensions), Messages(True, extensions)
    found = [message for at in range(0, len(data), step) for message in messages.feed(data[at : at + step])]
    assert found == ["".join(parts)]


def test_a_message_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(frames, "MAX_MESSAGE_BYTES", 1 << 20)
    with pytest.raises(UnreadableSocket, match="over the limit"):
        list(Messages(True, "permessage-deflate").feed(client_frames(["x" * (2 << 20)], "permessage-deflate")))


def test_a_malformed_frame_is_not_taken_for_a_close():
    with pytest.raises(UnreadableSocket, match="malformed"):
        list(Messages(True).feed(b"\xff\xff" * 9))
