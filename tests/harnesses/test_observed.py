"""What a request adds to a survey, and where it overrules the files."""

import json

from promptwire.harnesses import registry
from promptwire.model.request import Block
from tests.harnesses.support import causes, disk, losses, lost_text, request, skill, skill_list, survey
from tests.harnesses.traps import padding, words

LATER = ("first", Block("assistant", "ok"), "second")
HERMES_TOOLS = ["skill_view", "delegate_task"]


def hermes_prompt(text, *turns):
    return request(f"Soul.\n\n# Project Context\n\n## AGENTS.md\n\n{text}", *turns or ["hi"], tools=HERMES_TOOLS)


def test_hermes_cuts_where_its_marker_says_and_not_without_one(project):
    project.write("AGENTS.md", text := padding(40_000))
    assert causes(project, "hermes", "AGENTS.md") == ["truncated"]
    assert causes(project, "hermes", "AGENTS.md", hermes_prompt(text)) == []
    [loss] = losses(
        project, "hermes", "AGENTS.md", hermes_prompt("[...truncated AGENTS.md: kept 21000+6000 of 40013 chars.")
    )
    assert (loss.start, loss.end, loss.observed) == (21_000 - len("## AGENTS.md\n\n"), len(text.rstrip()) - 6_000, True)


def test_a_block_names_the_word_and_its_line_until_the_file_is_mended(project):
    marker = "[BLOCKED: AGENTS.md contained potential prompt injection (known_c2_framework). Content not loaded.]"
    project.write("AGENTS.md", "Rules.\n\nGales play Havoc with the vane.\n")
    [loss] = losses(project, "hermes", "AGENTS.md", hermes_prompt(marker))
    assert (loss.cause, loss.observed, loss.at.line) == ("blocked", True, 3)
    assert '"Havoc"' in loss.reason and "AGENTS.md:3" in loss.fix
    project.write("AGENTS.md", "Rules.\n")
    assert causes(project, "hermes", "AGENTS.md", hermes_prompt(marker, *LATER)) == ["stale"]
    assert causes(project, "hermes", "AGENTS.md", hermes_prompt(marker.replace("known_c2", "new"), *LATER)) == [
        "blocked"
    ]


def test_a_hermes_cron_job_keeps_its_soul_and_loses_the_rest(project):
    for path in (paths := ["~/.hermes/SOUL.md", "AGENTS.md", "~/.hermes/memories/USER.md"]):
        project.write(path, "Text.")
    job = request("Text.", "[IMPORTANT: You are running as a scheduled cron job]", tools=HERMES_TOOLS)
    assert [causes(project, "hermes", path, job) for path in paths] == [[], ["other-agent"], ["other-agent"]]


def test_a_bare_hermes_prompt_means_ignored_rules_only_in_a_first_turn(project):
    project.write("AGENTS.md", "Text.")
    for turns, expected in ((["hi"], ["disabled"]), (LATER, [])):
        assert (
            causes(project, "hermes", "AGENTS.md", request("You are Hermes Agent", *turns, tools=["todo"])) == expected
        )


def test_hermes_lists_no_skills_without_its_skill_tools(project):
    project.write(path := "~/.hermes/skills/a/SKILL.md", skill("a", "Short."))
    assert causes(project, "hermes", path, request("x", "hi", tools=["read_file"])) == ["disabled"]
    listed = "<available_skills>\n  general:\n    - a: Short.\n</available_skills>"
    assert causes(project, "hermes", path, request(listed, "hi", tools=HERMES_TOOLS)) == []


def test_a_cut_is_placed_in_a_description_as_it_is_written(project):
    written = '"Reads the \\"below keel\\" value\n  from the instruments on the bus. Use it for depth."'
    project.write(path := "~/.hermes/skills/a/SKILL.md", skill("a", written))
    [loss] = losses(project, "hermes", path)
    assert lost_text(project, path, loss) == " bus. Use it for depth."


def test_an_openclaw_group_session_loses_only_memory(project):
    for name in ("AGENTS.md", "MEMORY.md"):
        project.write(name, "Text.")
    prompt = f"x\n## {project.path('AGENTS.md')}\nText."
    for key, expected in (("agent:main:slack:group:1", ["other-agent"]), ("agent:main:main", [])):
        sent = request(prompt, f"hi\n\nRuntime: agent=main | session={key}", tools=["read"])
        assert (causes(project, "openclaw", "AGENTS.md", sent), causes(project, "openclaw", "MEMORY.md", sent)) == (
            [],
            expected,
        )


