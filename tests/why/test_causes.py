"""Each cause where it fires, and a near miss where it stays quiet. Most need no knowledge of a harness."""

import os
import time

import pytest

from tests.support.asking import ask, place
from tests.support.recording import called, chat, record, response, returned, said, system, user

BASE = "You are the boat's assistant.\nGive depths in metres below the keel.\n"
RULE = "Wake the skipper if the wind passes 25 knots."
SKILL = f"---\nname: watch\ndescription: Keeps the night watch.\n---\n\n{RULE}\n"
LISTING = "Skills:\n- watch: Keeps the night watch.\n"
HI = user("hello there")


def hermes(project, *messages):
    return record(project, chat(*messages), harness_name="hermes")


def test_not_written_shows_the_nearest_text(project):
    project.write("prompt.md", BASE)
    record(project, chat(system(BASE), HI))
    verdict = ask(project, "Give depths in feet below the keel.")
    assert (verdict.cause, verdict.stage) == ("not-written", "source")
    assert "prompt.md:2" in verdict.evidence[1]


def test_not_written_when_the_edit_came_after_the_request(project):
    project.write("prompt.md", BASE)
    record(project, chat(system(BASE), HI))
    project.write("prompt.md", f"{RULE}\n{BASE}")
    assert ask(project, RULE).cause == ask(project, file="prompt.md", line=1).cause == "not-written"
    assert ask(project, RULE.lower()).source == place(project, "prompt.md", 1)
    assert ask(project, file="prompt.md", line=3).source == place(project, "prompt.md", 2)


def test_text_in_code_that_the_snapshot_passed_over_was_written(project):
    project.write("tools/hook.py", f'RULE = "{RULE}"\n')
    hermes(project, system(BASE), HI)
    verdict = ask(project, RULE)
    assert (verdict.cause, verdict.source) == ("unknown", place(project, "tools/hook.py", 1))


@pytest.mark.parametrize(("copy", "cause"), [(None, "not-deployed"), (BASE, "not-deployed"), (BASE + RULE, "unknown")])
def test_not_deployed(project, copy, cause):
    project.write("promptwire.toml", '[[deploy]]\nsource = "prompt.md"\ntarget = "~/run/prompt.md"\nloads = "always"\n')
    project.write("prompt.md", f"{BASE}{RULE}\n")
    if copy:
        project.write("~/run/prompt.md", copy)
    record(project, chat(system(BASE), HI))
    verdict = ask(project, RULE)
    assert (verdict.cause, verdict.source) == (cause, place(project, "prompt.md", 3))


@pytest.mark.parametrize("sent", ["Nothing of it.", BASE])
def test_a_file_that_no_rule_of_the_harness_speaks_of_has_no_known_cause(project, sent):
    project.write("notes.md", f"{BASE}{RULE}\n")
    hermes(project, system(sent), HI)
    verdict = ask(project, RULE)
    assert verdict.cause == "unknown"
    assert any(line.startswith("Checked: it was in its file") for line in verdict.evidence)


@pytest.mark.parametrize(("rival", "cause"), [(BASE, "shadowed"), ("", "unknown")])
def test_shadowed_but_not_by_an_empty_file(project, rival, cause):
    project.write("AGENTS.md", rival)
    project.write("CLAUDE.md", RULE)
    hermes(project, system(f"Hello.\n# Project Context\n## AGENTS.md\n{rival}"), HI)
    verdict = ask(project, RULE)
    assert verdict.cause == cause
    assert ("Hermes 0.19.0" in verdict.evidence[-1]) == (verdict.basis == "inferred")


@pytest.mark.parametrize(("codec", "cause"), [("latin-1", "malformed"), (None, "unknown")])
def test_malformed_when_the_file_went_out_garbled(project, codec, cause):
    data = project.write("prompt.md", RULE.encode("utf-16")).read_bytes()
    record(project, chat(system(data.decode(codec) if codec else BASE), HI))
    assert ask(project, RULE).cause == cause


