"""Agents written in code: short literals, templates, their own cuts, hand-offs and summaries."""

import json

import pytest

from tests.support.asking import ask, codes, lines_sent, place
from tests.support.recording import called, chat, post, record, returned, said, system, user

ROLE = "You answer the phone for a small clinic."
RULE = "Never read out test results over the phone."
HI = user("I need an appointment soon")


def test_short_rules_of_a_list_are_traced_and_those_left_out_are_not(project):
    project.write("agent.py", f'ROLE = "{ROLE}"\nRULES = [\n"Be brief.",\n"No emojis",\n"No jokes",\n"brief",\n]\n')
    record(project, chat(system(f"{ROLE}\n- Be brief.\n- No emojis\n- No jokes about teeth"), HI))
    assert lines_sent(project, "agent.py") == [1, 3, 4]


@pytest.mark.parametrize(
    ("template", "sent", "verdict"),
    [
        ("Guest: {name}", "Guest: Ada", "sent"),
        ("{name} is a VIP", "Ada is a VIP", "sent"),
        ("Age: {a}\\nCity: {b}", "Age: 7\nCity: Oslo", "sent"),
        ("Guest: {name}", "Host: Ada", "lost"),
        ("{a} and {b}", "Tea and cake", "lost"),
        ("The {thing}", "The framework adds this line of its own", "lost"),
    ],
)
def test_a_template_with_little_text_of_its_own(project, template, sent, verdict):
    project.write("agent.py", f'ROLE = "{ROLE}"\nline = f"{template}"\n')
    record(project, chat(system(f"{ROLE}\n{sent}"), HI))
    assert ask(project, file="agent.py", line=2).verdict == verdict
    assert (2 in lines_sent(project, "agent.py")) == (verdict == "sent")


def test_a_lone_word_is_traced_as_a_value_and_not_as_a_key(project):
    project.write("profile.yaml", "note: Prefers a room far from the lift\nallergy: peanuts\nlabel: diet\n")
    record(project, chat(system(json.dumps({"note": "Prefers a room far from the lift", "diet": "peanuts"})), HI))
    assert lines_sent(project, "profile.yaml") == [1, 2]


@pytest.mark.parametrize("lead", ["Args:\n        day: ", "Args:\n        day (str): ", "\n    :param day: "])
@pytest.mark.parametrize("described", ["ISO date", "The day that the caller asked for."])
def test_an_argument_is_described_without_its_name(project, lead, described):
    project.write("tools.py", f'def book(day):\n    """Book a visit.\n\n    {lead}{described}\n    """\n')
    schema = {"properties": {"day": {"description": described}}}
    tool = {"type": "function", "function": {"name": "book", "description": "Book a visit.", "parameters": schema}}
    record(project, chat(system(ROLE), HI, body={"tools": [tool]}))
    assert lines_sent(project, "tools.py") == [2, 5]


@pytest.mark.parametrize("slot", ["__LIMIT__", "<<limit>>", "%LIMIT%", "{% if vip %}9{% else %}5{% endif %}"])
def test_other_kinds_of_placeholder(project, slot):
    project.write("card.txt", f"Charge no more than {slot} euros to the card.\n")
    record(project, chat(system("Charge no more than 5 euros to the card."), HI))
    assert lines_sent(project, "card.txt") == [1]


@pytest.mark.parametrize(
    ("middle", "cause"),
    [
        (f"{{% if vip %}}\n{RULE}\n{{% endif %}}", "not-triggered"),
        (f"{{{{#if vip}}}}\n{RULE}\n{{{{/if}}}}", "not-triggered"),
        (f"{{# {RULE} #}}", "stripped"),
        (f"{{% if vip %}}\n{{% endif %}}\n{RULE}", "unknown"),
    ],
)
def test_what_a_template_leaves_out(project, middle, cause):
    project.write("main.j2", f"{ROLE}\n{middle}\nOffer the earliest free slot first.\n")
    record(project, chat(system(f"{ROLE}\nOffer the earliest free slot first."), HI))
    assert ask(project, RULE).cause == cause


