"""A skill as its header describes it, and what a flawed or restrictive header costs it."""

import os
import re
from typing import Literal
from weakref import WeakKeyDictionary

from msgspec import Struct

from promptwire.harnesses.loading.listings import Listed
from promptwire.harnesses.loading.survey import Survey
from promptwire.model.causes import Loss
from promptwire.model.files import File
from promptwire.model.passage import Place
from promptwire.sources.front_matter import FaultKind, FrontMatter, front_matter

Flaw = FaultKind | Literal["bom", "no-header", "no-name", "no-description"]
NO_HEADER: tuple[Flaw, ...] = ("no-header", "late-start", "unclosed")
NOT_YAML: tuple[Flaw, ...] = ("unquoted-colon", "unquoted-sign", "broken-yaml", "duplicate-key")
DEEPEST = 10

_FIRST_LINE = 100
_COMMENT = re.compile(r"[ \t]+#.*")
_REMEDIES: dict[Flaw, str] = {
    "late-start": "make `---` the very first line of {}",
    "unclosed": "close the header of {} with a `---` line",
    "unquoted-colon": "put the value in quotes in {}",
    "unquoted-sign": "put the value in quotes in {}",
    "broken-yaml": "mend the header of {}",
    "duplicate-key": "keep one of the two in {}",
    "bom": "save {} as UTF-8 without a byte-order mark",
    "no-header": "begin {} with a `---` header that has `name` and `description`",
    "no-name": "add `name` to the header of {}",
    "no-description": "add `description` to the header of {}",
}


class Skill(Struct, gc=False):
    file: File
    header: FrontMatter
    root: str
    name: str
    description: str
    span: tuple[int, int] | None  # of the description, in the file
    listed: Listed | None = None  # its item in the request's list

    @property
    def folder(self) -> str:
        return self.file.path.rpartition(os.sep)[0]

    def at(self, key: str) -> Place:
        field = self.header.fields.get(key)
        return Place(self.file.path, field.line if field else 1)


class SkillRules(Struct, frozen=True):
    trigger: str  # with `{}` for the skill's name
    depth: int = DEEPEST  # how many folders below a root a SKILL.md may be
    refuses: tuple[Flaw, ...] = ()
    garbles: tuple[Flaw, ...] = ()  # what leaves the skill listed, but without its description
    named_by_folder: bool = False
    described_by_body: bool = False  # whether its first line stands in for a missing description
    nests: bool = True  # whether a skill's folder may hold further skills
    lists_duplicates: bool = False
    precedence: str = ""  # which of two skills with one name wins
    manual_call: str = ""  # how a person calls a skill with `disable-model-invocation`; empty if that is ignored
    sends_header: bool = False  # along with the body
    reads_utf16: bool = False
    exact_case: bool = False  # even where the file system ignores case
    shown_characters: int = 1_024  # of a description


_headers = WeakKeyDictionary[File, FrontMatter]()  # a file is surveyed once for each request


def read_skill(file: File, root: str, name: str = "") -> Skill:
    if (header := _headers.get(file)) is None:
        header = _headers[file] = front_matter(file.text)
    description, field = header.text("description"), header.fields.get("description")
    name = name or (header.in_place and header.text("name")) or os.path.basename(os.path.dirname(file.path))
    return Skill(file, header, root, name, description, (field.start, field.end) if field and description else None)


def flaw_in(skill: Skill, flaws: tuple[Flaw, ...]) -> tuple[Flaw, int, str] | None:
    """The first of these flaws that the skill has, with its line and its description."""
    header = skill.header
    if "bom" in flaws and skill.file.encoding == "utf-8-sig":
        return "bom", 1, "the file begins with a byte-order mark"
    for fault in header.faults:
        if fault.kind in flaws:
            return fault.kind, fault.line, fault.message
    if "no-header" in flaws and not header.present:
        return "no-header", 1, "the file has no front matter"
    if "no-name" in flaws and not header.text("name"):
        return "no-name", 1, "the header has no `name`"
    if "no-description" in flaws and not skill.description:
        return "no-description", skill.at("description").line, "the header has no `description` text"
    return None


