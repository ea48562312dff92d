"""Copies a harness's hand-placed files into the repository, and writes the rules that put them back."""

import os

from msgspec import Struct

from promptwire.deploy.adopting import Adopted, Adoption, adopt
from promptwire.deploy.deploy import deploy
from promptwire.deploy.hand_placed import Group, Skipped, hand_placed
from promptwire.deploy.project import open_project
from promptwire.deploy.source_text import as_typed, encoded, escape_typed
from promptwire.deploy.writing import Batch, mode_of
from promptwire.harnesses import registry
from promptwire.harnesses.base import Harness
from promptwire.model.errors import PromptwireError
from promptwire.model.files import File
from promptwire.model.workspace import Workspace
from promptwire.plan.config import CONFIG_NAME
from promptwire.plan.escaping import in_double_quotes
from promptwire.plan.layers import is_undiscovered
from promptwire.plan.overlay import Overlay
from promptwire.plan.pairings import is_within
from promptwire.plan.recognising import pairs
from promptwire.plan.rendering import PROSE_SUFFIXES, render, suffix_of
from promptwire.sources.disk import Disk
from promptwire.sources.project import is_prose, project_files
from promptwire.text.display import short_path

_HEAD = """\
# `promptwire deploy` renders each source to its target, and `promptwire status` compares them.
{harness}
# profile = "profiles/default.yaml"  # the values for each {{{{ name }}}} in a source
"""
_EXAMPLE_RULE = """
# [[deploy]]
# source = "prompts/main.md"  # a file, a folder, or a list of files to join
# target = {target}
"""
_TAIL = """
# [budget]
# always_on_tokens = 3000

# [[test]]
# name = "the standing rules are in every request"
# run = ["{command}", "…"]  # one turn that needs no terminal
# sent = [{{ file = {source} }}]
"""


class Copied(Struct, frozen=True):
    source: str
    target: str
    files: int
    template: bool = True
    instead_of: str | None = None  # a different file of the same name that the project already has


class Initialised(Struct, frozen=True):
    config: str
    harness: str | None
    copied: list[Copied]
    skipped: list[Skipped]
    adopted: list[Adopted] = []  # files that the project's own deploy step had rendered


def initialise(workspace: Workspace, harness_name: str | None) -> Initialised:
    folder = workspace.setting.cwd
    if is_within(workspace.setting.home, folder):
        raise PromptwireError(f"{folder} holds the agent's own files", "run this in a repository of its own")
    harness, groups, skipped = _choose_harness(workspace, harness_name)
    groups, adoption = _adopt(workspace, harness, groups)
    copies: list[Copied] = []
    path = os.path.join(folder, CONFIG_NAME)
    with Batch() as batch:
        for group, source in zip(groups, _choose_sources(workspace, groups), strict=True):
            texts = [_as_template(file, group.is_folder) for file in group.files]
            template = None not in texts
            for file, text in zip(group.files, texts, strict=True):
                copy = source + file.path[len(group.path) :]
                batch.stage(copy, text if template and text is not None else file.data, mode_of(file.path))
            namesake = os.path.join(folder, os.path.basename(group.path))
            rival = namesake if source != namesake and _differs(workspace, group, namesake) else None
            copies.append(Copied(source, group.path, len(group.files), template, rival))
        for new, data in adoption.new_files.items():
            batch.stage(new, data)
        batch.stage(path, _config_text(workspace, harness, copies, adoption).encode("utf-8", "replace"))
        batch.place_all()
    # Every target is current, so this writes none: it records them, and a later edit then shows as one.
    project = open_project(Disk(folder))
    deploy(project, [target for target in project.plan.targets if target.state == "current"])
    return Initialised(path, harness.name if harness else None, copies, skipped, adoption.rules)


def _adopt(workspace: Workspace, harness: Harness | None, groups: list[Group]) -> tuple[list[Group], Adoption]:
    """The files that have a source in the project already, and the groups without them."""
    paths = project_files(workspace, code=False)[0]
    read = {entry.path for entry in (harness.survey(workspace) if harness else ()) if not is_undiscovered(entry)}
    targets = [file.path for group in groups for file in group.files if file.path.endswith(".md")]
    found = pairs(workspace, targets, (path for path in paths if is_prose(path) and path not in read))
    # A plain copy needs no adopting: its source is found when the copies are placed.
    adoption = adopt(workspace, [pair for pair in found if pair.header or pair.values], paths)
    taken = {rule.target for rule in adoption.rules}
    rest = (
        Group(each.path, each.is_folder, [file for file in each.files if file.path not in taken]) for each in groups
    )
    return [group for group in rest if group.files], adoption


