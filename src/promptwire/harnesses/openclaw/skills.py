"""OpenClaw's skills: their roots, their requirements, and the limits of their list."""

import os
import re
from typing import Any

from promptwire.harnesses.loading.descriptions import note_unlisted, shown_length, starver
from promptwire.harnesses.loading.headers import NO_HEADER, Skill, SkillRules, remedy
from promptwire.harnesses.loading.listings import xml_listing
from promptwire.harnesses.loading.settings import count, dig, is_false, is_true, mapping, strings
from promptwire.harnesses.loading.skills import add_skills
from promptwire.harnesses.loading.survey import Plugin, Survey, inside
from promptwire.harnesses.openclaw.config import Config
from promptwire.model.causes import Loss
from promptwire.model.passage import Place

_RULES = SkillRules(
    "the model reads the SKILL.md of {}",
    depth=6,
    nests=False,
    refuses=(*NO_HEADER, "no-description"),
    precedence="the workspace's skills come first, then ~/.agents/skills, then ~/.openclaw/skills",
    manual_call="/{}",
    sends_header=True,
)
_MOST_SKILLS, _LIST_CHARS, _FILE_BYTES, _COMPACT_CHARS = 150, 18_000, 256_000, 220
_LIST_OVERHEAD, _ITEM_OVERHEAD, _DESCRIPTION_OVERHEAD = 480, 65, 32


def add_openclaw_skills(survey: Survey, config: Config) -> None:
    manifests = survey.files_under(os.path.join(config.state, "extensions"), "openclaw.plugin.json", depth=2)
    survey.plugins += [
        Plugin(os.path.basename(folder), folder) for folder in (os.path.dirname(file.path) for file in manifests)
    ]
    own = [os.path.join(config.folder, "skills"), os.path.join(config.folder, ".agents", "skills")]
    shared = [os.path.join(survey.home, ".agents", "skills"), os.path.join(config.state, "skills")]
    extra = [survey.workspace.locate(folder) for folder in strings(config.get("skills", "load", "extraDirs"))]
    extra.insert(0, os.path.join(config.state, "agents", config.agent, "agent", "workshop-skills"))
    extra += [os.path.join(plugin.folder, "skills") for plugin in survey.plugins]
    listing = xml_listing([survey.instructions])

    def gate(skill: Skill) -> Loss | None:
        escaped = _escapes(survey, config, skill) if skill.root not in shared else None
        return (
            escaped
            or _unparsed(survey, skill)
            or _switched_off(survey, config, skill)
            or _unmet(survey, config, skill, listing is not None)
        )

    skills = add_skills(survey, [*own, *shared, *extra], _RULES, listing, gate)
    _fit(survey, config, sorted(skills, key=lambda skill: skill.name.lower()), listing is not None)
    note_unlisted(survey, skills, listing is not None)


def _escapes(survey: Survey, config: Config, skill: Skill) -> Loss | None:
    """A link may not lead out of its root. A root that lies behind a link keeps the path below it."""
    path, link = skill.file.path, skill.file.link
    allowed = map(survey.workspace.locate, strings(config.get("skills", "load", "allowSymlinkTargets")))
    same_tail = link.endswith(path[len(os.path.dirname(config.folder)) :]) or not inside(path, config.folder)
    if not link or inside(link, skill.root) or same_tail or any(inside(link, folder) for folder in allowed):
        return None
    reason = f"it is a symbolic link to {survey.show(link)}, outside {survey.show(skill.root)}"
    return Loss(
        "blocked", reason, f"copy the skill in, or add its target to skills.load.allowSymlinkTargets in {config.path}"
    )


def _unparsed(survey: Survey, skill: Skill) -> Loss | None:
    """OpenClaw mends a one-line description that is not valid YAML, and nothing else."""
    faults = (fault for fault in skill.header.faults if fault.key != "description" or fault.kind == "duplicate-key")
    if (fault := next(faults, None)) is None:
        return None
    reason = f"{fault.message}, so OpenClaw skips it"
    return Loss("malformed", reason, remedy(survey, skill, fault.kind), at=Place(skill.file.path, fault.line))


def _switched_off(survey: Survey, config: Config, skill: Skill) -> Loss | None:
    settings, shown = survey.show(config.path), survey.show(skill.file.path)
    if len(skill.file.data) > (limit := count(config.get("skills", "limits", "maxSkillFileBytes"), _FILE_BYTES)):
        return Loss(
            "truncated", f"OpenClaw skips a SKILL.md over {limit:,} bytes", f"move most of {shown} to other files"
        )
    allowed = config.of_agent("skills")
    if isinstance(allowed, list) and skill.name not in allowed:
        fix = f"add {skill.name} to the agent's `skills` in {settings}"
        return Loss("disabled", "it is not in the agent's list of allowed skills", fix, at=config.place_of("skills"))
    keys = ("skills", "entries", _key(skill), "enabled")
    if is_false(config.get(*keys)):
        return Loss("disabled", f"{'.'.join(keys)} is false", f"set it to true in {settings}", at=config.place(*keys))
    return None


