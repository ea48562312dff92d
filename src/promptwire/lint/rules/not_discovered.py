import os
from collections.abc import Iterator

from promptwire.lint.finding import Hit
from promptwire.lint.losses import hits
from promptwire.lint.project import Project
from promptwire.lint.rule import Rule
from promptwire.model.passage import Place

EXPLANATION = """\
The harness never looks at this name or place: a `skill.md` in lower case, a standing file in the wrong folder, a rule
with the wrong suffix, an import that it does not follow.

A rule that only another harness in use reads is a warning. The source of a deploy rule is no fault. Skills and
templates that a repository only ships, in a folder such as `skills/`, count as faults once the harness is certain: from
`--harness`, the config or recorded requests. Other files of other harnesses count only under `--harness`.

Rename or move the file, or add a `[[deploy]]` rule that puts it where it is read.
"""


def check(project: Project) -> Iterator[Hit]:
    misspelt = {
        document.path: document
        for document in project.documents
        if _is_misspelt_skill(document.path) and not document.harnesses and document.header.present
    }
    for path, document in misspelt.items():
        source = document.place(0).path
        message = f"harnesses look for SKILL.md in capitals, and this is {os.path.basename(path)}"
        yield Hit(Place(source, 1), message, f"rename {project.show(source)} to SKILL.md", lost=(document.all_lines,))
    yield from (hit for hit in hits(project, "not-discovered") if (hit.via or hit.place.path) not in misspelt)


def _is_misspelt_skill(path: str) -> bool:
    name = os.path.basename(path)
    return name.lower() == "skill.md" and name != "SKILL.md"


RULE = Rule("not-discovered", "error", "The harness never looks at this name or place.", EXPLANATION, check)