def remedy(survey: Survey, skill: Skill, flaw: Flaw) -> str:
    return _REMEDIES[flaw].format(survey.show(skill.file.path))


def malformed(survey: Survey, skill: Skill, rules: SkillRules) -> Loss | None:
    if skill.file.problem:
        shown = survey.show(skill.file.path)
        return Loss("malformed", f"{shown} cannot be read: {skill.file.problem}", f"make {shown} a readable file")
    if skill.file.encoding.startswith(("utf-16", "utf-32")) and not rules.reads_utf16:
        return survey.misread(skill.file)[0]
    if flaw := flaw_in(skill, rules.refuses):
        reason = f"{flaw[2]}, so {survey.title} skips it"
        return Loss("malformed", reason, remedy(survey, skill, flaw[0]), at=Place(skill.file.path, flaw[1]))
    return None


def manual_only(survey: Survey, skill: Skill) -> list[Loss]:
    reason = "`disable-model-invocation` hides the skill from the model, so only a person can call it"
    fix = f"remove `disable-model-invocation` from {survey.show(skill.file.path)}"
    at = skill.at("disable-model-invocation")
    losses = [Loss("disabled", reason, fix, *skill.span, at)] if skill.span else []
    body = skill.file.text[skill.header.body :].strip()
    if survey.request and not survey.texts(body[:60].partition("\n")[0]):
        losses.append(Loss("disabled", reason, fix, skill.header.body, None, at))
    return losses


def describe_by_body(skill: Skill) -> None:
    line = re.compile(r"\s*+#*+[ \t]*+(.*\S)").match(skill.file.text, skill.header.body)
    if line and not skill.header.faults:
        skill.description, skill.span = (
            line[1][:_FIRST_LINE],
            (line.start(1), min(line.end(), line.start(1) + _FIRST_LINE)),
        )


def header_losses(survey: Survey, skill: Skill, rules: SkillRules) -> list[Loss]:
    """What a skill that is offered loses all the same."""
    file, losses = skill.file, _unsent_fields(survey, skill, rules)
    listed = skill.listed.description if skill.listed else ""
    if skill.span and (flaw := flaw_in(skill, rules.garbles)) and not listed.startswith(skill.description[:20]):
        reason = f"{flaw[2]}, so {survey.title} lists the skill without its description"
        at = Place(file.path, flaw[1])
        return [Loss("malformed", reason, remedy(survey, skill, flaw[0]), *skill.span, at, skill.listed is not None)]
    if skill.span and "description" in skill.header.fields and (comment := _COMMENT.match(file.text, skill.span[1])):
        reason = "in YAML ` #` begins a comment, so the description ends there"
        fix = f"put the description in quotes in {survey.show(file.path)}"
        if comment.end() - skill.span[0] > rules.shown_characters:
            fix = (
                f"shorten the description in {survey.show(file.path)} to {rules.shown_characters} characters, in quotes"
            )
        losses.append(Loss("malformed", reason, fix, *comment.span(), skill.at("description")))
    for key, field in skill.header.fields.items() if "description" not in skill.header.fields else ():
        if key.lower() in ("description", "desc"):
            reason, fix = f"the key must be `description`, not `{key}`", f"rename it in {survey.show(file.path)}"
            losses.insert(0, Loss("malformed", reason, fix, field.start, field.end, skill.at(key)))
    return losses


def _unsent_fields(survey: Survey, skill: Skill, rules: SkillRules) -> list[Loss]:
    """Prose under a key of the author's own stays behind when the body loads."""
    if rules.sends_header or not survey.request or len(skill.header.fields) <= 2:
        return []
    reason = f"{survey.title} sends a skill's body without its header"
    fix = f"move the text below the header of {survey.show(skill.file.path)}"
    return [
        Loss("stripped", reason, fix, field.start, field.end, Place(skill.file.path, field.line))
        for key, field in skill.header.fields.items()
        if key not in ("name", "description", "when_to_use", "allowed-tools") and " " in skill.header.text(key)
    ]
