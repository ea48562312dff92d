import http.client
import json
import shutil
import signal
import subprocess
import threading
from urllib.parse import urlencode, urlsplit

import pytest

from promptwire.store.store import Store
from promptwire.viewer.live import TIMELINE_COLUMNS, Live
from promptwire.viewer.server import Server
from tests.support.recording import chat, record, response, said, system, user

LINES = ["Give every depth in metres, never in feet.", "Name a harbour of refuge for each leg."]
SOUL = "\n".join(LINES)


def get(port, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request("GET", path, headers=headers)
    reply = connection.getresponse()
    body = reply.read()
    connection.close()
    return reply, body


@pytest.fixture
def server(project, monkeypatch):
    project.write("prompts/soul.md", SOUL + "\n")
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("HOME", str(project.home))
    with Server(Live(lambda: Store.open(project.store))) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        server.port = server.server_address[1]
        server.ask = lambda name, **query: json.loads(
            get(server.port, f"/{server.token}/api/{name}?{urlencode(query)}")[1]
        )
        yield server
        server.shutdown()


def test_only_the_holder_of_the_address_is_answered(server):
    page = f"/{server.token}/"
    assert server.server_address[0] == "127.0.0.1"
    for path, headers, status in [
        (page, {}, 200),
        (page, {"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        (page[:-1], {}, 302),
        ("/", {}, 403),
        ("/api/status", {}, 403),
        (f"/{server.token[:-1]}/api/status", {}, 403),
        (page, {"Host": f"rebound.example:{server.port}"}, 403),
        (page, {"Host": "127.0.0.1.example"}, 403),
        (page, {"Origin": "http://127.0.0.1:1"}, 403),
        (page, {"Origin": "null"}, 403),
        (f"{page}../server.py", {}, 404),
        (f"{page}status", {}, 404),
    ]:
        reply, _ = get(server.port, path, **headers)
        assert reply.status == status, (path, headers)
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]


def test_only_recorded_sources_are_served_and_as_they_were(project, server):
    outside = project.write("~/private.md", "The combination is nine, four, one.\n")
    record(project, chat(system(SOUL), user("Deep?")))
    soul = project.write("prompts/soul.md", "Rewritten since.\n")
    server.ask("status")
    assert server.ask("file", id=1, path=soul)["text"] == SOUL + "\n"
    for path in (outside, project.root / ".." / "private.md", ""):
        assert "not among the sources" in server.ask("file", id=1, path=path)["problem"]
    assert "combination" not in json.dumps(server.ask("why", id=1, text=f"{outside}:1"))
    assert server.ask("why", id=1, text="soul.md")["verdict"] == "sent"


def test_it_sees_a_store_that_is_made_later_and_survives_bad_questions(project, server):
    assert server.ask("status")["latest"] is None
    assert not project.store.exists()
    record(project, chat(system(SOUL + " \ud83d"), user("Deep?")))
    assert server.ask("status")["latest"] == 1
    assert server.ask("request", id=1)["blocks"][0]["text"].startswith(SOUL)
    for name in ("request", "file", "diff", "assembly", "timeline", "why"):
        for request_id in ("7", "x", "9" * 30):
            assert server.ask(name, id=request_id)["fix"]
    assert "no text" in server.ask("why", id=1, text=" ")["problem"]


def test_the_timeline_shows_cuts_and_holes(project, server):
    talk = [user("One?"), said("Yes."), user("Two?"), said("No."), user("Three?")]
    prompts = [SOUL, LINES[0], "Something else entirely."]
    record(project, *(chat(system(prompt), *talk[: 2 * turn + 1]) for turn, prompt in enumerate(prompts)))
    record(project, chat(system("Another caller."), user("Hello?")), response("And?", "r2", "So.", previous="lost"))
    server.ask("status")
    rows = [(row["line"], row["cells"]) for row in server.ask("timeline", id=1)["rows"]]
    assert rows == [
        (None, ["whole", "cut", "gone", "absent", "unknown"]),
        (2, ["whole", "gone", "gone", "absent", "unknown"]),
    ]


def test_listed_skills_share_a_row_and_an_unsent_file_has_one(project, server):
    topics = ["tides", "weather", "engines", "anchoring", "provisions", "radio"]
    listing = [f"Answers what the crew asks about {topic}, and cites the {topic} handbook." for topic in topics]
    for topic, description in zip(topics, listing, strict=True):
        project.write(f"skills/{topic}/SKILL.md", f"---\ndescription: {description}\n---\nOpen the book of {topic}.\n")
    record(project, chat(system("\n".join(listing)), user("Deep?")))
    server.ask("status")
    rows = [(row["label"], row["cells"]) for row in server.ask("timeline", id=1)["rows"]]
    assert rows == [("description, and 5 more", ["whole"]), ("", ["absent"])]
    assert [file["state"] for file in server.ask("request", id=1)["files"]] == ["listed"] * 6 + ["absent"]


def test_every_request_of_a_long_store_is_on_a_page_of_the_timeline(project, server):
    record(project, *(chat(system(SOUL), user(f"Question {number}?")) for number in range(2 * TIMELINE_COLUMNS + 9)))
    seen, request_id = set(), server.ask("status")["latest"]
    while request_id:
        page = server.ask("timeline", id=request_id)
        ids = [each["id"] for each in page["requests"]]
        assert request_id in ids
        assert page["later"] is None or page["later"] > ids[-1]
        seen, request_id = seen | set(ids), page["earlier"]
    assert len(seen) == 2 * TIMELINE_COLUMNS + 9
    assert [each["id"] for each in server.ask("requests", search="question 77")["records"]] == [78]


@pytest.mark.parametrize("asked", [False, True])
def test_the_command_prints_its_address_and_opens_a_browser_only_when_asked(project, asked):
    browser = project.write("~/browser", '#!/bin/sh\necho "opened $1"\n')
    browser.chmod(0o700)
    options = {"cwd": project.cwd, "env": project.env | {"BROWSER": str(browser)}, "stdout": subprocess.PIPE}
    with subprocess.Popen(["promptwire", "view", "--json", *["--open"] * asked], text=True, **options) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            assert not asked or process.stdout.readline() == f"opened {url}\n"
            assert get(urlsplit(url).port, urlsplit(url).path)[0].status == 200
            taken = project.promptwire("view", "--port", urlsplit(url).port)
            assert (taken.returncode, "cannot listen on port" in taken.stderr) == (2, True)
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.stdout.read() == ""


def test_ask_reads_a_name_and_its_lines_as_the_request_had_them(project, server):
    record(project, chat(system(LINES[0]), user("Deep?")))
    project.write("prompts/soul.md", f"A new first line, written since.\n{SOUL}\n")
    server.ask("status")
    expected = {"prompts\\soul.md:1": "sent", "soul.md:2": "lost", "soul.md:1-2": "partial", "soul.md#L1": "sent"}
    assert {text: server.ask("why", id=1, text=text)["verdict"] for text in expected} == expected
    assert "there is no file notes.md" in server.ask("why", id=1, text="notes.md")["problem"]


def test_later_reaches_every_request(project, server):
    count = 2 * TIMELINE_COLUMNS + 20
    record(project, *(chat(system(SOUL), user(f"Question {number}?")) for number in range(count)))
    server.ask("status")
    seen, request = set(), 1
    while request:
        view = server.ask("timeline", id=request)
        seen |= {column["id"] for column in view["requests"]}
        request = view["later"]
    assert seen == set(range(1, count + 1))


def test_a_deleted_store_is_a_new_edition(project, server):
    record(project, chat(system(SOUL), user("Deep?")))
    first = server.ask("status")
    assert server.ask("request", id=1)["blocks"][0]["text"] == SOUL
    shutil.rmtree(project.store)
    record(project, chat(system(LINES[1]), user("Far?")))
    assert server.ask("status")["edition"] != first["edition"]
    assert server.ask("request", id=1)["blocks"][0]["text"] == LINES[1]


def test_a_deleted_line_leads_to_the_request_that_had_it(project, server):
    record(project, chat(system(SOUL), user("Deep?")))
    project.write("prompts/soul.md", LINES[1] + "\n")
    record(project, chat(system(LINES[1]), user("Deep?")))
    server.ask("status")
    (change,) = server.ask("diff", id=2, **{"from": 1})["diff"]["changes"]
    assert (change["kind"], change["line"], change["lines_in"]) == ("left", 1, 1)


def test_views_count_the_same_tokens(project, server):
    record(project, chat(system(SOUL + "\nAnd a line from nowhere."), user("Deep?")))
    server.ask("status")
    request = server.ask("request", id=1)
    by_span = sum(span["tokens"] for block in request["blocks"] for span in block["spans"])
    blamed = json.loads(project.promptwire("blame", "--all", "--json").stdout)["spans"]
    assert sum(each["tokens"] for each in request["sources"]) == by_span == sum(span["tokens"] for span in blamed)