@pytest.mark.parametrize(("named", "cause"), [("rules.md", "blocked"), ("house-rules.md", "unknown")])
def test_blocked_by_a_marker_that_names_the_file(project, named, cause):
    project.write("rules.md", RULE)
    record(project, chat(system(f"{BASE}[BLOCKED: {named} failed the scan]"), HI))
    assert ask(project, RULE).cause == cause


@pytest.mark.parametrize(("platforms", "cause"), [("[windows]", "disabled"), ("[linux, macos]", "not-triggered")])
def test_disabled(project, platforms, cause):
    project.write("~/.hermes/skills/watch/SKILL.md", SKILL.replace("---\n\n", f"platforms: {platforms}\n---\n"))
    hermes(project, system(BASE + (LISTING if cause != "disabled" else "")), HI)
    assert ask(project, RULE).cause == cause


@pytest.mark.parametrize(("sent", "cause"), [(LISTING, "not-triggered"), (BASE, "unknown")])
def test_not_triggered_when_only_the_description_came(project, sent, cause):
    project.write("skills/watch/SKILL.md", SKILL)
    record(project, chat(system(sent), HI))
    verdict = ask(project, RULE)
    assert (verdict.cause, verdict.source) == (cause, place(project, "skills/watch/SKILL.md", 6))


def test_a_line_shared_with_the_prompt_does_not_make_a_skill_loaded(project):
    project.write("skills/watch/SKILL.md", SKILL + "Give depths in metres below the keel.\n")
    project.write("prompt.md", BASE)
    record(project, chat(system(BASE + LISTING), HI))
    assert ask(project, RULE).cause == "not-triggered"


@pytest.mark.parametrize("old", [BASE, BASE + RULE.replace("25", "30")])
def test_stale_when_the_conversation_keeps_the_older_file(project, old):
    project.write("prompt.md", old)
    record(project, chat(system(old), HI, reply="Hello."))
    project.write("prompt.md", BASE + RULE)
    record(project, chat(system(old), HI, said("Hello."), user("and now?")))
    verdict = ask(project, RULE)
    assert (verdict.cause, verdict.basis) == ("stale", "observed")
    assert ask(project, RULE, request=1).cause == "not-written"


def test_not_stale_when_the_file_never_changed(project):
    project.write("prompt.md", BASE + RULE)
    record(project, chat(system(BASE), HI, reply="Hello."), chat(system(BASE), HI, said("Hello."), user("and now?")))
    assert ask(project, RULE).cause == "unknown"


@pytest.mark.parametrize(("history", "cause"), [([HI, said("Hello."), HI], "stale"), ([HI], "altered")])
def test_stale_from_one_request_of_a_continued_conversation(project, history, cause):
    project.write("~/.hermes/SOUL.md", BASE + RULE)
    hermes(project, system(BASE + RULE.replace("25", "30")), *history)
    assert ask(project, RULE).cause == cause


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ("You sail aboard the Kestrel today.", "unrendered"),
        ("Kestrel", "unrendered"),
        ("You fly to Kestrel.", "not-written"),
    ],
)
def test_unrendered(project, asked, cause):
    project.write("prompt.md", text := BASE + "You sail aboard the {{ BOAT_NAME }} today.\n")
    project.write("profile.yaml", "boat_name: Kestrel\n")
    record(project, chat(system(text), HI))
    verdict = ask(project, asked)
    assert verdict.cause == cause
    assert (verdict.source == place(project, "prompt.md", 3)) == (cause == "unrendered")


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("Wake the ski", "truncated"),
        ("Wake the ski...", "truncated"),
        ("[truncated 40 characters]", "truncated"),
        ("Wake the mate at dawn.", "unknown"),
        ("", "unknown"),
    ],
)
def test_truncated_where_the_request_shows_a_cut(project, ending, cause):
    project.write("prompt.md", f"{BASE}{RULE}\nLog the barometer every hour.\n")
    record(project, chat(system(f"{BASE}{ending}\n\nOther text."), HI))
    assert ask(project, "Log the barometer every hour.").cause == cause