def test_a_starved_file_names_who_used_the_budget(project):
    for name in ("AGENTS.md", "SOUL.md", "IDENTITY.md"):
        project.write(name, padding(19_991))
    project.write("MEMORY.md", "Text.")
    [loss] = losses(project, "openclaw", "MEMORY.md")
    assert loss.cause == "starved" and "SOUL.md used 19,990" in loss.reason and "shorten AGENTS.md" in loss.fix


def codex_prompt(documents):
    return request("x", f"# AGENTS.md instructions for /p\n\n<INSTRUCTIONS>\n{documents}\n</INSTRUCTIONS>", "hi")


def test_the_codex_budget_is_read_off_the_request(project):
    project.write("AGENTS.md", text := padding(40_000))
    assert causes(project, "codex", "AGENTS.md", codex_prompt(text)) == []
    [loss] = losses(project, "codex", "AGENTS.md", codex_prompt(text[:1_000]))
    assert (loss.cause, loss.start, loss.observed) == ("truncated", 1_000, True)


def test_a_line_added_since_is_not_taken_for_a_codex_cut(project):
    project.write("AGENTS.md", "Old line.\nNew line.\n")
    assert causes(project, "codex", "AGENTS.md", codex_prompt("Old line.\n")) == []


def test_the_listed_copy_of_a_skill_wins_whatever_the_order(project):
    first, second = ".opencode/skills/a/SKILL.md", "~/.claude/skills/a/SKILL.md"
    for path in (first, second):
        project.write(path, skill("a", "Same."))
    assert (causes(project, "opencode", first), causes(project, "opencode", second)) == ([], ["shadowed"])
    sent = request("<env>" + skill_list(("a", "Same.", project.path(second))), "hi", tools=["skill"])
    assert (causes(project, "opencode", first, sent), causes(project, "opencode", second, sent)) == (["shadowed"], [])


def test_a_listing_overrules_a_predicted_refusal_and_blames_a_flaw_it_was_not_expected_to(project):
    for root in (".github", ".opencode"):
        project.write(f"{root}/skills/a/SKILL.md", skill("a", "Note: this."))
    listed = request(skill_list(("a", "Note: this.", "project")), "hi", tools=["skill"])
    assert causes(project, "copilot", ".github/skills/a/SKILL.md") == ["malformed"]
    assert causes(project, "copilot", ".github/skills/a/SKILL.md", listed) == []
    assert causes(project, "opencode", ".opencode/skills/a/SKILL.md") == []
    assert causes(project, "opencode", ".opencode/skills/a/SKILL.md", request(skill_list(), "hi", tools=["skill"])) == [
        "malformed"
    ]


def test_opencode_cuts_a_long_skill_body_at_a_line(project):
    project.write(path := ".opencode/skills/a/SKILL.md", skill("a", "Long.") + padding(60_000))
    [loss] = losses(project, "opencode", path)
    assert (
        loss.cause == "truncated"
        and 51_000 < loss.start < 51_300
        and lost_text(project, path, loss).startswith("Berth")
    )
    project.write(path, skill("a", "Long.") + padding(50_000))
    assert causes(project, "opencode", path) == []


def test_claude_code_starves_the_descriptions_that_its_list_leaves_bare(project):
    for name in "ab":
        project.write(f".claude/skills/{name}/SKILL.md", skill(name, words(200)))
    sent = request(f"Skills available for use with the Skill tool:\n\n- a: {words(200)}\n- b", "hi", tools=["Skill"])
    assert causes(project, "claude-code", ".claude/skills/a/SKILL.md", sent) == []
    [loss] = losses(project, "claude-code", ".claude/skills/b/SKILL.md", sent)
    assert (loss.cause, loss.observed) == ("starved", True)


def test_an_approved_external_import_is_not_blocked(project):
    project.write("CLAUDE.md", "@~/shared.md")
    shared = project.write("~/shared.md", "Text.")
    assert causes(project, "claude-code", "~/shared.md") == ["blocked"]
    sent = request("x", f"<system-reminder>\nContents of {shared} (project):\n\nText.", tools=["Read"])
    assert causes(project, "claude-code", "~/shared.md", sent) == []


def test_a_plugin_edited_since_it_was_installed(project):
    copy = "~/.claude/plugins/cache/own/tides/1.0.0"
    installed = {"plugins": {"tides@own": [{"installPath": str(project.path(copy))}]}}
    project.write("~/.claude/plugins/installed_plugins.json", json.dumps(installed))
    project.write("~/.claude/settings.json", '{"enabledPlugins": {"tides@own": true}}')
    project.write(".claude-plugin/plugin.json", '{"name": "tides"}')
    for folder in (".", copy):
        project.write(f"{folder}/skills/a/SKILL.md", skill("a", "Old."))
    assert causes(project, "claude-code", "skills/a/SKILL.md") == []
    project.write("skills/a/SKILL.md", skill("a", "New."))
    assert causes(project, "claude-code", "skills/a/SKILL.md") == ["not-deployed"]


