"""Each warning where it fires, and a near miss where it stays quiet."""

import pytest
from msgspec.structs import replace

from tests.support.asking import ask, codes, place
from tests.support.recording import called, chat, post, record, returned, said, system, user

BASE = "You are the boat's assistant.\nGive depths in metres below the keel.\n"
RULE = "Wake the skipper if the wind passes 25 knots."
HI = user("hello there")


def test_plain_text_has_no_warning(project):
    project.write("prompt.md", BASE + RULE)
    record(project, chat(system(BASE + RULE), HI))
    assert codes(ask(project, RULE)) == codes(ask(project, "wake THE skipper")) == []


@pytest.mark.parametrize(("edited", "expected"), [("25", ["outdated"]), ("metres", [])])
def test_outdated_when_its_own_line_has_changed_since(project, edited, expected):
    project.write("prompt.md", BASE + RULE)
    record(project, chat(system(BASE + RULE), HI))
    project.write("prompt.md", (BASE + RULE).replace(edited, "30"))
    assert codes(ask(project, RULE)) == expected


def test_outdated_text_of_a_stale_conversation_leads_to_its_old_line(project):
    project.write("prompt.md", BASE + RULE)
    record(project, chat(system(BASE + RULE), HI, reply="Hi."))
    project.write("prompt.md", BASE + RULE.replace("25", "30"))
    record(project, chat(system(BASE + RULE), HI, said("Hi."), user("more")))
    verdict = ask(project, "25 knots")
    assert (codes(verdict), verdict.source) == (["outdated"], place(project, "prompt.md", 3))
    assert "30 knots" in verdict.warnings[0].message


@pytest.mark.parametrize(
    ("name", "standing", "expected"),
    [("skills/a/SKILL.md", "", ["conditional"]), ("notes.md", "", ["incidental"]), ("notes.md", RULE, ["duplicated"])],
)
def test_conditional_and_incidental(project, name, standing, expected):
    project.write(name, RULE)
    record(project, chat(system(BASE + standing), HI, called("read"), returned(RULE)))
    assert codes(ask(project, RULE)) == expected


def test_words_that_only_the_user_said_are_incidental(project):
    project.write("skills/a/SKILL.md", "You assist the crew of the catamaran Kestrel.")
    record(project, chat(system(BASE), user("is this the catamaran Kestrel?")))
    verdict = ask(project, "the catamaran Kestrel")
    assert (codes(verdict), verdict.source) == (["incidental"], None)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Greet the caller as {{ name }}.", ["unrendered"]),
        ("Greet the caller as {name}.", ["unrendered"]),
        ("Greet the caller as `{{ name }}` does.", []),
        ("Greet the caller as ${{ env.NAME }}.", []),
        ('Greet the caller as {"name": 1}.', []),
    ],
)
def test_unrendered(project, line, expected):
    project.write("prompt.md", BASE + line)
    record(project, chat(system(BASE + line), HI))
    assert codes(ask(project, "Greet the caller")) == expected


@pytest.mark.parametrize(
    ("other", "expected"),
    [(RULE, ["duplicated"]), (RULE.replace("25", "30"), ["duplicated"]), ("Wake the cook if the kettle boils.", [])],
)
def test_duplicated_also_by_another_version(project, other, expected):
    project.write("prompt.md", BASE + RULE)
    project.write("extra.md", other)
    record(project, chat(system(f"{BASE}{RULE}\n\n{other}"), HI))
    assert codes(ask(project, RULE)) == expected


@pytest.mark.parametrize(("tools", "expected"), [(["transfer"], ["not-callable"]), (["end_call"], [])])
def test_not_callable(project, tools, expected):
    project.write("prompt.md", line := "Say goodbye and use the end_call tool.")
    record(project, chat(system(line), HI, tools=tools))
    assert codes(ask(project, line)) == expected


@pytest.mark.parametrize(("stand_in", "expected"), [(True, ["stand-in"]), (False, [])])
def test_stand_in(project, stand_in, expected):
    record(project, chat(system(RULE), HI, stand_in=stand_in))
    assert codes(ask(project, RULE)) == expected


LONG = RULE + "".join(f" Berth {number} takes boats of up to twelve metres." for number in range(300))


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        ({"input_tokens": 1024}, ["server-truncated"]),
        ({"input_tokens": 3300}, []),
        ({"input_tokens": 12, "cache_read_input_tokens": 3400}, []),
        ({"input_tokens": 12, "cache_creation_input_tokens": 3400}, []),
    ],
)
def test_server_truncated_is_quiet_on_a_cache_hit(project, usage, expected):
    reply = {"type": "message", "role": "assistant", "content": [], "usage": {**usage, "output_tokens": 1}}
    record(project, post("/v1/messages", {"model": "m", "system": LONG, "messages": [HI]}, reply))
    assert codes(ask(project, RULE)) == expected


@pytest.mark.parametrize(("counted", "expected"), [(14, []), (1024, ["server-truncated"])])
def test_a_server_that_counts_only_what_its_cache_lacked(project, counted, expected):
    def turn(count, *messages):
        reply = {"message": said("Hi."), "done": True, "prompt_eval_count": count}
        return post("/api/chat", {"model": "m", "stream": False, "messages": [system(LONG), *messages]}, reply)

    record(project, turn(3400, HI), turn(counted, HI, said("Hi."), user("and now?")))
    assert codes(ask(project, RULE)) == expected


@pytest.mark.parametrize(
    ("role", "host", "expected"),
    [
        ("developer", "localhost:11434", ["role-ignored"]),
        ("system", "localhost:11434", []),
        ("developer", "api.openai.com", []),
    ],
)
def test_role_ignored(project, role, host, expected):
    record(project, replace(chat({"role": role, "content": RULE}, HI), host=host))
    assert codes(ask(project, RULE)) == expected


def test_an_older_version_of_a_loaded_skill_is_not_incidental(project):
    loaded = system(BASE), HI, called("load"), returned(RULE)
    project.write("skills/a/SKILL.md", RULE)
    record(project, chat(*loaded))
    project.write("skills/a/SKILL.md", RULE.replace("25", "30"))
    record(project, chat(*loaded, said("Aye."), user("more")))
    assert codes(ask(project, RULE)) == ["outdated"]
