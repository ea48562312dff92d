"""What a deploy would change, what that means for the agent, and every reason not to go ahead. Writes nothing."""

import os
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from promptwire.deploy.conflicts import conflict_markers
from promptwire.deploy.git import conflicted_paths
from promptwire.deploy.project import Project
from promptwire.deploy.protected import Protected
from promptwire.deploy.writing import mode_of
from promptwire.harnesses.base import Entry
from promptwire.model.causes import Loss
from promptwire.plan.config import Loads
from promptwire.plan.layers import Layers, harnesses_for, is_undiscovered
from promptwire.plan.overlay import after_deploy
from promptwire.plan.rendering import PROSE_SUFFIXES, suffix_of
from promptwire.plan.targets import Target
from promptwire.text.display import short_path
from promptwire.text.tokens import count

Action = Literal["create", "update", "delete", "chmod"]

_FATAL_TO_STANDING_FILES = ("truncated", "starved", "blocked", "malformed", "shadowed")


class Change(Struct):
    action: Action
    source: str
    target: str
    loads: Loads | None
    takes_effect: str
    always_on_tokens: int  # added, or saved if negative
    backup: str | None = None


class Concern(Struct, frozen=True):
    code: str
    message: str
    fix: str
    forcible: bool = True


class Review(Struct):
    changes: list[Change] = []
    refusals: list[Concern] = []
    warnings: list[Concern] = []
    always_on_tokens: int | None = None  # in all, after the changes; None if nothing changes


def is_executable(target: Target) -> bool:
    return bool((mode_of(target.sources[0]) or 0) & 0o100)


def holds_others_work(target: Target) -> bool:
    return target.state in ("edited", "conflict", "unmanaged")


def linked_folder(folder: str) -> str:
    """Where links lead a folder now. Empty if there are none on the way."""
    real = os.path.realpath(folder)
    return "" if real == folder else real


def _is_ours_to_delete(target: Target) -> bool:
    """A deploy wrote this very file, and no link has made it one of its own sources since."""
    deployed = target.deployed
    if deployed is None or deployed.adopted or target.state == "unmanaged":
        return False
    return deployed.folder == linked_folder(os.path.dirname(target.path)) and target.path not in Protected(
        target.sources
    )


def action_for(target: Target) -> Action | None:
    deployed = target.deployed
    if target.orphan:
        return "delete" if _is_ours_to_delete(target) else None
    if target.state == "current":
        return "chmod" if deployed and deployed.executable != is_executable(target) else None
    return "create" if target.state == "missing" else "update"


def review(project: Project, targets: Sequence[Target], force: bool = False) -> Review:
    return _Reviewer(project, force).run(targets)


def overwrite_concern(project: Project, target: Target) -> Concern:
    name, source = project.shown(target.path), project.shown(target.sources[0])
    if target.orphan:
        message, fix = f"{name} was edited, and its source {source} is gone", "move it away to keep the edit"
    elif target.state == "unmanaged":
        message = f"{name} is unmanaged: no deploy wrote it, and it differs from {source}"
        fix = "compare them with `promptwire status`"
    else:
        also = f", and {source} has changed too" if target.state == "conflict" else ""
        message, fix = f"{name} was edited after the last deploy{also}", f"keep the edit with `promptwire pull {name}`"
    return Concern(target.state, message, fix)


