"""It was in none of the sources that were searched."""

import os

from promptwire.model.passage import Place
from promptwire.text.display import excerpt, plural
from promptwire.text.fold import Folded
from promptwire.text.likeness import SAME_SENTENCE, keywords, twins
from promptwire.trace.catalog import Catalog
from promptwire.trace.matching.source import Location
from promptwire.why.causes import unrendered
from promptwire.why.missing_text import Finding, MissingText

_LIKELY_SOURCES = 12


def _nearest_written(catalog: Catalog, text: str) -> Location | None:
    wanted = keywords(text)
    likely = catalog.mentioning(wanted, (len(wanted) + 1) // 2, _LIKELY_SOURCES) if wanted else []
    found = [
        (twin, source) for source in likely for twin in twins(text, source.folded) if twin.likeness >= SAME_SENTENCE
    ]
    if not found:
        return None
    twin, source = max(found, key=lambda pair: pair[0].likeness)
    return Location(source, twin.start, twin.end)


def _in_env_file(missing: MissingText) -> Place | None:
    """Such a file is never stored, so it is read as it is today."""
    today, harness = missing.scene.today, missing.scene.harness
    if today is None:
        return None
    for folder in (today.setting.cwd, today.setting.root, *([harness.home(today)] if harness else [])):
        if file := today.file(os.path.join(folder, ".env")):
            for start, _ in missing.phrase.find(folded := Folded(file.text), 1):
                return Place(file.path, file.line_at(folded.start(start)))
    return None


def unsearched(missing: MissingText) -> list[str]:
    """Places that could hold the text, and were not looked in."""
    scene, snapshot = missing.scene, missing.scene.snapshot
    unread = [f"{scene.show(path)} ({file.problem})" for path, file in snapshot.files.items() if file.problem]
    return [*snapshot.omissions, *unread]


def searched(missing: MissingText) -> str:
    scene = missing.scene
    theirs = f", and {scene.harness.title}'s own" if scene.harness else ""
    files = plural(len(scene.snapshot.files), "file")
    root = scene.show(scene.snapshot.setting.root)
    return f"Searched {files}: the prose, data and string literals under {root}{theirs}."


def examine(missing: MissingText) -> Finding | None:
    scene = missing.scene
    if missing.written or missing.cut or (missing.broken and missing.broken.entered):
        return None
    if today := missing.subject.today:
        if today.path in scene.snapshot.changed:
            return None
        reason = f"it was written after request {scene.record.id}"
        return Finding("not-written", "observed", reason, f"run the agent again, now that it is in {missing.file_name}")
    if older := missing.others.older_file_with(missing.phrase, scene.snapshot):
        record, file = older
        reason = f"it was in {scene.show(file.path)} at request {record.id}, and has been taken out"
        return Finding("not-written", "observed", reason, f"put it back in {scene.show(file.path)}")
    # Text that some request held was written somewhere, if not in a file that can be read.
    was_sent = missing.last_sent or missing.sent_elsewhere or missing.next_sent
    if missing.subject.comment or was_sent or unrendered.examine(missing) or scene.snapshot.omissions:
        return None
    if any(scene.snapshot.files[path].problem for path in scene.entries if path in scene.snapshot.files):
        return None
    if place := _in_env_file(missing):
        reason = f"it is in a variable at {scene.show(place)}, and nothing shows that the program reads that one"
        return Finding("unknown", "observed", reason, f"move it to {missing.standing_home or 'the prompt'}")
    evidence = [searched(missing)]
    if unread := unsearched(missing):
        evidence.append(f"Not searched: {', '.join(unread[:5])}.")
    fix = f"add it to {missing.standing_home or 'the prompt'}"
    if (nearest := _nearest_written(scene.sources, missing.phrase.text)) and (place := nearest.place):
        wording = excerpt(nearest.source.original(nearest.start, nearest.end), 160)
        evidence.insert(0, f'Nearest text: "{wording}"\nat {scene.show(place)}')
        fix = f"change {scene.show(place)}, or ask again with its wording"
    return Finding("not-written", "inferred", "it is in no source that was searched", fix, tuple(evidence))
