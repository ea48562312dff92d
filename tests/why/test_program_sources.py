"""A program's prompt may come from a package, a database, a file elsewhere, or one branch of its code."""

import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from promptwire.record.snapshots.outside import LEAST_SHARE, MAX_LISTED_ROWS
from promptwire.why.causes.not_triggered import NEIGHBOUR_LINES
from tests.support.asking import ask, place
from tests.support.proxies import eventually, stored
from tests.support.recording import chat, everything_stored, record, system, user

ROLE = "You answer the phone for a ferry company."
SENT, UNSENT = "Greet regular passengers by their first name.", "Offer a refund when a crossing is cancelled."
POST = """
import json, os, urllib.request
def send(prompt, url="https://api.openai.com"):
    body = json.dumps({"model": "m", "messages": [{"role": "system", "content": prompt}]}).encode()
    urllib.request.urlopen(urllib.request.Request(url + "/v1/chat/completions", body)).read()
"""


def run(project, code):
    project.write("app.py", POST + code)
    assert project.promptwire("run", "--offline", "--", "python", "app.py").returncode == 0


def told(project, text):
    verdict = project.ask("why", text)
    return verdict["verdict"], verdict["channel"], verdict["source"]["path"].removeprefix(f"{project.root}/")


def test_an_installed_package(project):
    site = "~/lib/site-packages"
    sent = project.write(f"{site}/desk/__init__.py", f"ROLE = {ROLE!r}\n")
    unsent = project.write(f"{site}/desk/refunds.py", f"RULE = {UNSENT!r}\n")
    project.env["PYTHONPATH"] = str(project.path(site))
    run(project, "import desk\nsend(desk.ROLE)")
    assert told(project, ROLE) == ("sent", "package", str(sent))
    assert told(project, UNSENT) == ("lost", "package", str(unsent))


def test_a_file_outside_the_project_that_the_code_names(project):
    shared = project.write("~/shared/tone.md", ROLE)
    project.write("~/shared/other.md", UNSENT)
    run(project, "send(open(os.path.expanduser('~/shared/tone.md')).read())")
    assert told(project, ROLE) == ("sent", "file", str(shared))
    assert UNSENT.encode() not in everything_stored(project)


@pytest.mark.parametrize("rows", [MAX_LISTED_ROWS, MAX_LISTED_ROWS + 1])
def test_rows_of_a_database(project, rows):
    texts = [SENT, UNSENT, *(f"Filler number {number} of the table." for number in range(rows - 2))]
    with closing(sqlite3.connect(project.path("rules.db"))) as database, database:
        database.execute("CREATE TABLE rules (text)")
        database.executemany("INSERT INTO rules VALUES (?)", zip(texts))
    run(project, "import sqlite3\nsend(sqlite3.connect('rules.db').execute('SELECT text FROM rules').fetchone()[0])")
    assert told(project, SENT) == ("sent", "database", "rules.db#rules.text[rowid=1]")
    assert told(project, UNSENT) == ("lost", "database", "rules.db#rules.text[rowid=2]")
    assert UNSENT.encode() not in everything_stored(project)
    assert (b"rowid=2]" in everything_stored(project)) == (rows <= MAX_LISTED_ROWS)


def test_the_library_names_any_other_store(project):
    layer = f"promptwire.text({SENT[::-1]!r}[::-1], source='crm:rules/12')"
    run(project, f"import promptwire\nsend(promptwire.Prompt({layer}).render().system)")
    assert told(project, SENT) == ("sent", "database", "crm:rules/12")


@pytest.mark.parametrize(("gap", "cause"), [(NEIGHBOUR_LINES - 1, "not-triggered"), (NEIGHBOUR_LINES, "unknown")])
def test_a_branch_that_was_not_taken(project, gap, cause):
    project.write("agent.py", f"parts = [{ROLE!r}]\n" + "\n" * gap + f"if caller.vip:\n    parts.append({UNSENT!r})\n")
    record(project, chat(system(ROLE), user("Hello?")))
    verdict = ask(project, UNSENT)
    assert (verdict.cause, verdict.source) == (cause, place(project, "agent.py", gap + 3))
    assert ("`caller.vip`" in verdict.evidence[0]) == (cause == "not-triggered")


def test_one_proxy_explains_each_repository_by_its_own_files(project):
    options = {"cwd": project.cwd, "env": project.env, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(["promptwire", "proxy", "--offline", "--port", "0"], **options) as proxy:
        try:
            url = re.search(r"http:\S+", proxy.stderr.readline())[0]
            for name in ("north", "south"):
                folder = project.write(f"~/{name}/prompt.md", ROLE).parent
                (folder / ".git").mkdir()
                # It holds the connection for a moment, as a client that waits for a real model does.
                code = (
                    "import http.client, json, sys, time\n"
                    "line = http.client.HTTPConnection(sys.argv[1].split('/')[2])\n"
                    "messages = [{'role': 'system', 'content': open('prompt.md').read()}]\n"
                    "line.request('POST', '/v1/chat/completions', json.dumps({'model': 'm', 'messages': messages}))\n"
                    "line.getresponse().read(); sys.stdin.read()"
                )
                with subprocess.Popen([sys.executable, "-c", code, url], cwd=folder, stdin=subprocess.PIPE):
                    eventually(lambda name=name: len(stored(project)) == 1 + (name == "south"))
        finally:
            proxy.terminate()
    sources = [ask(project, ROLE, request=request).source for request in (1, 2)]
    assert sources == [place(project, f"~/{name}/prompt.md", 1) for name in ("north", "south")]


def test_an_agent_that_moved_to_a_worktree(project):
    project.write("AGENTS.md", ROLE)
    project.track()
    project.call("git", "commit", "-qm", "Start", check=True)
    project.call("git", "worktree", "add", "-q", tree := project.home / "tree", check=True)
    (tree / "AGENTS.md").write_text(SENT)
    exchange = chat(system(f"<cwd>{tree}</cwd>\n{SENT}"), user("Hello?"))
    record(project, exchange, harness_name="codex", command=["codex"])
    assert ask(project, SENT).source == place(project, "~/tree/AGENTS.md", 1)


@pytest.mark.parametrize(("times", "channel"), [(0.8, "package"), (1.2, None)])
def test_one_sentence_in_a_very_large_package_file_is_chance(project, times, channel):
    filler = "#" * int(times * len(ROLE) / LEAST_SHARE)
    project.write("~/lib/site-packages/desk.py", f"ROLE = {ROLE!r}\nRULE = {UNSENT!r}\n{filler}\n")
    project.env["PYTHONPATH"] = str(project.path("~/lib/site-packages"))
    run(project, "import desk\nsend(desk.ROLE)")
    assert ((verdict := ask(project, ROLE)).verdict, verdict.channel) == ("sent", channel)
    if channel:
        (lines,) = (file["lines"] for file in project.ask("coverage")["files"] if file["path"].endswith("desk.py"))
        assert [line["line"] for line in lines] == [1]
