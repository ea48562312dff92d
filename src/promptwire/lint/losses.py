"""Words a predicted loss as a hit, for the rules that are named after a cause."""

import re
import unicodedata
from collections.abc import Iterator

from msgspec.structs import replace

from promptwire.lint.document import Document
from promptwire.lint.faults import Fault, faults
from promptwire.lint.finding import Hit
from promptwire.lint.project import Project
from promptwire.model.causes import Cause, Loss


def hits(project: Project, cause: Cause) -> Iterator[Hit]:
    return (to_hit(project, fault) for fault in faults(project, cause))


def is_of_description(document: Document, loss: Loss) -> bool:
    description = document.entry.description
    return bool(description and loss.end is not None and description[0] <= loss.start <= loss.end <= description[1])


def is_by_default(fault: Fault) -> bool:
    """Whether a description is switched off by the harness, and not by a line that the skill's author wrote."""
    loss = fault.losses[0]
    return is_of_description(fault.document, loss) and (
        not loss.at or loss.at.path != fault.document.path or loss.at.line == fault.document.file.line_at(loss.start)
    )


def to_hit(project: Project, fault: Fault) -> Hit:
    document, loss, harness = fault.document, fault.losses[0], fault.reader.harness
    stretches = [_trimmed(document.text, each) for each in fault.losses]
    start, end = (0, 0) if loss.whole else stretches[0]
    if loss.at and loss.at.path == document.path and not (loss.at.line == document.file.line_at(loss.start) and end):
        start = end = document.start_of(loss.at.line)
    hit = document.hit(start, end, "", _at_source(project, document, loss.fix))
    lost = tuple((document.place(low).line, document.place(max(high - 1, low)).line) for low, high in stretches)

    message = loss.reason if harness.title in loss.reason else f"{harness.title}: {loss.reason}"
    if not loss.whole and lost[-1][1] > lost[0][0] and len(document.sources) == 1:
        message += f"; {'lines' if len(lost) == 1 else 'most lines from'} {lost[0][0]} to {lost[-1][1]} are lost"
    if loss.observed:
        message += ", as a recorded request shows"
    elif fault.reader.evidence == "implied":
        message = f"if {harness.title} is used here: {loss.reason}"
    mild = fault.doubtful or (loss.cause != "malformed" and is_of_description(document, loss))
    return replace(
        hit,
        message=message,
        quote=(loss.cause == "blocked" and _offending(document, start, loss)) or hit.quote,
        related=(loss.at,) if loss.at and loss.at.path != document.path else (),
        harnesses=(harness.name,),
        severity="warning" if mild else None,
        lost=lost,
    )


def _trimmed(text: str, loss: Loss) -> tuple[int, int]:
    lost = text[loss.start : loss.end]
    start = loss.start + len(lost) - len(lost.lstrip())
    return (start, start + len(lost.strip())) if lost.strip() else (loss.start, loss.start)


def _offending(document: Document, start: int, loss: Loss) -> str:
    """The words or the invisible character that the reason names, if they are on this line."""
    line = document.text[start : start + 10_000].partition("\n")[0]
    named = [words for words in re.findall(r'"([^"]+)"', loss.reason) if words in line]
    hidden = [each for each in line if unicodedata.category(each) == "Cf" and f"{ord(each):04X}" in loss.reason]
    return next(iter(named + hidden), "")


def _at_source(project: Project, document: Document, fix: str) -> str:
    """A harness's advice names the copies that it reads; the next deploy would undo an edit to those."""
    if document.rendered and not document.harnesses:
        return f"{fix}, by changing its source or its [[deploy]] rule"

    def source(found: re.Match[str]) -> str:
        copy = project.by_path.get(project.workspace.locate(found[1]))
        if not (copy and copy.rendered):
            return found[0]
        if found[2]:
            place = copy.place(copy.start_of(int(found[2])))
            return project.show(place.path, place.line)
        return " and ".join(map(project.show, copy.sources))

    return re.sub(r"(?<!\S)([^\s,;]*[/.][^\s,;:]*\w)(?::(\d+))?", source, fix)
