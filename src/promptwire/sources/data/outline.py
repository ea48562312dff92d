"""What the three formats' scanners share."""

from msgspec import Struct

MAX_DEPTH = 100
TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"

Keys = tuple[str | int, ...]


class Malformed(Exception):
    def __init__(self, reason: str, offset: int | None = None, fix: str = "") -> None:
        self.reason = reason
        self.offset = offset
        self.fix = fix or ("correct the file" if offset is None else "correct that line, or the one before it")


class Scalar(Struct, frozen=True):
    """A string with its quoting undone, or any other value as it is spelt. `start:end` is its text in the file."""

    text: str
    start: int
    end: int
    quote: str = ""  # the opening quote, or a YAML block's `|` or `>`; `start:end` leaves it out


class Outline:
    def __init__(self) -> None:
        self.offsets: dict[Keys, int] = {}
        self.scalar_at: dict[Keys, Scalar] = {}
        self.scalars: list[Scalar] = []  # each once, in the file's order

    def add(self, keys: Keys, scalar: Scalar) -> None:
        self.scalar_at[keys] = scalar
        self.scalars.append(scalar)
