import os
import re
from bisect import bisect
from collections.abc import Iterator

from msgspec.structs import replace

from promptwire.lint.document import Document
from promptwire.lint.finding import Hit
from promptwire.lint.project import Project
from promptwire.lint.rule import Rule
from promptwire.text.template import placeholders

EXPLANATION = """\
A placeholder that nothing will fill, so that the model reads the braces. It is one of these:

- a name in a deploy source that the active profile does not define;
- `{{ name }}` in a file that a harness reads as it stands;
- a profile's key in a spelling that `deploy` does not fill, such as `{name}` or `${NAME}`;
- a placeholder in one of your program's prompt files that the last recorded request held unfilled;
- with no profile, a blank where always-on text gives a name: "You are {name}" (a warning).

Code samples, `${{ ... }}`, `\\{{ name }}`, files in a folder of templates, a skill's form for its own output and its
talk about templates are left alone.

Define the name and render the file with a `[[deploy]]` rule, or type the text that was meant.
"""

_OTHER_SPELLING = r"(?<![{\w])\$?\{([A-Za-z_][\w.]*)\}(?!\})"
_BLANK = (
    r"\b(?:[Yy]ou are|name is|user is|called|named|work for) "
    r"(?P<blank>\$?\{[A-Za-z_][\w.]*\}|\[(?i:insert|your) [\w ]+\])(?![\w/(-]|\.\w)"
)
_FORM = r"(?i)\b(?:templates?|format|output|deliverable|brief|report)\b"
_ABOUT_TEMPLATES = r"(?i)\b(?:templates?|placeholders?|merge (?:tags?|fields?)|variables?)\b"
_TEMPLATE_PATH = r"(?:^|[\\/._-])(?:templates?|scaffold\w*|cookiecutter|j2|jinja2?|tmpl|tpl)(?=[\\/._-]|$)"


def check(project: Project) -> Iterator[Hit]:
    for target in project.plan.targets if project.plan else ():
        for problem in target.problems:
            if problem.name:
                yield Hit(problem.place, problem.message, problem.fix, problem.name, via=target.path)
    for document in project.documents:
        if "{" in document.text and document.entry.kind != "skill-file":
            yield from _left_as_written(project, document)
            yield from _misspelt(project, document)
        if document.layer == "always" and not (document.for_program or document.templated):
            yield from _left_blank(project, document)


def _left_as_written(project: Project, document: Document) -> Iterator[Hit]:
    if document.templated or "{{" not in document.text:
        return
    relative = document.path.removeprefix(project.workspace.setting.root + os.sep).lower()
    by_program = document.for_program or (
        (document.layer != "always" or not document.harnesses) and bool(re.search(_TEMPLATE_PATH, relative))
    )
    seen = set()
    for mark in placeholders(document.text):
        if mark.in_code or mark.name in seen or not document.arrives(mark.start, mark.end):
            continue
        seen.add(mark.name)
        written = document.text[mark.start : mark.end]
        if project.traffic.holds_now(document, written):
            yield document.hit(mark.start, mark.end, f"{written} went out unfilled in a recorded request", _FIX)
        elif not (by_program or _is_for_the_model(document, mark.start)):
            yield document.hit(mark.start, mark.end, f"nothing fills {written}: this file is sent as it stands", _FIX)


def _is_for_the_model(document: Document, offset: int) -> bool:
    """Whether a skill speaks of a placeholder, or has it in the form for its own output, which the model fills in."""
    if document.layer != "on-trigger":
        return False
    sentences = document.sentences
    around = sentences[at - 1] if (at := bisect(sentences, offset, key=lambda each: each.start)) else None
    if around and offset < around.end and re.search(_ABOUT_TEMPLATES, around.text):
        return True
    headings, level = document.prose.headings, 7
    for heading in reversed(headings[: bisect(headings, offset, key=lambda heading: heading.start)]):
        if 1 < heading.level < level:
            level = heading.level
            if re.search(_FORM, heading.title):
                return True
    return False


def _misspelt(project: Project, document: Document) -> Iterator[Hit]:
    profile = project.plan and project.plan.profile
    if not (profile or (document.for_program and project.traffic.requests)):
        return
    keys = {_key(value.name): value.name for value in profile.values} if profile else {}
    for sentence in document.sentences:
        for found in re.finditer(_OTHER_SPELLING, document.text[sentence.start : sentence.end]):
            start, end = sentence.start + found.start(), sentence.start + found.end()
            if document.text.count("`", sentence.start, start) % 2:
                continue
            if document.for_program:
                if project.traffic.holds_now(document, found[0]):
                    message = f"{found[0]} went out unfilled in a recorded request"
                    yield document.hit(start, end, message, "give it a value where your program builds the prompt")
            elif key := keys.get(_key(found[1])):
                message = f"{found[0]} is not filled: `deploy` fills only double braces"
                yield document.hit(start, end, message, f"write {{{{ {key} }}}}")


def _left_blank(project: Project, document: Document) -> Iterator[Hit]:
    """Other spellings may be meant as they stand, so only one that takes the place of a fact is reported."""
    relative = document.path.removeprefix(project.workspace.setting.root + os.sep).lower()
    if (project.plan and project.plan.profile) or re.search(_TEMPLATE_PATH, relative):
        return
    for sentence in document.sentences:
        if found := re.compile(_BLANK).search(document.text, sentence.start, sentence.end):
            start, end = found.span("blank")
            if document.text.count("`", sentence.start, start) % 2 == 0 and document.arrives(start, end):
                message = f"nothing fills {found['blank']}: this file is sent as it stands"
                yield replace(document.hit(start, end, message, _FIX), severity="warning")


def _key(name: str) -> str:
    return re.sub(r"\W", "_", name).lower()


_FIX = "type the text that was meant, or put the value in a profile and render this file with a [[deploy]] rule"

RULE = Rule("unrendered", "error", "A placeholder that nothing will fill.", EXPLANATION, check)
