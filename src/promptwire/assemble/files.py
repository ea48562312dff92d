"""Files as layers: one, or several standing files under a cap each and a total cap."""

import os
import re
from bisect import bisect_left
from collections.abc import Callable, Hashable, Sequence

from msgspec.structs import replace

from promptwire.assemble.budget import Budget, budget_of
from promptwire.assemble.filling import Form, Syntax, Values, check_syntax, compile_form
from promptwire.assemble.layers import NOTHING, SEPARATOR, Layer, Part
from promptwire.assemble.site import Site, call_site
from promptwire.assemble.watched import PathLike, Watched, absolute, trimmed
from promptwire.model.causes import Cause
from promptwire.model.passage import Passage
from promptwire.model.receipt import Cut


class FileLayer(Layer):
    _reads_disk = True

    def __init__(self, path: str, syntax: Syntax, optional: bool, site: Site) -> None:
        self._watched = Watched(path, self._compile)
        self._syntax = syntax
        self._optional = self._can_cut = optional
        self._site = site

    @property
    def _identity(self) -> Hashable:
        return self._watched.path, self._syntax

    def _compile(self, text: str) -> Form:
        text, line = trimmed(text)
        return compile_form(text, self._watched.path, line, self._syntax)

    def _version(self) -> Form | None:
        return None if self._optional and not os.path.lexists(self._watched.path) else self._watched.current()

    def _parts(self, values: Values) -> Sequence[Part]:
        form = self._version()
        return (Part("file", form.fill(values) if form else NOTHING, self._site, self._watched.path),)


class StandingFiles(Layer):
    _reads_disk = True

    def __init__(self, layers: list[Layer], each: Budget | None, total: Budget | None, strict: bool) -> None:
        self._layers = layers
        self._each = each
        self._total = total
        self._strict = strict
        self._can_cut = bool(each or total) or any(layer._can_cut for layer in layers)

    def _version(self) -> object:
        return [layer._version() for layer in self._layers]

    def _parts(self, values: Values) -> Sequence[Part]:
        parts = [part for layer in self._layers for part in layer._parts(values)]
        if self._each:
            parts = [self._cap(part, self._each) for part in parts]
        if self._total:
            parts = self._share(parts, self._total)
        return [replace(part, strict=True) for part in parts] if self._strict else parts

    def _cap(self, part: Part, cap: Budget) -> Part:
        reason = f"{_name(part)} is over its cap of {cap}"
        fix = f"shorten {_name(part)}, or raise {cap.argument} at {part.site.path}:{part.site.line}"
        return _cut(part, cap.holds, "truncated", reason, fix)

    def _share(self, parts: list[Part], total: Budget) -> list[Part]:
        shared: list[Part] = []
        used = ""
        for part in parts:
            if total.holds(used + part.passage.text) or not part.passage.text:
                shared.append(part)
            else:
                shared.append(self._starve(part, used, [other for other in shared if other.passage.text], total))
            if text := shared[-1].passage.text:
                used += text + SEPARATOR
        return shared

    def _starve(self, part: Part, used: str, earlier: list[Part], total: Budget) -> Part:
        if not earlier:
            return self._cap(part, total)
        users = ", ".join(f"{_name(other)} ({total.size(other.passage.text):,})" for other in earlier)
        reason = f"the files share {total}, and {users} came before {_name(part)}"
        fix = f"shorten or cap the files before it, or raise {total.argument} at {part.site.path}:{part.site.line}"
        return _cut(part, lambda text: total.holds(used + text), "starved", reason, fix)


def _name(part: Part) -> str:
    return os.path.basename(part.path) or part.kind


def _cut(part: Part, fits: Callable[[str], bool], cause: Cause, reason: str, fix: str) -> Part:
    if fits(part.passage.text):
        return part
    passage = Passage(part.passage.text, part.passage.pieces)
    end = _longest_fit(passage.text, fits)
    rest = passage.text[end:].lstrip()
    place = passage.place(len(passage.text) - len(rest)) or part.site
    pieces = tuple(replace(piece, end=min(piece.end, end)) for piece in passage.pieces if piece.start < end)
    cut = Cut(cause, rest, reason, place.path, place.line, part.owner, fix)
    return replace(part, passage=Passage(passage.text[:end], pieces), cuts=(*part.cuts, cut))


def _longest_fit(text: str, fits: Callable[[str], bool]) -> int:
    """Ends at a line's or a sentence's end: half a rule can say the opposite of the whole."""
    ends = [found.end() for found in re.finditer(r"\S(?=[^\S\n]*\n)|[^\d\s][.!?؟](?=\s)|[。！？]", text)]
    count = bisect_left(ends, True, key=lambda end: not fits(text[:end]))
    # Token counts do not quite grow with length, so the answer is checked.
    while count and not fits(text[: ends[count - 1]]):
        count -= 1
    return ends[count - 1] if count else 0


def file(
    path: PathLike,
    *,
    syntax: Syntax = "template",
    optional: bool = False,
    max_chars: int | None = None,
    max_tokens: int | None = None,
    strict: bool = False,
) -> Layer:
    """A text file, read again whenever it changes. Unless `optional`, rendering fails while it is missing."""
    check_syntax(syntax)
    layer = FileLayer(absolute(path), syntax, optional, call_site())
    cap = budget_of(max_chars, max_tokens)
    return StandingFiles([layer], cap, None, strict) if cap else layer


def files(
    *paths: PathLike | Layer,
    max_chars_each: int | None = None,
    max_tokens_each: int | None = None,
    max_chars: int | None = None,
    max_tokens: int | None = None,
    syntax: Syntax = "template",
    strict: bool = False,
) -> Layer:
    """Standing files in order of priority. Each is cut to its own cap; then the last ones give way to the total."""
    layers = [path if isinstance(path, FileLayer | StandingFiles) else file(path, syntax=syntax) for path in paths]  # type: ignore[arg-type]
    each = budget_of(max_chars_each, max_tokens_each, "_each")
    return StandingFiles(layers, each, budget_of(max_chars, max_tokens), strict)
