"""Decides what an export without the conversation may hold. Whatever is not allowed here is left out.

`Redaction.request` collects the allowed files and lines: tool definitions, instruction files, and the system prompt
that the main agent began with. `Redaction.fields` then lets a text into the page only if it is made of those, so a
field that a view gains later is empty until it is named in `_LABELS`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import get_args

from msgspec import Struct
from msgspec.structs import asdict, replace

from promptwire.model.errors import PromptwireError
from promptwire.model.history import Record
from promptwire.model.verdict import Origin, Span
from promptwire.reports.counting import Total
from promptwire.reports.file_states import copies_of
from promptwire.reports.run_summary import instruction_files
from promptwire.sources.project import is_prose
from promptwire.trace.scene import Scene
from promptwire.viewer.views import AssemblyView, BlockView, FileView, RequestView

QUOTED_WORDS = 5  # in a row; fewer are often a common phrase
SHORTEST_QUESTION = 8  # characters of a message with fewer words; a shorter one, such as "yes", is a common word
_LEFT_OUT = "[left out]"
_SYSTEM_ROLES = ("system", "developer")
_INSTRUCTION_CHANNELS = ("file", "plugin", "package", "mcp")  # a hook, an argument or a row may carry anything
_WORD = r"[\u2e80-\ud7ff]|[^\W\u2e80-\ud7ff]+"  # in East Asian scripts, each character

# Fields whose words are promptwire's own, or name the set-up: in any value, and in a value of one type.
_VOCABULARY = {"role", "old_role", "kind", "origin", "channel", "cause", "state", "verdict", "stage", "basis", "cells"}
_LABELS = {
    "Record": {"model", "harness", "conversation", "format", "host"},
    "Setting": {"cwd", "root", "home", "platform"},
    "Node": {"id", "label", "detail"},
    "Edge": {"source", "target"},
    "Break": {"reason"},
    "Charge": {"name"},
    "Total": {"source"},
}
# Lists from which an item about any other file is dropped. Elsewhere it stays, without its path.
_FILE_LISTS = ("files", "rows", "sources", "losses", "also", "skills_never_fired")


def _runs(words: list[str]) -> Iterator[int]:
    return map(hash, zip(*(words[at:] for at in range(QUOTED_WORDS)), strict=False))


class _Said:
    """What people and models have said so far, to tell when a prompt or a script quotes it."""

    def __init__(self) -> None:
        self._runs: set[int] = set()
        self._short: set[str] = set()

    def add(self, text: str) -> None:
        words = re.findall(_WORD, text.casefold())
        self._runs.update(_runs(words))
        if len(words) < QUOTED_WORDS and len(phrase := " ".join(words)) >= SHORTEST_QUESTION:
            self._short.add(phrase)

    def is_quoted(self, line: str) -> bool:
        words = re.findall(_WORD, line.casefold())
        phrases = (" ".join(words[at : at + size]) for size in range(1, QUOTED_WORDS) for at in range(len(words)))
        return not (self._runs.isdisjoint(_runs(words)) and self._short.isdisjoint(phrases))


def _without_digits(line: str) -> str:
    """A clock in a prompt changes nothing else."""
    return re.sub(r"\d+", "", line.strip())


class Redaction:
    """Give it the requests in order, each before anything else that is about that request."""

    def __init__(self) -> None:
        self._paths: set[str] = set()
        self._loaded: set[str] = set()  # files that a harness loads: allowed whole, and in any role
        self._lines = {"", _LEFT_OUT}
        self._said = _Said()
        self._openings: dict[str, set[str]] = {}  # by conversation
        self._seen: dict[tuple[int, str], tuple[BlockView, BlockView]] = {}
        self._files: dict[tuple[str, str], str] = {}
        self._reached: defaultdict[str, set[int]] = defaultdict(set)  # line numbers, by path

    def request(self, scene: Scene, view: RequestView) -> RequestView:
        head = list(takewhile(lambda block: block.role in (*_SYSTEM_ROLES, "tools"), view.blocks))
        prompt = {id(block) for block in head if view.record.kind == "main" and block.role != "tools"}
        contexts = [view.record.conversation if id(block) in prompt else "" for block in view.blocks]
        keys = list(zip(map(id, view.blocks), contexts, strict=True))
        fresh = {key: block for key, block in zip(keys, view.blocks, strict=True) if key not in self._seen}
        self._allow_files(scene, view, prompt)
        for block in fresh.values():
            self._hear(block)
        for key, block in fresh.items():
            self._seen[key] = block, self._block(scene, block, bool(key[1]))  # the block is held so that its id stays
        self._said.add(view.reply.text if view.reply else "")
        files = [file for file in view.files if file.path in self._paths]
        blocks, totals = [self._seen[key][1] for key in keys], Counter[str]()
        for total in view.sources:
            is_allowed = total.source in self._paths or total.source in get_args(Origin)
            totals[total.source if is_allowed else "conversation"] += total.tokens
        sources = [Total(*total) for total in totals.most_common()]
        return replace(view, blocks=blocks, reply=None, files=files, sources=sources)

    def _allow_files(self, scene: Scene, view: RequestView, prompt: set[int]) -> None:
        def paths(of_prompt: bool) -> set[str]:
            blocks = (each for each in view.blocks if (id(each) in prompt or each.role == "tools") == of_prompt)
            spans = [span for each in blocks for span in each.spans]
            return {span.path for span in spans if span.path} | {place.path for span in spans for place in span.also}

        def instructs(path: str) -> bool:
            source = scene.entries.get(path) or scene.snapshot.file(path)
            return source is None or source.channel in _INSTRUCTION_CHANNELS

        expected = set(filter(instructs, instruction_files(scene, paths(True) | paths(False))))
        if scene.harness:
            self._loaded |= expected
        self._paths |= self._loaded | set(filter(instructs, paths(True))) | (expected - paths(False))
        self._paths.update(copy for path in self._paths & expected for copy in copies_of(scene, path))

    def _hear(self, block: BlockView) -> None:
        if block.role in ("user", "assistant") and block.kind == "text":
            for span in block.spans:
                if span.origin != "harness" and span.path not in self._loaded:
                    self._said.add(block.text[span.start : span.end])

    def _opening(self, scene: Scene) -> set[str]:
        """The lines of the conversation's first system prompt. Those that come later may tell of what was said."""
        name = scene.record.conversation
        if name not in self._openings:
            try:
                blocks = scene.history.request(scene.history.records(conversation=name)[0].id).blocks
            except PromptwireError:  # damaged
                blocks = ()
            texts = (block.text for block in blocks if block.role in _SYSTEM_ROLES)
            self._openings[name] = {_without_digits(line) for text in texts for line in text.split("\n")}
        return self._openings[name]

    def _keeps(self, scene: Scene, span: Span, line: str, whole_line: str, in_prompt: bool) -> bool:
        if span.role == "tools" or (in_prompt and span.path in self._loaded):
            return True
        if not in_prompt:  # the file's own words only, and not what filled a placeholder
            file = scene.snapshot.file(span.path) if span.path in self._loaded and span.role != "assistant" else None
            return file is not None and line.strip() in file.text
        is_own = span.origin == "harness" and _without_digits(whole_line) in self._opening(scene)
        return (is_own or span.path in self._paths) and not self._quotes(whole_line)

    def _block(self, scene: Scene, block: BlockView, in_prompt: bool) -> BlockView:
        text, spans, hidden = "", [], True
        for span in block.spans:
            lines: list[str] = []
            at = span.start
            for line in block.text[span.start : span.end].split("\n"):
                end = block.text.find("\n", at)
                whole_line = block.text[block.text.rfind("\n", 0, at) + 1 : end if end >= 0 else None]
                at += len(line) + 1
                if line.strip() and self._keeps(scene, span, line, whole_line, in_prompt):
                    lines.append(line)
                    hidden = False
                elif lines[-1:] != [_LEFT_OUT] or at > span.end:
                    lines.append(_LEFT_OUT if line.strip() else line)
            part = "\n".join(lines)
            if span.path and span.line and (in_prompt or span.role == "tools" or span.path in self._loaded):
                self._reached[span.path].update(range(span.line, (span.end_line or span.line) + 1))
            if span.path and span.path not in self._paths:
                span = Span(0, span.role, 0, 0, span.tokens, "harness" if span.role == "tools" else "conversation")
            spans.append(replace(span, start=len(text), end=len(text) + len(part)))
            text += part
            self._lines.update(map(str.strip, lines))
        self._lines.update(map(str.strip, text.split("\n")), [block.name] if block.role == "tools" else [])
        return replace(block, text=text, spans=tuple(spans), hidden=hidden)

    def file(self, view: FileView) -> FileView:
        """Of code, only the lines that reached a prompt, since the others may hold a script's questions."""
        if (key := (view.path, view.text)) not in self._files:
            lines = view.text.split("\n")
            if not is_prose(view.path):
                reached = self._reached[view.path]
                lines = [line if number in reached else "" for number, line in enumerate(lines, 1)]
            if view.path not in self._loaded:
                lines = ["" if self._quotes(line) else line for line in lines]
            self._files[key] = "\n".join(lines)
            self._lines.update(map(str.strip, lines))
        return replace(view, text=self._files[key])

    def _quotes(self, line: str) -> bool:
        """A line that was there before it was said is quoted by the conversation, and not the other way round."""
        return line.strip() not in self._lines and self._said.is_quoted(line)

    def assembly(self, view: AssemblyView) -> AssemblyView:
        others = [node for node in view.nodes if node.path and node.path not in self._paths]
        return replace(view, nodes=[replace(node, label="a file") if node in others else node for node in view.nodes])

    def _is_allowed(self, text: str) -> bool:
        return text in self._paths or self._lines.issuperset(map(str.strip, text.split("\n")))

    def fields(self, value: Struct) -> dict[str, object]:
        """The fields of any value on its way into the page, with each text that is not allowed taken out."""
        labels = _LABELS.get(type(value).__name__, ())
        fields = {
            name: part if name in _VOCABULARY or name in labels else self._allowed(name, part)
            for name, part in asdict(value).items()
        }
        if isinstance(value, Record):
            return fields | {"question": "", "user": "", "agent": value.kind}
        return fields

    def _allowed(self, name: str, value: object) -> object:
        if isinstance(value, str):
            if name == "path":
                return value if value in self._paths else None
            return value if self._is_allowed(value) else ""
        if isinstance(value, list | tuple):
            if name in _FILE_LISTS:
                return [item for item in value if isinstance(item, Total) or item.path in self._paths]
            return [item for item in value if not isinstance(item, str) or self._is_allowed(item)]
        return value
