import json
import sqlite3
import sys
import time
from contextlib import closing

from promptwire.reports.coverage.measure import coverage
from promptwire.sources.disk import Disk
from promptwire.store.store import Store
from tests.support.recording import called, chat, record, returned, said, system, user

DEPTH = "Give every depth in metres below the keel."
WIND = "Give the wind in knots, and say where it is from."
TIDE = "Mention the next high water when asked about anchoring."


def measure(project, **options):
    with Store.open(project.store) as store:
        return coverage(store, today=Disk(str(project.cwd), project.env), **options)


def shares(report, name="prompt.md"):
    (file,) = [file for file in report.files if file.path.endswith(name)]
    return {line.line: (line.sent, line.of) for line in file.lines}


def ask(*rules, **fields):
    return chat(system("\n".join(rules)), user("depth?"), **fields)


def test_a_line_counts_from_when_it_was_written_wherever_it_moves(project):
    project.write("prompt.md", f"{DEPTH}\n")
    record(project, ask(DEPTH), ask(DEPTH))
    project.write("prompt.md", f"{WIND}\n\n{DEPTH}\n")
    record(project, ask(WIND, DEPTH))
    assert shares(measure(project)) == {1: (1, 1), 3: (3, 3)}
    project.write("prompt.md", f"{TIDE}\r\n{WIND}\r\n{DEPTH}\r\n".encode("utf-16"))
    assert shares(measure(project)) == {1: (0, 0), 2: (1, 1), 3: (3, 3)}


def test_a_line_that_was_cut_or_says_something_else_was_not_held(project):
    limit = "Never anchor in less than 4 metres of water at low tide."
    project.write("prompt.md", f"{DEPTH}\n{limit}\n")
    padding = "\n".join(f"The harness says thing number {number} here." for number in range(80))
    sent = limit, limit.replace("4", "5"), limit[:40], limit
    record(project, *(ask(f"Now: 12:00:{at}7", padding, DEPTH, line) for at, line in enumerate(sent)))
    assert shares(measure(project)) == {1: (4, 4), 2: (2, 4)}


def test_an_import_does_not_count_against_a_line_that_git_shows_came_later(project):
    project.call("git", "init", "-q")
    for text, date in ((f"{DEPTH}\n{TIDE}\n", 1_000_000_000), (f"{DEPTH}\n{TIDE}\n{WIND}\n", 1_200_000_000)):
        project.write("prompt.md", text)
        project.env["GIT_COMMITTER_DATE"] = f"{date} +0000"
        project.call("git", "add", ".")
        project.call("git", "commit", "-qm", "edit")
    record(project, ask(DEPTH, time=1.1e9), ask(DEPTH, WIND, time=1.3e9), ask(DEPTH, time=1.4e9), imported=True)
    report = measure(project)
    assert shares(report) == {1: (3, 3), 2: (0, 3), 3: (1, 2)}
    assert "changed after" in report.notes[0]


def test_an_incomplete_record_proves_no_absence(project):
    project.write("prompt.md", f"{DEPTH}\n{WIND}\n")
    record(project, ask(DEPTH, WIND), ask(DEPTH, gaps=("its content was cut",)))
    assert shares(measure(project)) == {1: (2, 2), 2: (1, 1)}


def test_side_calls_and_old_requests_can_be_left_out(project):
    project.write("prompt.md", DEPTH)
    record(project, ask(DEPTH, time=5.0), ask("Write a title for this conversation."), ask(DEPTH))
    choices = {}, {"side_calls": True}, {"since": time.time() - 60}
    assert [shares(measure(project, **options))[1] for options in choices] == [(2, 2), (2, 3), (1, 1)]


def test_groups_show_who_went_without(project):
    project.write("prompt.md", f"{DEPTH}\n{WIND}\n")
    record(project, ask(DEPTH, WIND, body={"user": "ada"}), ask(DEPTH, headers={"x-promptwire-user": "bo"}), ask(DEPTH))
    groups = measure(project, by="user").groups
    assert {group.name: shares(group) for group in groups} == {
        "ada": {2: (1, 1)},
        "bo": {2: (0, 1)},
        "(none)": {2: (0, 1)},
    }


def test_skills_that_never_fired_and_tools_never_called(project):
    for name, body in (("tides", TIDE), ("wind", WIND)):
        project.write(
            f"skills/{name}/SKILL.md",
            f"---\nname: {name}\ndescription: Use for all questions on {name}.\n---\n{body}\n",
        )
    opening = system("- tides: Use for all questions on tides.\n- wind: Use for all questions on wind."), user("tide?")
    loaded = *opening, called("load"), returned(TIDE)
    tools = ["load", "sounder", "horn"]
    record(project, chat(*opening, tools=tools), chat(*loaded, tools=tools, reply=called("sounder", "call_2")))
    report = measure(project)
    assert ([skill.name for skill in report.skills_never_fired], report.tools_never_called) == (["wind"], ["horn"])
    assert shares(report, "tides/SKILL.md") == {3: (2, 2), 5: (1, 2)}
    assert report.files[1].lines[-1].cause == "not-triggered"


