"""Sources and a profile, turned into the bytes of one target."""

import os
from collections.abc import Sequence

from msgspec import Struct

from promptwire.model.errors import PromptwireError
from promptwire.model.files import File
from promptwire.model.passage import Passage, Piece, Place
from promptwire.plan import escaping
from promptwire.plan.problems import Problem
from promptwire.plan.profile import Profile, ProfileValue
from promptwire.sources.data import read_data, syntax_of
from promptwire.text.code_samples import header_end
from promptwire.text.template import Placeholder, Template, Value

PROSE_SUFFIXES = frozenset({".md", ".mdc", ".mdx", ".markdown", ".txt", ".prompt", ".rst", ""})
MAX_PROBLEMS = 20  # for one source


class Rendering(Struct, frozen=True):
    data: bytes | None  # None when there are problems
    passage: Passage | None  # None too for a file that is not text
    problems: tuple[Problem, ...] = ()


def suffix_of(path: str) -> str:
    name = path[path.rfind(os.sep) + 1 :].lower()
    return name[name.rfind(".") :] if name.rfind(".") > 0 or name == ".env" else ""


def format_of(target: str, source: str) -> str:
    """The target's suffix, or that of a data source where the target's names no format, as with `~/.apprc`."""
    suffix = suffix_of(target)
    is_named = _is_prose_or_data(suffix) or suffix in escaping.CODE_SUFFIXES
    return suffix_of(source) if not is_named and syntax_of(source) else suffix


def _is_prose_or_data(suffix: str) -> bool:
    return (suffix != "" and suffix in PROSE_SUFFIXES) or syntax_of(f"_{suffix}") is not None


def _is_text(file: File, suffix: str) -> bool:
    return _is_prose_or_data(suffix) or (file.encoding in ("utf-8", "utf-8-sig") and b"\0" not in file.data)


def render(
    sources: Sequence[File],
    target: str,
    profile: Profile | None,
    template: bool = True,
    in_folder: bool = False,
    separator: str | None = None,
) -> Rendering:
    """Values are escaped for the target's format. A file with nothing to fill keeps its bytes; any other is UTF-8."""
    suffix = format_of(target, sources[0].path)
    problems = [
        Problem(Place(file.path, 1), f"it cannot be read: {file.problem}", "check the file and its permissions")
        for file in sources
        if file.problem
    ]
    if problems:
        return Rendering(None, None, tuple(problems))
    first = sources[0]
    if len(sources) == 1 and not _is_text(first, suffix):
        return Rendering(first.data, None)
    passages = [
        _fill(file, suffix, profile, in_folder, problems) if template else _as_written(file) for file in sources
    ]
    if len(sources) > 1 and suffix in PROSE_SUFFIXES and syntax_of(first.path) == "yaml":
        passages[0] = _fenced(_fill(first, ".yaml", profile, in_folder, []) if template else passages[0])
    passage = _join(passages, separator)
    # No harness reads a prompt in UTF-16, which is what some Windows tools save.
    wide = template and suffix in PROSE_SUFFIXES and first.encoding.startswith(("utf-16", "utf-32"))
    if not problems and len(sources) == 1 and passage.text == first.text and not wide:
        return Rendering(first.data, passage)
    for file in sources:
        problems += _undecodable(file)
    if not problems:
        problems += _unparsable(passage, suffix, first.path)
    if problems:
        return Rendering(None, None, tuple(problems))
    return Rendering(passage.text.encode("utf-8", "replace"), passage)


def _as_written(file: File) -> Passage:
    return Passage(file.text, (Piece(0, len(file.text), file.path, 1),) if file.text else ())


def _fill(file: File, suffix: str, profile: Profile | None, in_folder: bool, problems: list[Problem]) -> Passage:
    if "{{" not in file.text:
        return _as_written(file)
    prose, syntax = suffix in PROSE_SUFFIXES, syntax_of(f"_{suffix}")
    # A skill's scripts and assets are code samples from end to end.
    is_sample = in_folder and not syntax and (not prose or file.text.startswith("#!"))
    # Finding the code samples is the slow part, and they matter only to a name that is not simply filled in.
    for markdown in (False, prose):
        template, found = Template(file.text, file.path, markdown=markdown), list[Problem]()
        values = [_value(mark, file.path, profile, is_sample, found) for mark in template.marks]
        if not prose or all(values):
            break
    problems += found
    if found or not template.marks or (is_sample and not any(values)):
        return _as_written(file)
    text, spellings = _spell(template, values, suffix, syntax)
    if text != file.text:
        template = Template(text, file.path, markdown=markdown)
    fillings = {
        mark: Value(spelling, profile.path, value.line)
        for mark, value, spelling in zip(template.marks, values, spellings, strict=False)
        if value and profile
    }
    passage = template.render(fillings.get, strict=False)
    return Passage(passage.text, passage.pieces)


