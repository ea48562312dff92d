import json
import shlex
import sys

import pytest

SKILL = ".claude/skills/pilot/SKILL.md"


@pytest.mark.parametrize(
    ("standing", "rule", "quiet"),
    [
        ("Call the user Skipper.", "Call the user Skipper.", True),
        ("Always address the user as Skipper.", "Call the user Skipper.", True),
        ("Call the user Captain.", "Call the user Skipper.", False),
        ("Use French in every reply.", "Use German in every reply.", False),
        ("<!-- Call the user Skipper. -->", "Call the user Skipper.", False),
    ],
)
def test_it_is_quiet_only_if_the_always_on_layer_says_the_same(check, standing, rule, quiet):
    assert check("misplaced", {"CLAUDE.md": standing, SKILL: rule}) == ([] if quiet else [f"{SKILL}:5"])


def test_a_standing_file_that_is_not_sent_says_nothing(check):
    files = {"CLAUDE.md": "Reef early.", "AGENTS.md": "Call the user Skipper.", SKILL: "Call the user Skipper."}
    assert check("misplaced", files, "claude-code") == [f"{SKILL}:5"]


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": f"@{SKILL}", SKILL: "Call the user Skipper."},
        {"skills/a/SKILL.md": "---\nname: a\ndescription: A.\nalways: true\n---\nCall the user Skipper."},
        {".github/instructions/a.instructions.md": "---\napplyTo: '**'\n---\nCall the user Skipper."},
        {".claude/agents/a.md": "---\nname: a\ndescription: A.\n---\nYour name is Pip."},
    ],
)
def test_a_body_that_is_always_loaded_is_the_right_place(check, files):
    assert check("misplaced", files) == []


def test_a_rule_file_with_a_pattern_is_conditional(check):
    files = {".claude/rules/web.md": "---\npaths: ['web/**']\n---\nCall the user Skipper."}
    assert check("misplaced", files) == [".claude/rules/web.md:4"]


@pytest.mark.parametrize(
    ("body", "is_flagged"),
    [
        ("Your name is Pip.", True),
        ("You are Pip, the ship's assistant.", True),
        ("You are an expert in tides.", False),
        ("You are Pip, a senior reviewer.", False),
        ("You are Pilot, an assistant for harbours.", False),
        ("Respond in the user's language.", False),
        ("- **Always** reply in Dutch.", False),
        ("Reply in Dutch, whatever the topic.", True),
        ("Pip always reads it on every user message.", False),
        ("Always respond in JSON.", False),
        ("Sign off in every reply.", True),
        ("Log the id in every response header.", False),
        ("Give the bearing in every response.", False),
        ("End every reply with the time.", True),
        ("End every reply with `-- pilot`.", False),
        ("Name the chart in every reply with a bearing.", False),
        ("Read the chart once, not in every reply.", False),
        ("Before responding to any user message, read the log.", True),
        ("Before answering any question about tides, read the log.", False),
        ("On every user message, note the mood.", True),
        ("On every user message, two filters run.", False),
        ("At the start of every conversation, ask for the position.", False),
        ("The log is read on every user message.", False),
        ("This skill is always active.", True),
        ('Address the user as "mate", "pal", "chief".', False),
        ('Address the user as "skipper".', True),
        ("Before every response, check the bearing.", False),
        ("Once made, charts appear on every user message.", False),
        ("Reply in Dutch with the bearing.", False),
        ('Address the user as "you".', False),
        ("Address the user by their first name.", False),
        ("Example: You are Pip, the ship's assistant.", False),
        ("Apply the rules below in every reply.", False),
        ("Always run the tests.", False),
        ("## Example prompts\nYour name is Pip.", False),
        ('Call the user Skipper.\nThis lasts until the user says "enough".', False),
    ],
)
def test_only_sure_wording_is_flagged(check, body, is_flagged):
    assert bool(check("misplaced", {SKILL: body})) == is_flagged


@pytest.mark.parametrize(("standing", "found"), [("Be brief.", ["pilot.md:5"]), ("The boat is {{ vessel }}.", [])])
def test_a_profiles_value_that_no_standing_file_has(check, standing, found):
    rules = (
        f'[[deploy]]\nsource = "{a}"\ntarget = "{b}"\n' for a, b in (("pilot.md", SKILL), ("base.md", "CLAUDE.md"))
    )
    files = {"promptwire.toml": 'harness = "claude-code"\nprofile = "boat.yaml"\n' + "".join(rules)}
    files["pilot.md"] = "---\nname: pilot\ndescription: Pilots.\n---\nSteer {{ vessel }} with care."
    assert check("misplaced", {**files, "boat.yaml": "vessel: Petrel\n", "base.md": standing}) == found


@pytest.mark.parametrize(("said", "count"), [("2.4", 1), ("1.8", 0)])
def test_a_figure_that_the_model_gave_otherwise(project, said, count):
    project.write(
        SKILL.removeprefix(".claude/"), "---\nname: pilot\ndescription: Pilots.\n---\nThe boat's draft is 1.8 metres.\n"
    )
    project.track()
    body = {
        "model": "m",
        "messages": [{"role": "system", "content": "Be kind."}, {"role": "user", "content": "Draft?"}],
    }
    reply = {"choices": [{"message": {"role": "assistant", "content": f"Your boat's draft is about {said} metres."}}]}
    row = json.dumps({"path": "/v1/chat/completions", "body": body, "response": reply})
    project.promptwire("import", project.write("~/one.jsonl", row), check=True)
    findings = project.ask("lint", "--select", "misplaced")["findings"]
    assert [f"said {said} in request 1" in each["message"] for each in findings] == [True] * count


def test_the_judge_picks_sentences_and_its_silence_is_an_error(project):
    project.write(SKILL, "---\nname: pilot\ndescription: Pilots.\n---\nOpen the chart.\n\nErfinde nie Werte.\n")
    model = "import sys; print('ALWAYS:', *(line[0] for line in sys.stdin if 'Erfinde' in line))"
    findings = project.ask("lint", "--select", "misplaced", "--judge", shlex.join([sys.executable, "-c", model]))
    assert [each["line"] for each in findings["findings"]] == [7]
    done = project.promptwire("lint", "--judge", shlex.join([sys.executable, "-c", "print('Hello')"]))
    assert done.returncode == 2 and "gave no answer" in done.stderr


def test_the_judge_reads_only_the_files_that_were_named(project):
    for name in ("pilot", "cook"):
        project.write(
            f"skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: Helps.\n---\nOpen the {name} book.\n"
        )
    log = project.write("~/asked.txt", "")
    model = f"import sys; open({str(log)!r}, 'a').write(sys.stdin.read()); print('ALWAYS: none')"
    project.promptwire("lint", "skills/cook", "--judge", shlex.join([sys.executable, "-c", model]), check=True)
    assert "cook book" in log.read_text() and "pilot" not in log.read_text()


@pytest.mark.parametrize("answer", ["ALWAYS: 1, 2, 4", "**ALWAYS:** 1-2 and 4."])
def test_the_judge_may_answer_with_ranges(project, answer):
    project.write(SKILL, "---\nname: pilot\ndescription: Pilots.\n---\n- Be calm.\n- Be kind.\n- Steer.\n- Be brief.\n")
    found = project.ask(
        "lint", "--select", "misplaced", "--judge", shlex.join([sys.executable, "-c", f"print({answer!r})"])
    )
    assert [each["line"] for each in found["findings"]] == [5, 6, 8]
