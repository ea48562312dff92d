"""Claude Code's skills and commands, which share one list with one budget."""

import os
import re
from functools import partial

from msgspec.structs import replace

from promptwire.harnesses.claude_code.plugins import installed_plugins, note_stale_install
from promptwire.harnesses.loading.descriptions import cap_description, note_unlisted, shown_length, starver
from promptwire.harnesses.loading.globs import patterns
from promptwire.harnesses.loading.headers import Skill, SkillRules, read_skill
from promptwire.harnesses.loading.listings import Listing, bullet_listing
from promptwire.harnesses.loading.settings import Layers, count
from promptwire.harnesses.loading.skills import add_plugin_skills, add_skills
from promptwire.harnesses.loading.survey import Plugin, Survey, inside, place
from promptwire.model.causes import Loss

_RULES = SkillRules(
    "the model calls Skill({0!r}), or a person types /{0}",
    depth=1,
    garbles=("late-start", "unclosed", "broken-yaml"),
    named_by_folder=True,
    described_by_body=True,
    precedence="a personal skill comes before the project's",
    manual_call="/{}",
)
_LIST_HEADING = "available for use with the Skill tool:"
_DESCRIPTION_CAP = 1_536
_LIST_CHARS, _LEAST_LIST_CHARS = 30_000, 8_000  # with the default model, and with a window of 200,000 tokens
_SUBSTITUTED = r"\$ARGUMENTS(?:\[\d+\])?|\$\d\b|\$\{CLAUDE_\w+\}|(?<!\S)!`[^`\n]+`"


def add_claude_skills(survey: Survey, home: str, settings: Layers) -> None:
    listing = _listing(survey)
    folders = list(dict.fromkeys([home, *(os.path.join(folder, ".claude") for folder in survey.chain[::-1])]))
    roots = [os.path.join(folder, "skills") for folder in folders]
    offered = add_skills(survey, roots, _RULES, listing, partial(_gate, survey, settings), _commands(survey, folders))
    survey.plugins += installed_plugins(survey, home, settings)
    for plugin in survey.plugins:
        offered += _add_plugin(survey, plugin, listing)
    _add_nested(survey, home, listing)
    skills = []
    for skill in offered:
        if skill.listed is None and (globs := patterns(skill.header.get("paths"))):
            fix = f"remove `paths` from {survey.show(skill.file.path)}"
            _announce_later(survey, skill, f"a file that matches {', '.join(globs)}", fix)
        else:
            skills.append(skill)
    _describe(survey, skills, settings, listing is not None)
    if survey.request is None:
        return
    toolless = survey.identity.kind == "main" and listing is None and "Skill" not in survey.tools
    for skill in skills if toolless else ():
        fix = "allow the Skill tool, and run without `--bare` or `--disable-slash-commands`"
        survey.lose(skill.file.path, Loss("disabled", "the Skill tool is not offered, so no skill is listed", fix))
    note_unlisted(survey, skills, listing is not None)
    for skill in skills:
        _note_body(survey, skill)


def _gate(survey: Survey, settings: Layers, skill: Skill) -> Loss | None:
    if (state := settings.get("skillOverrides", skill.name)) not in ("off", "user-invocable-only"):
        return None
    at = settings.place("skillOverrides", skill.name)
    fix = f"remove its entry from skillOverrides in {survey.show(at.path)}"
    return Loss("disabled", f"skillOverrides sets it to {state}", fix, at=at)


def _add_plugin(survey: Survey, plugin: Plugin, listing: Listing | None) -> list[Skill]:
    skills = add_plugin_skills(survey, plugin, _RULES, listing, _commands(survey, [plugin.folder]))
    note_stale_install(survey, plugin)
    return skills


def _add_nested(survey: Survey, home: str, listing: Listing | None) -> None:
    marker = f"{os.sep}.claude{os.sep}skills{os.sep}"
    for folder in sorted({path.partition(marker)[0] for path in survey.tree if marker in path}):
        if folder != survey.cwd and inside(folder, survey.cwd) and not inside(folder, home):
            for skill in add_skills(survey, [folder + marker[:-1]], _RULES, listing):
                if skill.listed is None:
                    fix = f"move {survey.show(skill.folder)} into .claude/skills"
                    _announce_later(survey, skill, f"a file in {survey.show(folder)}", fix)


def _listing(survey: Survey) -> Listing | None:
    """All lists together: skills that turn up during a session come in a list of their own."""
    listing: Listing = {}
    texts = survey.texts(_LIST_HEADING)
    for text in texts:
        items = text.partition(_LIST_HEADING)[2].partition("</system-reminder>")[0].strip().partition("\n\n")[0]
        listing |= {re.sub(r" \(.*\)$", "", name): found for name, found in bullet_listing(items).items()}
    return listing if texts else None


