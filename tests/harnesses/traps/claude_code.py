import json
import re

from tests.harnesses.traps import words


def started_in_a_subfolder(t):
    t.git("api")
    t.write("~/.claude/CLAUDE.md", f"{t('sent')}\n@~/mine.md\n")
    t.write("CLAUDE.md", f"---\nnote: {t('stripped')}\n---\n{t('sent')}\n@above.md\n")
    lines = [
        f"<!--\n{t('stripped')}\n@hidden.md\n-->\n",
        f"See <!-- {t('sent')} --> and read @one.md. Also @two.txt and @three.txt.\n",
        f"```\n<!-- {t('sent')} -->\n@fenced.md\n```\n",
        "Not `@span.md`, and not @~/other.md\n",
        f"- item\n  <!-- {t('sent')} -->\n",
        f"<!-- {t('stripped')} --> {t('sent')}\n",
    ]
    t.write("api/CLAUDE.md", "\n".join(lines).replace("\n", "\r\n"))
    t.files(
        {
            "~/mine.md": "sent",
            "above.md": "blocked",
            "api/one.md": "sent",
            "api/two.txt": "sent",
            "api/three.txt": "not-discovered",
            "~/other.md": "blocked",
        }
    )
    t.files(dict.fromkeys(["api/hidden.md", "api/fenced.md", "api/span.md", "api/GEMINI.md"], "not-discovered"))
    t.files(
        {"~/CLAUDE.md": "sent", "api/.claude/CLAUDE.md": "sent", "CLAUDE.local.md": "sent", "AGENTS.md": "shadowed"}
    )
    t.files({"web/CLAUDE.md": "not-discovered", "api/db/CLAUDE.md": "not-triggered", "api/claude.md": "not-discovered"})
    t.files(
        {"~/.claude/rules/a.md": "sent", ".claude/rules/deep/b.md": "sent", ".claude/rules/c.mdc": "not-discovered"}
    )
    t.write(".claude/rules/globs.md", f"---\nglobs: '*.py'\n---\n{t('sent')}\n")
    t.write(".claude/rules/paths.md", f"---\npaths:\n  - '**/*.py'\n---\n{t('not-triggered')}\n")
    t.write(".claude/rules/all.md", f"---\npaths: '**'\n---\n{t('sent')}\n")
    t.write(".claude/rules/wide.md", t("malformed").encode("utf-16"))
    t.write(".claude/rules/huge.md", t("truncated") + "\n" + "x " * 2_100_000)
    t.files({".claude/rules/skipped.md": "disabled"})
    t.write("~/.claude/settings.json", json.dumps({"claudeMdExcludes": ["**/skipped.md"]}))
    t.skill(".claude/skills/above")
    memory = f"~/.claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(t.project.root))}/memory"
    t.write(f"{memory}/MEMORY.md", f"{t('sent')}\n" + f"{words(1_000)}\n" * 26 + t("truncated"))
    t.files({f"{memory}/topic.md": "not-triggered"})


def fallback_and_skills(t):
    t.git()
    t.write("AGENTS.md", f"{t('sent')}\n@d1.md\n")
    for hop in range(1, 6):
        t.write(f"d{hop}.md", f"{t('sent' if hop < 5 else 'blocked')}\n@d{hop + 1}.md\n")
    t.files({"~/.claude/CLAUDE.md": "sent", "sub/AGENTS.md": "not-triggered"})
    root = ".claude/skills"
    t.odd_skills(
        root,
        utf16="malformed",
        late="malformed",
        torn="malformed",
        unclosed="malformed",
        bare="sent",
        mute="sent",
        manual="disabled",
        deep="not-discovered",
    )
    t.skill(f"{root}/long", "truncated", before=words(1_540))
    t.skill(f"{root}/scoped", "not-triggered", "paths: '**/*.py'\n")
    t.skill(f"{root}/barred", "disabled")
    t.write(f"{root}/when/SKILL.md", t.skill_text("when", header=f"when_to_use: {t('sent')}\n"))
    t.write(".claude/settings.json", json.dumps({"skillOverrides": {"barred": "off"}}))
    t.skill("sub/.claude/skills/nested", "not-triggered")
    t.skill(".agents/skills/theirs", "not-discovered")
    t.write(".claude/commands/ship.md", f"---\ndescription: {t('sent')}\n---\n{t('not-triggered')}\n")
    t.skill(".claude/commands", "shadowed", name="plain", file="plain.md")
    t.write(".claude/agents/judge.md", t.skill_text("judge") + t("other-agent"))
    t.skill("~/.claude/agents", "shadowed", name="judge", file="judge.md")
    t.write(".claude/agents/anon.md", f"---\ndescription: {t('malformed')}\n---\nSteps.\n")


def local_file_and_many_skills(t):
    t.git()
    t.files({"CLAUDE.local.md": "sent", "AGENTS.md": "shadowed"})
    for number in range(150):
        fate = {2: "sent", 30: "sent", 70: "starved", 140: "starved"}.get(number)
        description = (t(fate) + " " if fate else "") + words(480)
        t.write(f".claude/skills/s{number:03}/SKILL.md", f"---\ndescription: {description}\n---\nSteps.\n")


def links_and_a_wrong_import(t):
    t.git()
    t.write("CLAUDE.md", "@memory/index.md\n")
    t.write("memory/index.md", f"{t('sent')}\n@memory/leaf.md\n")
    t.files({"memory/leaf.md": "not-discovered", "AGENTS.local.md": "not-discovered"})
    t.files({"~/team/style.md": "blocked", "~/tone.md": "blocked", "docs/near.md": "sent", "~/mine.md": "sent"})
    t.link(".claude/rules/team", "~/team")
    t.link(".claude/rules/tone.md", "~/tone.md")
    t.link(".claude/rules/near.md", "docs/near.md")
    t.link("~/.claude/rules/mine.md", "~/mine.md")
