"""Codex's skills, whose descriptions it leaves out unless told otherwise."""

import os
import re
from functools import partial

from promptwire.harnesses.codex.config import Config
from promptwire.harnesses.loading.descriptions import (
    cap_description,
    cut_description,
    note_unlisted,
    shown_length,
    starver,
)
from promptwire.harnesses.loading.headers import NO_HEADER, Skill, SkillRules, remedy
from promptwire.harnesses.loading.listings import Listed, Listing, between, bullet_listing
from promptwire.harnesses.loading.settings import Settings, is_false, mapping, mappings, strings
from promptwire.harnesses.loading.skills import add_plugin_skills, add_skills
from promptwire.harnesses.loading.survey import Plugin, Survey
from promptwire.model.causes import Loss

_RULES = SkillRules(
    "the prompt names ${0}, or the model reads the SKILL.md of {0}",
    depth=6,
    refuses=("bom", *NO_HEADER, "broken-yaml", "no-description"),
    lists_duplicates=True,
    sends_header=True,
    exact_case=True,
)
_NAME_CAP, _DESCRIPTION_CAP = 64, 1_024
_LIST_CHARS = 22_000  # with the default model
_ITEM_OVERHEAD = 26
_POLICY = os.path.join(os.sep + "agents", "openai.yaml")
_OMIT = ("features", "omit_skill_descriptions")


def read_listing(instructions: str) -> Listing | None:
    text = between([instructions], "<skills_instructions>", "</skills_instructions>")
    if text is None:
        return None
    roots = dict(re.findall(r"(?m)^- `(\w+)` = `(.+)`$", text))
    listing: Listing = {}
    for name, items in bullet_listing(text.partition("### Available skills")[2].partition("\n###")[0]).items():
        for item in items:
            description, _, location = item.description.rpartition("(file: ")
            alias, _, rest = location.partition(")\n")[0].removesuffix(")").partition("/")
            path = os.path.normpath(f"{roots.get(alias, alias)}/{rest}")
            listing.setdefault(name, []).append(Listed(description.strip(), path))
    return listing


def _plugins(survey: Survey, config: Config) -> list[Plugin]:
    """Each is installed as MARKETPLACE/NAME/VERSION."""
    cache, ending = os.path.join(config.home, "plugins", "cache"), os.path.join(os.sep + ".codex-plugin", "plugin.json")
    for key, settings in mapping(config.get("plugins")).items():
        name, _, marketplace = key.partition("@")
        fix = f'set enabled = true under [plugins."{key}"] in {survey.show(config.user.path)}'
        off = Loss("disabled", f"the plugin {key} is off", fix) if is_false(mapping(settings).get("enabled")) else None
        manifests = survey.files_under(os.path.join(cache, marketplace, name), ending, depth=3)
        if newest := max(manifests, key=lambda file: file.modified, default=None):
            survey.plugins.append(Plugin(name, newest.path.removesuffix(ending), off))
    return survey.plugins


def add_codex_skills(survey: Survey, config: Config) -> None:
    project = [os.path.join(folder, name, "skills") for folder in survey.chain[::-1] for name in (".codex", ".agents")]
    roots = [*project, os.path.join(survey.home, ".agents", "skills"), os.path.join(config.home, "skills")]
    listing = read_listing(survey.instructions)
    policies = {
        path for root in roots for path in survey.workspace.under(root, _RULES.depth + 2) if path.endswith(_POLICY)
    }
    bundled = os.path.join(config.home, "skills", ".system")
    skills = add_skills(survey, roots, _RULES, listing, partial(_gate, survey, config, policies), skip=bundled)
    for plugin in _plugins(survey, config):
        skills += add_plugin_skills(survey, plugin, _RULES, listing)
    if listing:
        omitted = not any(item.description for items in listing.values() for item in items)
    else:
        omitted = not is_false(config.get(*_OMIT))
    switch = f"set omit_skill_descriptions = false under [features] in {survey.show(config.user.path)}"
    starve = starver(survey, skills, "the list's budget, which is spread evenly")
    share = _even_share(skills)
    for skill in skills:
        kept = shown_length(skill) if skill.listed else min(share, _DESCRIPTION_CAP - 3)
        if omitted:
            cut_description(
                survey, skill, 0, "disabled", "Codex lists skills by name and path, without descriptions", switch
            )
        elif kept is not None and kept < _DESCRIPTION_CAP - 10:
            starve(skill, kept)
        elif kept is not None and len(skill.description) > (kept if skill.listed else _DESCRIPTION_CAP):
            cap_description(survey, skill, kept, _DESCRIPTION_CAP)
    note_unlisted(survey, skills, listing is not None)


def _even_share(skills: list[Skill]) -> int:
    room = _LIST_CHARS - sum(2 * len(skill.name) + _ITEM_OVERHEAD for skill in skills)
    lengths = sorted(min(len(skill.description), _DESCRIPTION_CAP) for skill in skills)
    for index, length in enumerate(lengths):
        if length * (len(lengths) - index) > room:
            return max(0, room // (len(lengths) - index))
        room -= length
    return _DESCRIPTION_CAP


def _gate(survey: Survey, config: Config, policies: set[str], skill: Skill) -> Loss | None:
    file, show = skill.file, survey.show
    hidden = next((part for part in file.path[len(skill.root) :].split(os.sep) if part.startswith(".")), None)
    if hidden:
        fix = f"move {show(skill.folder)} into {show(skill.root)}"
        return Loss("not-discovered", f"Codex does not look into {hidden}", fix)
    if losses := survey.misread(file, strict=True):
        return losses[0]
    if file.is_link:
        reason = "SKILL.md is a symbolic link, and Codex follows only links to folders"
        return Loss("not-discovered", reason, f"make {show(skill.folder)} itself the link, or copy the file in")
    if len(skill.name) > _NAME_CAP:
        reason = f"its name is over the limit of {_NAME_CAP} characters, so Codex skips it"
        return Loss("malformed", reason, f"shorten `name` in {show(file.path)}", at=skill.at("name"))
    if (twice := skill.header.fault("duplicate-key")) and twice.key in ("name", "description"):
        fix = remedy(survey, skill, twice.kind)
        return Loss("malformed", f"{twice.message}, so Codex skips it", fix, at=skill.at(twice.key))
    for rule in mappings(config.get("skills", "config")):
        paths = {survey.workspace.locate(path) for path in strings(rule.get("path"))}
        if is_false(rule.get("enabled")) and (paths & {file.path, file.link} or rule.get("name") == skill.name):
            at = config.place("skills", "config")
            return Loss(
                "disabled", "skills.config switches it off", f"set enabled = true for it in {show(at.path)}", at=at
            )
    if skill.folder + _POLICY not in policies:
        return None
    policy, key = Settings(survey.workspace, skill.folder + _POLICY), "allow_implicit_invocation"
    if is_false(policy.get("policy", key)):
        reason = f"{key} is false, so the skill is not listed, and loads only when the prompt names ${skill.name}"
        return Loss("disabled", reason, f"remove {key} from {show(policy.path)}", at=policy.place("policy", key))
    return None
