"""Hooks: the scripts that supply text, and the output that the harness throws away."""

import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from promptwire.harnesses.base import Claim
from promptwire.harnesses.description import Hooks
from promptwire.harnesses.loading.globs import expand
from promptwire.harnesses.loading.settings import Settings, mapping, mappings
from promptwire.harnesses.loading.survey import Survey, place
from promptwire.model.causes import Loss
from promptwire.model.files import File

if TYPE_CHECKING:
    from promptwire.harnesses.channels.scripts import Language, Route

_IN_PLUGINS = ["hooks/hooks.json", "hooks.json"]
_BLOCKING = 2  # the exit status with which standard error goes to the model


def _setups(value: Any) -> Iterator[dict[str, Any]]:
    """An event lists its hooks, or groups of them with a matcher."""
    for item in mappings(value):
        yield from mappings(item["hooks"]) if "hooks" in item else [item]


def add_hooks(survey: Survey, settings: list[Settings]) -> None:
    if (rules := survey.harness.description.hooks) is None:
        return
    from promptwire.harnesses.channels.commands import command_of, files_of, holders

    for file in (file for pattern in rules.scripts for file in expand(survey, survey.locate(pattern), survey.cwd)):
        survey.supply(file, "hook", os.path.basename(os.path.dirname(file.path)))
    paths = [file.path for pattern in rules.files for file in expand(survey, survey.locate(pattern), survey.cwd)]
    scripts: dict[str, tuple[File, str, list[str]]] = {}  # each with its command and its events
    for holder, plugin in holders(survey, settings, paths, _IN_PLUGINS):
        assert holder.file
        for event, value in mapping(holder.get(rules.key)).items():
            survey.supply(holder.file, "hook", event, claims=_claims(survey, rules, holder, event))
            inline = []
            for command in filter(None, map(command_of, _setups(value))):
                files = files_of(survey, command, plugin)
                inline += [] if files else [command]
                for file in files:
                    scripts.setdefault(file.path, (file, command, []))[2].append(event)
            start, end = holder.span(rules.key, event)
            # The event's commands share their lines, so a loss is named only if it holds for each.
            thrown = [_thrown_away(survey, rules, command, "bash", [event]) for command in inline]
            if thrown and all(thrown):
                survey.lose(holder.path, replace(thrown[0][0], start=start, end=end))
    for file, command, events in scripts.values():
        if file.path not in survey.loaded or survey.loaded[file.path].kind == "supplier":
            events = list(dict.fromkeys(events))
            survey.supply(file, "hook", ", ".join(events), *_losses(survey, rules, file, command, events))


def _claims(survey: Survey, rules: Hooks, holder: Settings, event: str) -> Iterator[Claim]:
    """Where the request has output of this event, which may come from a program that cannot be read."""
    at = holder.place(rules.key, event)
    for index, block in enumerate(survey.request.blocks if survey.request and rules.marker else ()):
        if block.role != "assistant" and event in block.text:
            for found in re.finditer(rules.marker.replace("{}", re.escape(event)), block.text):
                yield Claim(index, *found.span(1), "hook", event, at)


def _losses(survey: Survey, rules: Hooks, file: File, command: str, events: list[str]) -> list[Loss]:
    from promptwire.harnesses.channels.scripts import Route, language_of

    if (language := language_of(file)) is None:
        # A text that the hook prints as it is.
        reason = _discarded(survey, rules, Route("stdout"), events) if re.fullmatch(r"cat [^|>&]+", command) else None
        return [Loss("discarded", reason, _working_form(rules, events))] if reason else []
    losses = [
        replace(loss, at=place(file, loss.start)) for loss in _thrown_away(survey, rules, file.text, language, events)
    ]
    is_before_tools = survey.request is not None and all(block.role != "tool" for block in survey.request.blocks)
    if is_before_tools and all("Tool" in event for event in events):
        reason = f"the hook runs on {', '.join(events)}, and no tool had been called"
        fix = f"if it must hold on every turn, print it on {' or '.join(rules.at_start)}"
        losses.append(Loss("not-triggered", reason, fix))
    return losses


def _thrown_away(survey: Survey, rules: Hooks, script: str, language: "Language", events: list[str]) -> list[Loss]:
    """The strings of a script that cannot reach the model, but for those on a line with one that can."""
    from promptwire.harnesses.channels.scripts import strings_in

    found, passing = [], set()
    for written in strings_in(script, language):
        if " " not in written.text.strip() and written.text.isascii():
            continue
        reasons = [_discarded(survey, rules, route, events) for route in written.routes]
        line, span = script.count("\n", 0, written.start), (written.start, written.end)
        if reasons and all(reasons):
            found.append((line, Loss("discarded", reasons[0] or "", _working_form(rules, events), *span)))
        elif 0 < rules.cap < len(written.text):
            reason = f"{survey.title} passes on only the start of output that is over {rules.cap:,} characters"
            found.append((line, Loss("discarded", reason, "make the hook's output shorter", *span)))
        else:
            passing.add(line)
    return [loss for line, loss in found if line not in passing]


def _discarded(survey: Survey, rules: Hooks, route: "Route", events: list[str]) -> str | None:
    """Why no event passes this output on. None if one does, or might."""
    known = {*rules.stdout, *rules.stderr, *rules.silent, *(event for on in rules.fields.values() for event in on)}
    if route.stream not in ("stdout", "stderr") or not known.issuperset(events):
        return None
    on, field, title = " and ".join(events), ".".join(route.field), survey.title
    if route.stream == "stderr":
        if _BLOCKING in route.statuses and set(events) & set(rules.stderr):
            return None
        return f"the hook writes it to standard error, which {title} does not give the model here, on {on}"
    if 0 not in route.statuses:
        return f"the hook exits with status {min(route.statuses)}, so {title} ignores what it printed"
    if not field:
        return (
            None if set(events) & set(rules.stdout) else f"{title} does not give the model what a hook prints on {on}"
        )
    if any(f"{field}.".startswith(f"{name}.") and set(events) & set(passes) for name, passes in rules.fields.items()):
        return None
    return f"the hook prints it in the JSON field `{field}`, which {title} does not give the model on {on}"


def _working_form(rules: Hooks, events: list[str]) -> str:
    for field, passes in rules.fields.items():
        if event := next((event for event in events if event in passes), None):
            outer, _, inner = field.rpartition(".")
            form = f'{{"{outer}": {{"hookEventName": "{event}", "{inner}": "…"}}}}' if outer else f'{{"{inner}": "…"}}'
            return f"print {form} and exit with status 0"
    return f"move the hook to {' or '.join(rules.at_start)}"
