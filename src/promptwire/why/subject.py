"""Turns what the user asked about into a phrase, and the places where it was written."""

import os
import re

from msgspec import Struct

from promptwire.model.errors import PromptwireError
from promptwire.model.files import File
from promptwire.model.passage import Place
from promptwire.sources.project import PROSE
from promptwire.text.fold import fold
from promptwire.text.phrases import Phrase, is_negated, words
from promptwire.trace.catalog import Catalog
from promptwire.trace.fates import SENTENCE_WORDS
from promptwire.trace.matching.source import Location
from promptwire.trace.scene import Scene

MAX_SUBJECT_LENGTH = 100_000
# What comes along when a line is copied: a list marker, the quotes of a literal, the dots of an excerpt.
_TRIMMINGS = r"""^(?:[-+•]|\d{1,3}[.)]|#+) |^(?:f?["']|\.\.\.)|(?:["'][,;)]*|\.\.\.)$"""


class Subject(Struct, frozen=True):
    scene: Scene  # may know more files than the scene that was asked
    phrase: Phrase
    locations: list[Location]  # in the files as they were, likeliest first
    pinned: bool = False  # the user pointed at one line, and the locations are its forms
    is_line: bool = False  # it is a whole line or sentence of its sources, and no fragment
    today: Place | None = None  # where it stands now, if it was not there then
    comment: Place | None = None  # where it stands in a comment of a code or data file, which is no source


def _is_in_request(scene: Scene, phrase: Phrase) -> bool:
    blocks = enumerate(scene.request.blocks)
    return any(phrase.may_be_in(block.text) and phrase.find(scene.trace.wire(index), 1) for index, block in blocks)


def _as_deployed(catalog: Catalog, location: Location) -> list[Location]:
    """Text with its placeholders still in it stands for what its lines render to."""
    source = location.source
    if source.kind == "deployed" or source.path not in catalog.deploys:
        return [location]
    parts = list(source.parts(location.start, location.end))
    first, last = (catalog.at_line(Place(source.path, line)) for line in (parts[0][3], parts[-1][4]))
    forms = [
        Location(a.source, a.start, b.end) for a in first for b in last if a.source is b.source and a.start < b.end
    ]
    return forms or [location]


def _escaped_snapshot(scene: Scene, file: File) -> bool:
    """Whether the file may have been there at the time, though the snapshot does not hold it."""
    snapshot = scene.snapshot
    if snapshot.file(file.path) is not None or file.modified > scene.record.time:
        return False
    in_project = file.path.startswith(snapshot.setting.root + os.sep) and snapshot.setting.root != snapshot.setting.home
    return bool(snapshot.omissions) or not (in_project and file.path.lower().endswith(PROSE))


def with_file(scene: Scene, path: str) -> Scene:
    file = scene.today.file(path) if scene.today else None
    return scene.including([file]) if file and _escaped_snapshot(scene, file) else scene


def _as_filled_template(scene: Scene, text: str) -> Location | None:
    """The template that gives this text with some values, unless it was sent with others."""
    matching = scene.trace_of(text).matching(0)
    source = matching.fills[0].source if matching.fills else None
    parts = [match for match in (*matching.matches, *matching.fills) if match.source is source]
    if source is None or min(part.at for part in parts) > 1 or max(part.until for part in parts) < len(fold(text)) - 1:
        return None
    location = Location(source, min(part.start for part in parts), max(part.end for part in parts))
    return None if scene.trace.whole([location]) else location


def _is_whole_line(location: Location) -> bool:
    """Not a word or two of code or data, which may go anywhere as a value."""
    count = len(words(location.text))
    is_all = location.sentence.rstrip(".!。") == location.text.rstrip(".!。")
    is_enough = count > 1 if location.source.kind in ("prose", "deployed") else count >= SENTENCE_WORDS
    return is_all and is_enough and not is_negated(location.source.folded, location.start)


def _as_typed(scene: Scene, folded: str) -> Subject | None:
    for loose in (False, True):
        phrase = Phrase(folded, loose=loose)
        locations = scene.sources.locate(phrase)
        is_line = bool(locations) and all(map(_is_whole_line, locations))
        if locations or _is_in_request(scene, phrase):
            forms = [form for location in locations for form in _as_deployed(scene.sources, location)]
            return Subject(scene, Phrase(folded, whole=is_line, loose=loose), forms, is_line=is_line)
    return None


def of_text(scene: Scene, text: str) -> Subject:
    if len(text) > MAX_SUBJECT_LENGTH:
        raise PromptwireError(
            f"the text is over the limit of {MAX_SUBJECT_LENGTH:,} characters", "name its file instead"
        )
    if not (folded := fold(text)):
        raise PromptwireError("there is no text to look for", "give a sentence, a word, FILE or FILE:LINE")
    exact = Phrase(folded)
    for form in dict.fromkeys([folded, re.sub(_TRIMMINGS, "", folded).strip() or folded]):
        if subject := _as_typed(scene, form):
            return subject
    # The store holds a key masked, so a line that has one is looked for masked.
    if (masked := scene.masked(text)) != text:
        return of_text(scene, masked)
    if template := _as_filled_template(scene, text):
        return Subject(scene, exact, [template], is_line=True)
    if comment := scene.sources.in_comment(exact):
        return Subject(scene, exact, [], comment=comment)
    for phrase in (exact, Phrase(folded, loose=True)):
        for location in scene.sources_today.locate(phrase) if scene.sources_today else ():
            wider = with_file(scene, location.source.path)
            locations = wider.sources.locate(phrase) if wider is not scene else []
            return Subject(wider, phrase, locations, today=None if locations else location.place)
    return Subject(scene, exact, [])


def readable(scene: Scene, path: str) -> File:
    """The file as the user sees it: on disk, or failing that in the snapshot."""
    file = (scene.today and scene.today.file(path)) or scene.sources.file(path)
    if file is None:
        raise PromptwireError(f"{scene.show(path)} does not exist", "check the path")
    if file.problem and path not in scene.snapshot.changed:
        raise PromptwireError(f"cannot read {scene.show(path)}: {file.problem}", "mend that, and ask again")
    return file


def of_line(scene: Scene, place: Place) -> Subject:
    """The line is the one that the user sees now, which may have had another number then, or not have existed."""
    scene = with_file(scene, place.path)
    file = readable(scene, place.path)
    last = file.line_at(len(file.text.rstrip()))
    if not 1 <= place.line <= last:
        raise PromptwireError(f"{scene.show(place.path)} has no line {place.line}", f"choose one from 1 to {last}")
    changed = scene.changed_today(place.path) and scene.today is not None and scene.today.file(place.path) is not None
    forms = scene.sources_today.at_line(place) if changed and scene.sources_today else scene.trace.locations(place)
    if not forms:
        raise PromptwireError(
            f"{scene.show(place)} holds no prompt text", "choose another line, or name the whole file"
        )
    phrase = Phrase.of_line(scene.masked(forms[0].text) if changed else forms[0].text)
    if changed:
        forms = [Location(s, *span) for s in scene.sources.of(place.path) for span in phrase.find(s.folded, most=1)]
    return Subject(scene, phrase, forms, pinned=bool(forms), is_line=bool(forms), today=None if forms else place)
