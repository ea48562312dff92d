"""An imported request may be older than the files it is explained against. Then today's text proves nothing."""

from promptwire.trace.scene import Scene
from promptwire.why.missing_text import Finding, MissingText

# Clocks and file systems round.
_SLACK_SECONDS = 2.0
# These rest on another request having held the text, whatever the files say.
_SHOWN_BY_REQUESTS = ("overwritten", "compacted", "other-agent")


def changed_since_request(scene: Scene, path: str) -> bool:
    file, record = scene.snapshot.file(path), scene.record
    return record.imported and record.dated and file is not None and file.modified > record.time + _SLACK_SECONDS


def _committed_then(scene: Scene, path: str) -> tuple[str, str] | None:
    """The file's text at the last commit before the request (empty if it came later), and how to name that."""
    from promptwire.sources.git import MAX_VERSIONS, versions

    setting = scene.snapshot.setting
    found = versions(path, setting.root) if setting.git else []
    for version in found:
        if version.time <= scene.record.time:
            return version.text, f"at {version.commit[:8]}, the last commit before the request"
    return (
        ("", f"before {found[-1].commit[:8]}, which came after the request") if 0 < len(found) < MAX_VERSIONS else None
    )


def reconsider(missing: MissingText, findings: list[Finding]) -> list[Finding]:
    scene = missing.scene
    paths = [missing.place and missing.place.path, missing.runtime and missing.runtime.source.path]
    paths += [loss.at.path for loss in missing.losses if loss.at and not loss.observed]
    for path in dict.fromkeys(path for path in paths if path and changed_since_request(scene, path)):
        file, then = scene.snapshot.file(path), _committed_then(scene, path)
        if file and then and then[0] == file.text:
            continue
        changed = f"{scene.show(path)} changed after this request was made"
        proven = [found for found in findings if found.cause in _SHOWN_BY_REQUESTS and found.basis == "observed"]
        if proven:
            return proven
        fix = "record a new request, or import with --rev and the commit that served this one"
        is_its_file = missing.place is not None and path == missing.place.path
        if then and is_its_file and not missing.sent_form.is_in(then[0]):
            return [
                Finding("not-written", "inferred", f"{scene.show(path)} did not hold it {then[1]}", fix, (changed,))
            ]
        return [Finding("unknown", "observed", f"{changed}, so today's text shows no cause", fix)]
    return findings
