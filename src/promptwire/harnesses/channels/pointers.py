"""Settings that name a file in a way that the harness ignores."""

import os

from promptwire.harnesses.loading.settings import Settings, dig, strings
from promptwire.harnesses.loading.survey import Survey
from promptwire.model.causes import Loss

_TEXTS = (".md", ".mdc", ".txt")


def add_ignored(survey: Survey, settings: list[Settings]) -> None:
    pointers = survey.harness.description.pointers
    for layer in settings:
        for keys in (keys for keys in layer.data.lines if all(isinstance(key, str) for key in keys)):
            for value in strings(dig(layer.data.value, *map(str, keys))):
                if value.lower().endswith(_TEXTS) and "\n" not in value:
                    _add(survey, layer, tuple(map(str, keys)), value, pointers)


def _add(survey: Survey, layer: Settings, keys: tuple[str, ...], value: str, pointers: tuple[str, ...]) -> None:
    at, key = layer.place(*keys), ".".join(keys)
    shown = f"{survey.show(at.path)}:{at.line}"
    meant = next((pointer for pointer in pointers if pointer.rpartition(".")[2] == keys[-1]), None)
    for base in (os.path.dirname(layer.path), survey.cwd):
        file = survey.workspace.file(survey.workspace.locate(value, base))
        if file is None or file.path in survey.loaded or (file.path in survey.refused and not meant):
            continue
        if key in pointers:
            reason = f"{shown} names `{value}`, and {survey.title} does not look for that in {survey.show(base)}"
            loss = Loss("not-discovered", reason, f"write the whole path, {file.path}, at {shown}", at=at)
        elif meant:
            reason = f"{shown} names it under `{key}`, and {survey.title} reads only `{meant}`"
            loss = Loss("not-discovered", reason, f"move that setting to `{meant}`", at=at)
        else:
            reason = f"{shown} names it under `{key}`, which is not known to load a file"
            loss = Loss("unknown", reason, f"check `{key}` against the manual of {survey.title}", at=at)
        # A reason that the harness's own rules give is nearer the truth, unless it is only about the file's name.
        if file.path not in survey.refused or survey.refused[file.path].losses[0].cause == "not-discovered":
            survey.refused.pop(file.path, None)
            survey.refuse(file, "standing", loss, foreign=not meant)
