"""The runtime copy is missing, or is not what the source renders to."""

from promptwire.why.missing_text import Finding, MissingText

_STATES = {
    "missing": "does not exist",
    "unmanaged": "was placed by hand, and lacks it",
    "outdated": "is from an earlier deploy, and lacks it",
    "edited": "was edited after the last deploy, and lacks it",
    "conflict": "lacks it; both it and its source have changed since the last deploy",
}


def examine(missing: MissingText) -> Finding | None:
    scene, written = missing.scene, missing.written
    if written is None or scene.plan is None or (written.source.kind == "deployed" and missing.runtime):
        return None
    path = written.source.path
    for target in scene.plan.targets:
        if written.source.kind == "deployed" and target.path == path:
            copy = scene.show(path)
            state = (
                "was rendered from it, and lacks this"
                if scene.plan.recognised
                else _STATES.get(target.state, "lacks it")
            )
            return Finding("not-deployed", "observed", f"{copy} {state}", scene.plan.advice(target, scene.show))
        if path in target.sources and target.problems:
            problem = target.problems[0]
            reason = f"{missing.file_name} does not render: {problem.message}"
            return Finding("not-deployed", "observed", reason, f"mend {scene.show(problem.place)}: {problem.fix}")
    return None