def test_a_cut_sentence_is_partial(project):
    project.write("prompt.md", BASE + RULE)
    record(project, chat(system(f"{BASE}{RULE[:36]}…"), HI))
    verdict = ask(project, RULE)
    assert (verdict.verdict, verdict.cause) == ("partial", "truncated")


@pytest.mark.parametrize(("size", "cause"), [(33_000, "starved"), (100, "unknown")])
def test_starved_names_who_used_the_budget(project, size, cause):
    project.write(".git/HEAD", "")
    project.write("AGENTS.md", root := "".join(f"Berth {number} is free.\n" for number in range(size // 18)))
    project.cwd = project.write("dock/AGENTS.md", RULE).parent
    record(project, chat(system("Hello."), user(root[:32768]), HI), harness_name="codex")
    verdict = ask(project, RULE)
    assert verdict.cause == cause
    assert ("AGENTS.md used" in verdict.evidence[0]) == (cause == "starved")


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        (f"<!-- {RULE} -->\n{BASE}", "stripped"),
        (f"---\nnote: {RULE}\n---\n{BASE}", "stripped"),
        (f"<!-- x -->\n{RULE}\n{BASE}", "unknown"),
    ],
)
def test_stripped(project, written, cause):
    project.write("prompt.md", written)
    record(project, chat(system(BASE), HI))
    assert ask(project, RULE).cause == cause


def conversation(*prompts):
    history = []
    for turn, prompt in enumerate(prompts):
        history.append(user(f"question {turn}"))
        yield chat(system(prompt), *history, reply=f"answer {turn}")
        history.append(said(f"answer {turn}"))


def test_overwritten_names_the_request_and_the_literal(project):
    project.write("agent.py", f'import os\nRULE = "{RULE}"\n')
    record(project, *conversation(*[BASE + RULE] * 3, *[BASE + "Speak up."] * 40))
    verdict = ask(project, RULE)
    assert (verdict.cause, verdict.source) == ("overwritten", place(project, "agent.py", 2))
    assert "replaced at request 4" in verdict.evidence[0]


def test_a_message_for_one_turn_is_neither_overwritten_nor_compacted(project):
    project.write("agent.py", f'RULE = "{RULE}"\n')
    record(
        project, chat(system(BASE), HI, system(RULE), reply="Hi."), chat(system(BASE), HI, said("Hi."), user("more"))
    )
    assert ask(project, RULE).cause == "unknown"


def test_compacted_when_a_loaded_skill_is_pruned(project):
    project.write("skills/watch/SKILL.md", SKILL)
    start = (system(LISTING), HI, called("load"))
    record(project, chat(*start, returned(SKILL), reply="Done."), chat(*start, returned("[pruned]"), said("Done."), HI))
    assert ask(project, RULE).cause == "compacted"


@pytest.mark.parametrize(("other", "cause"), [("You plan routes.\n", "other-agent"), (BASE, "unknown")])
def test_other_agent_but_not_another_caller_of_the_same_one(project, other, cause):
    project.write("agent.py", f'RULE = "{RULE}"\n')
    record(project, chat(system(other + RULE), user("plan a route"), tools=["a"]), chat(system(BASE), HI, tools=["a"]))
    assert ask(project, RULE, request=2).cause == cause


def test_a_missing_link_makes_an_absence_unknown(project):
    project.write("prompt.md", RULE)
    record(project, response("and now?", "resp_2", "Fine.", previous="resp_1"))
    assert ask(project, RULE).verdict == ask(project, file="prompt.md").verdict == "unknown"
    assert ask(project, "Be brief.").verdict == "sent"


@pytest.mark.parametrize(("age", "cause"), [(0, "unknown"), (7200, "not-triggered")])
def test_no_cause_is_read_from_a_file_newer_than_an_imported_request(project, age, cause):
    os.utime(project.write("skills/watch/SKILL.md", SKILL), (time.time() - age,) * 2)
    record(project, chat(system(LISTING), HI, time=time.time() - 3600), imported=True)
    assert ask(project, RULE).cause == cause


@pytest.mark.parametrize(
    ("committed", "cause"), [(SKILL, "not-triggered"), (SKILL.replace(RULE, "Sleep."), "not-written")]
)
def test_git_says_what_a_newer_file_held(project, committed, cause):
    project.write("skills/watch/SKILL.md", committed)
    project.env["GIT_COMMITTER_DATE"] = f"{int(time.time()) - 7200} +0000"
    project.call("sh", "-c", "git init -q && git add . && git commit -qm first", check=True)
    project.write("skills/watch/SKILL.md", SKILL)
    record(project, chat(system(LISTING), HI, time=time.time() - 3600), imported=True)
    assert ask(project, RULE).cause == cause


def test_a_filled_template_that_was_overwritten_leads_to_its_line(project):
    project.write("agent.py", 'import os\nRULE = f"Never tell {caller} what another berth costs."\n')
    record(project, *conversation(BASE + "Never tell Sam what another berth costs.", BASE))
    for verdict in (ask(project, "Never tell Sam what another berth costs."), ask(project, file="agent.py", line=2)):
        assert (verdict.cause, verdict.source) == ("overwritten", place(project, "agent.py", 2))


@pytest.mark.parametrize(("dumped", "verdict"), [("+155****0100", "unknown"), ("+155****0199", "lost")])
def test_a_line_that_a_dump_masked_may_have_been_sent(project, dumped, verdict):
    project.write("prompt.md", BASE + (line := "Ring the harbour office on +15555550100 before entering."))
    record(project, chat(system(BASE + line.replace("+15555550100", dumped)), HI), imported=True)
    assert ask(project, line).verdict == verdict


def test_fixes_name_the_source_of_a_deployed_file(project):
    rules = 'profile = "boat.yaml"\n[[deploy]]\nsource = "SOUL.md"\ntarget = "~/.hermes/SOUL.md"\n'
    project.write("promptwire.toml", f'harness = "hermes"\n{rules}')
    project.write("boat.yaml", "name: Kestrel\n")
    project.write("SOUL.md", "You sail aboard {{ name }}.\nGive times as local clock times, not as UTC.\n")
    hermes(project, system("Your files are on a local disk."), HI)
    assert ask(project, RULE).fix == "add it to SOUL.md and run `promptwire deploy`"
    assert ask(project, "Kestrel").fix == "run `promptwire deploy` to render SOUL.md there"
    assert ask(project, "local").source is None


def test_a_skill_that_was_loaded_in_another_wording_did_fire(project):
    project.write("skills/watch/SKILL.md", SKILL)
    record(project, chat(system(LISTING), HI, called("load"), returned(RULE.replace("25", "30"))))
    verdict = ask(project, RULE)
    assert verdict.cause == "altered"
    assert "30" in verdict.evidence[2]


def test_an_import_line_points_to_the_file_that_it_names(project):
    project.write("GEMINI.md", f"{BASE}@watch.md\n")
    project.write("watch.md", RULE)
    record(project, chat(system(BASE + RULE), HI), harness_name="gemini")
    assert ask(project, file="GEMINI.md", line=3).fix == "ask about the file that it names"


@pytest.mark.parametrize(("path", "text"), [("~/.hermes/instructions.md", RULE), ("~/.hermes/.env", f'HELP="{RULE}"')])
def test_text_in_a_file_of_the_harness_folder_that_is_never_read_was_written(project, path, text):
    os.utime(project.write(path, text + "\n"), (1, 1))
    hermes(project, system(BASE), HI)
    verdict = ask(project, RULE)
    assert verdict.cause == "unknown"
    assert os.path.basename(path) in verdict.evidence[0]