class _Reviewer:
    def __init__(self, project: Project, force: bool) -> None:
        self.project = project
        self.shown = project.shown
        self.force = force
        self.result = Review()

    def warn(self, code: str, message: str, fix: str) -> None:
        self.result.warnings.append(Concern(code, message, fix))

    def refuse(self, code: str, message: str, fix: str, forcible: bool = True) -> None:
        concerns = self.result.warnings if self.force and forcible else self.result.refusals
        concerns.append(Concern(code, message, fix, forcible))

    def run(self, targets: Sequence[Target]) -> Review:
        actions = [(target, action_for(target)) for target in targets]
        for target, action in actions:
            if target.orphan and action is None:
                message = f"{self.shown(target.path)} has left the plan, and stays because no deploy wrote that file"
                self.warn("left", message, "if the agent should not read it, remove it or the link that leads to it")
        changing = [target for target, action in actions if action]
        if not changing:
            return self.result
        workspace = self.project.workspace
        future = after_deploy(workspace, changing)
        harnesses = harnesses_for(future, self.project.plan.config)
        before, after = Layers(workspace, harnesses), Layers(future, harnesses)
        old_tokens, new_tokens = before.always_on_tokens(), after.always_on_tokens()
        for target in self.project.plan.targets:
            if target.loads == "always" and not after.of(target.path):
                for tokens, layers in ((old_tokens, before), (new_tokens, after)):
                    file = layers.workspace.file(target.path)
                    tokens[target.path] = count(file.text) if file else 0
        for target, action in actions:
            if action:
                added = new_tokens.get(target.path, 0) - old_tokens.get(target.path, 0)
                self.add_change(target, action, before if target.orphan else after, added)
        self.check_losses(changing, before, after)
        self.check_budget(new_tokens, any(new_tokens.get(target.path) for target in changing))
        return self.result

    def add_change(self, target: Target, action: Action, layers: Layers, tokens: int) -> None:
        if holds_others_work(target) and not self.force:
            self.result.refusals.append(overwrite_concern(self.project, target))
        reader = layers.of(target.path)
        loads = reader[1] if reader else target.loads
        if action in ("create", "update"):
            self.check_layer(target, layers)
            self.check_markers(target)
        when = reader[0].takes_effect if reader and loads != "data" else "when its reader next loads it"
        self.result.changes.append(Change(action, target.sources[0], target.path, loads, when, tokens))

    def check_markers(self, target: Target) -> None:
        """Markers in a code sample may be an example: they count in a merge, and when an update brings new ones."""
        rendered, live = target.rendered, target.actual.text if target.actual else None
        markers = conflict_markers(rendered.text) if rendered else []
        if not rendered or not markers:
            return
        merging = not conflicted_paths(self.project.workspace.setting.root).isdisjoint(target.sources)
        is_asset = target.in_folder and suffix_of(target.path) not in PROSE_SUFFIXES
        for marker in markers:
            is_live, sample = live is not None and marker.line in live, marker.in_sample or is_asset
            if not sample or (not is_live and (merging or live is not None)):
                place = rendered.place(marker.offset)
                where = f"{self.shown(place.path)}:{place.line}" if place else self.shown(target.sources[0])
                forcible = is_live or (sample and not merging)
                fix = "resolve the conflict" + ("" if sample else "; an example belongs in a code block")
                self.refuse("conflict-markers", f"{where} holds a merge-conflict marker", fix, forcible)
                return

    def check_layer(self, target: Target, layers: Layers) -> None:
        assert target.rule
        name, rule = self.shown(target.path), f"{self.shown(self.project.plan.config.path)}:{target.rule.line}"
        reader, found = layers.of(target.path), layers.entries.get(target.path)
        loss = next((loss for loss in found[1].losses if loss.cause == "not-discovered"), None) if found else None
        if reader:
            if target.loads not in (None, reader[1]) and not target.in_folder:
                message = f"{rule} says that {name} loads as {target.loads}, and {reader[0].title} says {reader[1]}"
                self.warn("wrong-layer", message, "remove `loads` from the rule")
        elif target.loads is None:
            declare = f'add `loads = "always"`, `"on-trigger"` or `"data"` to the rule at {rule}'
            declare += ", or `exclude` the file" if target.in_folder else ""
            message = f"how the agent learns of {name} is unknown" + (f": {_clause(loss.reason)}" if loss else "")
            self.refuse("unknown-layer", message, f"{_clause(loss.fix)}; or {declare}" if loss else declare, False)
        elif loss and target.loads != "data":
            self.warn(loss.cause, f"{name}: {_clause(loss.reason)}", loss.fix)

    def check_losses(self, changing: Sequence[Target], before: Layers, after: Layers) -> None:
        written = {target.path for target in changing if target.state != "current"}
        planned = {target.path: target for target in self.project.plan.targets}
        for path, (_, entry) in after.entries.items():
            if is_undiscovered(entry):
                continue
            # A file that is not written can still lose its slot or its share of a budget to one that is.
            old = before.entries.get(path) if path not in written else None
            seen = {loss.cause for loss in old[1].losses} if old else set()
            for loss in entry.losses:
                if loss.cause not in seen and loss.cause not in ("stripped", "not-triggered", "other-agent"):
                    seen.add(loss.cause)
                    fatal = entry.loads == "always" and loss.cause in _FATAL_TO_STANDING_FILES
                    fatal |= path in written and _hides_skill(entry, loss)
                    displaced = loss.cause == "shadowed" and path not in written
                    target = planned.get(path)
                    where = self.place_of(loss, entry, target)
                    message = f"{where} would be {loss.cause}: {_clause(loss.reason)}"
                    (self.refuse if fatal and not displaced else self.warn)(
                        loss.cause, message, self.fix_of(loss, target)
                    )

    def fix_of(self, loss: Loss, target: Target | None) -> str:
        """A harness names the file that it reads, but an edit belongs in the source."""
        if target is None or target.orphan or loss.cause == "shadowed":
            return loss.fix
        setting = self.project.workspace.setting
        copy = short_path(target.path, setting.cwd, setting.home)
        return loss.fix.replace(copy, " + ".join(map(self.shown, target.sources)))

    def place_of(self, loss: Loss, entry: Entry, target: Target | None) -> str:
        """In the source, where the user will edit."""
        if not (target and target.rendered):
            return self.shown(entry.path)
        offset = loss.start
        if loss.at and loss.at.path == entry.path:
            offset = sum(len(line) + 1 for line in target.rendered.text.split("\n")[: loss.at.line - 1])
        place = target.rendered.place(offset)
        return f"{self.shown(place.path)}:{place.line}" if place else self.shown(target.sources[0])

    def check_budget(self, tokens: dict[str, int], touched: bool) -> None:
        config, total = self.project.plan.config, sum(tokens.values())
        self.result.always_on_tokens = total
        limit = config.budget.always_on_tokens
        if limit is not None and total > limit:
            largest = sorted(tokens, key=tokens.__getitem__, reverse=True)[:3]
            message = f"{total:,} always-on tokens would be over the budget of {limit:,}; the most are in "
            message += ", ".join(f"{self.shown(path)} ({tokens[path]:,})" for path in largest)
            fix = f"move text into a skill, or raise the budget at {self.shown(config.path)}:{config.budget.line}"
            (self.refuse if touched else self.warn)("over-budget", message, fix)


def _hides_skill(entry: Entry, loss: Loss) -> bool:
    """A skill that a setting switches off is the user's choice. Any other that is lost whole is a mistake."""
    return entry.kind == "skill" and loss.whole and loss.cause != "disabled"


def _clause(sentence: str) -> str:
    return sentence.rstrip(".")
