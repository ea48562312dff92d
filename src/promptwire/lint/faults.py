"""Which of the losses that harnesses predict are faults, given how sure it is that each harness is in use."""

import os
from collections.abc import Iterator

from msgspec import Struct

from promptwire.harnesses.base import Entry
from promptwire.lint.document import Document
from promptwire.lint.project import Project
from promptwire.lint.readers import Reader, reads
from promptwire.model.causes import Cause, Loss

SIZE = ("truncated", "starved")


class Fault(Struct, frozen=True):
    """One harness's losses in one file, with one reason, in order."""

    reader: Reader
    document: Document
    losses: list[Loss]
    doubtful: bool = False  # a single harness has it, and that one may not be in use


def faults(project: Project, cause: Cause) -> Iterator[Fault]:
    implied: dict[str, list[Fault]] = {}
    certain = set()
    for reader in project.readers:
        for entry in reader.entries:
            losses = [loss for loss in entry.losses if loss.cause == cause]
            document = project.by_path.get(entry.path)
            if not losses or not document or not _is_fault(project, reader, entry, document, cause):
                continue
            if reader.evidence != "implied":
                certain.add(entry.path)
                is_mild = bool(document.harnesses) and not reads(entry)  # another harness does get it
                yield from (Fault(reader, document, group, is_mild) for group in _by_reason(entry, losses))
            elif _holds_in_doubt(project, entry, cause):
                implied.setdefault(entry.path, []).extend(
                    Fault(reader, document, g) for g in _by_reason(entry, losses)[:1]
                )
    for path, found in implied.items():
        if found and path not in certain:
            mildest = max(found, key=lambda fault: fault.losses[0].start)
            yield Fault(mildest.reader, mildest.document, mildest.losses, cause in SIZE and len(found) == 1)


def _by_reason(entry: Entry, losses: list[Loss]) -> list[list[Loss]]:
    groups: dict[str, list[Loss]] = {}
    all_lost = any(loss.whole for loss in entry.losses)
    for loss in sorted(losses, key=lambda loss: loss.start):
        if loss.whole or not all_lost:
            # Each garbled character has a reason of its own, and all have one remedy.
            groups.setdefault(loss.fix if loss.cause == "malformed" else loss.reason, []).append(loss)
    return list(groups.values())


def _is_fault(project: Project, reader: Reader, entry: Entry, document: Document, cause: Cause) -> bool:
    if entry.kind == "skill-file" and entry.losses[0].whole:
        return False  # its skill has the finding
    if cause not in ("not-discovered", "shadowed") or reads(entry):
        return True
    if document.harnesses:
        return _is_missed_by(project, reader, entry, document, cause)
    if _says_nothing_new(project, document):
        return False
    if entry.foreign and not document.rendered:
        return reader.evidence == "asked" and project.holds(entry.path)
    if reader.evidence in ("asked", "known"):
        return True
    if cause == "shadowed" and entry.kind == "skill":
        return True
    return not is_cargo(project, document) and not (cause == "shadowed" and _serves_another(project, entry))


def _is_missed_by(project: Project, reader: Reader, entry: Entry, document: Document, cause: Cause) -> bool:
    """Another harness reads the file. It is still a loss for this one, unless it gets the same text elsewhere."""
    is_wanted = reader.evidence == "asked" or (cause, entry.kind) in (
        ("shadowed", "standing"),
        ("not-discovered", "rule"),
    )
    if reader.evidence == "implied" or not is_wanted or document.rendered or not project.holds(entry.path):
        return False
    files = (project.workspace.file(each.path) for each in reader.entries if reads(each) and each.kind != "skill-file")
    return not _only_points(project, document) and not any(
        file and document.text.strip() in file.text for file in files
    )


def _serves_another(project: Project, entry: Entry) -> bool:
    """Two standing files with widely shared names, side by side, are there for two harnesses."""
    winner = entry.losses[0].at
    for reader in project.readers:
        if reader.evidence == "implied" and winner:
            own, rival = reader.by_path.get(entry.path), reader.by_path.get(winner.path)
            if own and reads(own) and rival and all(loss.cause != "not-discovered" for loss in rival.losses):
                return True
    return False


def _holds_in_doubt(project: Project, entry: Entry, cause: Cause) -> bool:
    """A harness that is only implied is heard on the size of a standing file, and where no other disagrees."""
    if not project.holds(entry.path):
        return False
    if cause in SIZE:
        return entry.kind == "standing" and entry.loads == "always"
    if project.in_use or cause in ("stripped", "disabled"):
        return False
    others = (reader.by_path.get(entry.path) for reader in project.readers)
    return not any(other and reads(other) and all(loss.cause != cause for loss in other.losses) for other in others)


def is_cargo(project: Project, document: Document) -> bool:
    """Whether a file lies where a repository keeps what it ships (skills, templates), and not what it loads."""
    if document.rendered or not project.holds(document.path):
        return False
    setting = project.workspace.setting
    folder = os.path.dirname(document.path) + os.sep
    hidden = f"{os.sep}." in folder[len(setting.root) :]
    return not hidden and (document.entry.kind == "skill" or not (setting.cwd + os.sep).startswith(folder))


def _says_nothing_new(project: Project, document: Document) -> bool:
    """Whether a file is empty, only points to a file that is read, or is a copy of one."""
    if document.file.problem:
        return False
    return document.text.strip() in project.read_texts or _only_points(project, document)


def _only_points(project: Project, document: Document) -> bool:
    lines = [line for line in document.text[:2000].splitlines() if line.strip() and not line.startswith("#")]
    names = project.read_standing_names
    return len(lines) <= 2 and all(len(line) < 200 and any(name in line for name in names) for line in lines)
