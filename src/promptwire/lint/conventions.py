"""Prompt files known by their names alone: skills in a collection, templates, a program's own prompts."""

import os
import re

from promptwire.harnesses.base import Entry
from promptwire.harnesses.loading.lookalikes import STANDING_NAMES
from promptwire.model.files import File
from promptwire.sources.data import flag
from promptwire.sources.front_matter import FrontMatter, front_matter

_PROMPT = r"(?:^|[\\/._-])(?:prompts?|personas?|system.?(?:prompt|message))(?=[\\/._-])|\.prompt$"
_ABOUT_PROMPTS = r"(?:^|[\\/])(?:docs?|tests?|fixtures)[\\/]|readme|changelog|license"
_ALWAYS_PROMPT = r"(?:^|[\\/._-])(?:system|persona|identity|base)[^\\/]*$"
_COMPANIONS = frozenset({"IDENTITY.md", "USER.md"})


def conventional_entry(file: File) -> Entry | None:
    """What a file is, if its name is one that harnesses agree on."""
    path = file.path
    folder, name = os.path.split(path)
    lower = name.lower()
    if lower == "skill.md":
        header = front_matter(file.text)
        field = header.fields.get("description")
        return Entry(
            path,
            "skill",
            "on-trigger",
            name=header.text("name") or os.path.basename(folder),
            trigger="the model picks it",
            description=(field.start, field.end) if field else None,
            body=header.body,
        )
    if lower.endswith((".instructions.md", ".mdc")):
        scoped = any(front_matter(file.text).get(key) for key in ("applyTo", "globs", "paths", "description"))
        return Entry(path, "rule", "on-trigger" if scoped else "always", trigger="its pattern or description matches")
    return Entry(path, "standing", "always") if _is_standing(name) else None


def _is_standing(name: str) -> bool:
    # In lower case these are as likely to be pages of a manual.
    return name in _COMPANIONS or (name.lower() in STANDING_NAMES and not re.fullmatch(r"[a-z]+\.md", name))


def has_conventional_name(path: str) -> bool:
    name = os.path.basename(path)
    return name.lower() == "skill.md" or name.lower().endswith((".instructions.md", ".mdc")) or _is_standing(name)


def is_program_prompt(relative: str) -> bool:
    return bool(re.search(_PROMPT, relative.lower())) and not re.search(_ABOUT_PROMPTS, relative.lower())


def is_system_prompt(path: str) -> bool:
    return bool(re.search(_ALWAYS_PROMPT, os.path.basename(path).lower()))


def asks_to_be_always_on(header: FrontMatter) -> bool:
    patterns = str(header.get("applyTo") or "").split(",")
    everywhere = any(pattern.strip() in ("**", "**/*", "*") for pattern in patterns)
    return everywhere or any(flag(header.get(key)) for key in ("always", "alwaysApply"))
