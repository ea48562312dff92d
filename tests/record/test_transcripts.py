import json
import os
import re
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest
import zstandard

from tests.support.recording import chat, everything_stored, record, system, user

RULE, HIDDEN = "Give every depth in metres.", "Ask before you delete any branch."


def transcript(project, name="one", cwd=None, drop=(), sent=RULE, age=0):
    cwd, when = str(cwd or project.root), datetime.fromtimestamp(time.time() - age, UTC).isoformat()
    told = f"<system-reminder>\nContents of {cwd}/CLAUDE.md (project):\n\n{sent}\n</system-reminder>"
    message = {"role": "user", "content": [{"type": "text", "text": told}, {"type": "text", "text": name}]}
    reply = {"id": f"msg_{name}", "role": "assistant", "model": "m", "content": [{"type": "text", "text": "Hello."}]}
    rows = [
        {"type": "user", "uuid": "u", "cwd": cwd, "message": {"role": "user", "content": name}},
        {"type": "api-request-shape", "shapeHash": "s", "shape": {"system": "Help.", "tools": [{"name": "Read"}]}},
        {"type": "api-request-blob", "hash": "b", "message": message},
        {"type": "api-request", "id": "r", "shapeHash": "s", "tail": ["b"], "params": {"model": "m"}},
        {"type": "assistant", "uuid": "a", "parentUuid": "u", "requestRef": "r", "message": reply},
    ]
    lines = (
        json.dumps({**row, "sessionId": name, "timestamp": when}) + "\n" for row in rows if row["type"] not in drop
    )
    return project.write(f"~/.claude/projects/{re.sub('[^A-Za-z0-9]', '-', cwd)}/{name}.jsonl", "".join(lines))


@pytest.fixture(autouse=True)
def files(project):
    project.write("CLAUDE.md", f"{RULE}\n<!-- {HIDDEN} -->\n")
    project.track()


def test_a_report_reads_it_once_says_so_and_leaves_it_alone(project):
    path = transcript(project)
    before = path.read_bytes(), path.stat().st_mtime_ns
    done = project.promptwire("why", HIDDEN)
    assert "stripped" in done.stdout and "read 1 request from the transcripts of claude-code" in done.stderr
    assert project.promptwire("why", RULE).stderr == ""
    assert [row["via"] for row in project.ask("log")["requests"]] == ["transcript"]
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before


@pytest.mark.parametrize("drop", [["api-request-blob"], ["api-request-shape"], ["api-request", "api-request-blob"]])
def test_a_log_that_lacks_a_part_never_says_lost(project, drop):
    transcript(project, drop=drop)
    assert project.ask("why", HIDDEN)["verdict"] == "unknown"


def test_a_line_that_is_being_written_is_no_damage_and_a_broken_one_is(project):
    path = transcript(project)
    whole = path.read_text()
    path.write_text(whole + '{"type": "api-req')
    assert project.ask("why", HIDDEN)["verdict"] == "lost"
    path = transcript(project, "two")
    path.write_text(path.read_text().replace("\n", "\n{broken\n", 1))
    assert project.ask("why", HIDDEN)["verdict"] == "unknown"


def test_only_this_projects_are_read(project):
    for other in (project.home / "project-two", project.root / "nested"):
        (other / ".git").mkdir(parents=True)
        transcript(project, cwd=other)
    assert project.promptwire("log").returncode == 2


def test_the_latest_conversation_is_the_default_though_an_older_one_was_read_later(project):
    old = transcript(project, "old", age=9_000)
    os.utime(old, (time.time() - 9_000,) * 2)
    transcript(project, "new")
    assert project.ask("why", RULE)["request"] == 1
    assert [row["question"] for row in project.ask("log")["requests"]] == ["new", "old"]
    assert project.ask("why", RULE)["request"] == 1


@pytest.mark.parametrize("read_first", [False, True])
def test_a_coding_agent_is_never_mixed_into_another_programs_figures(project, read_first):
    transcript(project)
    if read_first:
        project.ask("log")
    record(project, chat(system("You answer the phone."), user("Hello?")))
    done = project.promptwire("log", "--json")
    assert [row["via"] for row in json.loads(done.stdout)["requests"]] == ["proxy"]
    assert "import --transcripts" in done.stderr
    project.ask("import", "--transcripts")
    assert len(project.ask("log")["requests"]) == 2


def test_a_key_in_a_transcript_is_masked(project):
    transcript(project, sent="Use the key sk-ant-api03-" + "Zq7" * 20)
    project.ask("log")
    assert b"Zq7Zq7" not in everything_stored(project)


def test_openclaws_log_shows_a_skill_that_was_read_and_never_says_lost(project):
    body = "Use the rule of twelfths between two tides."
    project.write("skills/tides/SKILL.md", f"---\nname: tides\ndescription: Works out tides.\n---\n{body}\n")
    project.write("AGENTS.md", RULE + "\n")
    project.track()
    replied = {"role": "assistant", "usage": {"input": 9}, "__openclaw": {"runId": "r"}}
    messages = [
        {"role": "user", "content": "How deep?"},
        {**replied, "content": [{"type": "toolCall", "id": "c", "name": "read", "arguments": {}}]},
        {"role": "toolResult", "toolCallId": "c", "content": [{"type": "text", "text": body}]},
        {**replied, "content": [{"type": "text", "text": "Four metres."}]},
    ]
    events = [{"type": "session", "cwd": str(project.root)}, *({"message": message} for message in messages)]
    cut = {"name": "AGENTS.md", "truncated": True, "rawChars": 27_000, "injectedChars": 20_000}
    path = project.write("~/.openclaw/agents/main/agent/openclaw-agent.sqlite", "")
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("""CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd);
            CREATE TABLE session_windows (session_id, session_key, transcript_updated_at);
            CREATE TABLE session_nodes (current_session_id, entry_json);
            CREATE TABLE trajectory_runtime_events (session_id, seq, run_id, event_json)""")
        database.execute("INSERT INTO session_windows VALUES ('s', 'agent:main:main', ?)", [time.time() * 1000])
        report = {"systemPromptReport": {"injectedWorkspaceFiles": [cut]}}
        database.execute("INSERT INTO session_nodes VALUES ('s', ?)", [json.dumps(report)])
        for at, event in enumerate(events):
            packed = json.dumps({**event, "id": f"e{at}", "parentId": f"e{at - 1}"})
            forms = (None, zstandard.compress(packed.encode())) if at == 3 else (packed, None)
            database.execute("INSERT INTO transcript_events VALUES ('s', ?, ?, ?)", [at, *forms])
    assert project.ask("why", body)["verdict"] == "sent"
    answer = project.ask("why", RULE)
    assert answer["verdict"] == "unknown"
    assert "only 20,000 of the 27,000 characters of AGENTS.md" in " ".join(answer["evidence"])
