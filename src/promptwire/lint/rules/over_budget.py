from collections.abc import Iterator

from msgspec import Struct

from promptwire.lint.document import Document
from promptwire.lint.finding import Hit
from promptwire.lint.general import general_kind
from promptwire.lint.project import Project
from promptwire.lint.rule import Rule
from promptwire.model.passage import Place
from promptwire.plan.layers import always_on_text
from promptwire.text import tokens

EXPLANATION = """\
The text that is sent on every turn is past `always_on_tokens` in `[budget]`. It counts what `deploy` counts: each
always-on file and each skill's description, without the harness's own text. With no budget set, the rule is off.

The finding lists the largest sections, and marks those that could become skills: the ones that hold no rule for
every turn (see `misplaced`).

Move those sections into skills, shorten the rest, or raise the budget.
"""

_LISTED = 5
_WORTH_A_SKILL = 100  # tokens; a skill's own listing costs a good part of that


class _Section(Struct, frozen=True):
    document: Document
    start: int
    end: int
    title: str


def check(project: Project) -> Iterator[Hit]:
    config = project.plan and project.plan.config
    if not config or (budget := config.budget.always_on_tokens) is None:
        return
    total, documents = max(_loads(project, config.harness), key=lambda load: load[0])
    if total <= budget:
        return
    sections = [section for document in documents if document.layer == "always" for section in _sections(document)]
    sizes = tokens.count_each([section.document.text[section.start : section.end] for section in sections])
    largest = sorted(zip(sizes, sections, strict=True), key=lambda pair: -pair[0])[:_LISTED]
    places = [section.document.place(section.start) for _, section in largest]
    listed = [
        f'"{section.title}" ({project.show(place.path, place.line)}, {size:,})'
        for (size, section), place in zip(largest, places, strict=True)
    ]
    message = f"{total:,} tokens are sent on every turn, {total - budget:,} over the budget of {budget:,}"
    message += f"; the largest sections are {', '.join(listed)}" if listed else "; all of them are skills' descriptions"
    movable = [(size, section) for size, section in largest if size >= _WORTH_A_SKILL and _could_be_a_skill(section)]
    fix = "shorten the text, or raise `always_on_tokens`"
    if movable:
        titles = ", ".join(f'"{section.title}"' for _, section in movable)
        fix = f"{titles} could become skills, which saves about {sum(size for size, _ in movable):,} tokens; or {fix}"
    setting = Place(config.path, config.budget.line)
    yield Hit(places[0] if places else setting, message, fix, related=(*places[1:], setting))


def _loads(project: Project, configured: str | None) -> Iterator[tuple[int, list[Document]]]:
    """The always-on tokens of each agent, and the files that they come from."""
    readers = [reader for reader in project.readers if reader.harness.name == configured] or project.readers
    unread = [document for document in project.documents if not document.harnesses and document.is_sent]
    for reader in readers:
        entries = (entry for entry in reader.entries if entry.path in project.by_path)
        texts = {entry.path: always_on_text(entry, project.by_path[entry.path].text) for entry in entries}
        texts |= {each.path: each.text for each in unread if each.rendered and each.layer == "always"}
        yield _counted(project, texts)
    if not readers:
        yield _counted(
            project, {each.path: each.text if each.layer == "always" else each.description for each in unread}
        )


def _counted(project: Project, texts: dict[str, str]) -> tuple[int, list[Document]]:
    return sum(tokens.count_each(list(texts.values()))), [project.by_path[path] for path, text in texts.items() if text]


def _sections(document: Document) -> Iterator[_Section]:
    headings = document.prose.headings
    levels = [heading.level for heading in headings]
    # A lone top heading is the file's title; the sections are one level down.
    level = next((level for level in sorted(set(levels)) if levels.count(level) > 1), 6)
    marks = [(heading.start, heading.title) for heading in headings if heading.level <= level]
    if not marks or marks[0][0]:
        marks.insert(0, (0, "the opening"))
    for (start, title), (end, _) in zip(marks, [*marks[1:], (len(document.text), "")], strict=True):
        if document.text[start:end].strip():
            yield _Section(document, start, end, title)


def _could_be_a_skill(section: _Section) -> bool:
    inside = (sentence for sentence in section.document.sentences if section.start <= sentence.start < section.end)
    return not section.document.is_about_people and not any(map(general_kind, inside))


RULE = Rule("over-budget", "error", "Always-on text is past the budget.", EXPLANATION, check)