@pytest.mark.parametrize("other", ["README.md", "tests/test_agent.py"])
@pytest.mark.parametrize("sent", [f"{ROLE}\n{RULE}", "Be kind."])
def test_a_readme_or_a_test_only_quotes_the_prompt(project, other, sent):
    quoted = f"# Clinic\nA phone agent that needs a key and a number.\n\n{ROLE}\n{RULE}\n"
    project.write(other, quoted if other.endswith(".md") else f"assert prompt == {sent + RULE!r}\n")
    project.write("voice.py", f'ROLE = "{ROLE}"\nRULE = "{RULE}"\n')
    record(project, chat(system(sent), HI))
    assert ask(project, RULE).source == place(project, "voice.py", 2)


def test_of_two_versions_the_source_is_the_one_that_the_run_used(project):
    project.write("v1.md", f"{RULE}\nTake payment by cheque or by card.\n")
    project.write("v2.md", f"{RULE}\nTake payment by card only.\n")
    record(project, chat(system(f"{RULE}\nTake payment by card only."), HI), chat(system(ROLE), user("Hello there")))
    assert ask(project, RULE).source == place(project, "v2.md", 1)


@pytest.mark.parametrize(
    ("text", "kept", "cause"),
    [
        (f"{RULE}\n{ROLE} Offer the earliest free slot first.\n", slice(-60, None), "truncated"),
        (f"Night: {RULE}\nDay: {ROLE} Offer the earliest free slot first.\n", slice(len(RULE) + 13, None), "unknown"),
        (f"请始终使用礼貌的语气。\n如果病人胸痛，请立即转接急诊室。\n{RULE}\n", slice(20), "truncated"),
        (f"{ROLE}\n{RULE}\n", slice(len(ROLE)), "unknown"),
    ],
)
def test_a_cut_with_no_marker_shows_only_in_mid_sentence(project, text, kept, cause):
    project.write("notes.md", text)
    record(project, chat(system(text[kept]), HI))
    assert ask(project, RULE).cause == cause


@pytest.mark.parametrize(("cap", "cause"), [(None, "stale"), (60, "truncated")])
def test_a_line_added_while_the_process_lives(project, cap, cause):
    old = f"{ROLE}\nOffer the earliest free slot before any other.\n"
    project.write("prompt.md", old)
    record(project, chat(system(f"{old[:cap]}\nIt is 9:00."), HI), imported=True)
    project.write("prompt.md", f"{old}{RULE}\n")
    record(project, chat(system(f"{old[:cap]}\nIt is 9:05."), user("Another caller here")), imported=True)
    assert ask(project, RULE).cause == cause


@pytest.mark.parametrize(("committed", "cause"), [("9", "stale"), ("7", "altered")])
def test_git_shows_that_a_process_older_than_the_record_is_stale(project, committed, cause):
    text = ROLE + "\nThe doors open at {} on each working day.\n"
    project.write("prompt.md", text.format(committed))
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        project.call("git", *command, check=True)
    project.write("prompt.md", text.format(8))
    record(project, chat(system(text.format(9)), HI))
    assert ask(project, file="prompt.md", line=2).cause == cause


def test_an_old_literal_is_not_blamed_on_the_line_that_joins_the_prompt(project):
    project.write("agent.py", f'prompt = "\\n".join([rules.RULE, "{ROLE}"])\n')
    for days in (30, 14):
        project.write("rules.py", f'RULE = "Results are kept for {days} days."\n')
        record(project, chat(system(f"Results are kept for 30 days.\n{ROLE}"), HI))
    verdict = ask(project, "Results are kept for 30 days.")
    assert (verdict.source, codes(verdict)) == (place(project, "rules.py", 1), ["outdated"])


