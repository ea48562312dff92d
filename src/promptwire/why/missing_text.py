"""What is known about some text that a request lacks. Each cause reads this, and nothing else."""

import os
from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from promptwire.harnesses.base import Entry, sure_home
from promptwire.model.causes import Basis, Cause, Loss
from promptwire.model.history import Record
from promptwire.model.passage import Place
from promptwire.model.receipt import Checkpoint, Cut
from promptwire.model.request import Block
from promptwire.text.fold import Folded, fold
from promptwire.text.phrases import Phrase
from promptwire.trace.arrival import Arrival
from promptwire.trace.matching.source import Location
from promptwire.trace.substitutes import Substitute, in_its_place, substitutes
from promptwire.trace.templating import untaken_branch
from promptwire.why.checkpoints import Break, inspect, older_wordings
from promptwire.why.handoffs import hand_off
from promptwire.why.other_requests import OtherRequests, Sighting, Sought
from promptwire.why.subject import Subject

# A harness's rule is disproved if this share of what it should cut arrived, out of at least so many characters.
DISPROVING_SHARE, DISPROVING_LENGTH = 0.7, 400
# Less fixed text than this does not tell one template from another.
_LEAST_FIXED = 12
_MOST_SIGHTINGS = 50
_COMPARED_UNITS = 200


class Finding(Struct, frozen=True):
    cause: Cause
    basis: Basis
    reason: str
    fix: str
    evidence: tuple[str, ...] = ()
    checkpoint: str | None = None


