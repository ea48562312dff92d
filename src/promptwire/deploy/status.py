"""How each deployed file compares with what its sources render to."""

from difflib import unified_diff

from msgspec import Struct

from promptwire.deploy.project import Project
from promptwire.plan.pairings import is_within
from promptwire.plan.targets import State, Target
from promptwire.text.secrets import mask

MAX_DIFF_LINES = 20_000  # of the two sides together; comparing is quadratic at worst


class TargetStatus(Struct, frozen=True):
    source: str
    target: str
    state: State
    sources: tuple[str, ...]
    source_gone: bool
    detail: str
    fix: str
    diff: str  # from the deployed file to what a deploy would write


def statuses(project: Project) -> list[TargetStatus]:
    plan = project.plan
    left_behind = {source for target in plan.targets if target.orphan for source in target.sources}
    project.require_sources(
        source for source in plan.missing if not any(is_within(path, source.path) for path in left_behind)
    )
    project.require_rendering(plan.targets)
    return [
        TargetStatus(
            source=target.sources[0],
            target=target.path,
            state=target.state,
            sources=target.sources,
            source_gone=target.orphan,
            detail=_detail(project, target),
            fix=_fix(project, target),
            diff=_diff(project, target),
        )
        for target in plan.targets
    ]


def _detail(project: Project, target: Target) -> str:
    if target.actual and target.actual.problem:
        return f"it cannot be read: {target.actual.problem}"
    if target.orphan:
        gone = [project.shown(source) for source in target.sources if not project.workspace.file(source)]
        what = f"its source {', '.join(gone)} is gone" if gone else "no rule deploys it any more"
        return what if target.state == "outdated" else f"{what}, and it was edited"
    has_values = target.rendered is not None and any(piece.value for piece in target.rendered.pieces)
    inputs = "its source or the profile" if has_values else "its source"
    return {
        "current": "",
        "missing": "it is not deployed",
        "outdated": f"{inputs} changed after the last deploy",
        "edited": "it was edited after the last deploy",
        "conflict": f"it was edited after the last deploy, and {inputs} changed too",
        "unmanaged": "no deploy wrote it, and it differs from its source",
    }[target.state]


def _fix(project: Project, target: Target) -> str:
    if target.state == "current":
        return ""
    if target.orphan and any(set(missing.rule.sources) & set(target.sources) for missing in project.plan.missing):
        return "restore the source, or remove its rule and run `promptwire deploy`"
    if target.state in ("missing", "outdated"):
        return "run `promptwire deploy`"
    if target.orphan:
        return "move it away, or run `promptwire deploy --force`"
    pull = f"promptwire pull {project.shown(target.path)}{' --force' if target.state == 'unmanaged' else ''}"
    return f"keep its text with `{pull}`, or replace it with `promptwire deploy --force`"


def _diff(project: Project, target: Target) -> str:
    actual, rendered = target.actual, target.rendered
    if target.state == "current" or target.orphan or actual is None or actual.problem:
        return ""
    if rendered is None:
        return "(the files are not text)"
    old, new = mask(actual.text).splitlines(), mask(rendered.text).splitlines()
    if old == new:
        same = actual.text.splitlines() == rendered.text.splitlines()
        return "(only line endings or the encoding differ)" if same else "(only a credential differs)"
    if len(old) + len(new) > MAX_DIFF_LINES:
        return f"(over {MAX_DIFF_LINES:,} lines, too long to compare here)"
    sources = " + ".join(map(project.shown, target.sources))
    return "\n".join(unified_diff(old, new, project.shown(target.path), f"{sources}, rendered", n=2, lineterm=""))