@pytest.mark.parametrize(("prompt", "cause"), [("Leave a short message.", "overwritten"), (ROLE, "unknown")])
def test_a_system_message_that_went_with_a_mode_switch(project, prompt, cause):
    project.write("agent.py", f'RULE = "{RULE}"\n')
    record(project, chat(system(ROLE), HI, system(RULE)), chat(system(prompt), HI, said("Certainly."), user("Beep")))
    assert ask(project, RULE).cause == cause


@pytest.mark.parametrize(
    ("tool", "result", "tools_after", "shared", "cause"),
    [
        ("transfer_to_billing", "ok", [], "", "other-agent"),
        ("transfer_to_billing", "ok", ["refund"], "Be kind. Be brief. Speak slowly. ", "other-agent"),
        ("billing", "ok", ["refund"], "", "other-agent"),
        ("billing", "Handing over to Sam.", ["billing"], "", "other-agent"),
        ("noisy_line", "ok", ["noisy_line", "hang_up"], "", "overwritten"),
        ("voicemail", "ok", ["hang_up"], "", "overwritten"),
        ("log_in", "ok", ["refund"], "Be kind. Be brief. Speak slowly. ", "overwritten"),
    ],
)
def test_a_hand_off_is_not_a_mode_switch(project, tool, result, tools_after, shared, cause):
    project.write("agent.py", f'RULE = "{RULE}"\nNEXT = "You handle refunds."\n')
    later = chat(system(f"{shared}You handle refunds."), HI, called(tool), returned(result), tools=tools_after)
    record(project, chat(system(shared + RULE), HI, tools=[tool, "hang_up"]), later)
    assert ask(project, RULE).cause == cause
    assert ask(project, "You handle refunds.", request=1).cause == cause.replace("overwritten", "unknown")


@pytest.mark.parametrize(("tool", "cause"), [("escalate", "other-agent"), ("log_in", "overwritten")])
def test_a_hand_off_whose_call_was_taken_out_of_the_history(project, tool, cause):
    project.write("agent.py", f'RULE = "{RULE}"\n')
    later = chat(system("You handle refunds."), HI, said("One moment."), user("Thanks"), tools=["refund"])
    record(project, chat(system(RULE), HI, tools=[tool]), later)
    assert ask(project, RULE).cause == cause


def test_a_manuals_short_lines_with_placeholders_claim_nothing(project):
    project.write("api.md", "# API\nGET {path}\nName: {name}\nThe {thing} is now {state}.\n")
    record(project, chat(system(f"{ROLE}\nThe door is now open."), user("Name: Ada")))
    assert lines_sent(project, "api.md") == []


@pytest.mark.parametrize(("lead", "cause"), [("", "other-agent"), (f"{ROLE}\n", "unknown")])
def test_agents_that_share_most_of_their_rules(project, lead, cause):
    rules = "Keep replies short and friendly.\nNever give medical advice.\nSpell out each date.\n"
    project.write("billing.md", f"You settle bills.\n{RULE}\n")
    record(
        project,
        chat(system(f"{lead}You settle bills.\n{RULE}\n{rules}"), user("My bill is wrong")),
        chat(system(f"{ROLE}\n{rules}"), HI),
    )
    assert ask(project, RULE).cause == cause


def test_a_summary_whose_reply_was_not_recorded(project):
    project.write("kb/results.md", RULE)
    history = [HI, called("policy"), returned(RULE)]
    record(
        project,
        chat(system(ROLE), HI, tools=["policy"]),
        chat(system(ROLE), *history, tools=["policy"]),
        chat(user(f"Summarise this conversation:\n{HI['content']}\n{RULE}")),
        chat(system(ROLE), user("Summary so far: they want a visit."), user("Where do I park?"), tools=["policy"]),
    )
    assert [ask(project, RULE, request=request).cause for request in (1, 4)] == ["not-triggered", "compacted"]


def test_the_agent_goes_on_from_the_messages_of_its_summariser(project):
    history = [HI, said("Tuesday is free."), user("Go on")]
    records = record(
        project,
        chat(system(ROLE), HI, tools=["book"]),
        chat(system("Summarise this conversation."), *history),
        chat(system(ROLE), user("Go on"), said("They want Tuesday."), user("Where do I park?"), tools=["book"]),
    )
    assert [each.kind for each in records] == ["main", "side", "main"]
    assert records[2].conversation == records[0].conversation


