import json

from promptwire.model.request import Reply, ToolCall
from promptwire.wire import sockets
from promptwire.wire.registry import parse_reply, parse_request
from tests.support.formats import exchange

REALTIME = "/v1/realtime?model=gpt-realtime"
CREATE = {"type": "response.create"}


class Socket:
    """A follower, and the stand-in if `respond` is given."""

    def __init__(self, path, respond=None):
        self.follower = sockets.follower(exchange(path, b""))
        self.server = respond and sockets.stand_in(exchange(path, b""), respond)
        self.exchanges = []
        self.receive(*map(json.loads, self.server.greeting() if self.server else ()))

    def send(self, *events):
        for event in events:
            self.follower.message(True, json.dumps(event), 1)
            self.receive(*map(json.loads, self.server.message(json.dumps(event)) if self.server else ()))

    def receive(self, *events):
        for event in events:
            self.exchanges += self.follower.message(False, json.dumps(event), 2)

    def respond(self, response_id, end="done", **fields):
        self.receive(
            *({"type": f"response.{step}", "response": {"id": response_id}, **fields} for step in ("created", end))
        )

    @property
    def texts(self):
        return [[block.text for block in parse_request(each).blocks] for each in self.exchanges]


def update(instructions, **fields):
    return {"type": "session.update", "session": {"instructions": instructions}, **fields}


def item(text, **fields):
    message = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}], **fields}
    return {"type": "conversation.item.create", "item": message}


def test_realtime_records_what_was_in_force_for_each_response():
    socket = Socket(REALTIME, lambda request: Reply("Aye."))
    socket.send(update("Be brief."), item("Depth?", id="i1"), CREATE)
    socket.send({**CREATE, "response": {"instructions": "Sum up.", "conversation": "none"}})
    socket.send({"type": "conversation.item.delete", "item_id": "i1"}, update(""), CREATE)
    socket.send({**CREATE, "response": {"input": [item("Aside.")["item"]]}})
    assert socket.texts == [["Be brief.", "Depth?"], ["Sum up.", "Depth?", "Aye."], ["Aye."], ["Aside."]]
    assert parse_reply(socket.exchanges[0]).text == "Aye."
    assert parse_request(socket.exchanges[0]).model == "gpt-realtime"


def test_a_response_that_voice_detection_starts_gets_its_late_transcript():
    socket = Socket(REALTIME)
    heard = {"id": "i1", "type": "message", "role": "user", "content": [{"type": "input_audio", "audio": "AAAA"}]}
    socket.receive({"type": "session.created", "session": {"instructions": "Default."}})
    socket.send(update("Not yet in force."))
    socket.receive(
        {"type": "conversation.item.added", "item": heard}, {"type": "response.created", "response": {"id": "r"}}
    )
    socket.receive(
        {"type": "conversation.item.input_audio_transcription.completed", "item_id": "i1", "transcript": "Hi"}
    )
    socket.receive({"type": "response.done", "response": {"id": "r"}})
    assert socket.texts == [["Default.", "Hi"]]
    assert b"AAAA" not in socket.exchanges[0].body


def test_a_refused_update_is_not_in_force():
    socket = Socket(REALTIME)
    socket.send(update("Kept."), update("Refused.", event_id="e2"), CREATE)
    socket.receive({"type": "error", "error": {"event_id": "e2"}})
    socket.respond("r")
    assert socket.texts == [["Kept."]]


def test_a_request_is_recorded_when_the_socket_closes_first():
    for path, create in ((REALTIME, {"response": {"instructions": "A."}}), ("/v1/responses", {"instructions": "A."})):
        socket = Socket(path)
        socket.send({**CREATE, **create})
        (left,) = socket.follower.close()
        assert (parse_request(left).instructions, bool(left.failure)) == ("A.", True)


def test_lanes_answer_out_of_order():
    socket = Socket("/v1/responses")
    socket.send({**CREATE, "stream_id": "a", "input": "First."}, {**CREATE, "stream_id": "b", "input": "Second."})
    socket.respond("rb", "completed", stream_id="b")
    socket.receive({"type": "error", "status": 429, "stream_id": "a", "error": {"message": "Slow down."}})
    assert socket.texts == [["Second."], ["First."]]
    assert [parse_reply(each) for each in socket.exchanges] == [Reply(id="rb"), Reply(error="HTTP 429: Slow down.")]


def test_steering_starts_a_response_of_its_own():
    socket = Socket("/v1/responses")
    socket.send({**CREATE, "instructions": "Be brief.", "input": "Go."})
    socket.send({"type": "response.steer", "previous_response_id": "r1", "input": "Turn."})
    socket.receive({"type": "response.steer.accepted", "steer": {"id": "s1"}})
    socket.respond("r1", "incomplete")
    socket.respond("r2", "completed")
    assert socket.texts == [["Be brief.", "Go."], ["Be brief.", "Turn."]]
    assert parse_request(socket.exchanges[1]).continues == "r1"


def test_the_stand_in_holds_a_warm_up():
    asked = []
    socket = Socket("/v1/responses", lambda request: asked.append(request) or Reply(tool_calls=(ToolCall("sound"),)))
    tools = {"type": "additional_tools", "tools": [{"type": "function", "name": "sound"}]}
    socket.send({**CREATE, "generate": False, "input": [tools]})
    socket.send({**CREATE, "previous_response_id": parse_reply(socket.exchanges[0]).id, "input": "Depth?"})
    assert [request.tool_names for request in asked] == [["sound"]]
    assert parse_reply(socket.exchanges[1]).tool_calls[0].name == "sound"
