"""`why --prove` on small agents that no description covers."""

import pytest

RULE, OTHER = "Never force a push to the main branch.", "Call me by my first name, please."
AGENT = """import json, os, re, sys, time, urllib.request
def read(name):
    return open(name, encoding="utf-8").read() if os.path.exists(name) else ""
system = {"role": "system", "content": "Help.\\n" + (PROMPT)}
body = {"model": "m", "messages": [system, {"role": "user", "content": "Hi"}]}
urllib.request.urlopen(urllib.request.Request("https://api.openai.com/v1/chat/completions", json.dumps(body).encode()))
"""
FILLER = "".join(f"Rule number {number} is about tidy commits.\n" for number in range(8))
CASES = {
    "truncated": ('read("BOT.md")[:200] + "\\n" + read("B.md")', {"BOT.md": FILLER + RULE, "B.md": OTHER}),
    "starved": ('(read("A.md") + read("BOT.md"))[:330]', {"A.md": FILLER, "BOT.md": RULE}),
    "shadowed": ('read("A.md") or read("BOT.md")', {"A.md": OTHER, "BOT.md": RULE}),
    "stripped": ('re.sub("<!--.*?-->", "", read("BOT.md"))', {"BOT.md": f"{OTHER}\n<!-- {RULE} -->\n"}),
    "not-discovered": ('read("BOT.md")', {"bot.md": RULE}),
    "blocked": ('read("BOT.md") * ("number 5" not in read("BOT.md"))', {"BOT.md": FILLER + RULE}),
    "malformed": ('read("BOT.md") * read("BOT.md").startswith("---")', {"BOT.md": f"\n---\na: b\n---\n{RULE}\n"}),
    "disabled": ('read("BOT.md") * ("--plain" not in sys.argv)', {"BOT.md": RULE}),
}


def run(project, prompt, files):
    for name, text in files.items():
        project.write(name, text)
    command = ["python", project.write("~/agent.py", AGENT.replace("PROMPT", prompt)), "--plain"]
    project.track()
    assert project.promptwire("run", "--offline", "--", *command).returncode == 0
    return project.promptwire("show", "--raw").stdout


@pytest.mark.parametrize("cause", CASES)
def test_the_cause_is_found_and_the_patch_works(project, cause):
    prompt, files = CASES[cause]
    before = run(project, prompt, files)
    answer = project.ask("why", RULE, "--prove", "--yes")
    assert (answer["cause"], answer["basis"], answer["proof"]["reproduced"]) == (cause, "proven", True), answer
    assert len(answer["proof"]["tried"]) < 12 and len(project.ask("log")["requests"]) == 1
    assert {name: project.path(name).read_text() for name in files} == files
    if cause not in ("disabled", "starved"):  # a flag is in no file, and a full budget has no room
        project.call("git", "apply", input=answer["proof"]["patch"], check=True)
        after = run(project, prompt, {})
        assert RULE in after and (OTHER in after) == (OTHER in before)


def test_text_that_arrives_this_time_is_the_finding(project):
    run(project, 'read("BOT.md")', {"bot.md": RULE})
    project.write("BOT.md", RULE)
    assert project.ask("why", "bot.md:1", "--prove", "--yes")["proof"]["reproduced"] is False


@pytest.mark.parametrize(("command", "said"), [(["false"], "status 1"), (["sleep", "30"], "within 1 second")])
def test_a_command_that_fails_or_hangs_leaves_the_verdict_unproven(project, command, said):
    run(project, '""', {"BOT.md": RULE})
    done = project.promptwire("why", RULE, "--prove", "--yes", "--timeout", "1", "--", *command)
    assert (done.returncode, said in done.stdout, "proven" in done.stdout.split("\n")[0]) == (1, True, False)


def test_it_asks_first_and_keeps_to_its_runs(project):
    run(project, '""', {"BOT.md": RULE})
    assert "--prove" in project.promptwire("why", RULE).stdout
    done = project.promptwire("why", RULE, "--prove", input="")
    assert done.returncode == 2 and "agent.py" in done.stderr and "--yes" in done.stderr
    assert len(project.ask("why", RULE, "--prove", "--yes", "--runs", "2")["proof"]["tried"]) == 1


def test_the_copy_has_no_real_key_and_is_where_pwd_points(project):
    project.write(".env", "OPENAI_API_KEY=sk-proj-" + "Zq7" * 16 + "\n")
    project.env["PWD"] = str(project.root)
    seen = project.home.parent / "seen"
    run(project, f'open({str(seen)!r}, "w").write(os.environ["PWD"] + read(".env")) * ""', {"BOT.md": RULE})
    project.ask("why", RULE, "--prove", "--yes", "--runs", "1")
    assert "OPENAI_API_KEY" in seen.read_text()
    assert "Zq7" not in seen.read_text() and str(project.root) not in seen.read_text()