def _commands(survey: Survey, folders: list[str]) -> list[Skill]:
    roots = (os.path.join(folder, "commands") for folder in folders)
    return [
        read_skill(file, root, file.path[len(root) + 1 : -len(".md")].replace(os.sep, ":"))
        for root in roots
        for file in survey.files_under(root, ".md")
    ]


def _announce_later(survey: Survey, skill: Skill, what: str, fix: str) -> None:
    if skill.span:
        reason = f"the skill is listed only after Claude Code has read {what}"
        fix = f"if it should always be on offer, {fix}"
        survey.lose(skill.file.path, Loss("not-triggered", reason, fix, *skill.span))


def _describe(survey: Survey, skills: list[Skill], settings: Layers, has_listing: bool) -> None:
    variable = survey.workspace.variable("SLASH_COMMAND_TOOL_CHAR_BUDGET") or ""
    budget = int(variable) if re.fullmatch(r"[0-9]{1,9}", variable) else _LIST_CHARS
    cap = count(settings.get("skillListingMaxDescChars"), _DESCRIPTION_CAP)
    shared = "the list's budget" if has_listing else f"{budget:,} characters (fewer on a model with a small window)"
    starve = starver(survey, skills, shared, "raise SLASH_COMMAND_TOOL_CHAR_BUDGET")
    # A record may lack the bare names, so a skill that a crowded list does not show is taken to be among them.
    crowded = has_listing and survey.first_turn and sum(len(skill.description) for skill in skills) > _LEAST_LIST_CHARS
    room = budget - sum(len(skill.name) + 3 for skill in skills)
    for skill in skills:
        kept, length = shown_length(skill), min(len(skill.description), cap) + 2
        fits, shown = length <= room, skill.listed.description if skill.listed else None
        room -= length * fits
        if settings.get("skillOverrides", skill.name) == "name-only" and skill.span and not shown:
            at = settings.place("skillOverrides", skill.name)
            fix = f"remove its entry from skillOverrides in {survey.show(at.path)}"
            survey.lose(skill.file.path, Loss("disabled", "skillOverrides sets it to name-only", fix, *skill.span, at))
        elif kept is not None and kept < min(cap, _DESCRIPTION_CAP) - 10:
            starve(skill, kept)
        elif kept is not None:
            cap_description(survey, skill, kept, cap)
        elif crowded and skill.listed is None if survey.request else not fits:
            starve(skill, 0)
        elif skill.listed is None and len(skill.description) > cap:
            cap_description(survey, skill, cap - 1, cap)
        _add_when_to_use(survey, skill, cap)


def _add_when_to_use(survey: Survey, skill: Skill, cap: int) -> None:
    """It is listed after the description, and shares its fate and its cap."""
    field, entry = skill.header.fields.get("when_to_use"), survey.loaded[skill.file.path]
    if field is None or skill.span is None:
        return
    survey.loaded[entry.path] = replace(
        entry, description=(min(skill.span[0], field.start), max(skill.span[1], field.end))
    )
    cut = field.start + max(0, cap - 1 - len(skill.description) - len(" - "))
    if earlier := next((loss for loss in entry.losses if loss.end == skill.span[1]), None):
        survey.lose(entry.path, replace(earlier, start=field.start, end=field.end))
    elif cut < field.end - 1 and (skill.listed is None or skill.listed.description.endswith("…")):
        reason = f"the description and `when_to_use` together are cut at {cap:,} characters"
        fix = f"shorten the two in {survey.show(entry.path)}"
        survey.lose(
            entry.path, Loss("truncated", reason, fix, cut, field.end, place(skill.file, cut), skill.listed is not None)
        )


def _note_body(survey: Survey, skill: Skill) -> None:
    """What becomes of a body when it loads."""
    file, shown = skill.file, survey.show(skill.file.path)
    if skill.header.get("context") == "fork" and survey.identity.kind == "main":
        reason = "`context: fork` gives the body to a sub-agent"
        fix = f"remove `context: fork` from {shown}"
        survey.lose(file.path, Loss("other-agent", reason, fix, skill.header.body, None, skill.at("context")))
    for found in re.finditer(_SUBSTITUTED, file.text) if "$" in file.text or "!`" in file.text else ():
        if found.start() >= skill.header.body and survey.texts(f"skill: {skill.folder}\n"):
            reason, fix = (
                f"Claude Code replaces {found[0]} when it loads the skill",
                f"reword it in {shown} if that is not meant",
            )
            survey.lose(file.path, Loss("stripped", reason, fix, *found.span(), place(file, found.start())))