def _metadata(skill: Skill) -> dict[str, Any]:
    metadata = skill.header.get("metadata")
    return mapping(dig(metadata, "openclaw") or dig(metadata, "clawdbot"))


def _key(skill: Skill) -> str:
    return next(iter(strings(_metadata(skill).get("skillKey"))), skill.name)


def _unmet(survey: Survey, config: Config, skill: Skill, has_listing: bool) -> Loss | None:
    if not (metadata := _metadata(skill)):
        return None
    workspace, shown, requires = survey.workspace, survey.show(skill.file.path), mapping(metadata.get("requires"))

    def disabled(reason: str, remedy: str, key: str) -> Loss:
        return Loss("disabled", reason, f"{remedy}, or remove `{key}` from {shown}", at=skill.at("metadata"))

    if (systems := strings(metadata.get("os"))) and workspace.setting.platform not in systems:
        return disabled(
            f"it is for {', '.join(systems)}, and this is {workspace.setting.platform}", "run it there", "os"
        )
    if is_true(metadata.get("always")):
        return None
    needed, choices = strings(requires.get("bins")), strings(requires.get("anyBins"))
    missing = [name for name in needed + choices if not workspace.has_program(name)]
    if lacking := [name for name in needed if name in missing]:
        return disabled(
            f"it needs the program {', '.join(lacking)}, which is not on PATH", "install it", "requires.bins"
        )
    if choices and set(choices) <= set(missing):
        return disabled(f"it needs one of {', '.join(choices)}, and none is on PATH", "install one", "requires.anyBins")
    if unset := [path for path in strings(requires.get("config")) if config.get(*path.split(".")) is False]:
        return disabled(f"it needs the setting {unset[0]}, which is off", "switch it on", "requires.config")
    # These variables hold keys, so they are never read: only the request's list can show that one is missing.
    doubtful = [
        *strings(requires.get("env")),
        *(path for path in strings(requires.get("config")) if not config.get(*path.split("."))),
    ]
    if doubtful and (has_listing or survey.request) and "⚠️ Skills truncated" not in survey.instructions:
        return disabled(f"it is offered only when {', '.join(doubtful)} is set", "set that for OpenClaw", "requires")
    return None


def _fit(survey: Survey, config: Config, skills: list[Skill], has_listing: bool) -> None:
    """Past the list's limits descriptions shrink, then go, and then the last skills by name go."""
    most = count(config.get("skills", "limits", "maxSkillsInPrompt"), _MOST_SKILLS)
    room = count(config.get("skills", "limits", "maxSkillsPromptChars"), _LIST_CHARS)
    if has_listing:
        full = re.search(r"Skills truncated: included \d+ of \d+", survey.instructions)
        kept = {skill.name: shown_length(skill) for skill in skills}
        dropped = [skill for skill in skills if full and skill.listed is None]
    else:
        fitting, length = _predict(survey, skills[:most], room)
        kept, dropped = {skill.name: length for skill in skills[:fitting]}, skills[fitting:]
    setting = f"raise skills.limits in {survey.show(config.path)}"
    starve = starver(survey, skills, f"a list of at most {most} skills and {room:,} characters", setting)
    for skill in skills:
        if (length := kept.get(skill.name)) is not None:
            starve(skill, length)
    for skill in dropped:
        reason = f"the list holds {len(skills) - len(dropped)} of these {len(skills)} skills, in order of name"
        reason += f", from {skills[0].name} on" if len(dropped) < len(skills) else ""
        fix = f"remove skills that you do not use from {survey.show(skill.root)}, or {setting}"
        survey.lose(skill.file.path, Loss("starved", reason, fix, at=Place(skill.file.path, 1), observed=has_listing))


def _predict(survey: Survey, skills: list[Skill], room: int) -> tuple[int, int | None]:
    """How many skills fit, and how much of each description. Bundled skills are left out of the count."""
    room -= _LIST_OVERHEAD
    for index, skill in enumerate(skills):
        room -= _ITEM_OVERHEAD + len(skill.name) + len(skill.file.path.replace(survey.home, "~", 1))
        if room < 0:
            return index, 0
    room -= _DESCRIPTION_OVERHEAD * len(skills)
    if sum(len(skill.description) for skill in skills) <= room:
        return len(skills), None
    lengths = [len(skill.description) for skill in skills]
    caps = range(_COMPACT_CHARS, 3, -1)
    return len(skills), next((cap - 3 for cap in caps if sum(min(cap, length) for length in lengths) <= room), 0)
