"""The instruction files that a description names."""

import os
from functools import partial

from promptwire.harnesses.description import FileKind, Files
from promptwire.harnesses.loading.globs import expand, matches_all, patterns
from promptwire.harnesses.loading.imports import Importer
from promptwire.harnesses.loading.markdown import Range, stripped_header
from promptwire.harnesses.loading.settings import Layers, is_true, strings
from promptwire.harnesses.loading.survey import Survey, ancestors, place
from promptwire.model.causes import Loss
from promptwire.model.files import File
from promptwire.sources.front_matter import FrontMatter, front_matter


def _folders(survey: Survey, files: Files) -> list[tuple[str, str]]:
    """Each with what triggers its files, if anything must."""
    found: list[tuple[str, str]] = []
    for name in files.folders:
        if name == "below":
            below = survey.nested_folders(*files.names)
            found += [(folder, f"a tool opens a file in {survey.show(folder)}") for folder in below]
        else:
            several = {"chain": survey.chain, "upward": ancestors(survey.cwd)}.get(name)
            found += [(folder, "") for folder in (several[::-1] if several else [survey.locate(name)])]
    return found


def add_files(survey: Survey, files: Files) -> None:
    found = [
        (folder, name, file, trigger)
        for folder, trigger in _folders(survey, files)
        for name in files.names
        for file in expand(survey, survey.locate(name) if name.startswith(("{", "~")) else name, folder)
    ]
    if files.take == "first-name":
        found.sort(key=lambda each: files.names.index(each[1]))
    rule = f"{survey.title} takes only the first that it finds of {', '.join(map(os.path.basename, files.names))}"
    for folder, name, file, trigger in found:
        rivals = [each for each in found if each[0] == folder] if files.take == "first-in-folder" else found
        is_first = rivals[0][1] == name if files.take == "first-name" else rivals[0][2] is file
        if files.take != "all" and not is_first:
            survey.shadow([file], rivals[0][2], rule)
            continue
        skipped = _load(survey, files, file, "rule" if "*" in name else "standing", trigger)
        if files.imports:
            load = partial(_load, survey, Files(names=()), kind="import", trigger=trigger)
            Importer(survey, files.imports, load, None).follow(file, skipped)


def _trigger(survey: Survey, files: Files, header: FrontMatter) -> str:
    if files.always_key and is_true(header.get(files.always_key)):
        return ""
    globs = [glob for key in files.scope_keys for glob in patterns(header.get(key))]
    if globs and not matches_all(globs):
        return f"{survey.title} works on a file that matches {', '.join(globs)}"
    return f"the model or a person asks for it, since {files.always_key} is not true" * bool(
        files.always_key and not globs
    )


def _load(survey: Survey, files: Files, file: File, kind: FileKind, trigger: str) -> list[Range]:
    """Returns the parts that are not searched for imports."""
    header, losses = front_matter(file.text), survey.misread(file)
    body = header.body if header.in_place and not files.sends_header else 0
    if body:
        losses += stripped_header(survey, file, header, files.scope_keys)
    if 0 < files.cap < len(file.text):
        reason, fix = f"{survey.title} cuts a file at {files.cap:,} characters", f"shorten {survey.show(file.path)}"
        losses.append(Loss("truncated", reason, fix, files.cap, None, place(file, files.cap)))
    survey.add(file, kind, *losses, trigger=trigger or _trigger(survey, files, header), body=body)
    return [(0, body)]


def add_pointed_files(survey: Survey, settings: Layers) -> None:
    """Those that a setting names. A relative path starts at the working folder."""
    for key in survey.harness.description.pointers:
        for pattern in (each for layer in settings.files for each in strings(layer.get(*key.split(".")))):
            for file in expand(survey, pattern, survey.cwd) if "://" not in pattern else ():
                survey.add(file, "standing", *survey.misread(file))
