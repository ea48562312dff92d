"""The fix that `why` gives for each cause, as a change that can be tried."""

import os

from promptwire.check.proof.changes import Changes
from promptwire.check.proof.lab import Change
from promptwire.harnesses.base import sure_home
from promptwire.model.verdict import Verdict


def proposal(changes: Changes, verdict: Verdict) -> Change | None:
    scene, disk, cause, file = changes.lab.scene, changes.lab.disk, verdict.cause, changes.file
    harness, entry = scene.harness, scene.entries.get(file.path) if file else None
    loss = next((loss for loss in entry.losses if loss.cause == cause), None) if entry else None
    if cause == "not-deployed" and scene.plan:
        drifted = {target.path: target.data for target in scene.plan.targets if target.state != "current"}
        return Change("deploy", cause, drifted) if drifted else None
    if cause == "stripped":
        return changes.to_plain_text()
    if cause in ("malformed", "blocked"):
        return next((change for change in changes.cleaned() if change and change.cause == cause), None)
    if cause == "disabled":
        return next((each for each in changes.without_flags() if each.label == verdict.fix), None)
    if cause == "shadowed" and loss and loss.at and (winner := disk.file(loss.at.path)):
        return changes.to_file(winner.path, cause, whole=True) if winner.text.strip() else changes.without(winner.path)
    if cause in ("truncated", "starved"):
        if harness and harness.description.caps:
            return changes.caps_raised(
                harness.locate(harness.description.settings[0], disk), harness.description.caps, cause
            )
        return None
    if cause == "not-discovered" and file and loss and loss.fix.startswith("rename "):
        folder = os.path.dirname(file.path)
        named = (path for path in changes.other_names([folder]) if f" to {os.path.basename(path)};" in loss.fix)
        if path := next(named, None):
            return changes.renamed(path)
    if harness and cause in ("not-written", "not-discovered", "not-triggered"):
        is_whole = cause == "not-discovered" and entry is not None and entry.kind == "standing"
        return changes.to_file(
            sure_home(harness.standing_file(disk), scene.entries, disk.setting.root), cause, whole=is_whole
        )
    return None
