"""Grows a seed into a run: a stretch on which a source and a block agree, placeholders aside."""

import re
from bisect import bisect_right

from msgspec import Struct

from promptwire.text.fold import Folded
from promptwire.text.phrases import is_negated, is_negated_behind, splits_word
from promptwire.trace.matching.source import Source, Unit

MAX_VALUE_LENGTH = 20_000
# Less text than this is too common to end a value on, unless it stands on the value's own line.
_FIRM_ANCHOR = 10
MARKER_AFTER = re.compile(
    r"\.{0,3} ?(?:\.\.\.|[-=#]{2,} ?trunc|(?:note|warning): [^.]{0,60}truncated|"
    r"[\[(<][^\])>]{0,40}"
    r"(?:trunc|omit|\.\.\.|not shown|clipped|\b(?:snip|cut(?: off)?)[\])>]|\d more (?:lines?|char)|showing lines))",
    re.IGNORECASE,
)
# What a program puts right after a text that it wraps: the end of a tag or of a JSON string.
_WRAPPER_CLOSES = re.compile(r'</\w|"(?:[}\]]|, ?"|$)')
# Below this many bytes, text that starts or stops in mid-sentence may be chance, and is no sign of a cut.
_SLIGHT_BYTES = 40
# What a cut left of a line is traced to that line from this many characters on, or this share of a short line.
_STUB_LENGTH, _STUB_SHARE = 32, 0.6
# A neighbouring line that stands within this many characters shows that the text was edited, and not cut.
_NEIGHBOUR_REACH = 600
_MARKER_BEFORE = re.compile(r"(?:\.\.\.[\])>]?|(?:trunc|omit)[^\[]*[\])>]) ?$", re.IGNORECASE)


class Segment(Struct, frozen=True, gc=False):
    """`source[start:end]` stands in the block at `at`."""

    start: int
    end: int
    at: int

    @property
    def until(self) -> int:
        return self.at + self.end - self.start

    def within(self, start: int, end: int) -> "Segment":
        start = max(start, self.start)
        return Segment(start, min(end, self.end), self.at + start - self.start)


class Run(Struct):
    """Between two segments lies a placeholder in the source, and its value in the block."""

    source: Source
    segments: list[Segment]
    cut_before: bool = False
    cut_after: bool = False

    @property
    def length(self) -> int:
        return sum(segment.end - segment.start for segment in self.segments)

    @property
    def at(self) -> int:
        return self.segments[0].at

    @property
    def until(self) -> int:
        return self.segments[-1].until

    @property
    def units(self) -> range:
        return self.source.unit_range(self.segments[0].start, self.segments[-1].end)

    def within(self, start: int, end: int) -> "Run":
        """Its part between two offsets of the source."""
        inside = [each.within(start, end) for each in self.segments if start <= each.end and each.start <= end]
        keeps_start, keeps_end = start <= self.segments[0].start, self.segments[-1].end <= end
        return Run(self.source, inside, self.cut_before and keeps_start, self.cut_after and keeps_end)


def agreeing(left: str, i: int, right: str, j: int, step: int) -> int:
    """How many characters agree from these offsets, forwards (step 1) or backwards (step -1)."""
    limit = min(len(left) - i, len(right) - j) if step > 0 else min(i, j)
    count, size = 0, 16
    while size and count < limit:
        size = min(size, limit - count)
        shift = count if step > 0 else -count - size
        if left[i + shift : i + shift + size] == right[j + shift : j + shift + size]:
            count, size = count + size, size * 2
        else:
            limit, size = count + size - 1, size // 2
    return count


def _line_edge(wire: Folded, offset: int, step: int) -> int:
    """The end (step 1) or start (step -1) of the block's line at this offset."""
    text = wire.original
    if step > 0:
        start = wire.end(offset)
        found = text.find("\n", start, start + MAX_VALUE_LENGTH)
        return max(offset, wire.offset(found if found >= 0 else min(len(text), start + MAX_VALUE_LENGTH)))
    end = wire.start(offset)
    floor = max(end - MAX_VALUE_LENGTH, 0)
    return min(offset, wire.offset(max(text.rfind("\n", floor, end) + 1, floor)))


