import base64
import gzip
import json

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from promptwire.model.request import Exchange
from promptwire.record.importers import documents
from promptwire.store.store import Store
from promptwire.wire.registry import parse_reply, parse_request
from tests.support import formats
from tests.support.damage import damaged, damaged_bytes
from tests.support.project import Project
from tests.support.recording import record

QUESTIONS = ["Où est le récif ?", "Ça va — oui ?"]
RECORDS = [dict(zip(("path", "body"), formats.openai_chat("Be brief.", each), strict=True)) for each in QUESTIONS]
LINES = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in RECORDS)
COMPLETION = {"choices": [{"message": {"content": "Aye."}}]}
SAVED = {
    "bom and crlf": LINES.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": LINES.replace("\n", "\r").encode(),
    "blank lines": f"\n\n{LINES}\n \n".encode(),
    "utf-16": LINES.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": f"\ufeff{LINES}".encode("utf-16-be"),
    "cp1252": LINES.encode("cp1252"),
    "gzip": gzip.compress(LINES.encode()),
    "zstd": zstandard.compress(LINES.encode()),
    "array": json.dumps(RECORDS).encode(),
    "indented array": json.dumps(RECORDS, indent=2).encode(),
    "indented, in a row": "\n".join(json.dumps(each, indent=2) for each in RECORDS).encode(),
    "bare bodies": "\n".join(json.dumps(each["body"]) for each in RECORDS).encode(),
    "bodies as text": "\n".join(json.dumps({**each, "body": json.dumps(each["body"])}) for each in RECORDS).encode(),
}


def entry(url, body, **fields):
    request = {
        "method": "POST",
        "url": url,
        "headers": [{"name": "User-Agent", "value": "a/1"}],
        "postData": {"text": json.dumps(body)},
    }
    content = {"text": base64.b64encode(json.dumps(COMPLETION).encode()).decode(), "encoding": "base64"}
    return {
        "startedDateTime": "2026-03-01T10:00:00.000Z",
        "request": request,
        "response": {"status": 200, "content": content},
        **fields,
    }


CREATE = {"type": "send", "time": 1772359201.5, "data": json.dumps({"type": "response.create", "input": "Hi"})}
ARCHIVE = {
    "log": {
        "entries": [
            entry("https://example.com/analytics", {"page": "the front page"}),
            entry("https://api.openai.com/v1/chat/completions", RECORDS[0]["body"]),
            entry("wss://api.openai.com/v1/responses", None, _webSocketMessages=[CREATE]),
        ]
    }
}


@pytest.mark.parametrize("way", SAVED)
def test_files_as_they_are_saved(read, way):
    exchanges, problems = read(SAVED[way])
    assert ([parse_request(each).blocks[2].text for each in exchanges], problems) == (QUESTIONS, [])


def test_line_endings_do_not_make_a_record_new(read):
    assert len(read(LINES.encode(), SAVED["bom and crlf"], SAVED["utf-16"], SAVED["gzip"])[0]) == 2


@pytest.mark.parametrize("time", [1772359200, 1772359200000, "1772359200000000000", "2026-03-01 11:00:00+01:00"])
def test_times(read, time):
    assert read({**RECORDS[0], "time": time})[0][0].time == 1772359200


@pytest.mark.parametrize("response", [COMPLETION, json.dumps(COMPLETION), {"status": 200, "body": COMPLETION}])
def test_responses(read, response):
    assert parse_reply(read({**RECORDS[0], "response": response})[0][0]).text == "Aye."


def test_a_request_dump(read):
    request = {"method": "POST", "url": "http://localhost:11434/v1/chat/completions", "body": RECORDS[0]["body"]}
    dump = {"timestamp": "2026-03-01T10:00:00.5", "session_id": "s1", "reason": "preflight", "request": request}
    (found,), _ = read(json.dumps(dump, indent=2).encode())
    assert (found.host, found.path, found.headers) == (
        "localhost:11434",
        "/v1/chat/completions",
        {"x-session-id": "s1"},
    )


