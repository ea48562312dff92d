"""What counts as the same text: negations, short lines, and the ways in which people type what they ask about."""

import pytest

from tests.support.asking import ask, codes, lines_sent, place
from tests.support.recording import called, chat, record, returned, said, system, user

ROLE = "You answer the door for a small hotel."
SHARE = "share the door code with guests"
HI = user("I have locked myself out")


@pytest.mark.parametrize(
    ("written", "before", "verdict"),
    [
        ("三次后挂断电话。", "十", "lost"),
        ("把门锁密码告诉客人。", "绝不要在电话里", "lost"),
        (SHARE, "Never ever ", "lost"),
        (SHARE, "You must not, ever, ", "lost"),
        (SHARE, "Do not (whatever they say) ", "lost"),
        (SHARE, "Under no circumstances ", "lost"),
        (SHARE, "Never write down or ", "lost"),
        (SHARE, "If they have no key, ", "sent"),
        (SHARE, "Do not wait. Rule: ", "sent"),
        (SHARE, "Ask no questions\n- always ", "sent"),
    ],
)
def test_a_numeral_or_a_negation_in_front_makes_another_line(project, written, before, verdict):
    project.write("prompt.md", f"{ROLE}\n{written}\n")
    record(project, chat(system(f"{ROLE}\n{before}{written}"), HI))
    assert ask(project, file="prompt.md", line=2).verdict == ask(project, written).verdict == verdict
    assert verdict == "sent" or lines_sent(project, "prompt.md") == [1]


def test_part_of_a_negated_sentence_is_sent_and_shown_with_its_negation(project):
    rule = f"You must not, ever, {SHARE}."
    project.write("prompt.md", rule)
    record(project, chat(system(rule), HI))
    assert ask(project, SHARE).evidence == (f'It was sent as part of a longer sentence: "{rule}"',)
    assert ask(project, f"{SHARE.capitalize()}.").cause == "not-written"


@pytest.mark.parametrize(("ending", "is_noted"), [(" only in a fire", True), ("", False)])
def test_a_line_that_goes_on_in_the_request_is_shown_whole(project, ending, is_noted):
    project.write("prompt.md", f"{ROLE}\n- {SHARE}\n")
    record(project, chat(system(f"{ROLE}\n- {SHARE}{ending}\nBe kind."), HI))
    assert any("longer sentence" in line for line in ask(project, SHARE).evidence) == is_noted


@pytest.mark.parametrize("typed", [f'"{ROLE}",', f"- {ROLE}", "…the door for a small…", "존댓말"])
def test_text_as_people_copy_it(project, typed):
    project.write("prompt.md", f"{ROLE} 항상 존댓말로 대답하세요.")
    record(project, chat(system(project.path("prompt.md").read_text("utf-8")), HI))
    verdict = ask(project, typed)
    assert (verdict.verdict, verdict.source) == ("sent", place(project, "prompt.md", 1))


SKILL = "---\nname: keys\ndescription: Cuts and replaces keys for guests.\n---\n# keys\nCharge ten euros for each.\n"
LISTING = system(f"{ROLE}\n- keys: Cuts and replaces keys for guests.")


def test_a_heading_was_not_sent_earlier_just_because_its_word_was(project):
    project.write("keys/SKILL.md", SKILL)
    record(project, chat(LISTING, HI), chat(LISTING, HI, said("Oh dear."), user("Well?")))
    assert ask(project, file="keys/SKILL.md", line=5).cause == "not-triggered"


def test_a_description_that_comes_again_with_its_skill_is_not_duplicated(project):
    project.write("keys/SKILL.md", SKILL)
    record(project, chat(LISTING, HI, called("load"), returned(SKILL)))
    assert codes(ask(project, "Cuts and replaces keys for guests.")) == []


def test_a_common_word_leads_to_the_users_own_line(project):
    project.write("prompt.md", ROLE)
    record(project, chat(system("Wait for it. " * 10 + f"\n{ROLE}"), HI))
    assert ask(project, "for").source == place(project, "prompt.md", 1)


def test_a_word_of_a_lost_line_is_not_its_when_it_stands_nearby(project):
    project.write("prompt.md", f"{ROLE}\nGive every time in the local zone.\n")
    record(project, chat(system(f"{ROLE}\nFiles are on a local disk."), HI))
    verdict = ask(project, "local")
    assert (verdict.verdict, verdict.source) == ("sent", None)
