"""This harness never looks at that name or place."""

import os

from msgspec.structs import replace

from promptwire.model.files import File
from promptwire.why.inquiry import Finding, Inquiry


def _lines(file: File | None) -> set[str]:
    return {line.strip() for line in file.text.split("\n") if len(line.strip()) > 8} if file else set()


def _runtime_copy(inquiry: Inquiry) -> str | None:
    """A file of the same name and much the same text, in a place that the harness does read."""
    scene, path = inquiry.scene, inquiry.runtime.source.path if inquiry.runtime else ""
    own, name = _lines(scene.snapshot.file(path)), os.sep + os.path.basename(path)
    for other, entry in scene.entries.items():
        if other.endswith(name) and other != path and not any(loss.whole for loss in entry.losses):
            theirs = _lines(scene.snapshot.file(other))
            if 2 * len(own & theirs) >= min(len(own), len(theirs)) > 0:
                return other
    return None


def _for_any_other_file(inquiry: Inquiry) -> Finding | None:
    scene, runtime = inquiry.scene, inquiry.runtime
    if scene.harness is None or runtime is None or inquiry.entry or inquiry.loaded or inquiry.last_sent:
        return None
    path = runtime.source.path
    if inquiry.sent_elsewhere or inquiry.next_sent or path in scene.sources.deploys:
        return None
    fix = f"move the text from {inquiry.file_name} to {inquiry.standing_home}"
    return Finding("not-discovered", "inferred", f"{scene.harness.title} does not read {scene.show(path)}", fix)


def examine(inquiry: Inquiry) -> Finding | None:
    finding = inquiry.told("not-discovered") or _for_any_other_file(inquiry)
    if finding is None or (copy := _runtime_copy(inquiry)) is None:
        return finding
    evidence = f"{inquiry.scene.show(copy)} looks like another version of it, and that is the one that is read."
    fix = (
        f"copy {inquiry.file_name} over it, and give it a deploy rule so that it stays current (see `promptwire init`)"
    )
    return replace(finding, evidence=(*finding.evidence, evidence), fix=fix)
