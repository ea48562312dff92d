import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptwire.reports.diff.align import align
from tests.support.recording import called, chat, record, returned, said, system, user

RULE = "Once you have hung up, say nothing more at all."
SOUL = "You answer the phone for a bicycle shop.\nKeep each answer under two sentences.\nNever quote a price yourself."
NOISY = "The line is noisy, so repeat every number."
TALK = [user("Is my bike ready?"), said("Not yet."), user("When, then?")]


@pytest.fixture
def shop(project):
    project.write("prompts/system.md", SOUL + "\n")
    project.write("prompts/noisy.md", NOISY + "\n")
    project.write("agent.py", f'import os\nRULE = "{RULE}"\n')
    return project


def changes(project, *ids):
    root = f"{project.root}/"
    found = project.ask("diff", *ids)["changes"]
    return [(each["kind"], (each["path"] or each["origin"]).removeprefix(root), each["line"]) for each in found]


@pytest.mark.parametrize("glue", ["\n\n", " "])
def test_a_rule_lost_at_a_mode_switch_comes_first(shop, glue):
    record(shop, chat(system(SOUL + glue + RULE), TALK[0]), chat(system(SOUL + glue + NOISY), *TALK))
    assert changes(shop) == [
        ("left", "agent.py", 2),
        ("entered", "prompts/noisy.md", 1),
        *[("entered", "conversation", None)] * 2,
    ]
    lines = shop.promptwire("diff").stdout.splitlines()
    assert lines[2].split() == ["left", "agent.py:2", "(system)", "overwritten"]
    assert lines[3] == f"  - {RULE}"


def test_unchanged_history_is_one_row(shop):
    history = [each for turn in range(100) for each in (user(f"Question {turn}?"), said(f"Answer {turn}."))]
    record(shop, chat(system(SOUL), *history[:-3]), chat(system(SOUL), *history[:-1]))
    assert shop.promptwire("diff").stdout.splitlines()[2:] == [
        "entered  assistant: Answer 98.",
        "entered  user: Question 99?",
        "same     197 messages, 1 prompt block",
    ]


def test_an_edit_is_a_change_with_its_words_marked(shop):
    record(shop, chat(system(SOUL), TALK[0]))
    shop.write("prompts/system.md", edited := SOUL.replace("two", "three"))
    record(shop, chat(system(edited), TALK[0]))
    [change] = shop.ask("diff")["changes"]
    assert (change["kind"], change["line"]) == ("changed", 2)
    assert [change["old_text"][start:end] for start, end in change["old_marks"]] == ["two"]
    assert [change["text"][start:end] for start, end in change["marks"]] == ["three"]


def test_a_clock_is_blamed_on_its_template_line(shop):
    shop.write("prompts/system.md", SOUL + "\nThe time in the shop is now {now} exactly.\n")
    prompts = [f"{SOUL}\nThe time in the shop is now {now} exactly." for now in ("09:15", "09:16")]
    record(shop, *(chat(system(prompt), TALK[0]) for prompt in prompts))
    assert changes(shop) == [("changed", "prompts/system.md", 4)]


def test_what_only_moved_is_not_lost(shop):
    record(
        shop,
        chat(system(f"{RULE}\n{SOUL}"), TALK[0], tools=["a", "b", "c"]),
        chat(system(f"{SOUL}\n{RULE}"), TALK[0], tools=["b", "c", "a"]),
        chat(system(SOUL), user(RULE), TALK[0], tools=["b", "c", "a"]),
    )
    assert changes(shop, 1, 2) == [("moved", "agent.py", 2), ("moved", "harness", None)]
    [change] = shop.ask("diff", 2, 3)["changes"]
    assert (change["kind"], change["old_role"], change["role"]) == ("moved", "system", "user")


def test_the_default_pair_stays_in_one_conversation(shop):
    record(shop, chat(system(SOUL), TALK[0]), chat(system(SOUL), user("Do you sell bells?")), chat(system(SOUL), *TALK))
    assert [shop.ask("diff", *ids)["before"] for ids in ((), (2,))] == [1, 1]
    assert "no difference" in shop.promptwire("diff", 2, 2).stdout


def test_too_little_to_compare_is_a_clear_error(shop):
    assert "no requests are recorded" in shop.promptwire("diff").stderr
    record(shop, chat(system(SOUL), TALK[0]))
    for ids, words in (((), "nothing to compare"), ((1, 9), "request 9 does not exist"), (("x",), "invalid int")):
        done = shop.promptwire("diff", *ids)
        assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_recorded_text_cannot_act_on_the_terminal(shop):
    record(shop, chat(system(SOUL), TALK[0]), chat(system(SOUL + "\n\x1b[2J gone"), TALK[0]))
    assert "\\x1b[2J gone" in shop.promptwire("diff").stdout


@given(st.lists(st.integers(0, 5), max_size=300), st.lists(st.integers(0, 5), max_size=300))
def test_an_alignment_accounts_for_every_item(old, new):
    found = align(old, new)
    assert all(old[was] == new[now] for was, now in found.moved)
    stayed = [item for index, item in enumerate(old) if index not in found.left]
    assert sorted(stayed + [new[index] for index in found.entered]) == sorted(new)


@pytest.mark.parametrize("heading", ["", "Script completed\nOutput:\n"])
def test_a_file_inside_a_tools_json_is_shown_by_its_own_lines(shop, heading):
    result = returned(heading + json.dumps({"status": 0, "output": SOUL + "\n"}))
    record(shop, chat(system(RULE), TALK[0]), chat(system(RULE), TALK[0], called("read"), result))
    first = shop.ask("diff")["changes"][0]
    assert (first["text"], first["line"], first["end_line"]) == (SOUL, 1, 3)


def test_words_that_only_went_are_shown_with_what_stayed_around_them(shop):
    line = "Be kind to callers, and take your time. " * 5 + "Then hang up"
    record(shop, chat(system(f"{line} at once"), TALK[0]), chat(system(line), *TALK))
    assert "Then hang up\n" in shop.promptwire("diff").stdout


def test_lines_that_were_only_joined_did_not_leave(shop):
    record(shop, chat(system(SOUL), *TALK), chat(system(SOUL.replace("\n", " ")), *TALK))
    assert changes(shop) == []
    assert "spacing or line breaks" in shop.ask("diff")["notes"][0]


def test_a_folded_yaml_text_has_all_its_lines(shop):
    shop.write("agents.yaml", "prompt: >\n  You answer questions about invoices and\n  never promise a refund.\n")
    billing = "You answer questions about invoices and never promise a refund."
    record(shop, chat(system(SOUL), TALK[0]), chat(system(f"{SOUL}\n{billing}"), *TALK))
    first = shop.ask("diff")["changes"][0]
    assert (first["line"], first["end_line"]) == (2, 3)