def test_an_example_answer_in_the_code_is_not_incidental(project):
    question, answer = "Is there a slot on Tuesday morning?", "Tuesday at nine is free, shall I book it?"
    project.write("agent.py", f'QUESTION = "{question}"\nANSWER = "{answer}"\n')
    record(project, chat(system(ROLE), user(question), said(answer), user("And me?")))
    assert codes(ask(project, "Tuesday at nine is free")) == []


def test_blame_keeps_a_bullet_and_a_value_on_their_line(project):
    project.write("agent.py", f'ROLE = "{ROLE}"\nRULE = f"Call the patient {{name}} at all times."\n')
    record(project, chat(system(f"{ROLE}\n- Call the patient Ada at all times."), HI))
    assert "agent.py:2 │ - Call the patient Ada at all times.\n" in project.promptwire("blame").stdout


@pytest.mark.parametrize(("kept", "cause"), [(2, "compacted"), (3, "overwritten")])
def test_a_window_that_slides_past_the_system_prompt(project, kept, cause):
    project.write("agent.py", f'RULE = "{RULE}"\n')
    history = [HI, said("Tuesday is free."), user("Where do I park?")]
    later = [*history[-kept:], said("Behind the shop."), user("Thank you")]
    record(project, chat(system(RULE), *history), chat(*later))
    assert ask(project, RULE).cause == cause


@pytest.mark.parametrize("marker", ["(1 more line not shown)", "--- TRUNCATED ---", "[cut]"])
def test_markers_that_programs_write(project, marker):
    project.write("prompt.md", f"{ROLE}\n{RULE}\n")
    record(project, chat(system(f"{ROLE}\n\n{marker}"), HI))
    assert ask(project, RULE).cause == "truncated"


@pytest.mark.parametrize(("marker", "cause"), [("omitted: over budget", "starved"), ("has the budget", "unknown")])
def test_a_marker_that_names_the_file_and_a_budget(project, marker, cause):
    project.write("rules.md", RULE)
    record(project, chat(system(f"{ROLE}\n[rules.md {marker}]"), HI))
    assert ask(project, RULE).cause == cause


@pytest.mark.parametrize(
    ("between", "ending", "cause"),
    [("", "\n[truncated]", "truncated"), ("", "", "unknown"), ("]\nOTHERS = [\n", "\n[truncated]", "unknown")],
)
def test_a_list_of_literals_that_breaks_off(project, between, ending, cause):
    project.write("agent.py", f'FACTS = [\n    "{ROLE}",\n{between}    "{RULE}",\n]\n')
    record(project, chat(system(f"- {ROLE}{ending}"), HI))
    assert ask(project, RULE).cause == cause


@pytest.mark.parametrize(("between", "expected"), [("", []), ("\n\n", ["duplicated"])])
def test_look_alike_items_of_a_list_are_not_versions(project, between, expected):
    first, second = (f"Slot {number} is for Dr Amin on Mondays." for number in (1, 2))
    project.write("agent.py", f'A = "{first}"\n{between}B = "{second}"\n')
    record(project, chat(system(f"{first}\n{second}"), HI))
    assert codes(ask(project, first)) == expected


def test_short_clauses_in_the_prompt_file_of_a_large_project(project):
    project.write("manual.md", "Nothing here is ever sent to a model.\n" * 5_000)
    project.write("prompts.py", 'import os\nLINE = f"The guest is called {name} today."\n')
    record(project, chat(system("The guest is called Ada today."), HI))
    assert ask(project, file="prompts.py", line=2).verdict == "sent"


