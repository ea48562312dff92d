"""What `diff` answers. Field names are the JSON keys."""

from typing import Literal

from msgspec import Struct

from promptwire.model.causes import Cause
from promptwire.model.request import Role
from promptwire.model.verdict import Origin
from promptwire.reports.diff.align import Marks

Kind = Literal["left", "changed", "entered", "moved"]


class Change(Struct, frozen=True):
    """Lines of one source. For `left`, `block` and the lines are those of the first request; else of the second."""

    kind: Kind
    block: int
    role: Role
    origin: Origin
    text: str
    name: str = ""  # of the tool
    path: str | None = None
    line: int | None = None
    end_line: int | None = None
    old_text: str | None = None  # `changed`: the earlier wording
    marks: Marks = ()  # `changed`: the code points that differ
    old_marks: Marks = ()
    old_role: Role | None = None  # `moved`: the role that it had, if that was another
    cause: Cause | None = None  # `left`: what `why` says of it in the second request
    fix: str | None = None
    lines_in: int | None = None  # a request whose version of the file has this text at `line`


class Diff(Struct, frozen=True):
    before: int
    after: int
    changes: tuple[Change, ...]  # the user's own files first, and of those, what left
    unchanged_blocks: int
    unchanged_messages: int  # those of the unchanged blocks that are conversation
    notes: tuple[str, ...] = ()
