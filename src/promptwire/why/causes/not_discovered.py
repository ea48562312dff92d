"""A rule of this harness passes over that name or place."""

import os

from msgspec.structs import replace

from promptwire.model.files import File
from promptwire.why.missing_text import Finding, MissingText

# A shorter line, such as a heading or a fence, is in unrelated files too.
_TELLING_LINE = 9


def _lines(file: File | None) -> set[str]:
    return {line.strip() for line in file.text.split("\n") if len(line.strip()) >= _TELLING_LINE} if file else set()


def _runtime_copy(missing: MissingText) -> str | None:
    """A file of the same name and much the same text, in a place that the harness does read."""
    scene, path = missing.scene, missing.runtime.source.path if missing.runtime else ""
    own, name = _lines(scene.snapshot.file(path)), os.sep + os.path.basename(path)
    for other, entry in scene.entries.items():
        if other.endswith(name) and other != path and not any(loss.whole for loss in entry.losses):
            theirs = _lines(scene.snapshot.file(other))
            if 2 * len(own & theirs) >= min(len(own), len(theirs)) > 0:
                return other
    return None


def examine(missing: MissingText) -> Finding | None:
    finding = missing.told("not-discovered")
    if finding is None or (copy := _runtime_copy(missing)) is None:
        return finding
    shown = missing.scene.show(copy)
    evidence = f"{shown} looks like another version of it, and that is the one that is read."
    fix = f"add {missing.it} to {shown}; `promptwire init` can keep the two in step"
    return replace(finding, evidence=(*finding.evidence, evidence), fix=fix)
