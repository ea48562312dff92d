"""Repeats a loss, tries the proposed fix, and then searches for a change that brings the text."""

import os
from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from promptwire.check.proof.changes import Changes, split
from promptwire.check.proof.lab import Change, Lab, Outcome
from promptwire.check.proof.patch import patch_of
from promptwire.check.proof.proposals import proposal
from promptwire.model.causes import STAGE_OF
from promptwire.model.verdict import Proof, Step, Tried, Verdict
from promptwire.sources.project import is_prose
from promptwire.text.display import excerpt, plural
from promptwire.text.fold import fold
from promptwire.why.question import Question

# Each costs a run, of twelve.
MOST_RIVALS, MOST_FLAGS = 2, 2


def _changes(lab: Lab, question: Question, verdict: Verdict) -> Changes:
    """They are made to the file that the agent reads, which for a deploy source is its copy."""
    place = next((step.place for step in verdict.steps if step.stage == "deploy" and step.place), verdict.source)
    file = lab.disk.file(place.path) if place else None
    if place is None or file is None:
        return Changes(lab, None, range(0), question if isinstance(question, str) else "")
    forms = (lab.scene.sources_today or lab.scene.sources).at_line(place)
    said = forms[0].source.original(forms[0].start, forms[0].end) if forms else ""
    start = end = place.line - 1
    if isinstance(question, str) and fold(question) not in fold(said):
        said, lines = question, split(file.text)
        spans = (stop for stop in range(start, len(lines)) if fold(said) in fold("".join(lines[start : stop + 1])))
        end = next(spans, start)
    return Changes(lab, file if is_prose(file.path) else None, range(start, end + 1), said)


class _Search:
    def __init__(self, lab: Lab, changes: Changes, before: Outcome) -> None:
        self.lab, self.changes, self.before = lab, changes, before
        self.path = changes.file.path if changes.file else ""
        arrived = Counter(place.path for place in before.lines if is_prose(place.path) and place.path != self.path)
        near = os.path.dirname(self.path)
        # Nearest first, and of those the largest. A skill's description is no place for a rule.
        self.neighbours = sorted(
            (path for path in arrived if lab.disk.file(path) and not path.endswith("SKILL.md")),
            key=lambda path: (os.path.dirname(path) != near, -arrived[path]),
        )

    def working(self, *changes: Change | None) -> Change | None:
        """The first of these that brings the text."""
        tried = {outcome.change.label: outcome for outcome in self.lab.outcomes}
        fresh = self.lab.attempt(self.changes.said, *(each for each in changes if each and each.label not in tried))
        tried |= {outcome.change.label: outcome for outcome in fresh}
        return next((each for each in changes if each and each.label in tried and tried[each.label].arrived), None)

    def cause(self) -> Change | None:
        flags = list(self.changes.without_flags())[-MOST_FLAGS:]
        if self.changes.file is None:
            return self.working(*flags)
        if any(place.path == self.path for place in self.before.lines):
            return self._of_a_part()
        return self._rival() or self._content() or self._name() or self.working(*flags) or self._elsewhere()

    def _of_a_part(self) -> Change | None:
        changes = self.changes
        found = self.working(changes.to_plain_text()) or self.working(
            changes.shortened(self.neighbours), changes.to_top()
        )
        if found is None or found.cause != "truncated":
            return found
        sent = {place.line - 1 for place in self.before.lines if place.path == self.path}
        kept = [
            line for index, line in enumerate(changes.all) if index in sent or (index < max(sent) and not line.strip())
        ]
        size = f"{plural(len(kept), 'line')}, or {sum(map(len, kept)):,} characters"
        return replace(found, finding=f"the agent takes only {size} of {changes.show(self.path)}")

    def _rival(self) -> Change | None:
        rival = self.working(*map(self.changes.without, self.neighbours[:MOST_RIVALS]))
        # Removing a file also frees its share of a budget. Only a rival for the slot harms when it is short.
        return rival and (self.working(self.changes.shortened(list(rival.files))) or rival)

    def _content(self) -> Change | None:
        changes = self.changes
        if found := self.working(*changes.cleaned()):
            return found
        suspects = [index for index, line in enumerate(changes.all) if line.strip() and index not in changes.lines]
        if not (suspects and (alone := self.working(changes.keeping((), "keep only this text in {}")))):
            return None
        found = replace(alone, finding="something else in the file gets all of it refused")
        while len(suspects) > 1 and self.lab.runs_left > 1:
            halves = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
            first = self.working(self._without(halves[0]))
            suspects = halves[0] if first else halves[1]
        if last := self.working(self._without(suspects)):
            words = excerpt(changes.all[suspects[0]].strip(), 80)
            what = (
                f'line {suspects[0] + 1}, "{words}",' if len(suspects) == 1 else f"something in {self._named(suspects)}"
            )
            return replace(last, finding=f"{what} gets the whole file refused")
        return found

    def _named(self, lines: list[int]) -> str:
        return f"line {lines[0] + 1}" if len(lines) == 1 else f"lines {lines[0] + 1}-{lines[-1] + 1}"

    def _without(self, lines: list[int]) -> Change | None:
        kept = set(range(len(self.changes.all))) - set(lines)
        return self.changes.keeping(kept, f"take {self._named(lines)} out of {{}}")

    def _name(self) -> Change | None:
        """One run tries every name, each file with a line of its own."""
        folders = (os.path.dirname(self.path), self.lab.disk.setting.cwd, *map(os.path.dirname, self.neighbours[:1]))
        paths = self.changes.other_names(folders)
        files: dict[str, bytes | None] = {
            path: f"This is trial file number {number} of the search.\n".encode() for number, path in enumerate(paths)
        }
        outcomes = self.lab.attempt(self.changes.said, Change("", None, files)) if files else []
        read = [path for path in paths if any(place.path == path for each in outcomes for place in each.lines)]
        return self.working(self.changes.renamed(read[0])) if read else None

    def _elsewhere(self) -> Change | None:
        """Once a rival, its content and the flags are ruled out, only its place is left."""
        finding = f"the agent does not read {self.changes.show(self.path)}, and the same text arrives from another file"
        return self.working(
            *(self.changes.to_file(path, "not-discovered", True, finding) for path in self.neighbours[:1])
        )

    def is_harmless(self, outcome: Outcome) -> bool:
        """Whether it brought the text, and every line that came before. Deleting the user's text is never that."""
        if not outcome.arrived or not {*self.before.lines.values()} <= {*outcome.lines.values()}:
            return False
        return not (outcome.change.cause == "blocked" and outcome.change.label.startswith("keep only"))

    def repair(self, found: Change | None) -> Outcome | None:
        def harmless() -> Outcome | None:
            outcomes = sorted(self.lab.outcomes, key=lambda each: found is None or each.change.label != found.label)
            return next(filter(self.is_harmless, outcomes), None)

        changes = self.changes
        rivals = list(found.files) if found and found.cause == "shadowed" else []
        harness = self.lab.scene.harness
        homes = dict.fromkeys(
            [*self.neighbours[:MOST_RIVALS], *([harness.standing_file(self.lab.disk)] if harness else [])]
        )
        further: Iterable[Change | None] = (
            *(changes.to_file(path, None, whole=True) for path in rivals),
            *(changes.to_file(path, None) for path in homes if changes.file),
        )
        for change in further:
            if harmless():
                break
            self.working(change)
        return harmless()