def _hole_at(source: Source, offset: int) -> int | None:
    index = bisect_right(source.holes, offset, key=lambda hole: hole[0]) - 1
    return index if index >= 0 and offset < source.holes[index][1] else None


def _after_value(source: Source, hole: int, wire: Folded, at: int) -> int | None:
    """Where the block takes up the template again, after a value that starts at `at`."""
    text, (_, start) = source.folded.text, source.holes[hole]
    stop = source.holes[hole + 1][0] if hole + 1 < len(source.holes) else len(text.rstrip())
    inside = source.unit_range(start - 1, start)
    rest_of_unit = text[start : min(stop, source.units[inside[0]].end, start + 32)] if inside else ""
    line_end = _line_edge(wire, at, 1)
    if text[start:stop] == " " and source.folded.breaks_at(start) and not wire.breaks_at(at):
        return line_end  # the next line starts with a placeholder too, so only the line's end divides the two
    for anchor in (text[start : min(stop, start + 32)], rest_of_unit):
        limit = at + MAX_VALUE_LENGTH if len(anchor) >= _FIRM_ANCHOR else line_end + len(anchor)
        # An empty value leaves one space where the template has two.
        if anchor and (found := wire.text.find(anchor, at - anchor.startswith(" "), limit)) >= 0:
            return found
    if stop == start < len(text.rstrip()):
        return at
    return None if rest_of_unit else line_end


def _before_value(source: Source, hole: int, wire: Folded, at: int) -> int | None:
    """Where a value that ends at `at` starts in the block."""
    text, (end, _) = source.folded.text, source.holes[hole]
    stop = source.holes[hole - 1][1] if hole else 0
    inside = source.unit_range(end, end + 1)
    start_of_unit = text[max(stop, source.units[inside[0]].start, end - 32) : end] if inside else ""
    line_start = _line_edge(wire, at, -1)
    for anchor in (text[max(stop, end - 32) : end], start_of_unit):
        floor = at - MAX_VALUE_LENGTH if len(anchor) >= _FIRM_ANCHOR else line_start - len(anchor)
        if anchor.strip() and (found := wire.text.rfind(anchor, max(floor, 0), at + anchor.endswith(" "))) >= 0:
            return found + len(anchor)
    if start_of_unit == " ":
        return wire.text.rfind(" ", line_start, at) + 1 or None
    return None if start_of_unit else line_start


def grow(source: Source, start: int, wire: Folded, at: int) -> list[Segment]:
    text = source.folded.text
    back = agreeing(text, start, wire.text, at, -1)
    segments = [Segment(start - back, start + agreeing(text, start, wire.text, at, 1), at - back)]
    while source.holes and (hole := _hole_at(source, segments[-1].end)) is not None:
        opens, closes = source.holes[hole]
        last = segments[-1].within(0, max(opens, segments[-1].start))
        if (resumes := _after_value(source, hole, wire, last.until)) is None:
            break
        segments[-1:] = last, Segment(closes, closes + agreeing(text, closes, wire.text, resumes, 1), resumes)
    while source.holes and (hole := _hole_at(source, segments[0].start - 1)) is not None:
        opens, closes = source.holes[hole]
        first = segments[0].within(min(closes, segments[0].end), len(text))
        if (begins := _before_value(source, hole, wire, first.at)) is None:
            break
        back = agreeing(text, opens, wire.text, begins, -1)
        segments[:1] = Segment(opens - back, opens, begins - back), first
    return segments


def _starts_whole(source: Source, unit: Unit, first: Segment, wire: Folded) -> bool:
    if first.start > unit.start:
        return False
    at = first.at + unit.start - first.start
    if splits_word(wire.text, at) and not wire.breaks_at(at):
        return False
    return not is_negated(wire, at) or is_negated(source.folded, unit.start)


def _ends_whole(source: Source, unit: Unit, last: Segment, wire: Folded) -> bool:
    if last.end >= unit.end:
        until = last.until - (last.end - unit.end)
        is_reversed = is_negated_behind(wire, until) and not is_negated_behind(source.folded, unit.end)
        return not (splits_word(wire.text, until) or is_reversed)
    missing = source.folded.text[last.end : unit.end]
    return missing in (".", "。", ":", ";") and wire.breaks_at(last.until)