def test_the_gemini_router_gets_the_project_file_alone_and_an_answer(project):
    for path in ("GEMINI.md", "~/.gemini/GEMINI.md"):
        project.write(path, "Text.")
    router = request("x", "hi", reply_schema={"properties": {"complexity_score": {}}})
    assert causes(project, "gemini", "GEMINI.md", router) == []
    assert causes(project, "gemini", "~/.gemini/GEMINI.md", router) == ["other-agent"]
    assert "complexity_score" in json.loads(registry.named("gemini").side_reply(router).text)


def test_gemini_takes_a_package_name_for_an_import_unless_it_is_code(project):
    project.write("GEMINI.md", "Install @types/node, not `@types/bun`. Mail a@b.example.")
    assert [lost_text(project, "GEMINI.md", loss) for loss in losses(project, "gemini", "GEMINI.md")] == [
        "@types/node,"
    ]


def test_a_gemini_skill_is_disabled_once_its_tool_is_refused(project):
    project.write(path := ".gemini/skills/a/SKILL.md", skill("a", "Short."))
    prompt, call = (
        skill_list(("a", "Short.", project.path(path))),
        Block("assistant", '{"name": "a"}', "tool-call", "activate_skill"),
    )
    assert causes(project, "gemini", path, request(prompt, "hi", call, tools=["read_file"])) == ["disabled"]
    assert causes(project, "gemini", path, request(prompt, "hi", call, tools=["activate_skill"])) == []
    assert (
        "headless"
        in survey(project, "gemini", request(prompt, "hi", tools=["read_file"]))[str(project.path(path))].trigger
    )


def test_an_agent_body_is_lost_to_all_but_that_agent(project):
    project.write(path := ".claude/agents/judge.md", skill("judge", "Judges.") + "Weigh each claim.\n")
    assert causes(project, "claude-code", path, request("Judges.", "hi", tools=["Agent"])) == ["other-agent"]
    assert causes(project, "claude-code", path, request("Steps.\nWeigh each claim.", "hi", tools=["Read"])) == []


def test_codex_loads_a_skill_by_the_shell_tool_that_it_offers(project):
    items = "- `r1` = `/my skills`\n### Available skills\n- a: (file: r1/a/SKILL.md)"
    listing = f"<skills_instructions>\n{items}\n</skills_instructions>"
    codex, sent = registry.named("codex"), request(listing, tools=["exec_command"])
    assert codex.skill_call("a", sent, disk(project)).arguments == {"cmd": "cat '/my skills/a/SKILL.md'"}
    assert codex.skill_call("b", sent, disk(project)) is None


def test_a_hermes_personality_waits_to_be_chosen_and_the_system_prompt_does_not(project):
    project.write(
        path := "~/.hermes/config.yaml",
        "agent:\n  personalities:\n    pirate: |\n      Say arr.\n  system_prompt: Be brief.\n",
    )
    [loss] = losses(project, "hermes", path, hermes_prompt("Be brief."))
    assert (loss.cause, lost_text(project, path, loss).split()) == ("not-triggered", ["pirate:", "|", "Say", "arr."])


def test_an_openclaw_agent_gets_its_own_workspace_alone(project):
    entries = {name: {"workspace": f"~/{name}"} for name in ("main", "ops")}
    project.write("~/.openclaw/openclaw.json", json.dumps({"agents": {"entries": entries}}))
    for name in entries:
        project.write(f"~/{name}/SOUL.md", "Text.")
    sent = request("x", "hi\n\nRuntime: agent=ops | session=agent:ops:main", tools=["read"])
    assert [causes(project, "openclaw", f"~/{name}/SOUL.md", sent) for name in entries] == [["other-agent"], []]


def test_an_opencode_prompt_in_the_settings_goes_to_its_agent(project):
    project.write(
        "opencode.json", json.dumps({"agent": {"build": {"prompt": "Build."}, "plan": {"prompt": "Plan."}}}, indent=1)
    )
    [loss] = losses(project, "opencode", "opencode.json", request("Build.<env>", "hi", tools=["read"]))
    assert (
        loss.cause == "other-agent"
        and "Plan." in (lost := lost_text(project, "opencode.json", loss))
        and "Build." not in lost
    )