def _unproven(verdict: Verdict, proof: Proof, note: str) -> Verdict:
    return replace(verdict, evidence=(*verdict.evidence, note), proof=proof)


def _with_cause(verdict: Verdict, found: Change | None, is_contradicted: bool) -> Verdict:
    withdrawn = [f"The earlier answer, {verdict.cause}, is withdrawn: its fix did not work."] * is_contradicted
    if found is None or found.cause is None:
        if not is_contradicted:
            return verdict
        steps = (*verdict.steps[:1], Step("sent", "it is absent, and no experiment showed why", "unknown"))
        return replace(verdict, cause="unknown", stage=None, basis=None, evidence=(*withdrawn,), fix=None, steps=steps)
    if found.cause == verdict.cause:
        return replace(verdict, basis="proven")
    stage = STAGE_OF[found.cause]
    steps = (*verdict.steps[:1], Step(stage or "sent", found.finding, "lost"))
    evidence = (
        found.finding[0].upper() + found.finding[1:] if found.finding[:4] in ("it i", "the ", "its ") else found.finding
    ) + "."
    return replace(
        verdict, cause=found.cause, stage=stage, basis="proven", evidence=(evidence, *withdrawn), steps=steps, lines=()
    )


def prove(lab: Lab, question: Question, verdict: Verdict) -> Verdict:
    changes = _changes(lab, question, verdict)
    if not changes.said:
        return _unproven(verdict, Proof(False), "Nothing was run: ask about a line that is in its file now.")
    proposed = proposal(changes, verdict)
    before, *first = lab.attempt(changes.said, Change("change nothing", None), proposed)
    if before.failure:
        return _unproven(verdict, Proof(False), f"Not proven. In the copy, {before.failure}.")
    if before.arrived:
        note = (
            "Run again with today's files, it arrives: the loss depends on the conversation, an older file or chance."
        )
        return _unproven(verdict, Proof(False, (Tried("change nothing", True),)), note)
    search = _Search(lab, changes, before)
    found = proposed if first and first[0].arrived else search.cause()
    repair = search.repair(found)
    has_failed = bool(first) and not (first[0].arrived or first[0].failure)
    proven = _with_cause(verdict, found, has_failed and (found is None or found.cause != verdict.cause))
    tried = tuple(Tried(each.change.label or "try other names", each.arrived) for each in lab.outcomes[1:])
    proof = Proof(True, tried, patch_of(repair.change, lab.disk) if repair else None)
    if repair:
        is_outside = proof.patch and " a/../" in proof.patch
        way = f"; `git apply{' --unsafe-paths' if is_outside else ''}` takes the patch" if proof.patch else ""
        return replace(proven, fix=repair.change.label + way, proof=proof)
    if found:
        note = "Each change that brought it lost another line, so there is no patch."
        return _unproven(replace(proven, fix=f"shorten {changes.show(search.path)}, or {found.label}"), proof, note)
    return _unproven(
        proven, proof, f"The loss repeats, and no change brought it in {plural(len(lab.outcomes), 'run')}."
    )