def test_later_runs_open_only_what_is_new_and_agree_with_a_rebuild(project, monkeypatch):
    project.write("prompt.md", f"{DEPTH}\n{WIND}\n")
    history, sent = [], []
    for turn in range(30):
        history.append(user(f"question {turn}"))
        sent.append(chat(system(f"{DEPTH}\n{WIND}"), *history))
        history.append(said(f"answer {turn}"))
    opened, exchange = set(), Store.exchange
    monkeypatch.setattr(Store, "exchange", lambda store, at: opened.add(at) or exchange(store, at))
    for batch in (sent[:20], sent[20:], []):
        record(project, *batch)
        incremental = measure(project)
    assert opened == {20, 30}
    with closing(sqlite3.connect(project.store / "store.sqlite3")) as connection, connection:
        connection.execute("UPDATE derived SET value = x'00'")
    assert measure(project) == incremental
    assert shares(incremental) == {1: (30, 30), 2: (30, 30)}


FOUR_PEOPLE = """
import json, os, urllib.request
import promptwire as pw

for person, facts in json.load(open("facts.json")).items():
    known = [pw.Fact(text, pinned=True) for text in facts["pinned"]] + [pw.Fact(facts["fresh"])]
    prompt = pw.Prompt(pw.file("prompt.md"), pw.memory(known, max_chars=150, owner=person, fresh_share=0))
    for question in ("hello", "what is new?"):
        body = {"model": "small", "messages": prompt.render().messages([{"role": "user", "content": question}])}
        urllib.request.urlopen("http://models.example.com/v1/chat/completions", json.dumps(body).encode()).read()
"""


def test_four_people_by_user_shows_who_got_no_fresh_facts(project):
    def facts(person, pinned):
        old = [f"{person} keeps boat number {number} at the north quay of the old harbour." for number in range(pinned)]
        return {"pinned": old, "fresh": f"{person} has just moved to a berth on the river."}

    people = {"Ada": facts("Ada", 1), **{person: facts(person, 2) for person in ("Bo", "Cy", "Di")}}
    project.write("facts.json", json.dumps(people, indent=1))
    project.write("prompt.md", DEPTH)
    project.write("agent.py", FOUR_PEOPLE)
    done = project.promptwire("run", "--offline", "--", sys.executable, "agent.py")
    assert done.returncode == 0, done.stderr
    groups = {group["name"]: group for group in project.ask("coverage", "--by", "user")["groups"]}
    assert {name: [loss["text"] for loss in group["losses"]] for name, group in groups.items()} == {
        "Ada": [],
        **{person: [people[person]["fresh"]] for person in ("Bo", "Cy", "Di")},
    }

    def fate(group, owner):
        lines = [line for file in groups[group]["files"] for line in file["lines"]]
        return next((line["sent"], line["cut"]) for line in lines if people[owner]["fresh"] in line["text"])

    assert [fate("Ada", "Ada"), fate("Bo", "Bo"), fate("Ada", "Bo"), fate("Bo", "Ada")] == [
        (2, 0),
        (0, 2),
        (0, 0),
        (0, 0),
    ]
    assert "starved in 2 of 2  Bo has just moved" in project.promptwire("coverage", "--by", "user").stdout


def test_a_url_in_code_is_no_prompt_line(project):
    project.write("agent.py", f'URL = "https://api.example.com/v1/chat/completions"\nA = "{DEPTH}"\nB = "{WIND}"\n')
    record(project, ask(DEPTH))
    assert shares(measure(project), "agent.py") == {2: (1, 1), 3: (0, 1)}


def test_a_line_written_twice_and_sent_once_is_held_in_both_places(project):
    project.write("prompt.md", f"# Day\n{DEPTH}\n{WIND}\n# Night\n{TIDE}\n- {WIND}\n")
    record(project, ask("# Day", DEPTH, WIND))
    sent = {line: project.ask("why", f"prompt.md:{line}")["verdict"] == "sent" for line in range(1, 7)}
    assert sent == {1: True, 2: True, 3: True, 4: False, 5: False, 6: True}
    assert shares(measure(project)) == {line: (int(held), 1) for line, held in sent.items()}


def test_a_line_that_is_cut_whenever_its_skill_fires_is_blamed_on_the_cut(project):
    header = "---\nname: tides\ndescription: Use for all questions on tides.\n---\n"
    project.write("skills/tides/SKILL.md", f"{header}{TIDE}\n{DEPTH}\n{WIND}\n")
    project.write("old/tides/SKILL.md", f"{header}Read the tides off the paper almanac.\n")
    opening = system("- tides: Use for all questions on tides."), user("tide?")
    loaded = chat(*opening, called("load"), returned(f"{TIDE}\n{DEPTH}\n[... truncated]"))
    record(project, chat(*opening), chat(*opening), chat(*opening), loaded)
    report = measure(project)
    assert [line.cause for line in report.files[1].lines] == [None, "not-triggered", "not-triggered", "truncated"]
    assert (report.files[1].cause, report.skills_never_fired) == ("truncated", [])


def test_lcov_overwrites_only_lcov(project):
    prompt = project.write("prompt.txt", f"{DEPTH}\n{WIND}\n")
    record(project, ask(DEPTH))
    assert [project.promptwire("coverage", "--lcov", "lcov.info").returncode for _ in range(2)] == [0, 0]
    assert f"SF:{prompt}\nDA:1,1\nDA:2,0\n" in project.path("lcov.info").read_text()
    assert "would overwrite" in project.promptwire("coverage", "--lcov", "prompt.txt").stderr
    assert prompt.read_text() == f"{DEPTH}\n{WIND}\n"
