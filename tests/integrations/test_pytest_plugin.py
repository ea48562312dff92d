"""The fixture, as a user's own test suite meets it."""

AGENT = """
import json, os, urllib.request

_opener = None  # made once and kept, as frameworks keep their HTTP client

def answer(question):
    global _opener
    _opener = _opener or urllib.request.build_opener()
    messages = [{"role": "system", "content": open("system.md").read()[:58]}, {"role": "user", "content": question}]
    body = json.dumps({"model": "m", "messages": messages}).encode()
    reply = json.load(_opener.open("https://api.openai.com/v1/chat/completions", body))
    return reply["choices"][0]["message"]["content"]
"""
SUITE = """
import os
import pytest
from agent import answer

@pytest.mark.promptwire(script=["We open at nine."])
def test_passes(promptwire):
    assert os.environ["OPENAI_API_KEY"] != "the-users-own"
    assert answer("When?") == "We open at nine."
    promptwire.assert_sent("You answer the phone")
    promptwire.assert_sent(file="system.md", line=1)
    promptwire.assert_not_sent("Never quote a price")
    [request] = promptwire.requests
    assert request.messages[-1] == ("user", "When?")

def test_lost(promptwire):
    answer("How much?")
    promptwire.assert_sent("Never quote a price")

def test_present(promptwire):
    answer("First?"), answer("Second?")
    promptwire.assert_not_sent("Second?", request=1)
    promptwire.assert_not_sent("Second?")

def test_no_request(promptwire):
    promptwire.assert_not_sent("Never quote a price")

def test_the_environment_is_restored():
    assert os.environ["OPENAI_API_KEY"] == "the-users-own" and "HTTPS_PROXY" not in os.environ
"""


def test_assertions_fail_with_the_explanation(project):
    project.write(
        "system.md", "You answer the phone at Fern Dental.\nOffer the next free appointment.\nNever quote a price.\n"
    )
    project.write("agent.py", AGENT)
    project.write("test_agent.py", SUITE)
    project.env["OPENAI_API_KEY"] = "the-users-own"
    output = project.call("python", "-m", "pytest", "--strict-markers", "--tb=short").stdout
    assert "3 failed, 2 passed" in output, output
    for expected in (
        "not sent in request 1",
        "truncated",
        "system.md:3",
        "Error: sent in request 2",
        "no model request was made",
    ):
        assert expected in output, output


def test_a_suite_that_does_not_use_it_loads_next_to_nothing(project):
    project.write("test_other.py", "import sys\ndef test(): print(sorted(m for m in sys.modules if 'promptwire' in m))")
    output = project.call("python", "-m", "pytest", "-s").stdout
    assert (
        "['promptwire', 'promptwire.integrations', 'promptwire.integrations.pytest_plugin',"
        " 'promptwire.text']" in output
    )
