"""The verdict on a file, or on some of its lines: which arrived, and why the others did not."""

from itertools import groupby
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from promptwire.model.errors import PromptwireError
from promptwire.model.passage import Place
from promptwire.model.verdict import Caveat, Lines, Step, Verdict
from promptwire.text.display import plural
from promptwire.text.phrases import Phrase
from promptwire.trace.fates import prompt_lines
from promptwire.trace.matching.source import Location
from promptwire.trace.scene import Scene
from promptwire.trace.trace import Trace
from promptwire.why.missing_text import MissingText
from promptwire.why.not_sent import explain_not_sent
from promptwire.why.other_requests import OtherRequests
from promptwire.why.sent import explain_sent
from promptwire.why.sent_text import SentText, find_hits
from promptwire.why.subject import Subject, readable, with_file

# Past this many, the gaps in a file are listed without a cause each.
MOST_EXPLAINED = 24
# A gap is explained by one of its first lines: the longest, up to a length that tells it from any other.
_FIRST_LINES, _TELLING_LENGTH = 8, 60


class _Line(Struct, frozen=True):
    number: int
    forms: list[Location]


class _Stretch(Struct):
    """Consecutive lines of one source that share a fate."""

    lines: list[_Line]
    arrived: bool

    @property
    def numbers(self) -> tuple[int, int]:
        return self.lines[0].number, self.lines[-1].number

    @property
    def size(self) -> int:
        return sum(line.forms[0].end - line.forms[0].start for line in self.lines)

    def subject(self, scene: Scene) -> Subject:
        telling = max(self.lines[:_FIRST_LINES], key=lambda line: min(len(line.forms[0].text), _TELLING_LENGTH))
        return Subject(scene, Phrase.of_line(telling.forms[0].text), telling.forms, pinned=True, is_line=True)


def _stretches(scene: Scene, places: list[Place]) -> list[_Stretch]:
    def state(line: _Line) -> tuple[bool, object, tuple[bool, ...]]:
        first = line.forms[0]
        if scene.trace.whole(line.forms):
            return True, first.source, ()
        entry = scene.entries.get(first.source.path)
        losses = [loss for loss in entry.losses if not loss.whole] if entry else []
        return False, first.source, tuple(loss.touches(*first.extent(scene.snapshot)) for loss in losses)

    lines = [_Line(place.line, scene.trace.locations(place)) for place in places]
    return [_Stretch(list(group), arrived) for (arrived, _, _), group in groupby(lines, state)]


def _has_own_text(trace: Trace, stretches: list[_Stretch]) -> bool:
    """A line that another file supplied is no sign of this one."""
    sources = {form.source for each in stretches if each.arrived for line in each.lines for form in line.forms}
    return any(trace.arrival(source).own for source in sources)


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


def _lines(stretch: _Stretch, reason: Verdict | None, is_incomplete: bool) -> Lines:
    if stretch.arrived or reason is None:
        return Lines(*stretch.numbers, "sent" if stretch.arrived else "unknown" if is_incomplete else "lost")
    outcome: Literal["unknown", "lost"] = "unknown" if reason.verdict == "unknown" else "lost"
    return Lines(*stretch.numbers, outcome, reason.cause, reason.steps[-1].detail, reason.fix)


def judge_file(scene: Scene, path: str, others: OtherRequests | None = None, within: range | None = None) -> Verdict:
    scene = with_file(scene, path)
    readable(scene, path)
    if scene.sources.file(path) is None:
        return _not_yet_written(scene, path)
    others = others or OtherRequests(scene.history, scene.record)
    places = [place for place in prompt_lines(scene.sources, path) if within is None or place.line in within]
    if not (stretches := _stretches(scene, places)):
        where = f" in lines {within.start}-{within.stop - 1}" if within else ""
        problem = f"{scene.show(path)} held no prompt text{where} at request {scene.record.id}"
        if path in scene.snapshot.changed:
            problem = f"{scene.show(path)} has changed since request {scene.record.id}, which held none of its text"
        raise PromptwireError(problem, "name another file, or run the agent again")
    gaps = sorted((stretch for stretch in stretches if not stretch.arrived), key=lambda stretch: -stretch.size)
    reasons = {id(gap): explain_not_sent(MissingText(gap.subject(scene), others)) for gap in gaps[:MOST_EXPLAINED]}
    lines = [_lines(stretch, reasons.get(id(stretch)), bool(scene.request.gaps)) for stretch in stretches]
    if not gaps:
        return _with_todays_edits(scene, path, replace(_all_sent(scene, others, stretches, within), lines=tuple(lines)))
    verdict = reasons[id(gaps[0])]
    if verdict.verdict != "unknown" and _has_own_text(scene.trace, stretches):
        missing = f"Not sent: {_ranges([each for each in lines if each.verdict != 'sent'])}."
        verdict = replace(verdict, verdict="partial", evidence=(verdict.evidence[0], missing, *verdict.evidence[1:]))
    if verdict.source and verdict.steps[0].state == "ok":
        first = Place(path, gaps[0].numbers[0]) if verdict.source.path == path else verdict.source
        later = tuple(step for step in verdict.steps[1:] if step.state != "ok" or step.place is None)
        verdict = replace(verdict, source=first, steps=(Step("source", scene.show(first), "ok", first), *later))
    return _with_todays_edits(scene, path, replace(verdict, lines=tuple(lines)))


def _all_sent(scene: Scene, others: OtherRequests, stretches: list[_Stretch], within: range | None) -> Verdict:
    subject = stretches[-1].subject(scene)
    verdict = explain_sent(SentText(subject, others, find_hits(subject)))
    place, last = stretches[0].lines[0].forms[0].place, stretches[-1].numbers[1]
    if verdict.source and place and verdict.source.path == place.path:
        extent = f"lines {place.line}-{last}" if within else f"all {plural(last, 'line')}"
        whole = Step("source", f"{scene.show(place.path)}, {extent}", "ok", place)
        return replace(verdict, source=place, steps=(whole, *verdict.steps[1:]))
    return verdict


def _with_todays_edits(scene: Scene, path: str, verdict: Verdict) -> Verdict:
    if not scene.changed_today(path):
        return verdict
    message = f"{scene.show(path)} has changed since this request; this is about the file as it was"
    others = tuple(warning for warning in verdict.warnings if warning.code != "outdated")
    return replace(verdict, warnings=(Caveat("outdated", message), *others))
