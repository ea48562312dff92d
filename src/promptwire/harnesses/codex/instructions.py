"""Codex's AGENTS.md files: one from each folder, under one budget of bytes that cuts without a marker."""

import os
import re

from promptwire.harnesses.codex.config import Config
from promptwire.harnesses.loading.lengths import after, utf8_bytes
from promptwire.harnesses.loading.settings import count, strings
from promptwire.harnesses.loading.survey import Survey, place
from promptwire.model.causes import Loss
from promptwire.model.files import File

HEADING = "# AGENTS.md instructions"

_NAMES = ("AGENTS.override.md", "AGENTS.md")
_ONE_A_FOLDER = "Codex takes one file from a folder, and AGENTS.override.md comes first"
_BUDGET = 32_768
_SEPARATOR = "--- project-doc ---"
_LEAST_EVIDENCE = 8


def add_instructions(survey: Survey, config: Config) -> None:
    personal = [file for file in survey.find_all([config.home], _NAMES) if file.text.strip() or file.problem]
    if personal:
        survey.add(personal[0], "standing", *survey.misread(personal[0]))
        survey.shadow(personal, personal[0], _ONE_A_FOLDER)
    wire = _sent_documents(survey)
    names, files = [*_NAMES, *strings(config.get("project_doc_fallback_filenames"))], []
    for folder in survey.chain:
        if found := [file for file in survey.find_all([folder], names) if not survey.known(file.path)]:
            survey.shadow(found, found[0], _ONE_A_FOLDER)
            files.append(found[0])
    if config.trust == "untrusted" and not any(
        file.text.strip()[:200] in (wire or "") for file in files if file.text.strip()
    ):
        for file in files:
            survey.refuse(file, "standing", config.distrust("the project is marked as untrusted"))
        return
    budget = count(config.get("project_doc_max_bytes"), _BUDGET)
    seen = _observed_budget(files, wire, budget) if wire is not None else None
    _spend(survey, config, files, budget if seen is None else seen, seen is not None)


def _sent_documents(survey: Survey) -> str | None:
    texts = [text for text in survey.texts(HEADING) if text.startswith(HEADING)]
    if not texts:
        return None
    documents = texts[-1].partition("<INSTRUCTIONS>\n")[2].rpartition("\n</INSTRUCTIONS>")[0]
    # A resumed session sends changed files again, after a line that says so.
    return re.sub(r"^These AGENTS\.md instructions replace.*\s*", "", documents)


def _observed_budget(files: list[File], wire: str, configured: int) -> int | None:
    """The budget that the request shows, which a flag may have changed. None if it holds other text than the files."""
    rest, used = wire.rpartition(_SEPARATOR)[2].lstrip().removeprefix("\ufeff"), 0
    for file in files:
        text = file.text.strip()
        if (found := rest.find(text)) >= 0:
            rest, used = rest[found + len(text) :].lstrip().removeprefix("\ufeff"), used + len(file.data)
            continue
        kept = rest.rstrip("\ufffd")
        if not text.startswith(kept):
            return None
        used += len(file.data) - utf8_bytes(file.text.lstrip()) + utf8_bytes(kept) if kept else 0
        if abs(used - configured) <= _LEAST_EVIDENCE:
            return configured
        # Text that was added to a file after the session began also leaves a prefix, but one that ends with its line.
        return used if kept and not kept.endswith("\n") and text[len(kept)] not in "\r\n" else None
    return max(used, configured)


def _spend(survey: Survey, config: Config, files: list[File], budget: int, observed: bool) -> None:
    show, spent = survey.show, dict[str, int]()
    setting = f"raise project_doc_max_bytes in {show(config.holder('project_doc_max_bytes').path)}"
    for file in files:
        losses, left, size = survey.misread(file), budget - sum(spent.values()), len(file.data)
        if budget == 0:
            losses.append(
                Loss("disabled", "project_doc_max_bytes is 0", setting, at=config.place("project_doc_max_bytes"))
            )
        elif size > left and file.text.strip():
            mark = 3 * (file.encoding == "utf-8-sig")
            cut, own_cut = (after(file.text, 0, room - mark, utf8_bytes) for room in (left, budget))
            if size > budget and left:
                reason = f"Codex reads only {budget:,} bytes of project instructions, and this file alone has {size:,}"
                fix = f"shorten {show(file.path)}, or {setting}"
                losses.append(Loss("truncated", reason, fix, own_cut, None, place(file, own_cut), observed))
            if spent:
                users = ", ".join(f"{os.path.relpath(path, survey.root)} used {used:,}" for path, used in spent.items())
                reason = f"the project's files share {budget:,} bytes, root first: {users}, which leaves {left:,}"
                fix = f"shorten {show(max(spent, key=spent.__getitem__))}, or {setting}"
                losses.append(Loss("starved", reason, fix, cut, None, place(file, cut), observed))
        survey.add(file, "standing", *losses)
        if file.text.strip() and left:
            spent[file.path] = min(size, left)
