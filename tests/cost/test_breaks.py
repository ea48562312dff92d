import pytest

from promptwire.reports.cost.breaks import cache_breaks
from promptwire.store.store import Store
from promptwire.trace.scene import Scene
from tests.support import formats
from tests.support.billing import RULES, billed
from tests.support.recording import chat, post, record, said, system, user

TEMPLATE = f"You are the ship's computer on a catamaran.\nThe time is now {{{{ now }}}}.\n{RULES}"


def at(minute):
    return TEMPLATE.replace("{{ now }}", f"2026-03-01 10:{minute:02}")


def breaks_of(project, *exchanges):
    records = record(project, *exchanges, imported=True)
    with Store.open(project.store) as store:
        return cache_breaks(Scene(store), records)


def turns(count):
    return [message for turn in range(count) for message in (user(f"Question {turn}?"), said("Aye."))][:-1]


@pytest.mark.parametrize("questions", [("Depth?", "Depth?"), ("Depth?", "When is high water?")])
@pytest.mark.parametrize("written", [*formats.MAIN, formats.bedrock_converse, formats.ollama])
def test_a_clock_is_blamed_at_its_line(project, written, questions):
    template = project.write("prompt.md", TEMPLATE)
    (found,) = breaks_of(
        project, *(formats.exchange(*written(at(minute), text)) for minute, text in enumerate(questions))
    )
    assert (found.request, found.path, found.line, found.reason) == (2, str(template), 2, "clock")
    assert 1500 < found.tokens < 1700


@pytest.mark.parametrize(
    ("name", "source", "line"),
    [
        ("prompt.md", f"Time: {{now}}\n{RULES}", 1),
        ("prompt.md", f"{RULES}\n{{now}}\n\nAddress the user as Captain in every reply.", 102),
        ("prompt.md", f"{RULES}Now: {{now}}", 101),
        (
            "agent.py",
            f'import time\n\nPROMPT = f"""You are the computer of a catamaran.\nIt is {{now}} here.\n{RULES}"""\n',
            4,
        ),
    ],
    ids=["first", "alone", "last", "f-string"],
)
def test_a_clock_anywhere_in_a_template(project, name, source, line):
    path = project.write(name, source)
    text = source.split('"""')[1] if name.endswith(".py") else source
    (found,) = breaks_of(project, *(chat(system(text.format(now=f"10:0{n}")), *turns(n)) for n in (1, 2)))
    assert (found.path, found.line) == (str(path), line)


def test_a_growing_conversation_and_a_new_one_break_nothing(project):
    other = chat(system("Write a title for this chat."), user("Depth?"))
    growing = [chat(system(RULES), *turns(count)) for count in (1, 2, 3)]
    assert breaks_of(project, *growing[:2], other, growing[2], chat(system(RULES), user("Wind?"))) == []


def test_reshuffled_tools(project):
    first, second = (chat(system(RULES), *turns(n), tools=tools) for n, tools in ((1, ["a", "b"]), (2, ["b", "a"])))
    (found,) = breaks_of(project, first, second)
    assert (found.reason, found.path) == ("tools-reordered", None)
    assert found.tokens > 1500


def test_an_edit_is_blamed_at_its_line(project):
    path = project.write("prompt.md", RULES)
    record(project, chat(system(RULES), *turns(1)), imported=True)
    edited = RULES.replace("Rule 49 of the boat", "Rule 49 of the ship")
    project.write("prompt.md", edited)
    record(project, chat(system(edited), *turns(2)), imported=True)
    (found,) = project.ask("cost")["breaks"]
    assert (found["path"], found["line"], found["reason"]) == (str(path), 50, "edit")
    assert 700 < found["tokens"] < 850


def test_marks_lose_all_since_the_last_one(project):
    def late_clock(written):
        return [formats.exchange(*written(f"{RULES}It is 10:0{minute}.", "Depth?")) for minute in (1, 2)]

    found = breaks_of(project, *late_clock(formats.openai_chat), *late_clock(formats.anthropic))
    assert [each.tokens > 1500 for each in found] == [False, True]


