"""Hermes's two memory files, which are scanned entry by entry and never cut."""

import os
import re

from promptwire.harnesses.hermes.scanner import Hit, blocked, scan
from promptwire.harnesses.loading.lengths import trimmed
from promptwire.harnesses.loading.settings import Settings, is_false
from promptwire.harnesses.loading.survey import Survey
from promptwire.model.causes import Loss
from promptwire.model.files import File

_SWITCHES = {"MEMORY.md": "memory_enabled", "USER.md": "user_profile_enabled"}
_BOM_RULE = "invisible_unicode_U+FEFF"


def add_memory(survey: Survey, home: str, config: Settings) -> None:
    for name, switch in _SWITCHES.items():
        file = survey.find(os.path.join(home, "memories"), name)
        if file is None:
            continue
        if is_false(config.get("memory", switch)):
            fix = f"set memory.{switch} to true in {survey.show(config.path)}"
            survey.skip(file, "memory", "disabled", f"memory.{switch} is off", fix, config.place("memory", switch))
        else:
            survey.add(file, "memory", *(survey.misread(file, strict=True) or _blocked_entries(survey, file, name)))


def _blocked_entries(survey: Survey, file: File, name: str) -> list[Loss]:
    markers = re.findall(rf"\[BLOCKED: {re.escape(name)} entry contained [^:]*: ([\w+, ]+)", survey.instructions)
    marked = sorted({rule for rules in markers for rule in rules.split(", ")})
    if not marked and "═══" in survey.instructions:
        return []
    edges = [0, *(edge for found in re.finditer(r"\n§\r?\n", file.text) for edge in found.span()), len(file.text)]
    losses = []
    for low, high in zip(edges[::2], edges[1::2], strict=True):
        start, end = trimmed(file.text, low, high)
        hits = scan(file, start, end, memory=True, only=marked)
        if low == 0 and file.encoding == "utf-8-sig" and (not marked or _BOM_RULE in marked):
            hits.insert(0, Hit(_BOM_RULE, "the byte-order mark", 1))
        if hits:
            losses.append(blocked(survey, file, hits, marked, (start, end)))
    return losses
