"""The line to change, for one offset of a block."""

from promptwire.model.passage import Place
from promptwire.trace.matching.attribution import Match
from promptwire.trace.scene import Scene

_REACH = 120  # how far along a line a source's text may be from a value, and still be its template


def place_of(scene: Scene, index: int, offset: int) -> Place | None:
    """Where the text at an offset was written. For a filled-in value that is the line of its placeholder."""
    matching, text = scene.matching(index), scene.request.blocks[index].text
    wire = matching.wire
    line_end = text.find("\n", offset, offset + _REACH)
    first = wire.offset(max(text.rfind("\n", 0, offset) + 1, offset - _REACH))
    last = wire.offset(min(offset + _REACH, len(text)) if line_end < 0 else line_end)
    at = wire.offset(offset)
    for fill in (fill for fill in matching.fills if fill.at <= at < fill.until):
        own = [match for match in matching.matches if match.source is fill.source]
        # A template's branch that was taken also looks like the value of the tags around the other.
        if own and not any(match.at <= at < match.until for match in own):
            return fill.source.place(fill.start, fill.end) or fill.source.place(max(fill.start - 2, 0), fill.end)
    near = [match for match in matching.matches if match.at < max(last, at + 1) and match.until > first]
    before = [match for match in near if match.at <= at]
    return _in_match(before[-1], at) if before else _in_match(near[0], near[0].at) if near else None


def _in_match(match: Match, at: int) -> Place | None:
    source, position = match.source, match.start + min(at, match.until - 1) - match.at
    passage, offset = source.passage, source.folded.start(position)
    own = [piece for piece in passage.pieces if piece.path and not piece.value]
    earlier = [piece for piece in own if piece.start <= offset]
    if not earlier:
        return passage.place(own[0].start if own else offset)
    piece = earlier[-1]
    is_value = any(each.value and each.start <= offset < each.end for each in passage.pieces)
    if offset >= piece.end and not is_value:
        return passage.place(offset)
    return Place(piece.path, piece.line + passage.text.count("\n", piece.start, min(offset, piece.end)))
