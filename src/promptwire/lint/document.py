"""One prompt file, as the model would get it."""

import os
from bisect import bisect_right
from functools import cached_property
from typing import Literal

from promptwire.harnesses.base import Entry
from promptwire.lint.finding import Hit
from promptwire.lint.prose import Prose, Sentence, read_prose
from promptwire.model.causes import Loss
from promptwire.model.files import File
from promptwire.model.passage import Passage, Piece, Place
from promptwire.sources.front_matter import FrontMatter, front_matter
from promptwire.sources.lines import LineIndex

Layer = Literal["always", "on-trigger", "unknown"]

_NEAR_THE_TOP = 4000  # characters
_MANUAL = 2000


class Document:
    """A deploy target's text is what the next deploy would write, and its places are those of its sources."""

    def __init__(self, file: File, entry: Entry, layer: Layer, rendered: Passage | None = None) -> None:
        self.file = file
        self.path = file.path
        self.text = file.text
        self.entry = entry
        self.layer = layer
        self.rendered = rendered
        self.harnesses: set[str] = set()  # those in use that read it; empty if it is known by its name alone
        self.losses: list[tuple[Loss, ...]] = []  # for each harness in use that it is meant for
        self.templated = False  # `deploy` fills its placeholders
        self.for_program = False  # the user's own code reads it, and may fill it in

    def arrives(self, start: int, end: int) -> bool:
        """Whether this text gets through for at least one harness, as far as is known."""
        return not self.losses or any(not any(loss.touches(start, end) for loss in each) for each in self.losses)

    @property
    def is_sent(self) -> bool:
        return not self.losses or any(not any(loss.whole for loss in each) for each in self.losses)

    @cached_property
    def sources(self) -> list[str]:
        pieces = self.rendered.pieces if self.rendered else ()
        return list(dict.fromkeys(piece.path for piece in pieces if not piece.value)) or [self.path]

    @cached_property
    def header(self) -> FrontMatter:
        return front_matter(self.text)

    @cached_property
    def prose(self) -> Prose:
        return read_prose(self.text, self.entry.body or self.header.body)

    @property
    def sentences(self) -> list[Sentence]:
        return self.prose.sentences

    @cached_property
    def description(self) -> str:
        return self.text[slice(*self.entry.description)] if self.entry.description else ""

    @cached_property
    def folder(self) -> str:
        """The folder of the agent that it belongs to: above `skills/`, `prompts/` and a harness's own folder."""
        parts = self.path.split(os.sep)[:-1]
        for index in reversed(range(len(parts))):
            if parts[index].lower() in ("skills", "prompts", "instructions", "rules"):
                del parts[index:]
                break
        else:
            if self.entry.kind == "skill":
                parts.pop()
        return os.sep.join(parts[:-1] if parts and parts[-1].startswith(".") else parts)

    @property
    def is_about_people(self) -> bool:
        """Memory and per-person notes are where passing facts and personal details belong."""
        return self.entry.kind == "memory" or os.path.basename(self.path).lower() == "user.md"

    @property
    def is_a_manual(self) -> bool:
        """Whether it is a long body for one task, whose sentences lean on the text around them."""
        return self.layer == "on-trigger" and len(self.text) > _MANUAL

    def meets(self, other: "Document") -> bool:
        """Whether one agent can be given both."""
        if self.harnesses and other.harnesses:
            return not self.harnesses.isdisjoint(other.harnesses)
        return self.folder == other.folder

    @cached_property
    def _lines(self) -> LineIndex:
        return LineIndex(self.text)

    def _line(self, offset: int) -> int:
        # Most findings are in the header, where counting is quicker than indexing the whole file.
        return self.text.count("\n", 0, offset) + 1 if offset < _NEAR_THE_TOP else self._lines.line(offset)

    def piece(self, offset: int) -> Piece | None:
        pieces = self.rendered.pieces if self.rendered else ()
        return pieces[max(bisect_right(pieces, offset, key=lambda piece: piece.start) - 1, 0)] if pieces else None

    def place(self, offset: int) -> Place:
        """The line to edit. For a filled-in value that is the line of its placeholder."""
        piece = self.piece(offset)
        while piece and piece.value and piece.start:
            offset = piece.start
            piece = self.piece(offset - 1)
        if piece and piece.value and self.rendered:
            piece = next((piece for piece in self.rendered.pieces if not piece.value), None)
            offset = piece.start if piece else 0
        if not piece:
            return Place(self.path, self._line(offset))
        return Place(piece.path, piece.line + self._lines.line(min(offset, piece.end)) - self._lines.line(piece.start))

    @property
    def all_lines(self) -> tuple[int, int]:
        return 1, self.place(max(len(self.text) - 1, 0)).line

    def start_of(self, line: int) -> int:
        return self._lines.starts[min(line, len(self._lines.starts)) - 1]

    def hit(self, start: int, end: int, message: str, fix: str, related: tuple[Place, ...] = ()) -> Hit:
        place, last = self.place(start), self.place(max(end - 1, start))
        end_line = last.line if last.path == place.path else place.line
        quote = self.text[start : min(end, start + 400)].partition("\n")[0].rstrip()
        return Hit(place, message, fix, quote, end_line, related, via=self.path if place.path != self.path else None)
