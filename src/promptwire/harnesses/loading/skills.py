"""Finding skills under their roots, and choosing between those of one name."""

import os
from collections.abc import Callable, Iterable

from promptwire.harnesses.loading.headers import (
    DEEPEST,
    Skill,
    SkillRules,
    describe_by_body,
    header_losses,
    malformed,
    manual_only,
    read_skill,
)
from promptwire.harnesses.loading.listings import Listed, Listing
from promptwire.harnesses.loading.settings import is_true
from promptwire.harnesses.loading.survey import Plugin, Survey, real
from promptwire.model.causes import Loss
from promptwire.model.files import File

_PROSE = (".md", ".mdx", ".markdown", ".txt")
_NOT_SKILLS = frozenset({"readme.md", "description.md", "license.md", "license.txt", "changelog.md"})
Gate = Callable[[Skill], Loss | None]


def add_skills(
    survey: Survey,
    roots: Iterable[str],
    rules: SkillRules,
    listing: Listing | None,
    gate: Gate | None = None,
    extra: Iterable[Skill] = (),
    skip: str = "",
) -> list[Skill]:
    """Gives an entry to everything under the roots, strongest root first. Returns the skills that are offered.

    `gate` holds the harness's own reasons to leave a skill out. The request's listing overrules every rule.
    `extra` are the weakest skills, found elsewhere, and `skip` is a folder of the harness's own skills.
    """
    found: dict[str, Skill] = {}
    owners: dict[str, str] = {}
    discovered = [skill for root in dict.fromkeys(roots) for skill in _discover(survey, root, rules, owners, skip)]
    for skill in [*discovered, *extra]:
        if rules.described_by_body and not skill.description:
            describe_by_body(skill)
        found.setdefault(real(skill.file), skill)
    by_name: dict[str, list[tuple[Skill, Loss | None]]] = {}
    for skill in found.values():
        loss = _misplaced(survey, skill, rules) or malformed(survey, skill, rules) or (gate(skill) if gate else None)
        by_name.setdefault(skill.name, []).append((skill, loss))

    offered: list[Skill] = []
    for name, rivals in by_name.items():
        winners = _choose(survey, rivals, listing.get(name, []) if listing else [], rules)
        for skill, loss in rivals:
            details = {"name": name, "description": skill.span, "body": skill.header.body}
            trigger = rules.trigger.format(name)
            if not any(skill is winner for winner in winners):
                survey.refuse(
                    skill.file, "skill", loss or _shadowed(survey, skill, winners[0], rules), trigger, **details
                )
            elif rules.manual_call and skill.listed is None and is_true(skill.header.get("disable-model-invocation")):
                trigger = f"a person types {rules.manual_call.format(name)}"
                survey.add(skill.file, "skill", *manual_only(survey, skill), trigger=trigger, **details)
            else:
                survey.add(skill.file, "skill", *header_losses(survey, skill, rules), trigger=trigger, **details)
                offered.append(skill)
    _add_skill_files(survey, owners)
    return offered


def add_plugin_skills(
    survey: Survey, plugin: Plugin, rules: SkillRules, listing: Listing | None, commands: Iterable[Skill] = ()
) -> list[Skill]:
    """They are listed as PLUGIN:NAME."""
    prefix = f"{plugin.name}:"
    own = listing and {name[len(prefix) :]: items for name, items in listing.items() if name.startswith(prefix)}
    return add_skills(survey, [os.path.join(plugin.folder, "skills")], rules, own, lambda _: plugin.off, commands)


def _discover(survey: Survey, root: str, rules: SkillRules, owners: dict[str, str], skip: str) -> list[Skill]:
    """The root's skills. Each other prose file goes into `owners` with its skill's path, or is refused as loose."""
    mains: dict[str, File] = {}
    others: list[File] = []
    for path in survey.workspace.under(root, DEEPEST + 1):
        wanted = path.lower().endswith(_PROSE) and not (skip and path.startswith(skip))
        if not wanted or (file := survey.workspace.file(path)) is None:
            continue
        folder, _, name = path.rpartition(os.sep)
        if name.lower() == "skill.md" and folder not in mains:
            mains[folder] = file
        else:
            others.append(file)
    for file in others:
        folder, _, name = file.path.rpartition(os.sep)
        while folder not in mains and len(folder) > len(root):
            folder = os.path.dirname(folder)
        if folder in mains:
            owners[file.path] = mains[folder].path
        elif name.lower() not in _NOT_SKILLS:
            home = os.path.dirname(file.path)
            home = os.path.splitext(file.path)[0] if home == root else home
            reason = f"{survey.title} takes only a file named SKILL.md, in a folder of its own, for a skill"
            fix = f"move {survey.show(file.path)} to {survey.show(os.path.join(home, 'SKILL.md'))}"
            survey.skip(file, "skill", "not-discovered", reason, fix)
    return [
        read_skill(file, root, folder.rpartition(os.sep)[2] if rules.named_by_folder else "")
        for folder, file in mains.items()
    ]


