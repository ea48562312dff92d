import json

from promptwire.model.request import Exchange
from promptwire.store.store import Store
from tests.support.recording import chat, record, response, said, system, user

RULE = "Give every depth in metres below the keel."


def exchanges(project):
    with Store.open(project.store) as store:
        return [store.exchange(each.id) for each in store.records()]


def test_import_reads_an_export_back_whole(project):
    def odd(body, **fields):
        return Exchange(9.25, "POST", "api.example.com", "/v1/chat/completions", {"accept": "*/*"}, body, **fields)

    record(
        project,
        chat(system(RULE), user("چقدر عمیق؟ \u2028"), reply="Four.", time=1_700_000_000.5, stand_in=True),
        response("one", "resp_1", "ONE", time=2.0),
        response("two", "resp_2", "TWO", "resp_1", time=3.0),
        odd(b'{\r\n "messages": [{"role": "user", "content": "\\ud800"}]\r\n}\n', failure="the stream was reset"),
        odd(b'{"messages": [{"role": "user", "content": "caf\xe9"}]}', status=200, reply_body=b"\x00\xff"),
        odd(b'{"messages": [{"role": "user", "content": "cut"}]}', gaps=("its content was hidden",), status=429),
    )
    before, listed = exchanges(project), project.ask("log")["requests"]
    assert project.ask("export", "-o", "all.jsonl") == {"requests": 6, "rows": 6, "damaged": []}
    project.env["PROMPTWIRE_STORE"] = str(project.store.with_name("second"))
    project.store = project.store.with_name("second")
    assert project.promptwire("import", "all.jsonl").returncode == 0
    assert exchanges(project) == before
    assert [each["conversation"] for each in project.ask("log")["requests"]] == [
        each["conversation"] for each in listed
    ]


def test_span_rows_agree_with_blame(project):
    project.write("prompt.md", f"# Rules\n\n{RULE}\n")
    opening = system(f"You are on a boat.\n{RULE}"), user("depth?")
    record(project, chat(*opening), chat(*opening, said("Four."), user("thanks")))
    lines = project.promptwire("export", "--spans", "--text", "--request", "2").stdout.splitlines()
    rows, spans = [json.loads(line) for line in lines], project.ask("blame", "2")["spans"]
    fields = ("block", "role", "start", "end", "tokens", "origin", "path", "line", "end_line")
    assert [[row[name] for name in fields] for row in rows] == [[span[name] for name in fields] for span in spans]
    assert [(row["request"], row["line"], row["text"]) for row in rows if row["path"]] == [(2, 3, RULE)]
