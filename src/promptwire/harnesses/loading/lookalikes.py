"""Files that look like instructions and are not read: the wrong case, the wrong folder, or another harness's."""

import os
from collections.abc import Iterable, Mapping

from promptwire.harnesses.description import FileKind
from promptwire.harnesses.loading.survey import Survey, ancestors, inside
from promptwire.model.causes import Loss
from promptwire.model.files import File

STANDING_NAMES = frozenset(
    {"agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md", "hermes.md", ".hermes.md"}
    | {"soul.md", "copilot-instructions.md", ".cursorrules", ".windsurfrules", ".clinerules"}
    | {"agents.local.md", "gemini.local.md"}
)
_HOME_FOLDERS = (".claude", ".codex", ".gemini", ".copilot", ".agents", os.path.join(".config", "opencode"))
_PROJECT_FOLDERS = (".claude", ".codex", ".gemini", ".github", ".agents", ".opencode")
_RULE_FOLDERS = tuple(
    os.path.join(*pair) for pair in ((".cursor", "rules"), (".claude", "rules"), (".github", "instructions"))
)


def add_lookalikes(survey: Survey, own: Mapping[str, str], own_folders: Iterable[str] = (), standing: str = "") -> None:
    """`own` gives each name that the harness reads, and where, to follow "reads NAME only"."""
    workspace, own_folders = survey.workspace, list(own_folders)
    spellings = {variant: name for name in reversed(list(own)) for variant in _misspellings(name)}
    spellings |= {name.lower(): name for name in reversed(list(own))}
    above = [folder for folder in ancestors(survey.root)[:-1] if inside(folder, survey.home)]
    above = above or ancestors(survey.root)[-2:-1]
    homes = [os.path.join(survey.home, folder) for folder in _HOME_FOLDERS]
    near = [path for folder in {survey.home, *above, *own_folders, *homes} for path in workspace.under(folder, 1)]
    standing = standing or survey.show(survey.standing_file())
    taken = {os.path.dirname(path) for path in survey.paths("standing")}
    skills: list[str] = []
    for path in [*survey.tree, *sorted(near)]:
        folder, _, name = path.rpartition(os.sep)
        lower = name.lower()
        if lower == "skill.md":
            skills.append(path)
        elif (
            (lower in spellings or lower in STANDING_NAMES)
            and not survey.known(path)
            and (file := workspace.file(path))
        ):
            meant, fix = spellings.get(lower), f"move the text into {standing}"
            if name in own:
                reason = f"{survey.title} reads {name} only {own[name]}"
            elif meant:
                reason = f"{survey.title} looks for {meant}, spelt exactly so, and this is {name}"
                if not survey.find(folder, meant) and folder not in taken:  # it might take the place of that file
                    fix = f"rename {survey.show(path)} to {meant}; it is read {own[meant]}"
            else:
                reason = f"{survey.title} does not read files named {name}"
            foreign = not meant or (folder in homes and folder not in own_folders)
            _refuse(survey, file, "standing", reason, fix, foreign)

    for rules in (os.path.join(folder, rules) for folder in survey.chain for rules in _RULE_FOLDERS):
        for file in survey.files_under(rules, ".md", ".mdc"):
            reason = f"{survey.title} does not read {survey.show(rules)}"
            _refuse(survey, file, "rule", reason, f"move the text into {standing}", True)
    for owner in [*homes, *(os.path.join(folder, name) for folder in above for name in _PROJECT_FOLDERS)]:
        skills += [path for path in workspace.under(os.path.join(owner, "skills"), 2) if path.endswith("SKILL.md")]
    _add_stray_skills(survey, skills, own_folders)


def _add_stray_skills(survey: Survey, paths: list[str], own_folders: list[str]) -> None:
    target = survey.harness.skills_folder(survey.workspace)
    own_name = os.path.basename(os.path.dirname(target))
    for path in paths:
        if not survey.known(path) and (file := survey.workspace.file(path)):
            folder = os.path.dirname(path)
            start = folder.rfind(f"{os.sep}skills{os.sep}")
            owner = folder[:start] if start >= 0 else os.path.dirname(os.path.dirname(folder))
            reason = f"{survey.title} does not look for skills in {survey.show(os.path.dirname(folder))}"
            if os.path.basename(owner) == own_name:
                reason += " when it is started in this folder"
            meant_for_it = owner in survey.chain or owner in own_folders or os.path.basename(owner) == own_name
            fix = f"move or deploy {survey.show(folder)} into {survey.show(target)}"
            _refuse(survey, file, "skill", reason, fix, not meant_for_it, os.path.basename(folder))


def _refuse(survey: Survey, file: File, kind: FileKind, reason: str, fix: str, foreign: bool, name: str = "") -> None:
    survey.refuse(file, kind, Loss("not-discovered", reason, fix), foreign=foreign, name=name)


def _misspellings(name: str) -> list[str]:
    lower = name.lower()
    stem = lower.removesuffix(".md")
    singular = [stem[:-1] + ".md"] if stem.endswith("s") else []
    return [*singular, f"{lower}.txt", f"{lower}.md", f"{stem}.txt", f"{stem}.markdown", lower.replace("-", "_")]
