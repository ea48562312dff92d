"""It was in no source when the request was made."""

from promptwire.text.display import excerpt
from promptwire.why.causes import unrendered
from promptwire.why.inquiry import Finding, Inquiry
from promptwire.why.likeness import nearest_written


def examine(inquiry: Inquiry) -> Finding | None:
    scene = inquiry.scene
    if inquiry.written or inquiry.cut or (inquiry.broken and inquiry.broken.entered):
        return None
    if inquiry.subject.today:
        reason = f"it was written after request {scene.record.id}"
        return Finding("not-written", "observed", reason, f"run the agent again, now that it is in {inquiry.file_name}")
    if older := inquiry.surroundings.older_file_with(inquiry.phrase):
        record, file = older
        reason = f"it was in {scene.show(file.path)} at request {record.id}, and has been taken out"
        return Finding("not-written", "observed", reason, f"put it back in {scene.show(file.path)}")
    if inquiry.subject.comment:
        return None
    # Text that some request held was written somewhere, if not in a file that can be read.
    if inquiry.last_sent or inquiry.sent_elsewhere or inquiry.next_sent or unrendered.examine(inquiry):
        return None
    snapshot = scene.snapshot
    unread = [scene.show(path) for path in snapshot.files if (kept := snapshot.file(path)) and kept.problem]
    if snapshot.omissions:
        return None
    evidence = [f"It could be in a file that was unreadable: {', '.join(unread[:5])}."] if unread else []
    fix = f"add it to {inquiry.standing_home or 'the prompt'}"
    nearest = nearest_written(scene.sources, inquiry.phrase.text)
    if nearest and (place := nearest.place):
        wording = excerpt(nearest.source.original(nearest.start, nearest.end), 160)
        evidence.insert(0, f'Nearest text: "{wording}"\nat {scene.show(place)}')
        fix = f"change {scene.show(place)}, or ask again with its wording"
    return Finding("not-written", "inferred" if unread else "observed", "it is in no source", fix, tuple(evidence))