def test_the_providers_counts_give_partial_misses_and_their_price(project):
    def turn(count, *usage, time):
        return billed(chat(system(RULES), *turns(count), body={"model": "gpt-4.1"}), *usage, time=time)

    found = breaks_of(
        project,
        turn(1, 1510, time=0),
        turn(2, 1520, 1408, time=10),
        turn(3, 1530, 1024, time=20),
        turn(4, 1540, 1408, time=30),
        turn(5, 1550, time=4000),
    )
    assert [(each.request, each.reason, each.tokens, each.estimated) for each in found] == [
        (3, "missed", 1520 - 1024, False),
        (5, "expired", 1540, False),
    ]
    assert found[1].dollars == pytest.approx(1540 * (2 - 0.5) / 1e6)


def test_another_model(project):
    asked = [chat(system(RULES), *turns(n), body={"model": model}) for n, model in ((1, "a"), (2, "b"))]
    assert [each.reason for each in breaks_of(project, *asked)] == ["model"]


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        ("March 9, 2026", "March 10, 2026", "clock"),
        ("9 Mar 2026", "10 Mar 2026", "clock"),
        ("24.12.2026", "25.12.2026", "clock"),
        ("2026年3月9日", "2026年3月10日", "clock"),
        ("9 AM", "10 AM", "clock"),
        ("1772359200123", "1772359260456", "clock"),
        ("version 1.2.3", "version 1.2.4", "changed"),
    ],
)
def test_a_clock_is_known_however_it_is_written(project, before, after, reason):
    project.write("prompt.md", TEMPLATE)
    texts = (TEMPLATE.replace("{{ now }}", value) for value in (before, after))
    (found,) = breaks_of(project, *(chat(system(text), *turns(n)) for n, text in enumerate(texts, 1)))
    assert (found.reason, found.line) == (reason, 2)


def test_a_clock_after_the_last_mark_breaks_nothing(project):
    def turn(count):
        marked = {"type": "text", "text": RULES, "cache_control": {"type": "ephemeral"}}
        prompt = [marked, {"type": "text", "text": f"It is 10:0{count}."}]
        return post("/v1/messages", {"model": "a", "max_tokens": 9, "system": prompt, "messages": turns(count)})

    assert breaks_of(project, turn(1), turn(2)) == []


@pytest.mark.parametrize("apart", [True, False], ids=["blocks", "lines"])
@pytest.mark.parametrize("verb", ["left", "came"])
def test_text_that_left_or_came_is_blamed_and_not_its_neighbour(project, apart, verb):
    rule, opening = "Rule out anchoring in the fairway.", "You are the ship's computer on a catamaran."
    path = project.write("harbour.md", rule)
    project.write("rules.md", RULES)
    prompts = [(opening, rule, RULES), (opening, RULES)][:: 1 if verb == "left" else -1]
    messages = [map(system, texts if apart else ["\n".join(texts)]) for texts in prompts]
    (found,) = breaks_of(project, *(chat(*each, *turns(n)) for n, each in enumerate(messages, 1)))
    assert (found.path, found.detail) == (str(path), f'"{rule}" {verb}')


def test_dropped_history_is_no_clock_though_it_holds_times(project):
    talk = [message for n in range(3) for message in (user(f"[10:0{n}] Question {n}?"), said(f"Answer {n}."))]
    (found,) = breaks_of(project, chat(system(RULES), *talk[:3]), chat(system(RULES), *talk[2:5]))
    assert (found.reason, found.detail) == ("history", '"[10:00] Question 0?" left')


def test_a_branch_of_a_template_is_blamed_at_its_own_line(project):
    opening = "You answer the phone for the harbour."
    offers = "Offer the caller a berth next week at the earliest.", "Offer the caller the first free berth, even today."
    branches = f"{{% if vip %}}\n{offers[1]}\n{{% else %}}\n{offers[0]}\n{{% endif %}}"
    project.write("prompt.j2", f"{opening}\n{branches}\n{RULES}")
    asked = (chat(system(f"{opening}\n{offer}\n{RULES}"), *turns(n)) for n, offer in enumerate(offers, 1))
    assert [found.line for found in breaks_of(project, *asked)] == [3]