def _value(
    mark: Placeholder, path: str, profile: Profile | None, is_sample: bool, problems: list[Problem]
) -> ProfileValue | None:
    try:
        value = profile.get(mark.name) if profile else None
    except PromptwireError as error:
        problems += [] if mark.escaped else [Problem(Place(path, mark.line), error.problem, error.fix, mark.name)]
        return None
    if value and value.value is not None:
        return value
    if mark.escaped or mark.in_code or is_sample or len(problems) >= MAX_PROBLEMS:
        return None
    place, name = Place(path, mark.line), f"{{{{ {mark.name} }}}}"
    literal = f"write \\{name} for the literal text"
    if profile is None:
        message, fix = f"{name} has no value: no profile is active", f"set `profile` in the config, or {literal}"
    elif value:
        message, fix = f"{name} has no value: line {value.line} of the profile leaves it empty", 'give it one, or ""'
    else:
        close = profile.nearest(mark.name)
        message = f"{name} has no value in {os.path.basename(profile.path)}"
        fix = f"did you mean {close!r}? Otherwise add it, or {literal}" if close else f"add it there, or {literal}"
    problems.append(Problem(place, message, fix, mark.name))
    return None


def _spell(
    template: Template, values: list[ProfileValue | None], suffix: str, syntax: str | None
) -> tuple[str, list[str]]:
    text, marks = template.text, template.marks
    values = [None if mark.escaped else value for mark, value in zip(marks, values, strict=True)]
    if syntax:
        return escaping.spell_in_data(text, marks, values, syntax)
    pairs = [(mark, value.text if value else "") for mark, value in zip(marks, values, strict=True)]
    if suffix not in PROSE_SUFFIXES or text.startswith("#!"):
        return text, [escaping.spell_in_code(text, mark, value, suffix or ".sh") for mark, value in pairs]
    body = header_end(text)
    count = sum(mark.start < body for mark in marks)
    header, spellings = text[:body], list[str]()
    if count:
        header, spellings = escaping.spell_in_data(header, marks[:count], values[:count], "yaml")
    return header + text[body:], spellings + [escaping.spell_in_markdown(text, *pair) for pair in pairs[count:]]


def _fenced(header: Passage) -> Passage:
    """YAML that is joined to a body is its front matter."""
    text = header.text.removesuffix("\n") + "\n"
    opening = "" if text.startswith("---") else "---\n"
    closing = "" if text.rstrip().endswith("\n---") else "---\n"
    shift = len(opening)
    pieces = (Piece(old.start + shift, old.end + shift, old.path, old.line, old.value) for old in header.pieces)
    return Passage(opening + text + closing, tuple(pieces))


def _join(passages: list[Passage], separator: str | None) -> Passage:
    """One after another, by default with a blank line between."""
    if len(passages) == 1:
        return passages[0]
    text, pieces = "", []
    for passage in passages:
        if text and separator is not None:
            text += separator
        elif text and passage.text:
            newline = "\r\n" if "\r\n" in text[-4000:] else "\n"
            text += newline * (0 if text.endswith(newline * 2) else 1 if text.endswith("\n") else 2)
        shift = len(text)
        pieces += [Piece(old.start + shift, old.end + shift, old.path, old.line, old.value) for old in passage.pieces]
        text += passage.text
    return Passage(text, tuple(pieces))


def _undecodable(file: File) -> list[Problem]:
    if (line := file.doubtful_line) is None:
        return []
    return [Problem(Place(file.path, line), "this line's encoding cannot be told", "save the file as UTF-8")]


def _unparsable(passage: Passage, suffix: str, source: str) -> list[Problem]:
    syntax = syntax_of(f"_{suffix}")
    if syntax is None or (syntax == "yaml" and "\n---" in passage.text):  # several documents are valid YAML
        return []
    try:
        read_data("", passage.text, syntax)
    except PromptwireError as error:
        where, _, reason = error.problem.partition(": ")
        line = int(where[1:] or 1)
        offset = sum(len(above) + 1 for above in passage.text.split("\n")[: line - 1])
        return [Problem(passage.place(offset) or Place(source, line), f"once filled in, it {reason}", error.fix)]
    return []
