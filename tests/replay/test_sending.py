import time

import pytest
from msgspec.structs import replace

from promptwire.model.errors import PromptwireError
from promptwire.model.history import Record
from promptwire.replay import chance
from promptwire.replay.destination import destination
from tests.support import formats
from tests.support.recording import chat, record, system, user
from tests.support.upstream import Upstream, completion, whole

KEY = "canary-0123456789abcdef"
KEYS = {"OPENAI_API_KEY": KEY, "AZURE_OPENAI_API_KEY": "azure", "ANTHROPIC_API_KEY": "anthropic", "GEMINI_API_KEY": "g"}
NAME = "You assist the crew of the catamaran Kestrel."


def goes_to(host, url=None, imported=False, written=formats.openai_chat, environment=KEYS):
    known = Record(1, 0, "m", None, "c1", "main", "main", 1, host=host, imported=imported)
    return destination(known, formats.exchange(*written("a", "b")), url, None, environment)


def test_the_key_goes_to_its_own_provider():
    assert goes_to("api.openai.com", imported=True).url == "https://api.openai.com/v1/chat/completions"
    assert goes_to("boat.openai.azure.com").headers["api-key"] == "azure"
    assert goes_to("api.anthropic.com", written=formats.anthropic).headers["x-api-key"] == "anthropic"
    with pytest.raises(PromptwireError, match="set GROQ_API_KEY"):
        goes_to("api.groq.com")


@pytest.mark.parametrize(
    "host", ["example.com", "x.openai.azure.com", "api.openai.com:1@example.com", "api.openai.com:8", ""]
)
def test_an_imported_host_never_gets_the_key(host):
    with pytest.raises(PromptwireError, match="--url"):
        goes_to(host, imported=True)


@pytest.mark.parametrize(
    ("written", "typed", "path"),
    [
        (formats.openai_chat, "", "/v1/chat/completions"),
        (formats.openai_chat, "/v1/", "/v1/chat/completions"),
        (formats.openai_chat, "/api/v4", "/api/v4/chat/completions"),
        (formats.openai_chat, "/x/chat/completions?a=b", "/x/chat/completions?a=b"),
        (formats.anthropic, "/anthropic", "/anthropic/v1/messages"),
        (formats.gemini, "", "/v1beta/models/gemini-2.5-flash:generateContent"),
    ],
)
def test_a_base_url_takes_the_rest_of_the_path(written, typed, path):
    assert goes_to("", f"http://localhost:1{typed}", written=written).url == f"http://localhost:1{path}"


def test_the_statistics_match_published_values():
    assert chance.interval(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)
    assert chance.interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert chance.p_value(1, 12, 9, 12) == pytest.approx(0.002759, abs=1e-6)
    assert chance.p_value(3, 4, 1, 4) == pytest.approx(0.4857, abs=1e-4)


@pytest.fixture
def server(project):
    """A model that knows the boat's name when it is told."""
    upstream = Upstream(
        lambda seen: seen.send(whole(completion("Kestrel." if b"Kestrel" in seen.body else "No idea.")))
    )
    sent = chat(system(f"{NAME}\nBe brief."), user("What is she called?"), body={"model": "gpt-4.1"})
    record(project, replace(sent, host=f"127.0.0.1:{upstream.port}"), imported=True)
    project.env["OPENAI_API_KEY"] = KEY
    yield upstream
    upstream.close()


def replay(project, server, *words):
    return project.promptwire("replay", "--remove", NAME, "--expect", "kestrel", "--url", server.url, *words, input="")


def test_a_line_that_matters(project, server):
    done = replay(project, server, "-n", "5", "--yes")
    assert "10 calls to gpt-4.1" in done.stderr
    assert "cost: about $" in done.stderr
    assert "5 of 5  100%   57% to 100%  as recorded" in done.stdout
    assert "unlikely to be chance (p = 0.0079)" in done.stdout
    assert [b"Kestrel" in seen.body for seen in server.seen] == [True, False] * 5
    assert server.seen[0].headers["authorization"] == f"Bearer {KEY}"
    assert "could be chance" in replay(project, server, "-n", "2", "--yes").stdout


def test_nothing_is_sent_without_consent_or_a_typed_url(project, server):
    assert "--yes" in replay(project, server).stderr
    assert replay(project, server, "--dry-run", "--yes").returncode == 0
    assert "--url" in project.promptwire("replay", "--reject", "x", "--yes").stderr
    assert server.seen == []


def test_it_waits_when_told_to(project, server):
    times = []

    def answer(seen):
        times.append(time.monotonic())
        seen.send(whole(completion()) if times[1:] else whole(b"{}", "429 Slow", extra="Retry-After: 0.3\r\n"))

    server.answer = answer
    report = project.ask("replay", "--reject", "Marigold", "--url", server.url, "-n", "1", "--yes")
    assert (report["arms"][0]["passed"], len(times)) == (1, 2)
    assert times[1] - times[0] >= 0.3


def test_a_refusal_stops_it_keeps_the_counts_and_hides_the_key(project, server):
    server.answer = lambda seen: seen.send(
        whole(f"bad {KEY}".encode(), "401 No") if server.seen[2:] else whole(completion())
    )
    done = replay(project, server, "--yes")
    assert (done.returncode, len(server.seen), done.stdout.count("0 of 1")) == (2, 3, 2)
    assert "HTTP 401: bad [removed]; check the key" in done.stderr


def test_a_redirect_is_not_followed(project, server):
    server.answer = lambda seen: seen.send(whole(b"", "302 Moved", extra=f"Location: {server.url}/elsewhere\r\n"))
    assert "redirect" in replay(project, server, "--yes").stderr
    assert len(server.seen) == 1
