"""The conversation or process keeps an older version."""

from promptwire.model.causes import Basis
from promptwire.model.files import File
from promptwire.model.history import Record
from promptwire.sources.project import is_prose
from promptwire.text.fold import fold
from promptwire.text.phrases import Phrase
from promptwire.trace.catalog import literal_sources, prose_sources
from promptwire.why.causes import stripped, truncated, unrendered
from promptwire.why.missing_text import Finding, MissingText

_SAMPLED_UNITS = 40
_CHANCE = 8  # shorter text turns up in any conversation
_TELLING = 12  # a shorter line may have come without being traced


def _finding(missing: MissingText, basis: Basis, reason: str) -> Finding:
    harness = missing.scene.harness
    if harness is None:
        return Finding(
            "stale", basis, reason, f"restart the agent, or have it read {missing.file_name} for each request"
        )
    fix = f"start a new conversation: an edit to {missing.file_name} takes effect {harness.takes_effect}"
    return Finding("stale", basis, reason, fix)


def _is_blank(file: File | None) -> bool:
    return file is None or not file.text.strip()


def _sentences(missing: MissingText, file: File) -> list[str]:
    """Those of the part of the file (front matter, or body) that the missing text is in."""
    assert missing.runtime
    sources = prose_sources(file) if is_prose(file.path) else literal_sources(file)
    return [
        source.folded.text[unit.start : unit.end]
        for source in sources
        if source.is_header == missing.runtime.source.is_header
        for unit in source.units
        if unit.end - unit.start >= (_CHANCE // 2 if source.kind == "value" else _CHANCE)
    ]


def _sends_old_lines(missing: MissingText, old: File, new: File) -> bool:
    """Whether a sentence that only the older version had is in the request, and is no other source's."""
    current = fold(new.text)
    gone = [sentence for sentence in _sentences(missing, old) if sentence not in current][:_SAMPLED_UNITS]
    scene = missing.scene
    for index, block in enumerate(scene.request.blocks):
        for sentence in gone if block.role != "assistant" else ():
            if len(sentence) < _CHANCE and not block.instructs:
                continue
            for at, until in Phrase(sentence, whole=True).find(scene.trace.wire(index), 1):
                matching = scene.trace.matching(index, (at, until))
                if not any(match.at <= at and until <= match.until for match in matching.matches):
                    return True
    return False


def _lacks_only_the_edit(missing: MissingText, old: File) -> bool:
    """Whether the older lines beside the text came, and no line that is as new as it did."""
    runtime, arrival = missing.runtime, missing.arrival
    assert runtime
    assert arrival
    if truncated.visible_cut(missing) or stripped.examine(missing):
        return False
    source, before = runtime.source, fold(old.text)
    above = [unit for unit in source.units if unit.start < runtime.start][::-1][:_SAMPLED_UNITS]
    below = [unit for unit in source.units if unit.start >= runtime.end][:_SAMPLED_UNITS]
    for side in (above, below):
        for unit in side:
            is_old = source.folded.text[unit.start : unit.end] in before
            if is_old != (arrival.share(unit.start, unit.end) == 1) and unit.end - unit.start >= _TELLING:
                return False
            if is_old:
                break
    return True


def _is_frozen_since(missing: MissingText, record: Record, old: File | None) -> bool:
    """Whether the file's place in the request is as it was in a request from before the edit."""
    scene, this = missing.scene, missing.scene.record
    # An import does not say which process made a request.
    same_process = scene.harness is None and (record.imported if this.imported else record.run == this.run)
    earlier = missing.others.request(record)
    if earlier is None or missing.losses or not (record.conversation == this.conversation or same_process):
        return False
    if missing.arrival and missing.loaded:
        kept = {block.text for block in earlier.blocks}
        is_unchanged = all(scene.request.blocks[index].text in kept for index, _ in missing.arrival.own)
        if old is None or scene.harness:
            return is_unchanged
        return _lacks_only_the_edit(missing, old)
    entry = missing.entry
    is_due = entry is not None and (entry.loads == "always" or entry.description is not None)
    is_unlisted = missing.header is None or not missing.header.own
    return _is_blank(old) and is_due and is_unlisted


def from_history(missing: MissingText) -> Finding | None:
    """An earlier snapshot has another version of the file, and that is the one being sent."""
    scene, runtime = missing.scene, missing.runtime
    if runtime is None or (new := scene.snapshot.file(runtime.source.path)) is None:
        return None
    for record, snapshot in missing.others.earlier_snapshots():
        old = snapshot.file(new.path)
        if old and (old.data == new.data or missing.sent_form.is_in(old.text)):
            continue
        if (old and _sends_old_lines(missing, old, new)) or _is_frozen_since(missing, record, old):
            if _is_blank(old):
                reason = f"{scene.show(new.path)} was written after request {record.id} of this conversation"
                return _finding(missing, "inferred", reason)
            return _finding(missing, "observed", f"{scene.show(new.path)} was sent as it stood at request {record.id}")
    return None


def _from_git(missing: MissingText) -> Finding | None:
    """The process is older than any snapshot, and sends a wording that a commit has."""
    scene, runtime, twin = missing.scene, missing.runtime, missing.in_its_place
    setting = scene.snapshot.setting
    if not (setting.git and runtime and twin) or scene.today is None:
        return None
    from promptwire.sources.git import versions

    file, older = scene.snapshot.file(runtime.source.path), Phrase(fold(twin.text), whole=True)
    if file is None or older.is_in(file.text):
        return None
    for version in versions(file.path, setting.root):
        if older.is_in(version.text):
            return _finding(
                missing, "observed", f"{scene.show(file.path)} was sent as it stood at {version.commit[:8]}"
            )
    return None


def _was_there_from_the_start(missing: MissingText) -> bool:
    """Whether the conversation's first request is on record, and the text was in its file by then."""
    others, scene = missing.others, missing.scene
    first = others.before[-1] if others.before else scene.record
    request = others.request(first)
    if request is None or any(block.role == "assistant" for block in request.blocks):
        return False
    assert missing.runtime
    file = scene.history.snapshot(first.snapshot).file(missing.runtime.source.path)
    return first.snapshot == scene.record.snapshot or (file is not None and missing.sent_form.is_in(file.text))


def examine(missing: MissingText) -> Finding | None:
    if finding := missing.at_checkpoint("stale") or from_history(missing) or missing.told("stale"):
        return finding
    harness = missing.scene.harness
    if missing.losses or missing.last_sent:
        return None
    if harness is None or missing.entry is None:
        return None if harness else _from_git(missing)
    if _was_there_from_the_start(missing) or unrendered.examine(missing):
        return None
    if missing.in_its_place:
        return _finding(missing, "observed", "the conversation holds an older wording in its place")
    if harness.freezes and missing.loaded and not (missing.arrival and missing.arrival.is_cut):
        reason = f"the rest of the file was sent, and {harness.title} keeps the text that a conversation began with"
        return _finding(missing, "inferred", reason)
    return None
