"""opencode's skills, whose bodies arrive as a tool's output and are cut like one."""

import os
import re
from functools import partial

from promptwire.harnesses.loading.descriptions import note_unlisted
from promptwire.harnesses.loading.globs import glob_matches
from promptwire.harnesses.loading.headers import NO_HEADER, Skill, SkillRules
from promptwire.harnesses.loading.lengths import after, trimmed, utf8_bytes
from promptwire.harnesses.loading.listings import xml_listing
from promptwire.harnesses.loading.settings import count, is_false, mapping, strings
from promptwire.harnesses.loading.skills import add_skills
from promptwire.harnesses.loading.survey import Survey, place
from promptwire.harnesses.opencode.config import Config
from promptwire.model.causes import Loss

_RULES = SkillRules(
    "the model calls skill({!r})",
    refuses=(*NO_HEADER, "unquoted-sign", "broken-yaml", "duplicate-key", "no-name", "no-description"),
    precedence="which of the two wins can change from run to run",
)
_OUTPUT_BYTES, _OUTPUT_LINES = 51_200, 2_000
_SWITCHES = {
    ".agents": ("OPENCODE_DISABLE_EXTERNAL_SKILLS",),
    ".claude": (
        "OPENCODE_DISABLE_EXTERNAL_SKILLS",
        "OPENCODE_DISABLE_CLAUDE_CODE",
        "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS",
    ),
}


def add_opencode_skills(survey: Survey, config: Config) -> None:
    roots = config.subfolders("skill")
    roots += [os.path.join(folder, name, "skills") for folder in [*config.upward, survey.home] for name in _SWITCHES]
    roots += [survey.workspace.locate(path) for layer in config.files for path in strings(layer.get("skills", "paths"))]
    listing = xml_listing([survey.instructions])
    skills = add_skills(survey, roots, _RULES, listing, partial(_gate, survey, config, _denials(config)))
    note_unlisted(survey, skills, listing is not None)
    failed = survey.texts("ripgrep execution failed")
    most_bytes = count(config.get("tool_output", "max_bytes"), _OUTPUT_BYTES)
    most_lines = count(config.get("tool_output", "max_lines"), _OUTPUT_LINES)
    for skill in skills:
        if failed and not survey.texts(f'<skill_content name="{skill.name}"'):
            reason = "opencode's skill tool failed, because it needs the program rg"
            survey.lose(skill.file.path, Loss("disabled", reason, "install ripgrep", skill.header.body, observed=True))
        if len(skill.file.data) > most_bytes // 2 or skill.file.text.count("\n") > most_lines // 2:
            _cap(survey, skill, most_bytes, most_lines)


def _denials(config: Config) -> list[tuple[str, bool, tuple[str, str]]]:
    """Patterns of names, whether each is denied, and by which setting. The last match decides."""
    permission = config.get("permission", "skill")
    rules = mapping(permission) or {"*": permission}
    off = [("*", True, ("tools", "skill"))] if is_false(config.get("tools", "skill")) else []
    return [*((glob, verdict == "deny", ("permission", "skill")) for glob, verdict in rules.items() if verdict), *off]


def _gate(
    survey: Survey, config: Config, denials: list[tuple[str, bool, tuple[str, str]]], skill: Skill
) -> Loss | None:
    owner = os.path.basename(os.path.dirname(skill.root))
    if off := next(filter(survey.flag, _SWITCHES.get(owner, ())), None):
        return Loss("disabled", f"{off} is set", f"unset {off}")
    last = next((rule for rule in reversed(denials) if glob_matches(rule[0], skill.name)), None)
    if last is None or not last[1]:
        return None
    at = config.place(*last[2])
    return Loss("disabled", f"{'.'.join(last[2])} denies it", f"allow it in {survey.show(at.path)}", at=at)


def _cap(survey: Survey, skill: Skill, most_bytes: int, most_lines: int) -> None:
    text, opening = skill.file.text, f'<skill_content name="{skill.name}">\n'
    start, end = trimmed(text, skill.header.body)
    lead = f"{opening}# Skill: {skill.name}\n\n"
    sent = next((output for output in survey.texts(opening) if output.startswith(opening)), None)
    marker = re.search(r"\n\n\.\.\.\d+ (?:bytes|lines) truncated\.\.\.", sent or "")
    if marker:
        cut = max(start, start + marker.start() - len(lead) + 1)
    else:
        by_lines = start + sum(
            len(line) + 1 for line in text[start:].split("\n")[: max(0, most_lines - lead.count("\n"))]
        )
        cut = min(by_lines, after(text, start, most_bytes - utf8_bytes(lead), utf8_bytes) + 1)
        cut = end if sent or cut >= end else max(start, text.rfind("\n", 0, cut) + 1)
    if cut < end:
        reason = (
            f"opencode cuts a skill's body, like any tool's output, at {most_bytes:,} bytes or {most_lines:,} lines"
        )
        fix = f"move the later part of {survey.show(skill.file.path)} into files beside it"
        survey.lose(skill.file.path, Loss("truncated", reason, fix, cut, None, place(skill.file, cut), bool(marker)))