def _misplaced(survey: Survey, skill: Skill, rules: SkillRules) -> Loss | None:
    path = skill.file.path
    if not path.lower().endswith("skill.md"):
        return None  # a command
    if not path.endswith("SKILL.md") and (rules.exact_case or not survey.ignores_case):
        reason = f"{survey.title} looks for SKILL.md in capitals, and this is {os.path.basename(path)}"
        return Loss("not-discovered", reason, f"rename {survey.show(path)} to SKILL.md")
    outer = skill.folder.rpartition(os.sep)[0]
    while not rules.nests and len(outer) >= len(skill.root):
        if survey.workspace.file(f"{outer}{os.sep}SKILL.md"):
            reason = f"it lies inside the skill {survey.show(outer)}, where {survey.title} looks no further"
            return Loss("not-discovered", reason, f"move {survey.show(skill.folder)} into {survey.show(skill.root)}")
        outer = outer.rpartition(os.sep)[0]
    if (depth := path.count(os.sep, len(skill.root)) - 1) > rules.depth:
        reason = f"it is {depth} folders below {survey.show(skill.root)}, and {survey.title} looks {rules.depth} deep"
        return Loss(
            "not-discovered", reason, f"move {survey.show(skill.folder)} straight into {survey.show(skill.root)}"
        )
    return None


def _choose(
    survey: Survey, rivals: list[tuple[Skill, Loss | None]], items: list[Listed], rules: SkillRules
) -> list[Skill]:
    """Which of the skills with one name are offered: those that the request lists, else the first sound one."""
    sound = [skill for skill, loss in rivals if loss is None]
    if len(sound) == len(rivals) == 1 and len(items) < 2:
        sound[0].listed = items[0] if items else None
        return sound
    for item in items:
        free = [skill for skill in sound + [skill for skill, loss in rivals if loss] if skill.listed is None]
        if item.location.lower().endswith(".md"):
            location = survey.workspace.locate(item.location)
            matches = [skill for skill in free if location in (skill.file.path, skill.file.link)]
        else:
            matches = []
        start = item.description[:40].rstrip(".…").split()
        matches = matches or [
            skill for skill in free if start and " ".join(skill.description.split()).startswith(" ".join(start))
        ]
        if match := next(iter(matches or [skill for skill in sound if skill.listed is None]), None):
            match.listed = item
    listed = [skill for skill, _ in rivals if skill.listed is not None]
    if rules.lists_duplicates:
        return listed + [skill for skill in sound if skill.listed is None]
    return listed or sound[:1]


def _shadowed(survey: Survey, skill: Skill, winner: Skill, rules: SkillRules) -> Loss:
    shown = survey.show(winner.file.path)
    reason = f"{shown} has the same name, {skill.name}, and is offered in its place"
    fix = f"make the change in {shown}, or rename or remove one of the two"
    observed = winner.listed is not None and (bool(winner.listed.location) or winner.description != skill.description)
    reason += f": {rules.precedence}" if rules.precedence and winner.root != skill.root else ""
    return Loss("shadowed", reason, fix, at=winner.at("name"), observed=observed)


def _add_skill_files(survey: Survey, owners: dict[str, str]) -> None:
    for path, main in owners.items():
        owner, file = survey.loaded.get(main) or survey.refused.get(main), survey.workspace.file(path)
        if owner is None or file is None:
            continue
        trigger = f"the model has loaded the skill {owner.name} and then reads this file"
        if main in survey.loaded:
            survey.add(file, "skill-file", trigger=trigger, name=owner.name)
        else:
            loss = owner.losses[0]
            reason = f"its skill is not offered: {loss.reason}"
            survey.refuse(file, "skill-file", Loss(loss.cause, reason, loss.fix, at=loss.at), trigger, name=owner.name)
