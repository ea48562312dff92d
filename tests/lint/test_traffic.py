"""Recorded requests sharpen the rules, and speak only of files that have not changed since."""

import json

LONG = "".join(f"Locker {number:04} holds its own list of spares.\n" for number in range(600))
HERMES = {"user-agent": "hermes-agent"}


def record(project, system, tools=(), headers=None):
    body = {
        "model": "m",
        "messages": [{"role": "system", "content": system}, {"role": "user", "content": "Hello"}],
        "tools": [{"type": "function", "function": {"name": name, "parameters": {}}} for name in tools],
    }
    line = {"method": "POST", "path": "/v1/chat/completions", "headers": headers or {}, "body": body}
    done = project.promptwire("import", project.write("~/requests.jsonl", json.dumps(line) + "\n"))
    assert done.returncode == 0, done.stderr


def findings(project, *words):
    return [(finding["rule"], finding["line"]) for finding in project.ask("lint", *words)["findings"]]


def test_a_request_that_held_the_text_overrules_a_predicted_cut_until_the_file_changes(project):
    project.write("~/.hermes/SOUL.md", "You look after a boat.\n")
    project.write("AGENTS.md", LONG)
    record(project, f"You look after a boat.\n\n# Project Context\n\n## AGENTS.md\n\n{LONG}", ["terminal"], HERMES)
    assert findings(project) == []
    assert [rule for rule, _ in findings(project, "--no-traffic")] == ["truncated"]
    project.write("AGENTS.md", LONG + "One more line.\n")
    assert [rule for rule, _ in findings(project)] == ["truncated"]


def test_a_marker_in_a_request_shows_a_cut_that_the_files_do_not(project):
    text = LONG[: len(LONG) // 6]
    project.write("AGENTS.md", text)
    marker = f"[...truncated AGENTS.md: kept 700+200 of {len(text)} chars. Read it: AGENTS.md]"
    record(project, f"# Project Context\n\n## AGENTS.md\n\n{text[:686]}\n\n{marker}\n\n{text[-200:]}", ["a"], HERMES)
    [finding] = project.ask("lint")["findings"]
    assert (finding["rule"], finding["line"]) == ("truncated", text.count("\n", 0, 686) + 1)
    assert "as a recorded request shows" in finding["message"]


def test_a_skill_is_counted_in_requests_and_is_in_place_if_it_is_always_there(project):
    header = "---\nname: {}\ndescription: A task.\n---\n"
    project.write("skills/a/SKILL.md", header.format("a") + "Call the user Skipper.\n")
    project.write("skills/b/SKILL.md", header.format("b") + "Use Dutch in every reply.\n")
    record(project, "You look after a boat.\nCall the user Skipper.")
    [finding] = project.ask("lint")["findings"]
    assert finding["path"].endswith("b/SKILL.md")
    assert "it was in 0 of 1 recorded requests" in finding["message"]


def test_a_programs_prompt_is_checked_against_what_it_sent(project):
    text = "You answer the phone for {shop}.\nThe caller is {name}.\nUse the find_ticket tool.\nThen call end_call.\n"
    project.write("prompts/desk.md", text + "The workshop is shut this week.\n")
    assert findings(project) == []
    record(project, text.replace("{shop}", "Fernhill") + "The workshop is shut this week.", ["find_ticket", "end_cal"])
    assert findings(project) == [("unrendered", 2), ("not-callable", 4), ("perishable", 5)]


def test_a_damaged_store_does_not_stop_it(project):
    project.write("AGENTS.md", "Greet {{ guest }}.\n")
    record(project, "Hello there.")
    for file in project.store.iterdir():
        file.write_bytes(b"not a database" * 100)
    done = project.promptwire("lint")
    assert "error[unrendered]" in done.stdout
    assert "were not used" in done.stdout + done.stderr
