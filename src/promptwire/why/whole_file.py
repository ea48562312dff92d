"""The verdict on a whole file: which of its lines arrived, and why the others did not."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from promptwire.model.errors import PromptwireError
from promptwire.model.passage import Place
from promptwire.model.verdict import Caveat, Lines, Step, Verdict
from promptwire.text.display import plural
from promptwire.text.fold import Folded
from promptwire.text.phrases import Phrase, words
from promptwire.trace.catalog import Location
from promptwire.trace.matching.source import Source
from promptwire.trace.scene import Scene
from promptwire.trace.templating import is_template_comment
from promptwire.why.absence import explain_absence
from promptwire.why.inquiry import Inquiry
from promptwire.why.presence import Presence, find_hits
from promptwire.why.provenance import explain_presence
from promptwire.why.sightings import Surroundings
from promptwire.why.subject import Subject, readable, with_file

# Past this many, the gaps in a file are listed without a cause each.
_MOST_EXPLAINED = 24
# Lines that direct a loader, and were never meant to arrive.
_DIRECTIVE = re.compile(r"\W*@\S+\s*|\s*\{[%#].*[%#]\}\s*|\s*(?:```|~~~)\w*\s*")


class _Stretch(Struct):
    """Consecutive units of one source that share a fate."""

    units: list[Location]
    arrived: bool

    @property
    def lines(self) -> tuple[int, int]:
        source = self.units[0].source
        parts = list(source.parts(self.units[0].start, self.units[-1].end))
        own = [part for part in parts if not part[2].value] or parts
        return own[0][3], own[-1][4]

    @property
    def size(self) -> int:
        return self.units[-1].end - self.units[0].start


def _reads_as_sentence(text: str) -> bool:
    return len(text.split() if text.isascii() else words(text)) >= 4


def prompt_units(scene: Scene, source: Source, path: str) -> Iterator[Location]:
    """Of front matter only the description is for the model; of code, only literals that read as sentences."""
    entry = scene.entries.get(source.path)
    if source.kind in ("literal", "value") and entry is None and not _reads_as_sentence(source.passage.text):
        return
    is_joined, is_template = source.kind == "deployed", scene.harness is None and "{#" in source.passage.text
    for unit in source.units:
        location = Location(source, unit.start, unit.end)
        line = source.original(unit.lead, unit.end)
        if source.is_header:
            start, end = location.extent(scene.snapshot)
            listed = entry.description if entry else None
            if not (listed[0] < end and start < listed[1] if listed else line.startswith("description")):
                continue
        if (
            is_joined
            and source.path != path
            and all(part[2].path != path for part in source.parts(unit.start, unit.end))
        ):
            continue
        if is_template and is_template_comment(location):
            continue
        if not _DIRECTIVE.fullmatch(line) and sum(map(str.isalnum, location.text[:20])) >= 2:
            yield location


def _stretches(surroundings: Surroundings, path: str) -> list[_Stretch]:
    scene = surroundings.scene
    stretches = []
    for source in scene.sources.of(path):
        units = list(prompt_units(scene, source, path))
        if not units:
            continue
        arrival, entry = surroundings.arrival(source), scene.entries.get(source.path)
        losses = [loss for loss in entry.losses if not loss.whole] if entry else []
        wires = [scene.wire(block) for block in {block for block, _ in arrival.own}]
        held = [arrival.holds(unit) or _is_found_alone(wires, unit) for unit in units]
        # A heading that another file shares is no sign of this one.
        held = held if arrival.own or all(held) else [False] * len(held)
        fates = [
            (
                arrived,
                () if arrived or not losses else tuple(loss.touches(*unit.extent(scene.snapshot)) for loss in losses),
            )
            for unit, arrived in zip(units, held, strict=True)
        ]
        for (arrived, _), group in groupby(zip(fates, units, strict=True), key=lambda pair: pair[0]):
            stretches.append(_Stretch([unit for _, unit in group], arrived))
    return stretches


def _is_found_alone(wires: list[Folded], unit: Location) -> bool:
    """A line too short for the matcher to claim."""
    if unit.end - unit.start > 24:
        return False
    phrase = Phrase(unit.text)
    return any(phrase.find(wire, 1) for wire in wires)


def _subject(scene: Scene, stretch: _Stretch) -> Subject:
    telling = max(stretch.units[:8], key=lambda unit: min(unit.end - unit.start, 60))
    return Subject(scene, Phrase.of_line(telling.text), [telling], pinned=True)


def _ranges(lines: list[Lines]) -> str:
    shown = [f"{each.line}" if each.line == each.end_line else f"{each.line}-{each.end_line}" for each in lines]
    many = len(shown) > 1 or "-" in shown[0]
    return f"line{'s' if many else ''} {', '.join(shown[:12])}{', …' if len(shown) > 12 else ''}"


def _not_yet_written(scene: Scene, path: str) -> Verdict:
    reason = f"{scene.show(path)} did not exist when request {scene.record.id} was made"
    steps = (Step("source", reason, "lost"),)
    fix = "run the agent again"
    return Verdict(
        scene.record.id, "lost", Place(path, 1), "source", "not-written", "observed", None, (reason,), fix, (), steps
    )


def judge_file(scene: Scene, path: str, surroundings: Surroundings | None = None) -> Verdict:
    scene = with_file(scene, path)
    readable(scene, path)
    if scene.snapshot.file(path) is None:
        return _not_yet_written(scene, path)
    surroundings = surroundings if surroundings and surroundings.scene is scene else Surroundings(scene)
    stretches = _stretches(surroundings, path)
    if not stretches:
        raise PromptwireError(
            f"{scene.show(path)} held no prompt text at request {scene.record.id}", "name another file"
        )
    gaps = sorted((stretch for stretch in stretches if not stretch.arrived), key=lambda stretch: -stretch.size)
    reasons = {id(gap): explain_absence(Inquiry(_subject(scene, gap), surroundings)) for gap in gaps[:_MOST_EXPLAINED]}
    lines = []
    for stretch in stretches:
        reason = reasons.get(id(stretch))
        if stretch.arrived or reason is None:
            lines.append(
                Lines(*stretch.lines, "sent" if stretch.arrived else "unknown" if scene.request.gaps else "lost")
            )
        else:
            outcome: Literal["unknown", "lost"] = "unknown" if reason.verdict == "unknown" else "lost"
            lines.append(Lines(*stretch.lines, outcome, reason.cause, reason.steps[-1].detail, reason.fix))
    if gaps:
        verdict = reasons[id(gaps[0])]
        missing = f"Not sent: {_ranges([each for each in lines if each.verdict != 'sent'])}."
        is_partial = len(gaps) < len(stretches) and verdict.verdict != "unknown"
        evidence = (verdict.evidence[0], missing, *verdict.evidence[1:]) if is_partial else verdict.evidence
        verdict = replace(verdict, verdict="partial" if is_partial else verdict.verdict, evidence=evidence)
        if verdict.source and verdict.steps[0].state == "ok":
            first = Place(verdict.source.path, gaps[0].lines[0])
            later = tuple(step for step in verdict.steps[1:] if step.state != "ok" or step.place is None)
            verdict = replace(verdict, source=first, steps=(Step("source", scene.show(first), "ok", first), *later))
    else:
        verdict = _all_sent(surroundings, stretches)
    return _with_todays_edits(scene, path, replace(verdict, lines=tuple(lines)))


def _all_sent(surroundings: Surroundings, stretches: list[_Stretch]) -> Verdict:
    scene, last = surroundings.scene, stretches[-1]
    subject = _subject(scene, last)
    hits = find_hits(subject, surroundings)
    place = stretches[0].units[0].place
    if not hits:
        return Verdict(scene.record.id, "sent", place, basis="observed")
    verdict = explain_presence(Presence(subject, surroundings, hits))
    if verdict.source and place and verdict.source.path == place.path:
        whole = Step("source", f"{scene.show(place.path)}, all {plural(last.lines[1], 'line')}", "ok", place)
        return replace(verdict, source=place, steps=(whole, *verdict.steps[1:]))
    return verdict


def _with_todays_edits(scene: Scene, path: str, verdict: Verdict) -> Verdict:
    if not scene.changed_today(path):
        return verdict
    message = f"{scene.show(path)} has changed since this request; this is about the file as it was"
    others = tuple(warning for warning in verdict.warnings if warning.code != "outdated")
    return replace(verdict, warnings=(Caveat("outdated", message), *others))