class MissingText:
    def __init__(self, subject: Subject, others: OtherRequests) -> None:
        self.subject = subject
        self.scene = subject.scene
        self.phrase = subject.phrase
        self.others = others
        self.written: Location | None = self._likeliest(subject.locations)

    def _likeliest(self, locations: list[Location]) -> Location | None:
        """A doc or a test may quote the words. Their source is where the program's own sentence stands."""
        if not locations or self.subject.pinned or self.scene.harness:
            return locations[0] if locations else None
        handled = [self.cut.text] if self.cut else []
        if len(locations) > 1:
            handled += [point.text for point in self.checkpoints]
            if sighting := self.others.anywhere(Sought(self.phrase), self.scene.trace):
                handled.append(sighting.request.blocks[sighting.block].text)
        folded = [fold(text) for text in handled if self.phrase.may_be_in(text)]
        held = [location for location in locations if any(location.sentence in text for text in folded)]
        if self.cut and self.cut.path:
            held = [location for location in locations if location.source.path == self.cut.path] or held
            return held[0] if held else None

        def weight(location: Location) -> tuple[bool, int, int]:
            source = location.source
            lines = (source.folded.text[unit.start : unit.end] for unit in source.units[:_COMPARED_UNITS])
            company = sum(1 if any(line in text for text in folded) else -1 for line in lines) if held else 0
            return not source.is_aside, len(location.sentence) if held else 0, company

        return max(held or locations, key=weight)

    @cached_property
    def place(self) -> Place | None:
        """Where to edit."""
        if self.written:
            return self.written.place
        if self.cut and self.cut.path:
            return Place(self.cut.path, self.cut.line)
        return self.subject.today or self.subject.comment

    @property
    def where(self) -> str:
        return self.scene.show(self.place) if self.place else "the text"

    @property
    def it(self) -> str:
        return f"the text at {self.where}" if self.place else "the text"

    @property
    def file_name(self) -> str:
        return self.scene.show(self.place.path) if self.place else "its file"

    @property
    def standing_home(self) -> str | None:
        """Where to write what must hold on every turn: the harness's file, or the source that is deployed to it."""
        scene = self.scene
        if scene.harness is None:
            return None
        home = sure_home(scene.harness.standing_file(scene.snapshot), scene.entries, scene.snapshot.setting.root)
        targets = scene.plan.targets if scene.plan else ()
        source = next((target.sources[0] for target in targets if target.path == home and not target.orphan), None)
        step = "your deploy step" if scene.plan and scene.plan.recognised else "`promptwire deploy`"
        return f"{scene.show(source)} and run {step}" if source else scene.show(home)

    @cached_property
    def runtime(self) -> Location | None:
        """The text in the file that the agent reads: for a deploy source, in the deployed copy."""
        written = self.written
        return self.scene.sources.in_copy(written) if written and written.source.kind == "deployed" else written

    @cached_property
    def entry(self) -> Entry | None:
        return self.scene.entries.get(self.runtime.source.path) if self.runtime else None

    @cached_property
    def extent(self) -> tuple[int, int]:
        """The text's code points in the runtime file."""
        return self.runtime.extent(self.scene.snapshot) if self.runtime else (0, 0)

    @cached_property
    def arrival(self) -> Arrival | None:
        return self.scene.trace.arrival(self.runtime.source) if self.runtime else None

    @property
    def loaded(self) -> bool:
        return self.arrival is not None and self.arrival.loaded

    @cached_property
    def header(self) -> Arrival | None:
        """The arrival of the front matter of the file that the text is in."""
        siblings = self.siblings
        return siblings[0] if siblings and siblings[0].source.is_header else None

    @cached_property
    def siblings(self) -> list[Arrival]:
        """The arrival of each part of the file: its front matter and its body."""
        if self.runtime is None or self.runtime.source.kind not in ("prose", "deployed"):
            return []
        source, catalog = self.runtime.source, self.scene.sources
        parts = catalog.rendered(source.path) if source.kind == "deployed" else catalog.own(source.path)
        return [self.scene.trace.arrival(part) for part in parts]

    @property
    def in_description(self) -> bool:
        listed = self.entry.description if self.entry else None
        return listed is not None and listed[0] < self.extent[1] and self.extent[0] < listed[1]

    @cached_property
    def losses(self) -> list[Loss]:
        """The harness's account of this text, less what the request disproves."""
        losses = (loss for loss in self.entry.losses if loss.cause != "unknown") if self.entry else ()
        return [loss for loss in losses if loss.touches(*self.extent) and self._stands(loss)]

    @property
    def _is_listed(self) -> bool:
        blocks, listed = self.scene.request.blocks, self.entry.description if self.entry else None
        own = self.header.own if self.header and listed else ()
        return any(blocks[index].instructs and match.end - match.start > 16 for index, match in own)

    def _stands(self, loss: Loss) -> bool:
        assert self.runtime and self.arrival
        if loss.whole and loss.cause in ("not-discovered", "malformed", "disabled") and self._is_listed:
            return False
        if loss.observed or loss.whole:
            return loss.observed or not self.loaded
        source = self.runtime.source
        if source.kind not in ("prose", "deployed"):
            return True
        if loss.cause == "truncated" and not self.arrival.own and not self.in_description:
            return False
        start = source.folded.offset(max(loss.start - source.base, 0))
        end = len(source.folded.text) if loss.end is None else source.folded.offset(max(loss.end - source.base, 0))
        return not self.loaded or self.arrival.share(start, end) < DISPROVING_SHARE or end - start < DISPROVING_LENGTH

    def told(self, cause: Cause, observed: bool = False) -> Finding | None:
        """This cause, if the library's receipt or the harness's description gives it."""
        if self.cut and self.cut.cause == cause:
            return Finding(cause, "observed", self.cut.reason, self.cut.fix or f"see {self.where}")
        loss = next((loss for loss in self.losses if loss.cause == cause), None)
        if loss is None:
            return None
        at = (f"See {self.scene.show(loss.at)}.",) if loss.at and self.scene.show(loss.at) not in loss.reason else ()
        basis: Basis = "observed" if loss.observed or observed else "inferred"
        return Finding(cause, basis, loss.reason, loss.fix, at if loss.at != self.place else (), loss.checkpoint)

    @cached_property
    def cut(self) -> Cut | None:
        for cut in (cut for receipt in self.scene.receipts for cut in receipt.losses):
            if self.phrase.may_be_in(cut.text) and (spans := self.phrase.find(folded := Folded(cut.text), 1)):
                line = cut.line + cut.text.count("\n", 0, folded.start(spans[0][0]))
                return Cut(cut.cause, cut.text, cut.reason, cut.path, line, cut.owner, cut.fix)
        return None

    @cached_property
    def checkpoints(self) -> Sequence[Checkpoint]:
        record = self.scene.record
        return [point for point in self.scene.history.checkpoints(record.run) if point.time <= record.time]

    @cached_property
    def broken(self) -> Break | None:
        """The stage of the user's own pipeline that lost it."""
        if not self.checkpoints:
            return None
        older: list[str] = []
        if self.place and (file := self.scene.snapshot.file(self.place.path)):
            earlier = (snapshot.file(file.path) for _, snapshot in self.others.earlier_snapshots())
            older = older_wordings(file.text, self.place.line, [old.text for old in earlier if old])
        return inspect(self.checkpoints, self.phrase.text, older, self.scene.request)

    def at_checkpoint(self, cause: Cause) -> Finding | None:
        broken = self.broken
        if broken is None or broken.cause != cause or not broken.entered:
            return None
        return Finding(cause, "observed", ", and ".join(broken.evidence), broken.fix, (), broken.checkpoint)

    @cached_property
    def branch(self) -> tuple[str, int] | None:
        """The template's branch that the text is in, if that was not taken."""
        if self.scene.harness or self.runtime is None or self.arrival is None or self.arrival.is_cut:
            return None
        return untaken_branch(self.runtime, self.arrival)

    @cached_property
    def load_result(self) -> Block | None:
        """What came back when the model last asked for this skill, by name or by path."""
        path = self.runtime.source.path if self.runtime else ""
        if os.path.basename(path) != "SKILL.md" or self.in_description:
            return None
        name = (self.entry and self.entry.name) or os.path.basename(os.path.dirname(path))
        blocks = self.scene.request.blocks
        calls = {
            block.call_id
            for block in blocks
            if block.kind == "tool-call"
            and (path in block.text or ("skill" in block.name.lower() and f'"{name}"' in block.text))
        }
        return next((block for block in reversed(blocks) if block.role == "tool" and block.call_id in calls), None)

    @cached_property
    def sent_form(self) -> Phrase:
        """What to look for in other requests: of a template, its longest fixed part."""
        if self.written is None:
            return self.phrase
        start, end = self.written.source.longest_fixed(self.written.start, self.written.end)
        fixed = self.written.source.folded.text[start:end].strip()
        if len(fixed) < _LEAST_FIXED or fixed == self.phrase.text:
            return self.phrase
        return Phrase(fixed, whole=self.phrase.whole and start == self.written.start)

    @cached_property
    def _sought(self) -> Sought:
        line = self.written if self.subject.is_line else None
        if line is None:
            return Sought(self.sent_form, None, self.written is not None)
        return Sought(Phrase(line.source.folded.text[slice(*line.source.longest_fixed(line.start, line.end))]), line)

    @cached_property
    def removed_by_server(self) -> Finding | None:
        """The request has it, in a part that the provider or a gateway does not pass on."""
        blocks = self.scene.request.blocks
        for block, loss in [(each, loss) for each in blocks for loss in each.losses]:
            part = replace(block, text=block.text[loss.start : loss.end], losses=())
            if self._sought.is_in(self.scene.trace.of(replace(self.scene.request, blocks=(part,))), 0):
                basis: Basis = "observed" if loss.observed else "inferred"
                return Finding(loss.cause, basis, loss.reason, loss.fix, (), loss.checkpoint)
        return None

    @cached_property
    def last_sent(self) -> tuple[Sighting, Record] | None:
        """The last earlier request of this conversation that held it, and the first that did not."""
        return self.others.last_before(self._sought, self.scene.trace)

    @cached_property
    def _next(self) -> tuple[Sighting, Record] | None:
        return self.others.first_after(self._sought, self.scene.trace)

    @property
    def next_sent(self) -> Sighting | None:
        return self._next[0] if self._next else None

    @cached_property
    def across_hand_off(self) -> tuple[Sighting, str] | None:
        """The text in the prompt of the agent before or after this one, and the tool that lies between the two."""
        found = None if self.scene.harness else self.last_sent or self._next
        if found is None:
            return None
        sighting, lacking = found[0], self.others.request(found[1])
        if lacking is None or not sighting.request.blocks[sighting.block].instructs:
            return None
        tool = hand_off(sighting.request, lacking) if self.last_sent else hand_off(lacking, sighting.request)
        return (sighting, tool) if tool else None

    @cached_property
    def sent_elsewhere(self) -> list[Sighting]:
        return list(islice(self.others.elsewhere(self._sought, self.scene.trace), _MOST_SIGHTINGS))

    @cached_property
    def _substitutes(self) -> list[Substitute]:
        known = self.runtime or self.written
        return substitutes(self.scene.trace, known.sentence if known else self.phrase.text, self.runtime)

    @property
    def substitute(self) -> Substitute | None:
        return self.in_its_place or next(iter(self._substitutes), None)

    @cached_property
    def in_its_place(self) -> Substitute | None:
        return in_its_place(self.scene.trace, self.runtime, self._substitutes) if self.runtime else None
