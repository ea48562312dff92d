from promptwire.model.request import Reply, ToolCall
from promptwire.wire.held import names, rebuild
from promptwire.wire.registry import parse_request
from tests.support.formats import exchange

RULE = {"role": "developer", "content": "Use metres."}


def parsed(path="/v1/responses", **body):
    return parse_request(exchange(path, body))


def test_items_are_carried_over_and_instructions_are_not():
    tool = {"type": "function", "name": "sound"}
    first = parsed(instructions="Old.", tools=[tool], input=[RULE, {"role": "user", "content": "Depth?"}])
    result = {"type": "function_call_output", "call_id": "c", "output": "8"}
    second = parsed(instructions="New.", previous_response_id="r1", input=[result])
    whole = rebuild(second, [(first, Reply("", (ToolCall("sound", {}, "c"),), id="r1"))])
    assert [(block.text, block.name, block.held) for block in whole.blocks] == [
        ("New.", "", False),
        ("Use metres.", "", True),
        ("Depth?", "", True),
        ("{}", "sound", True),
        ("8", "sound", False),
    ]
    assert whole.gaps == ()


def test_a_missing_link_is_a_gap():
    third = parsed(previous_response_id="r2", input="c")
    whole = rebuild(third, [(parsed(previous_response_id="r1", input="a"), Reply("b", id="r2"))])
    assert [block.text for block in whole.blocks] == ["a", "b", "c"]
    assert "r1" in whole.gaps[0]


def test_a_conversation_keeps_its_name():
    created = parsed("/v1/conversations", items=[RULE]), Reply(id="conv_1")
    turn = parsed(conversation={"id": "conv_1"}, input="a"), Reply("b", id="r1")
    assert (names(*created), names(*turn)) == (["conv_1"], ["r1", "conv_1"])
    assert names(turn[0], Reply(error="HTTP 400")) == []
    whole = rebuild(parsed(conversation="conv_1", input="c"), [turn, created])
    assert ([block.text for block in whole.blocks], whole.gaps) == (["Use metres.", "a", "b", "c"], ())


def test_a_cache_holds_the_instructions():
    created = parsed("/v1beta/cachedContents", systemInstruction={"parts": [{"text": "Use metres."}]})
    used = parsed("/v1/models/g:generateContent", cachedContent="projects/p/locations/l/cachedContents/9", contents="a")
    assert (used.continues, created.generates) == ("cachedContents/9", False)
    assert rebuild(used, [(created, Reply(id="cachedContents/9"))]).instructions == "Use metres."
    assert rebuild(used, []).gaps


def test_a_thread_of_messages():
    first = parsed(
        "/v1/messages", thread={"type": "create"}, system="Old.", messages=[{"role": "user", "content": "a"}]
    )
    thread = {"type": "continue", "previous_message_id": "m1"}
    second = parsed("/v1/messages", thread=thread, system="New.", messages=[{"role": "user", "content": "c"}])
    assert [block.text for block in rebuild(second, [(first, Reply("b", id="m1"))]).blocks] == ["New.", "a", "b", "c"]


def test_an_interaction_carries_its_steps_over_and_not_its_instructions():
    first = parsed("/v1beta/interactions", system_instruction="Use metres.", input="a")
    second = parsed("/v1beta/interactions", previous_interaction_id="i1", input={"type": "text", "text": "c"})
    assert [block.text for block in rebuild(second, [(first, Reply("b", id="i1"))]).blocks] == ["a", "b", "c"]
    assert rebuild(second, []).gaps
