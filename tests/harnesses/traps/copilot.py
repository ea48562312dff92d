from tests.harnesses.traps import words


def instructions_from_a_subfolder(t):
    t.git("api/db")
    t.write("AGENTS.md", f"{t('sent')}\n@d1.md\nRead @stop.md. Not `@span.md` or @~/home.md or @../outside.md\n")
    for hop in range(1, 10):
        t.write(f"d{hop}.md", f"{t('sent' if hop < 9 else 'blocked')}\n" + f"@d{hop + 1}.md\n" * (hop < 9))
    t.write("gemini.md", f"{t('sent')}\n@unread.md\n")
    t.files({"stop.md": "sent", "span.md": "not-discovered", "~/home.md": "blocked", "~/outside.md": "blocked"})
    t.files({"api/AGENTS.md": "sent", "api/db/CLAUDE.md": "sent", "api/db/.github/copilot-instructions.md": "sent"})
    t.files({"api/db/old/AGENTS.md": "not-triggered", "web/AGENTS.md": "not-discovered"})
    unread = ["unread.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "~/.claude/CLAUDE.md", "~/AGENTS.md", ".cursorrules"]
    t.files(dict.fromkeys([*unread, "copilot-instructions.md", ".github/instructions/plain.md"], "not-discovered"))
    t.files(dict.fromkeys(["~/.copilot/instructions/a.instructions.md", ".claude/rules/b.md"], "sent"))
    t.write(".github/copilot-instructions.md", t("malformed").encode("utf-16"))
    for name, header, fate in [
        ("all", 'applyTo: "**"', "sent"),
        ("every", 'applyTo: "**/*"', "sent"),
        ("none", f"note: {t('sent')}", "sent"),
        ("python", f"applyTo: '**/*.py'\ndescription: {t('sent')}", "not-triggered"),
        ("list", "applyTo: ['**/*.py', '**/*.ts']", "not-triggered"),
        ("bare", "applyTo: **/*.py", "not-triggered"),
        ("review", 'applyTo: "**"\nexcludeAgent: coding-agent', "disabled"),
        ("coding", 'applyTo: "**"\nexcludeAgent: code-review', "sent"),
    ]:
        t.write(f".github/instructions/{name}.instructions.md", f"---\n{header}\n---\n{t(fate)}\n")
    t.write(".claude/rules/scoped.md", f"---\npaths: ['**/*.py']\n---\n{t('not-triggered')}\n")
    t.write(".github/agents/judge.agent.md", t.skill_text("judge") + t("other-agent"))


def skills(t):
    t.git()
    malformed = dict.fromkeys(["utf16", "late", "colon", "broken", "torn", "twice", "unclosed", "bare"], "malformed")
    t.odd_skills(".github/skills", mute="sent", manual="disabled", **malformed)
    t.skill(".github/skills/long", "malformed", before=words(1_000))
    t.skill(".github/skills/spaced", "malformed", name="Tide Tables!")
    t.skill(".claude/skills/plain", "shadowed")
    t.skill("~/.agents/skills/mine")
    t.skill("~/.claude/skills/theirs", "not-discovered")


def many_skills(t):
    t.git()
    for number in range(60):
        fate = {2: "sent", 50: "starved"}.get(number)
        description = (t(fate) + " " if fate else "") + words(500)
        t.write(
            f".github/skills/s{number:03}/SKILL.md",
            f"---\nname: s{number:03}\ndescription: {description}\n---\nSteps.\n",
        )


def a_further_folder(t):
    t.git()
    t.project.env["COPILOT_CUSTOM_INSTRUCTIONS_DIRS"] = str(t.project.path("~/mine"))
    t.files(dict.fromkeys(["~/mine/AGENTS.md", "~/mine/.github/copilot-instructions.md"], "not-discovered"))
    t.files(dict.fromkeys(["~/mine/a.instructions.md", "~/mine/.github/instructions/b.instructions.md"], "sent"))