@pytest.mark.parametrize(
    ("template", "sent", "verdict"),
    [
        ("Name: {{ name }}", "Name: Ada", "sent"),
        ("- {{ p.name }} is in year {{ p.year }}.", "- Mia is in year 7.\n- Tom is in year 8.", "sent"),
        ("Name: {{ name }}", "Town: Oslo", "lost"),
    ],
)
def test_a_short_line_inside_a_templates_branch(project, template, sent, verdict):
    project.write("main.j2", f"{{% for p in people %}}\n{template}\n{{% endfor %}}\n{{{{ rules }}}}\n{ROLE}\n")
    record(project, chat(system(f"{sent}\nBe brief.\n{ROLE}"), HI))
    assert ask(project, file="main.j2", line=2).verdict == verdict
    assert (2 in lines_sent(project, "main.j2")) == (verdict == "sent")


def test_the_line_of_a_value_is_sent_wherever_its_placeholder_stood(project):
    project.write("prompt.md", "The caller lives in {town} these days.\nNever bring up {banned} in a call.\n")
    project.write("profile.yaml", "town: Porto\nbanned: rival clinics and their prices\nother: caller\n")
    sent = "The caller lives in Porto these days.\nNever bring up rival clinics and their prices in a call."
    record(project, chat(system(sent), HI))
    assert [ask(project, file="profile.yaml", line=line).verdict for line in (1, 2, 3)] == ["sent", "sent", "lost"]


@pytest.mark.parametrize(("town", "cause"), [("in Porto", "unrendered"), ("near the port of Faro", "not-written")])
def test_a_sentence_with_two_unfilled_placeholders(project, town, cause):
    template = "Advise {name} on clinics that are open in {town} today."
    project.write("agent.py", f'RULE = "{template}"\n')
    record(project, chat(system(template), HI))
    assert ask(project, f"Advise Ines Okoro on clinics that are open {town} today.").cause == cause


@pytest.mark.parametrize(
    ("name", "content"), [("agent.py", f'A = 1\n# RULE = "{RULE}"\n'), ("agent.yaml", f"a: 1\nrule: Desk #4. {RULE}\n")]
)
def test_text_in_a_comment_of_code_or_data(project, name, content):
    project.write(name, content)
    record(project, chat(system(ROLE), HI))
    verdict = ask(project, RULE)
    assert (verdict.cause, verdict.source) == ("stripped", place(project, name, 2))


@pytest.mark.parametrize("name", ["main.prompty", "main.hbs", "prompts/system"])
def test_other_names_of_prompt_files(project, name):
    project.write(name, ROLE)
    record(project, chat(system(ROLE), HI))
    assert lines_sent(project, name) == [1]


def test_text_in_another_language_of_code_was_written(project):
    project.write("main.go", f'package main\nconst rule = "{RULE}"\n')
    record(project, chat(system(ROLE), HI))
    verdict = ask(project, RULE)
    assert (verdict.cause, verdict.source) == ("unknown", place(project, "main.go", 2))


POLICY = f"{ROLE}\nOffer the earliest free slot to anyone who is in pain today.\n{RULE}\n"


@pytest.mark.parametrize(
    "sent",
    [
        f"<policy>{POLICY[:95]}</policy>",
        json.dumps({"policy": POLICY[:95]}),
        f"{ROLE}\n[Showing lines 1-1 of 3.]",
        f"{ROLE}\nNOTE: the file was truncated to fit.",
    ],
)
def test_a_cut_inside_a_wrapper_or_before_a_note(project, sent):
    project.write("policy.md", POLICY)
    record(project, chat(system(sent), HI))
    assert ask(project, RULE).cause == "truncated"


@pytest.mark.parametrize(
    ("path", "ending", "verdict"),
    [("", "", "unknown"), ("", "\nBe kind.", "lost"), ("/v1/chat/completions", "", "lost")],
)
def test_a_cut_at_the_end_of_a_traced_message_may_be_the_tracers(project, path, ending, verdict):
    project.write("policy.md", POLICY)
    record(project, post(path, {"model": "m", "messages": [system(POLICY[:95] + ending), HI]}), imported=True)
    answer = ask(project, RULE)
    assert (answer.verdict, answer.cause) == (verdict, "unknown" if verdict == "unknown" else "truncated")