def _choose_harness(workspace: Workspace, name: str | None) -> tuple[Harness | None, list[Group], list[Skipped]]:
    harnesses = [registry.named(name)] if name else registry.in_use(workspace)
    found = [(harness, *hand_placed(workspace, harness)) for harness in harnesses or registry.every()]
    with_files = [each for each in found if each[1]]
    choices = [each for each in with_files if _owns_any(workspace, *each[:2])] or with_files
    if len(choices) > 1:
        names = ", ".join(harness.name for harness, *_ in choices)
        raise PromptwireError(f"there are files of several harnesses here ({names})", "choose one with --harness")
    if not choices and not harnesses:
        fix = f"name yours with --harness ({', '.join(registry.NAMES)}), or write {CONFIG_NAME} by hand"
        raise PromptwireError("no harness has files here or in the home folder", fix)
    return (choices or found)[0] if choices or len(found) == 1 else (None, [], [])


def _owns_any(workspace: Workspace, harness: Harness, groups: list[Group]) -> bool:
    """Harnesses read one another's folders, so it is a folder's name that shows whose it is."""
    names = {
        part.lstrip(".") for group in groups for part in group.path.removeprefix(workspace.setting.home).split(os.sep)
    }
    return not names.isdisjoint((harness.name, *harness.commands))


def _differs(workspace: Workspace, group: Group, source: str) -> bool:
    """Whether something other than this very group is at `source`."""
    if not os.path.lexists(source):
        return False
    there = {path: workspace.file(path) for path in workspace.under(source) or [source]}
    wanted = {source + file.path[len(group.path) :]: file.data for file in group.files}
    return {path: file and file.data for path, file in there.items()} != wanted


def _choose_sources(workspace: Workspace, groups: list[Group]) -> list[str]:
    """The plainest place for each that overwrites nothing, and where no harness would read the copy as well."""
    chosen: dict[int, str] = {}
    for pattern in ("{}", "prompts/{}", *(f"prompts/user{number or ''}-{{}}" for number in (0, *range(2, 50)))):
        tried: dict[int, str] = {}
        for index, group in enumerate(groups):
            source = workspace.locate(pattern.format(os.path.basename(group.path).lstrip(".")))
            taken = source.lower() in (path.lower() for path in (*chosen.values(), *tried.values()))
            if index not in chosen and not taken and not _differs(workspace, group, source):
                tried[index] = source
        copies = {
            source + file.path[len(groups[index].path) :]: file.data
            for index, source in tried.items()
            for file in groups[index].files
        }
        future = Overlay(workspace, copies)
        entries = (entry for harness in registry.every() for entry in harness.survey(future))
        read = [entry.path for entry in entries if entry.path in copies and not is_undiscovered(entry)]
        chosen |= {index: source for index, source in tried.items() if not any(is_within(p, source) for p in read)}
        if len(chosen) == len(groups):
            return [chosen[index] for index in range(len(groups))]
    raise PromptwireError("there is no free place for the copies under prompts/", f"write {CONFIG_NAME} by hand")


def _as_template(file: File, in_folder: bool) -> bytes | None:
    """A source that renders to this very file, if there can be one."""
    if render([file], file.path, None, True, in_folder).data == file.data:
        return file.data
    markdown = suffix_of(file.path) in PROSE_SUFFIXES
    source = encoded(file, escape_typed(as_typed(file.text), markdown, lambda mark: not mark.in_code))
    return source.data if render([source], file.path, None, True, in_folder).data == file.data else None


def _config_text(workspace: Workspace, harness: Harness | None, copies: list[Copied], adoption: Adoption) -> str:
    def quoted(path: str) -> str:
        short = short_path(path, workspace.setting.cwd, workspace.setting.home)
        return '"' + in_double_quotes(short.replace(os.sep, "/")) + '"'

    def through_variable(path: str) -> str:
        """So that the rule follows a variable such as HERMES_HOME, if one is set."""
        variables = workspace.variables if isinstance(workspace, Disk) else {}
        for name, folder in variables.items():
            if os.path.isabs(folder) and is_within(path, folder):
                return f'"${{{name}:-{quoted(folder)[1:-1]}}}/{in_double_quotes(os.path.relpath(path, folder))}"'
        return quoted(path)

    example = harness or registry.in_use(workspace)[0]
    text = _HEAD.format(harness=f'{"" if harness else "# "}harness = "{example.name}"')
    if adoption.profile:
        text = text.replace('# profile = "profiles/default.yaml"', f'profile = "{in_double_quotes(adoption.profile)}"')
    if adoption.placeholders:
        text += "\n[placeholders]\n"
        text += "".join(f'"{name}" = "{in_double_quotes(key)}"\n' for name, key in adoption.placeholders.items())
    for rule in adoption.rules:
        sources = ", ".join(map(quoted, rule.sources))
        text += f"\n[[deploy]]\nsource = {sources if len(rule.sources) == 1 else f'[{sources}]'}\n"
        text += f"target = {through_variable(rule.target)}\n" + 'separator = ""\n' * (rule.separator == "")
    for copy in copies:
        text += f"\n[[deploy]]\nsource = {quoted(copy.source)}\ntarget = {quoted(copy.target)}\n"
        text += "" if copy.template else "template = false  # copied byte for byte\n"
    if not copies and not adoption.rules:
        text += _EXAMPLE_RULE.format(target=quoted(example.standing_file(workspace)))
    source = quoted(copies[0].source) if copies else '"prompts/main.md"'
    return text + _TAIL.format(command=example.commands[0], source=source)