def test_an_unknown_format_is_kept(read):
    exchanges, _ = read(
        [{"path": "/ask", "body": {"query": "How deep?"}}, {"path": "/v1/metrics", "body": {"a": "b c"}}]
    )
    assert [each.path for each in exchanges] == ["/ask"]


def test_an_archive(read):
    (posted, socket), problems = read(ARCHIVE)
    assert (posted.time, posted.headers, parse_reply(posted).text) == (1772359200, {"user-agent": "a/1"}, "Aye.")
    assert (socket.time, parse_request(socket).blocks[0].text, problems) == (1772359201.5, "Hi", [])


def test_faults_are_placed(read):
    assert read(b'{\n  "body": {\n    "model": "m",,\n  }\n}')[1][0][0] == 3
    assert read([RECORDS[0], 5])[1] == [(1, "entry 2: it is not a JSON object")]
    assert "its method" in read({**RECORDS[0], "method": "POST."})[1][0][1]
    assert read(b"[" * 100_000)[1] == [(1, "it is nested too deeply")]
    assert "not a text file" in read(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(1, 200)))[1][0][1]
    assert "cannot be read" in read(SAVED["gzip"][:-9])[1][-1][1]
    assert "file0" in read(SAVED["zstd"][:4] + b"\xff" * 50)[1][0][1]


def test_a_line_past_the_limit_keeps_those_before_it(read, monkeypatch):
    monkeypatch.setattr(documents, "MAX_DOCUMENT_BYTES", 5000)
    exchanges, problems = read(LINES.encode() + b" " * 6000)
    assert len(exchanges) == 2
    assert "file0:3 is over the limit" in problems[0][1]


def test_an_export_reads_back_whole(project, tmp_path):
    pretty = json.dumps(RECORDS[0]["body"], indent=1).encode()
    sent = [
        Exchange(
            1772359200.25,
            "POST",
            "a.example",
            "/v1/chat/completions",
            {"user-agent": "a/1"},
            pretty,
            200,
            "text/event-stream",
            b"data: {}\n\n",
            True,
        ),
        formats.exchange(
            *formats.bedrock_converse("a", "b"), time=5.0, status=200, reply_body=b"\0\xff", failure="reset"
        ),
        formats.exchange(*formats.gemini("a", "b"), time=6.0, gaps=("hidden",)),
        formats.exchange("/ask", {"query": "depth"}, time=7.0, status=500, reply_body=b'{"a": 1.50}'),
    ]
    record(project, *sent)
    other = Project(tmp_path / "other")
    assert other.promptwire("import", "-", input=project.promptwire("export").stdout).returncode == 0
    with Store.open(other.store) as store:
        assert [store.exchange(each.id) for each in store.records()] == sent


@given(data=st.data())
def test_damaged_files_never_raise(read, data):
    good = [{**RECORDS[0], "time": 5, "headers": {"a": "b"}, "response": {"status": 200, "body_base64": "AA=="}}]
    value = data.draw(damaged(data.draw(st.sampled_from([good, ARCHIVE]))))
    exchanges, problems = read(value, data.draw(damaged_bytes(data.draw(st.sampled_from(list(SAVED.values()))))))
    assert all(isinstance(each.body, bytes) and each.time >= 0 for each in exchanges)
    assert all(message for _, message in problems)


QUESTION = {"model": "m", "messages": [{"role": "user", "content": "How deep?"}]}


def test_whole_lines_before_the_end_of_a_cut_gzip_are_kept(read):
    exchanges, problems = read(gzip.compress((json.dumps(QUESTION) + "\n").encode() * 3)[:-8])
    assert len(exchanges) == 3
    assert "cannot be read" in problems[0][1]


def test_an_archive_with_no_times_is_read_once(read):
    request = {"method": "POST", "url": "http://localhost/v1/messages", "postData": {"text": json.dumps(QUESTION)}}
    archive = {"log": {"entries": [{"request": request}]}}
    exchanges, problems = read(archive, archive)
    assert (len(exchanges), problems) == (1, [])


def test_a_bare_embedding_is_no_model_call(read):
    assert read({"model": "text-embedding-3-small", "input": "How deep is it?"}) == ([], [])
