"""A folder of Agent Skills: names and descriptions in every turn, and a body when the model asks for it."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from msgspec import Struct

from promptwire.assemble.filling import Values
from promptwire.assemble.layers import Layer, Part
from promptwire.assemble.site import Site, call_site
from promptwire.assemble.watched import PathLike, Watched, absolute, read_text, trimmed
from promptwire.model.errors import PromptwireError, nearest
from promptwire.model.passage import Passage, Piece
from promptwire.model.receipt import Cut
from promptwire.sources.front_matter import front_matter

MAX_DEPTH = 4
_HEADER_FIX = "begin it with a header: `---`, `name: …`, `description: …`, `---`"


class _Skill(Struct, frozen=True):
    path: str
    name: str
    description: str
    line: int  # of the description
    body: str
    body_line: int


def _parse(path: str, text: str) -> _Skill | Cut:
    header = front_matter(text)
    description = " ".join(header.text("description").split())
    if not description:
        reason = header.faults[0].message if header.faults else "its header has no description"
        return Cut("malformed", text.strip(), f"the skill is not listed: {reason}", path, 1, fix=_HEADER_FIX)
    name = " ".join(header.text("name").split()) or os.path.basename(os.path.dirname(path))
    body, body_line = trimmed(text[header.body :], text.count("\n", 0, header.body) + 1)
    return _Skill(path, name, description, text.count("\n", 0, header.fields["description"].start) + 1, body, body_line)


def _misnamed(skill: _Skill) -> Cut:
    reason = "the skill is not listed: it is not a SKILL.md in a folder of its own"
    fix = f"move it to {os.path.join(os.path.splitext(skill.path)[0], 'SKILL.md')}"
    return Cut("not-discovered", f"{skill.description}\n{skill.body}", reason, skill.path, skill.line, fix=fix)


def _skill_files(folder: str, depth: int) -> Iterator[str]:
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        raise PromptwireError(f"{folder}: {error.strerror}", "name a folder that holds NAME/SKILL.md") from None
    own = next((entry.path for entry in entries if entry.name.lower() == "skill.md"), None)
    if own:
        yield own
    elif depth == MAX_DEPTH:  # one of these may be meant as a skill
        yield from (entry.path for entry in entries if entry.name.lower().endswith(".md"))
    if depth and not (own and depth < MAX_DEPTH):
        for entry in entries:
            if entry.is_dir() and not entry.name.startswith(".") and entry.name != "node_modules":
                yield from _skill_files(entry.path, depth - 1)


class Skills(Layer):
    """Lists the skills in the prompt. Give the model `tool`, or it cannot load one."""

    _can_cut = _reads_disk = True

    def __init__(self, folder: str, tool_name: str, strict: bool, site: Site) -> None:
        self._folder = folder
        self._tool_name = tool_name
        self._strict = strict
        self._site = site
        self._watched: dict[str, Watched[_Skill | Cut]] = {}

    @property
    def tool(self) -> Callable[..., str]:
        """A plain, typed and documented function, as frameworks take tools."""

        def load_skill(name: str, file: str = "") -> str:
            """Load a skill's full instructions, or a file that they refer to.

            Args:
                name: The skill's name, as listed.
                file: A path inside the skill's folder. Leave it empty for the instructions.
            """
            return self._load(name, file)

        load_skill.__name__ = load_skill.__qualname__ = self._tool_name
        return load_skill

    @property
    def tool_schema(self) -> dict[str, Any]:
        """The name, description and JSON Schema of `tool`, for clients that take tools as data."""
        properties = {
            "name": {"type": "string", "description": "The skill's name, as listed."},
            "file": {"type": "string", "description": "A path inside the skill's folder. Omit for the instructions."},
        }
        return {
            "name": self._tool_name,
            "description": "Load a skill's full instructions, or a file that they refer to.",
            "parameters": {"type": "object", "properties": properties, "required": ["name"]},
        }

    def _read(self, path: str) -> _Skill | Cut:
        if path not in self._watched:
            self._watched[path] = Watched(path, partial(_parse, path))
        try:
            return self._watched[path].current()
        except PromptwireError as error:
            return Cut("malformed", path, f"the skill is not listed: {error.problem}", path, 1, fix=error.fix)

    def _survey(self) -> tuple[dict[str, _Skill], list[Cut]]:
        skills: dict[str, _Skill] = {}
        cuts = []
        for path in _skill_files(self._folder, MAX_DEPTH):
            skill = self._read(path)
            if os.path.basename(path).lower() != "skill.md":
                cuts += [_misnamed(skill)] if isinstance(skill, _Skill) else []
            elif isinstance(skill, Cut):
                cuts.append(skill)
            elif (first := skills.setdefault(skill.name, skill)) is not skill:
                reason = f"the skill is not listed: {first.path} has the name {skill.name!r} too"
                text = f"{skill.description}\n{skill.body}"
                cuts.append(Cut("shadowed", text, reason, skill.path, skill.line, fix="rename one of the two"))
        return skills, cuts

    def _version(self) -> object:
        return self._survey()

    def _parts(self, values: Values) -> Sequence[Part]:
        skills, cuts = self._survey()
        site, tool = self._site, self._tool_name
        text = f"Before a task that one of these skills covers, call {tool} with its name." if skills else ""
        pieces = [Piece(0, len(text), site.path, site.line)] if skills else []
        bodies = []
        for skill in skills.values():
            pieces.append(Piece(len(text), len(text := text + "\n"), site.path, site.line))
            entry = f"- {skill.name}: {skill.description}"
            pieces.append(Piece(len(text), len(text := text + entry), skill.path, skill.line))
            reason = f"the skill's description was sent; its body loads only when the model calls {tool}"
            fix = f"if this must hold on every turn, move it from {skill.path} to a file or a tail rule of the prompt"
            bodies.append(Cut("not-triggered", skill.body, reason, skill.path, skill.body_line, fix=fix))
        tools = (tool,) if skills else ()
        passage = Passage(text, tuple(pieces))
        return (Part("skills", passage, site, self._folder, None, tuple(cuts), tuple(bodies), tools, "", self._strict),)

    def _load(self, name: str, file: str) -> str:
        """A model's mistake is answered in words, so that it can try again."""
        skills = self._survey()[0]
        skill = skills.get(name)
        if skill is None:
            close = nearest(str(name), skills)
            hint = f"Did you mean {close!r}?" if close else f"The skills are: {', '.join(skills) or 'none'}."
            return f"There is no skill {name!r}. {hint}"
        try:
            return read_text(_inside(os.path.dirname(skill.path), file)) if file else skill.body
        except (PromptwireError, ValueError):
            return f"The skill {name!r} has no text file {file!r}."


def _inside(folder: str, name: str) -> str:
    """The model chooses `name`, so it gets nothing outside the folder and nothing hidden."""
    path = os.path.normpath(os.path.join(folder, name))
    steps = os.path.relpath(os.path.realpath(path), os.path.realpath(folder)).split(os.sep)
    if any(step.startswith(".") for step in steps):
        raise ValueError(name)
    return path


def skills(folder: PathLike, *, tool_name: str = "load_skill", strict: bool = False) -> Skills:
    """The skills in a folder, looked up afresh for each turn. Nothing in a skill is treated as a placeholder."""
    return Skills(absolute(folder), tool_name, strict, call_site())
