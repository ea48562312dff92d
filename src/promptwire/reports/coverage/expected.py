"""The files and lines that are meant for a model, whether or not any request held them."""

import os
import re
from collections.abc import Callable, Iterable

from promptwire.reports.coverage.ledger import Setup
from promptwire.sources.front_matter import front_matter
from promptwire.sources.project import CODE, is_prose
from promptwire.text.display import safe
from promptwire.text.phrases import words
from promptwire.trace.fates import prompt_lines
from promptwire.trace.matching.source import Source
from promptwire.trace.scene import Scene

# With no harness to ask, any text file in the project may be a prompt, but for those written for people and tools.
_NOT_A_PROMPT = re.compile(
    r"(?:^|/)(?:(?:docs?|tests?|\.github)/|(?:readme|change(?:log|s)|history|licen[cs]e|notice|contributing|security"
    r"|code_of_conduct|authors|requirements|constraints|robots|cmakelists)[^/]*$)|\.xml$"
)
_STANDING = ("standing", "memory", "import", "rule")
_DOCSTRING = re.compile(r'\s*r?"""')
_PATH_OR_NAME = re.compile(r"(?<!\S)[!-~]*?[/_][!-~]*+")  # its parts are not the words of a sentence
_SENTENCE_WORDS = 6  # a shorter literal that was never sent is more likely a name or a message


def setup_of(scene: Scene, number: Callable[[str], int]) -> Setup:
    snapshot = scene.snapshot
    targets = {target.path: target.sources for target in scene.plan.targets if target.rendered} if scene.plan else {}
    inside = snapshot.setting.root.rstrip(os.sep) + os.sep
    if scene.harness:
        # Another harness's file is worth a row only in the project, where someone may think that it is read.
        entries = [entry for entry in scene.entries.values() if not entry.foreign or entry.path.startswith(inside)]
        paths = [
            entry.path for entry in entries if entry.kind != "setting" and (entry.kind != "supplier" or entry.losses)
        ]
        always = [
            entry.path for entry in entries if entry.loads == "always" and entry.kind in _STANDING and not entry.foreign
        ]
        skills = {entry.path: entry.name for entry in entries if entry.kind == "skill" and not entry.foreign}
        waiting = [entry.path for entry in entries if entry.kind in ("skill", "skill-file") and not entry.losses]
    else:
        names = {path: path[len(inside) :].lower().replace(os.sep, "/") for path in snapshot.under(inside)}
        paths = [path for path, name in names.items() if is_prose(path) and not _NOT_A_PROMPT.search(name)]
        waiting = [path for path in paths if os.path.basename(path) == "SKILL.md"]
        skills, always = dict.fromkeys(waiting, ""), []

    def origins(paths: Iterable[str]) -> list[int]:
        return [number(source) for path in paths for source in targets.get(path) or (path,)]

    return Setup(
        frozenset(origins([*paths, *filter(is_prose, targets)])),
        tuple(
            (origins([path])[0], safe(name or os.path.basename(os.path.dirname(path)))) for path, name in skills.items()
        ),
        frozenset(origins(path for path in waiting if path not in targets or scene.sources.is_current_copy(path))),
        tuple(map(safe, snapshot.omissions)),
        frozenset(origins(always)),
    )


def _may_be_a_prompt(literal: Source, code: list[str]) -> bool:
    is_docstring = any(_DOCSTRING.match(code[piece.line - 1]) for piece in literal.passage.pieces[:1])
    text = _PATH_OR_NAME.sub("", literal.passage.text)
    return len(words(text)) >= _SENTENCE_WORDS and not is_docstring


def counted_lines(scene: Scene, path: str) -> list[int]:
    """Those that count even if they were never sent. The rest of a package is not the user's to send."""
    if scene.sources.channel(path) == "package":
        return []
    file = scene.sources.file(path)
    code = file.text.split("\n") if file and path.lower().endswith(CODE) else []
    sources = {place.line: scene.sources.at_line(place)[0].source for place in prompt_lines(scene.sources, path)}
    return [
        line for line, each in sources.items() if not code or each.kind != "literal" or _may_be_a_prompt(each, code)
    ]


def setting_lines(scene: Scene, path: str) -> list[int]:
    """Lines of front matter such as `name: tides`, which arrive whenever the file is read out whole."""
    file = scene.snapshot.file(path)
    header = file.text.split("\n")[: file.line_at(front_matter(file.text).body) - 1] if file and is_prose(path) else []
    return [number for number, line in enumerate(header, 1) if len(words(line)) < _SENTENCE_WORDS]
