import re
from collections.abc import Iterator

from promptwire.lint.document import Document
from promptwire.lint.finding import Hit
from promptwire.lint.losses import hits
from promptwire.lint.project import Project
from promptwire.lint.rule import Rule
from promptwire.model.errors import PromptwireError
from promptwire.model.passage import Place
from promptwire.plan.problems import Problem
from promptwire.plan.provenance import provenance_path, read_promotions
from promptwire.plan.targets import Plan, missing_source_problem

EXPLANATION = """\
The file cannot be read, or its header or encoding does not parse, so the harness skips it or lists it without its
description. Harnesses differ: one drops a skill for a byte-order mark, another for a colon in its description. The
finding is for the harness that it applies to, at the broken line.

A skill that no harness in use reads is checked for what most of them refuse. A profile, a provenance file or a deploy
source that cannot be read is reported here too.

Mend the line, or save the file as UTF-8.
"""

_REMEDIES = {
    "late-start": "make `---` the very first line",
    "unclosed": "close the header with a `---` line",
    "unquoted-colon": "put the value in quotes",
    "unquoted-sign": "put the value in quotes",
    "broken-yaml": "mend the header",
}


def check(project: Project) -> Iterator[Hit]:
    predicted = list(hits(project, "malformed"))
    yield from predicted
    reported = {hit.via or hit.place.path for hit in predicted}
    judged = {document.path for document in project.documents}
    for path, document in project.by_path.items():
        if path in reported or document.entry.kind in ("setting", "skill-file"):
            continue
        if not (project.holds(path) or document.harnesses or document.rendered):
            continue
        if hit := _unreadable(document) or (path in judged and not document.harnesses and _refused(document)):
            yield hit
    if project.plan:
        yield from _in_plan(project, project.plan)
    for path in {source for document in project.documents for source in document.sources}:
        try:
            read_promotions(project.workspace, path)
        except PromptwireError as error:
            yield _from_error(provenance_path(path), error)


def _unreadable(document: Document) -> Hit | None:
    if problem := document.file.problem:
        return Hit(document.place(0), f"it was not checked: {problem}", "replace it with a text file that can be read")
    if (offset := document.text.find("\0")) >= 0:
        return document.hit(offset, offset, "it holds binary data, so it was not checked", "save it as UTF-8 text")
    return None


def _refused(document: Document) -> Hit | None:
    if document.for_program or document.layer == "unknown":
        return None
    if document.file.encoding.startswith(("utf-16", "utf-32")):
        message = f"it is saved as {document.file.encoding.upper()}, and harnesses read UTF-8"
        return Hit(document.place(0), message, "save it as UTF-8")
    if document.entry.kind != "skill":
        return None
    for fault in document.header.faults:
        if remedy := _REMEDIES.get(fault.kind):
            place = document.place(document.start_of(fault.line))
            if fault.kind in ("unquoted-colon", "unquoted-sign"):
                return Hit(place, f"{fault.message}, so some harnesses skip the skill", remedy, severity="warning")
            return Hit(place, f"{fault.message}, so most harnesses skip the skill", remedy)
    if not document.header.text("description"):
        message = "it has no `description` in a header, so most harnesses skip the skill"
        return Hit(document.place(0), message, "begin it with a `---` header that has `name` and `description`")
    return None


def _in_plan(project: Project, plan: Plan) -> Iterator[Hit]:
    problems: list[Problem] = [problem for target in plan.targets for problem in target.problems if not problem.name]
    problems += [
        *plan.problems,
        *(missing_source_problem(project.workspace, plan.config, each) for each in plan.missing),
    ]
    yield from (Hit(problem.place, problem.message, problem.fix) for problem in problems)
    if error := plan.profile_error:
        named = re.match(r"(.+?):\d+: ", error.problem)
        yield _from_error(project.workspace.locate(named[1]) if named else plan.config.path, error)


def _from_error(path: str, error: PromptwireError) -> Hit:
    placed = re.match(r".+?:(\d+): (.*)", error.problem, re.DOTALL)
    return Hit(Place(path, int(placed[1]) if placed else 1), placed[2] if placed else error.problem, error.fix)


RULE = Rule("malformed", "error", "A header or an encoding does not parse.", EXPLANATION, check)
