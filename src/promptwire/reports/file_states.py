"""How each source stands in one request: whole, cut or absent, and why. The viewer and the diagram draw this."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from promptwire.model.causes import Cause
from promptwire.model.errors import PromptwireError
from promptwire.model.files import File
from promptwire.model.verdict import Lines, Span
from promptwire.reports.run_summary import MOST_FILES, instruction_files
from promptwire.sources.front_matter import front_matter
from promptwire.sources.project import is_prose
from promptwire.trace.scene import Scene
from promptwire.why.files import judge_file
from promptwire.why.other_requests import OtherRequests

# `lines`: code or data, which is never meant to arrive whole. `listed`: a description whose body is yet to load.
State = Literal["whole", "lines", "cut", "absent", "listed", "unknown"]


class FileState(Struct, frozen=True):
    path: str
    state: State
    tokens: int
    cause: Cause | None = None


def spans_by_path(spans: Sequence[Span]) -> defaultdict[str, list[Span]]:
    found = defaultdict(list)
    for span in spans:
        if span.path:
            found[span.path].append(span)
    return found


@lru_cache(4096)
def _header(file: File) -> tuple[int, int]:
    matter = front_matter(file.text)
    return file.line_at(matter.body), len(matter.text("description"))


def body_line(scene: Scene, path: str) -> int:
    """The first line after the file's front matter."""
    file = scene.snapshot.file(path)
    return _header(file)[0] if file else 1


def is_listed(scene: Scene, path: str, spans: Sequence[Span]) -> bool:
    """Whether all of its description came and nothing else, as is so for most of a thousand skills."""
    file, entry = scene.snapshot.file(path), scene.entries.get(path)
    if file is None or not spans or (entry and entry.losses):
        return False
    first, size = _header(file)
    in_header = all((span.end_line or 0) < first for span in spans)
    return in_header and sum(span.end - span.start for span in spans) >= size > 0


def copies_of(scene: Scene, path: str) -> list[str]:
    return scene.sources.deploys.get(path, [])


class Judge:
    """The fate of a file's lines. Going through a conversation in order, it asks again only when they differ."""

    def __init__(self) -> None:
        self._last: dict[Hashable, tuple[Hashable, tuple[Lines, ...]]] = {}
        self._others: dict[int, OtherRequests] = {}

    def fates(self, scene: Scene, path: str, spans: Sequence[Span]) -> tuple[Lines, ...]:
        if spans and spans[0].channel == "package":  # the rest of it is not the user's to send
            return tuple(
                Lines(*each, "sent") for each in sorted({(span.line or 1, span.end_line or 1) for span in spans})
            )
        record = scene.record
        thread = record.conversation, record.agent, record.kind, path
        arrived = frozenset((span.line, span.end_line, span.end - span.start) for span in spans)
        state = record.snapshot, record.run, arrived, scene.request.gaps
        if thread not in self._last or self._last[thread][0] != state:
            self._others = {record.id: self._others.get(record.id) or OtherRequests(scene.history, record)}
            try:
                self._last[thread] = state, judge_file(scene, path, self._others[record.id]).lines
            except PromptwireError:  # it could not be read, or holds no prompt text
                self._last[thread] = state, ()
        return self._last[thread][1]


def _standing(scene: Scene, path: str, spans: Sequence[Span], fates: Sequence[Lines]) -> FileState:
    tokens = sum(span.tokens for span in spans)
    missing = [fate for fate in fates if fate.verdict != "sent"]
    missing.sort(key=lambda fate: (fate.cause == "not-triggered", fate.line - fate.end_line))
    cause = next((fate.cause for fate in missing if fate.cause not in (None, "unknown")), None)
    state: State
    if not fates:
        state = "lines" if spans else "unknown"
    elif any(fate.verdict == "unknown" for fate in missing):
        state = "unknown"
    elif len(missing) == len(fates) and not spans:
        state = "absent"
    elif not is_prose(path):
        cause = None if cause == "not-triggered" else cause
        state = "cut" if cause else "lines"
    elif not missing:
        state = "whole"
    else:
        only_header = all((span.end_line or 0) < body_line(scene, path) for span in spans)
        state = "listed" if cause == "not-triggered" and only_header else "cut"
    return FileState(path, state, tokens, cause)


def file_states(scene: Scene, spans: Sequence[Span], earlier: Sequence[Span], judge: Judge) -> list[FileState]:
    """The files that were sent, in order, and then those that might have been. `earlier` is the turn before."""
    arrived = spans_by_path(spans)
    candidates = dict.fromkeys([*arrived, *instruction_files(scene, spans_by_path(earlier))])
    paths = [path for path in candidates if scene.snapshot.file(path)]
    found, judged = [], 0
    for path in paths:
        own = arrived[path]
        if is_listed(scene, path, own):
            found.append(FileState(path, "listed", sum(span.tokens for span in own)))
        elif (judged := judged + 1) > MOST_FILES:
            found.append(_standing(scene, path, own, ()))
        elif (fates := judge.fates(scene, path, own)) or own:
            found.append(_standing(scene, path, own, fates))
    return found
