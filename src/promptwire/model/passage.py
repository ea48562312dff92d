"""Text that knows where it was written."""

from bisect import bisect_right

from msgspec import Struct


class Place(Struct, frozen=True, order=True):
    path: str
    line: int


class Piece(Struct, frozen=True, gc=False):
    """`text[start:end]` of a passage begins at this line of this file, and moves down a line at each newline."""

    start: int
    end: int
    path: str
    line: int
    value: str = ""  # the placeholder's name, when this is a filled-in value; it then stays on its one line


class Hole(Struct, frozen=True, gc=False):
    """`text[start:end]` of a passage is a placeholder that the program fills in at run time."""

    start: int
    end: int
    name: str


class Passage(Struct, frozen=True):
    """A file, a string literal, a rendered template or an assembled prompt.

    Pieces are in order and do not overlap. Text between them, such as a separator, has no source.
    """

    text: str
    pieces: tuple[Piece, ...]
    holes: tuple[Hole, ...] = ()
    condition: str = ""  # for a literal in a branch of code, the test that leads there, as written
    condition_line: int = 0

    def place(self, offset: int) -> Place | None:
        index = bisect_right(self.pieces, offset, key=lambda piece: piece.start) - 1
        if index < 0 or offset >= self.pieces[index].end:
            return None
        piece = self.pieces[index]
        return Place(piece.path, piece.line + (0 if piece.value else self.text.count("\n", piece.start, offset)))