def _is_slight(source: Source, segment: Segment) -> bool:
    """Counted in bytes, since a character of Chinese says as much as several letters."""
    head = source.folded.text[segment.start : min(segment.end, segment.start + _SLIGHT_BYTES)]
    return len(head.encode("utf-8", "replace")) < _SLIGHT_BYTES


def _is_cut_before(source: Source, first: Segment, wire: Folded) -> bool:
    """A marker precedes; or the line starts in mid-air, and the one above it is gone too."""
    if not wire.breaks_at(first.at):
        return False
    if _MARKER_BEFORE.search(wire.text[max(first.at - _NEIGHBOUR_REACH, 0) : first.at]):
        return True
    text, inside = source.folded.text, source.unit_range(first.start, first.end)
    if source.holes or not inside or _is_slight(source, first):
        return False
    # After a mark, the program may have taken a label off the line.
    if not text[max(first.start - 2, 0) : first.start].rstrip()[-1:].isalnum():
        return False
    if inside[0] == 0:
        return splits_word(text, first.start)
    above = source.units[inside[0] - 1]
    return text[above.start : above.end] not in wire.text[max(first.at - _NEIGHBOUR_REACH, 0) : first.at]


def may_be_cut_at(wire: Folded, offset: int) -> bool:
    text = wire.text
    return bool(MARKER_AFTER.match(text, offset) or _WRAPPER_CLOSES.match(text, offset)) or wire.breaks_at(offset)


def _is_cut_after(source: Source, last: Segment, wire: Folded) -> bool:
    """A marker follows; or the line stops in mid-air, which an edit to its end would not explain."""
    if MARKER_AFTER.match(wire.text, last.until):
        return True
    text = source.folded.text
    if not may_be_cut_at(wire, last.until) or _is_slight(source, last):
        return False
    later = source.unit_range(last.end, len(text))[1:2]
    if any(
        text[source.units[i].start : source.units[i].end] in wire.text[last.until : last.until + _NEIGHBOUR_REACH]
        for i in later
    ):
        return False
    return bool(later) or (text[last.end - 1 : last.end + 1].isalpha() and len(text) - last.end > 4)


def _is_much_of(unit: Unit, length: int) -> bool:
    """The stub of a line that a cut left behind does not count as that line having arrived."""
    return length >= min(_STUB_LENGTH, _STUB_SHARE * (unit.end - unit.start))


def trim(source: Source, segments: list[Segment], wire: Folded) -> Run | None:
    """Keeps whole units only, since half a sentence may say the opposite; or a part, where the rest was cut off."""
    first, last = segments[0], segments[-1]
    start, end = first.start, last.end
    inside = source.unit_range(start, end)
    if not inside:
        return None
    run = Run(source, segments)
    head, tail = source.units[inside[0]], source.units[inside[-1]]
    if not _starts_whole(source, head, first, wire):
        run.cut_before = len(inside) > 1 and _is_cut_before(source, first, wire)
        if not (run.cut_before and _is_much_of(head, head.end - start)):
            start = source.units[inside[1]].lead if len(inside) > 1 else end
    elif start < head.lead:
        start = head.lead if inside[0] else start
    elif start > head.lead:
        start = head.start
    if _ends_whole(source, tail, last, wire):
        is_last = inside[-1] == len(source.units) - 1
        run.cut_after = not is_last and bool(MARKER_AFTER.match(wire.text, last.until))
        end = end if is_last else min(end, source.units[inside[-1] + 1].lead)
        if source.is_header and is_last and end < len(source.folded.text.rstrip()):
            end = min(end, tail.end)  # the dash of a list's next item is not the closing `---`
    else:
        run.cut_after = last.end < tail.end and _is_cut_after(source, last, wire)
        if not (run.cut_after and _is_much_of(tail, end - tail.start)):
            end = tail.lead
    run.segments = [segment.within(start, end) for segment in segments if start <= segment.end and segment.start <= end]
    return run if start < end and source.unit_range(start, end) else None
