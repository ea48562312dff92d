"""What changed at the first place where two requests differ, and which line is to blame."""

import re
from functools import cached_property
from typing import Literal

from promptwire.model.passage import Place
from promptwire.model.request import Block
from promptwire.reports.cost.ledger import Sheet
from promptwire.reports.cost.places import place_of
from promptwire.text.display import excerpt

Reason = Literal[
    "clock", "edit", "changed", "tools-reordered", "tools-changed", "history", "model", "expired", "missed"
]

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_CLOCK = re.compile(
    r"\d{4} ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    rf"|\b{_MONTH} \d|\d(?:st|nd|rd|th)? {_MONTH}\b|\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b"
    r"|\d:\d\d|\d ?(?i:[ap]m)\b|\b1\d{9}(?:\d{3})?\b"
)
_CLOCK_REACH = 14


def is_standing(block: Block) -> bool:
    return block.instructs or block.role == "tools"


def _line_around(text: str, offset: int) -> tuple[int, int]:
    end = text.find("\n", offset)
    return text.rfind("\n", 0, offset) + 1, len(text) if end < 0 else end


def _near(text: str, offset: int) -> str:
    """The line at an offset, or of a long one the words around it."""
    start, end = _line_around(text, offset)
    if start < offset - 40:
        start = max(text.find(" ", offset - 40, offset), offset - 40)
    return excerpt(text[start:end] if end <= offset + 50 else text[start : offset + 50].rstrip() + "…")


def _goes_on_in(text: str, offset: int, other: str) -> bool:
    """Whether the line at an offset is further down in the other text, or the other has only more lines."""
    if offset == len(text):
        return other.startswith(("\n", "\r"), len(text.rstrip()))
    start, end = _line_around(text, offset)
    return f"\n{text[start:end]}\n" in other[start:] + "\n"


class Divergence:
    """The two differ first in the block at `position`, at `offset`."""

    def __init__(self, previous: Sheet, sheet: Sheet, position: int, offset: int) -> None:
        self._previous, self._sheet, self._position, self._offset = previous, sheet, position, offset
        self._old, self._new = previous.blocks[position], sheet.blocks[position]
        # The first changed character may be the space in front of what came or left.
        self._old_start, self._new_start = (
            len(block.text) - len(block.text[offset:].lstrip()) for block in (self._old, self._new)
        )

    @cached_property
    def _shift(self) -> Literal["came", "left"] | None:
        """Set where whole blocks or lines came or left, and none was reworded."""
        old_keys, new_keys = self._previous.keys[self._position :], self._sheet.keys[self._position :]
        came, left = old_keys[0] in new_keys, new_keys[0] in old_keys
        if not (came or left):
            came = _goes_on_in(self._old.text, self._old_start, self._new.text)
            left = _goes_on_in(self._new.text, self._new_start, self._old.text)
        return None if came == left else "came" if came else "left"

    @cached_property
    def place(self) -> Place | None:
        def written(sheet: Sheet, start: int) -> Place | None:
            is_inside = start < len(sheet.blocks[self._position].text)
            return place_of(sheet.scene, sheet.order[self._position], start) if is_inside else None

        if self._shift == "left":
            return written(self._previous, self._old_start)
        now = written(self._sheet, self._new_start)
        is_another_tool = self._new.role == "tools" and self._new.name != self._old.name
        return now if now or self._shift == "came" or is_another_tool else written(self._previous, self._old_start)

    def reason(self) -> tuple[Reason, str]:
        """And a sentence that shows the change."""
        if "tools" in (self._old.role, self._new.role) and (found := self._in_tool_list()):
            return found
        if self._is_edit():
            return "edit", self._wording()
        around = slice(max(self._offset - _CLOCK_REACH, 0), self._offset + _CLOCK_REACH)
        if not self._shift and all(_CLOCK.search(block.text[around]) for block in (self._old, self._new)):
            return "clock", self._wording()
        is_prompt = is_standing(self._old) or is_standing(self._new) or self.place
        return "changed" if is_prompt else "history", self._wording()

    def _in_tool_list(self) -> tuple[Reason, str] | None:
        before, after = (
            [block.name for block in sheet.blocks if block.role == "tools"] for sheet in (self._previous, self._sheet)
        )
        if before == after:
            return None
        if sorted(before) == sorted(after):
            return "tools-reordered", f"the tools are in another order: {self._new.name} is where {self._old.name} was"
        changes = [f"+{name}" for name in after if name not in before]
        changes += [f"-{name}" for name in before if name not in after]
        return "tools-changed", "the tools changed: " + excerpt(" ".join(changes))

    def _is_edit(self) -> bool:
        if self.place is None or self._previous.record.snapshot == self._sheet.record.snapshot:
            return False
        then, now = (sheet.scene.snapshot.file(self.place.path) for sheet in (self._previous, self._sheet))
        return (then and then.data) != (now and now.data)

    def _wording(self) -> str:
        if self._shift == "left":
            return f'"{_near(self._old.text, self._old_start)}" left'
        if self._shift == "came":
            return f'"{_near(self._new.text, self._new_start)}" came'
        was, now = _near(self._old.text, self._offset), _near(self._new.text, self._offset)
        if was == now:  # they differ in spacing or a line break
            was, now = (excerpt(block.text[self._offset : self._offset + 200], 60) for block in (self._old, self._new))
        return f'"{was}" became "{now}"' if was or now else "only white space changed"
