"""Hermes's skills: what hides one from the index, and the index's short descriptions."""

import os
import re

from promptwire.harnesses.loading.descriptions import cap_description, cut_description, note_unlisted, shown_length
from promptwire.harnesses.loading.headers import Skill, SkillRules, read_skill
from promptwire.harnesses.loading.listings import Listed, Listing, between, bullet_listing
from promptwire.harnesses.loading.settings import Settings, dig, mapping, strings
from promptwire.harnesses.loading.skills import add_skills
from promptwire.harnesses.loading.survey import Survey
from promptwire.model.causes import Loss

_DESCRIPTION_CAP = 60
_RULES = SkillRules(
    "the model calls skill_view({!r}), or Hermes is started with `-s`",
    precedence="the profile's own skills come before skills.external_dirs",
    garbles=("late-start", "unclosed"),
    sends_header=True,
    exact_case=True,
    shown_characters=_DESCRIPTION_CAP,
)
_PLATFORMS = {"macos": "darwin", "windows": "win32"}
_SKIPPED_FOLDERS = frozenset({".github", ".hub", ".archive", "venv"})
_SKILL_TOOLS = frozenset({"skill_view", "skills_list", "skill_manage"})
# Toolsets whose name is not the first word of one of their tools.
_TOOL_OF = {
    "file": "read_file",
    "skills": "skill_view",
    "delegation": "delegate_task",
    "code_execution": "execute_code",
}
_TOOL_OF |= {"image_gen": "image_generate", "tts": "text_to_speech", "homeassistant": "ha_get_state"}


def add_hermes_skills(survey: Survey, home: str, config: Settings) -> None:
    workspace = survey.workspace
    roots = [os.path.join(home, "skills")]
    for folder in strings(config.get("skills", "external_dirs")):
        folder = re.sub(
            r"\$\{?(\w*(?:HOME|DIR|ROOT|PATH))\b\}?", lambda name: workspace.variable(name[1]) or "", folder
        )
        roots.append(workspace.locate(folder, home))
    index = between([survey.instructions], "<available_skills>", "</available_skills>")
    listing = None if index is None else _listing(index)
    skills = add_skills(survey, roots, _RULES, listing, lambda skill: _gate(survey, skill, config, listing))
    for skill in skills:
        _describe(survey, skill)
    note_unlisted(survey, skills, listing is not None)
    for file in (file for root in roots for file in survey.files_under(root, os.sep + "description.md")):
        category = read_skill(file, "")
        trigger = "the model reads it; only the description in its header is in the index"
        survey.add(file, "skill-file", trigger=trigger, description=category.span, body=category.header.body)


def _listing(index: str) -> Listing:
    listing = bullet_listing(re.sub(r"\n  [^\s-].*", "", index), "    ")
    for names in re.findall(r"\[names only\]: (.*)", index):
        listing |= {name: [Listed()] for name in names.split(", ")}
    return listing


def _gate(survey: Survey, skill: Skill, config: Settings, listing: Listing | None) -> Loss | None:
    path, show = skill.file.path, survey.show
    if skipped := _SKIPPED_FOLDERS.intersection(path[len(skill.root) :].split(os.sep)):
        reason = f"Hermes does not look for skills in {min(skipped)}"
        return Loss("not-discovered", reason, f"move {show(skill.folder)} into {show(skill.root)}")
    if losses := survey.misread(skill.file, strict=True):
        return losses[0]
    platforms, platform = strings(skill.header.get("platforms")), survey.workspace.setting.platform
    if platforms and not any(platform.startswith(_PLATFORMS.get(name.lower(), name.lower())) for name in platforms):
        reason = f"the skill is for {', '.join(platforms)}, and this is {platform}"
        return Loss("disabled", reason, f"add this platform to `platforms` in {show(path)}", at=skill.at("platforms"))
    # What depends on the session is blamed only when its index lacks the skill.
    absent = survey.request is not None and skill.name not in (listing or ())
    lists: dict[tuple[str, ...], object] = {("skills", "disabled"): config.get("skills", "disabled")}
    for channel, names in mapping(config.get("skills", "platform_disabled")).items() if absent else ():
        lists["skills", "platform_disabled", channel] = names
    for keys, names in lists.items():
        if names and {skill.name, os.path.basename(skill.folder)}.intersection(strings(names)):
            fix = f"remove {skill.name} from {'.'.join(keys)} in {show(config.path)}"
            return Loss("disabled", f"it is listed in {'.'.join(keys)}", fix, at=config.place(*keys))
    return _unmet_condition(survey, skill) if absent else None


def _unmet_condition(survey: Survey, skill: Skill) -> Loss | None:
    tools, shown = survey.tools, survey.show(skill.file.path)
    if not tools & _SKILL_TOOLS:
        if survey.identity.kind == "sub-agent":
            return None
        reason = "the session has no skill tools, so Hermes lists no skills"
        return Loss("disabled", reason, "add `skills` to the toolsets (`-t`)", observed=True)
    conditions = dig(skill.header.get("metadata"), "hermes")
    for key in ("requires_tools", "requires_toolsets", "fallback_for_tools", "fallback_for_toolsets"):
        for name in strings(dig(conditions, key)):
            present = _TOOL_OF.get(name, name) in tools or any(tool.startswith(f"{name}_") for tool in tools)
            if present == key.startswith("fallback"):
                reason = f"`{key}` names {name}, which this session {'has' if present else 'does not have'}"
                return Loss("disabled", reason, f"remove {name} from `{key}` in {shown}", at=skill.at("metadata"))
    if environments := strings(skill.header.get("environments")):
        reason = f"the skill is only for {', '.join(environments)}"
        return Loss("disabled", reason, f"remove `environments` from {shown}", at=skill.at("environments"))
    return None


def _describe(survey: Survey, skill: Skill) -> None:
    kept = shown_length(skill)
    if kept == 0 and "[names only]" in survey.instructions:
        reason = "in a coding session Hermes lists this category by names only"
        cut_description(survey, skill, 0, "stripped", reason, f"move {survey.show(skill.folder)} to a coding category")
    elif kept:
        cap_description(survey, skill, kept, kept + 3)
    elif skill.listed is None and len(skill.description) > _DESCRIPTION_CAP:
        cap_description(survey, skill, _DESCRIPTION_CAP - 3, _DESCRIPTION_CAP)
