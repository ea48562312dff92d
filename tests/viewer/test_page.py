import re

import pytest
from msgspec import defstruct

from promptwire.store.store import Store
from promptwire.viewer.page import export_html
from promptwire.viewer.redaction import Redaction
from tests.support.recording import called, chat, record, returned, said, system, user

SOUL = "Give every depth in metres, never in feet."
QUESTION = "Where did Aunt Zelda hide the spare keys?"
PRIVATE = ["Zelda", "drawer.md", "flowerpot", "Try the porch", "caller-77", "A last reply"]


def exported(project, ids=None, **options):
    with Store.open(project.store) as store:
        return export_html(store, [each for each in store.records() if not ids or each.id in ids], **options)


@pytest.fixture
def talk(project):
    project.write("prompts/soul.md", SOUL + "\n")
    project.write("notes.md", note := "They are under the third flowerpot from the left.")
    turns = [user(QUESTION), called("read", path="drawer.md"), returned(note), said("Try the porch."), user("Thanks")]
    record(
        project,
        chat(system(SOUL), turns[0], tools=["read"], body={"user": "caller-77"}),
        chat(system(f"{SOUL}\nThe caller asked: {QUESTION}"), *turns, tools=["read"], reply="A last reply."),
        chat(system(SOUL), user("Edited since."), *turns[1:], tools=["read"]),
    )
    return project


def test_it_says_what_it_holds_and_can_leave_the_conversation_out(talk):
    whole, bare = exported(talk), exported(talk, conversation=False)
    assert [words for words in PRIVATE if words not in whole.html] == []
    assert [words for words in PRIVATE if words in bare.html] == []
    assert SOUL in bare.html
    assert "are left out" in bare.html[:1500]
    assert all(sentence in whole.html[:1500] for sentence in whole.contents)


def test_it_holds_nothing_of_requests_that_were_not_chosen(talk):
    assert "Zelda" not in exported(talk, ids=[3]).html


def test_keys_are_masked_and_markup_stays_data(project):
    key, password = "sk-" + "aB3dE6gH9" * 5, "hunter2Hunter2x9"
    attack = "</script><script>alert(1)</script><!-- ![x](http://127.0.0.1/x) \ud83d"
    first = [user(f"Use {key} and {password} {attack}")]
    record(project, chat(*first), chat(*first, said("Yes."), user(f'I mean password = "{password}"')))
    html = exported(project).html
    assert key[:20] not in html
    assert password not in html
    assert len(re.findall("<script", html)) == 2
    assert not re.search(r'(?:src|href)="(?!data:)', html.encode().decode())


def test_a_long_conversation_is_stored_once(project):
    prompt = "\n".join(f"Rule {number}: keep channel {number * 7919} clear." for number in range(500))
    history, exchanges = [], []
    for turn in range(30):
        history += [user(f"Question {turn} " * 40), said(f"Answer {turn} " * 40)]
        exchanges.append(chat(system(f"The time is {turn}.\n{prompt}"), *history[:-1]))
    record(project, *exchanges)
    growth = len(exported(project).html) - len(exported(project, ids=[30]).html)
    assert growth < sum(len(exchange.body) for exchange in exchanges) / 6


def test_without_the_conversation_only_instructions_stay(project):
    question = (
        "Please list " + "every single mooring along the coast, " * 5 + "then find canary-tail of my long question"
    )
    project.write("app.py", f'SOUL = "{SOUL}"\nQUESTIONS = ["{question}"]\nOTHER = "canary-unasked is never sent"\n')
    project.write("clients/canary-merger.md", plan := "The canary-plan is to buy the boatyard next spring.")
    first = [user(question), called("read", path="clients/canary-merger.md"), returned(plan)]
    later = [said("I found a canary-reply in it."), system("Calendar: canary-hook at noon."), user("canary-short?")]
    opening = f"{SOUL}\nYou run on a boat.\nThe time is 10:01.\nTopic: then find canary-tail of my long question"
    grown = opening.replace("10:01", "10:02") + "\nThe helper found canary-finding."
    record(
        project,
        chat(system(opening), first[0], tools=["read"], reply=first[1]),
        chat(system("You are a helper. Your task is canary-task."), user("Go on."), reply="canary-finding"),
        chat(system(grown), *first, *later, tools=["read"], reply="canary-last"),
        chat(system(grown), first[0], *later, tools=["read"]),
    )
    whole, bare = (set(re.findall(r"canary-\w+", exported(project, conversation=each).html)) for each in (True, False))
    assert (len(whole), bare) == (10, set())
    html = exported(project, conversation=False).html
    assert all(kept in html for kept in (SOUL, "You run on a boat.", "The time is 10:02.", "app.py"))


@pytest.mark.parametrize(
    ("typed", "line", "stays"),
    [
        ("tell me how deep the harbour is today", "Say how deep the harbour gets.", True),
        ("tell me how deep the harbour is today", "Topic: how deep the harbour is.", False),
        ("harbour", "Mind the harbour wall.", True),
        ("harbours", "Topic: harbours.", False),
        ("请问港口今天有多深", "话题：港口今天有多深", False),
    ],
)
def test_a_line_of_the_prompt_goes_if_it_quotes_the_conversation(project, typed, line, stays):
    record(project, chat(system(f"{SOUL}\n{line}"), user(typed)))
    assert (line in exported(project, conversation=False).html) == stays


def test_a_field_that_nobody_allowed_is_empty():
    view = defstruct("NewView", ["note", "notes", "path", "tokens"])("private", ["private"], "/private", 7)
    assert Redaction().fields(view) == {"note": "", "notes": [], "path": None, "tokens": 7}
