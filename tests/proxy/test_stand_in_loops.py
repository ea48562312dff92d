"""The stand-in ends a program that will not take its sentence for an answer."""

import contextlib
import json
import sys

import pytest

from promptwire.model.request import Block, Request
from promptwire.proxy.standin.loops import MAX_AGENT_TURNS, MAX_REPEATS, MAX_REQUESTS, Looping
from promptwire.proxy.standin.model import TEXT, StandIn
from promptwire.record.run import RunOptions, run_recorded
from tests.support.proxies import stored

SCHEMA = {"type": "object", "properties": {"summary": {"type": "string"}}, "required": ["summary"]}
TASK, ANSWER = Block("user", "Book a table."), Block("assistant", TEXT)


def tool(name):
    return Block("tools", f"{name}\nDoes it.\n{json.dumps(SCHEMA)}", "tool-definition", name)


def replies(blocks_at, one_program=True, **fields):
    """Until the stand-in calls a tool or refuses."""
    stand_in, given = StandIn([], None, lambda _: None, end_command=(lambda: None) if one_program else None), []
    with contextlib.suppress(Looping):
        while len(given) <= MAX_REQUESTS and not (given and given[-1].tool_calls):
            given.append(stand_in.reply(Request("openai-chat", "m", tuple(blocks_at(len(given))), **fields)))
    return given


@pytest.mark.parametrize(
    ("name", "reminder", "requests"),
    [
        ("submit_and_exit", "Call submit_and_exit.", 2),
        ("attempt_completion", "Use a tool.", 3),
        ("finish", "Go on.", 3),
    ],
)
def test_it_calls_the_tool_that_finishes(name, reminder, requests):
    given = replies(lambda turn: [tool("delete_all"), tool(name), TASK, *[ANSWER, Block("user", reminder)] * turn])
    assert (len(given), [(call.name, call.arguments) for call in given[-1].tool_calls]) == (
        requests,
        [(name, {"summary": TEXT})],
    )


@pytest.mark.parametrize(
    ("blocks_at", "answered"),
    [
        (lambda turn: [tool("run"), TASK, *[ANSWER, Block("user", "Go on.")] * turn], MAX_REPEATS + 1),
        (lambda turn: [TASK, *[ANSWER, Block("user", "Go on.")] * min(turn, 2)], MAX_REPEATS + 1),
        (lambda turn: [Block("user", "Task.\n" + f"{TEXT}\nInvalid format.\n" * turn)], MAX_REPEATS + 1),
        (lambda turn: [tool("run"), TASK, *[ANSWER, Block("user", f"Step {turn}")] * bool(turn)], MAX_AGENT_TURNS + 1),
        (lambda turn: [TASK], MAX_REQUESTS),
        (lambda turn: [Block("user", f"Row {turn}")], MAX_REQUESTS + 1),
    ],
    ids=["one reminder", "a short history", "a scratchpad", "a new reminder each time", "a retry", "a batch goes on"],
)
def test_it_refuses_any_other_loop(blocks_at, answered):
    given = replies(blocks_at)
    assert (len(given), given[-1].tool_calls) == (answered, ())


def test_a_loop_whose_history_the_server_holds():
    assert len(replies(lambda _: [tool("run"), Block("user", "Go on.")], continues="r1")) == MAX_AGENT_TURNS


def test_many_callers_may_send_the_same_request():
    assert len(replies(lambda _: [TASK], one_program=False)) > MAX_REQUESTS


STUBBORN = """
import json, urllib.error, urllib.request
messages = [{"role": "user", "content": "Book a table."}]
while True:
    body = json.dumps({"model": "m", "messages": messages}).encode()
    try:
        reply = json.load(urllib.request.urlopen("http://model.test/v1/chat/completions", body))
        messages += [reply["choices"][0]["message"], {"role": "user", "content": "Go on."}]
    except urllib.error.HTTPError:
        pass
"""


def test_a_command_that_ignores_the_refusal_is_ended(project):
    options = RunOptions(offline=True, capture=True, timeout=60, cwd=str(project.root), environment=project.env)
    result = run_recorded([sys.executable, "-c", STUBBORN], options)
    assert not result.timed_out
    assert "went on looping" in result.problems[1]
    assert [each.status for each in stored(project)] == [200] * (MAX_REPEATS + 1) + [400] * (MAX_REPEATS + 1)
