"""One model call as a transcript tells it, and the rows that it is read from."""

from collections.abc import Iterator

from msgspec import Struct

from promptwire.model.request import Exchange, Reply
from promptwire.record.importers.fields import Unreadable, seconds
from promptwire.wire.registry import format_of
from promptwire.wire.values import Json, encode, load

MAX_ROW_BYTES = 64 << 20


class Turn(Struct):
    key: str  # tells it from the transcript's others
    time: float
    path: str
    body: Json  # may share its messages with other turns
    headers: dict[str, str] = {}
    reply: Reply | None = None
    gaps: tuple[str, ...] = ()
    without_tools: bool = False

    def exchange(self) -> Exchange:
        kind, chunks = "", list[bytes]()
        if self.reply:
            kind, chunks = format_of(self.path, self.body).answer(
                {"model": self.body.get("model")}, self.path, self.reply
            )
        sent = self.time, "POST", "", self.path, self.headers, encode(self.body), 200 if self.reply else 0
        return Exchange(*sent, kind, b"".join(chunks), gaps=self.gaps, without_tools=self.without_tools)


class Rows:
    """A JSON Lines file's objects. `gaps` says from then on that one was damaged."""

    def __init__(self, path: str) -> None:
        self._path = path
        self.gaps: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Json]:
        with open(self._path, "rb") as stream:
            while line := stream.readline(MAX_ROW_BYTES):
                if isinstance(row := load(line), dict):
                    yield row
                elif line.strip() and (line.endswith(b"\n") or len(line) == MAX_ROW_BYTES):  # else it is being written
                    self.gaps = ("a line of its transcript is damaged",)


def time_of(row: Json) -> float:
    try:
        return seconds(row.get("timestamp"))
    except Unreadable:
        return 0.0
