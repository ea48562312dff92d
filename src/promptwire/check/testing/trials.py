"""Does a skill fire, and is a rule obeyed?

The agent runs offline to give its first request. Only that request goes to the real model, so the cost is known
beforehand and no tool ever acts on a reply.
"""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from msgspec import Struct

from promptwire.check.testing.checks import Failure
from promptwire.model.errors import PromptwireError
from promptwire.model.request import Reply, ToolCall
from promptwire.plan.prompt_tests import PromptTest
from promptwire.record.local_servers import is_local
from promptwire.replay import chance
from promptwire.replay.arms import build_arms
from promptwire.replay.destination import destination
from promptwire.replay.sending import Sender
from promptwire.replay.trial import Check, Estimate, estimate
from promptwire.reports.cost.prices import Prices
from promptwire.store.store import Store
from promptwire.trace.scene import Scene
from promptwire.wire.tool_schemas import required, schemas
from promptwire.wire.values import as_text

SIDE_BY_SIDE = 4


class Rate(Struct, frozen=True):
    check: str  # `fires`, `not_on` or `reply`
    prompt: str
    passed: int
    decided: int
    undecided: int  # errors, rate limits, and replies with no answer
    interval: tuple[float, float] | None
    instead: dict[str, int] = {}  # the other skills that fired


class Route(Struct, frozen=True):
    """For a model that is neither a known provider's nor on this machine."""

    url: str | None = None
    key_variable: str | None = None


class Ready(Struct, frozen=True):
    """The first request for one prompt, ready to be sent to its own model."""

    send: Callable[[], Reply]
    price: Estimate


def prepare(store: Store, scene: Scene, test: PromptTest, prices: Prices, route: Route) -> Ready:
    arms, _ = build_arms(store, scene, None, scene.snapshot)
    url, environment = route.url, {**os.environ, **test.environment}
    if not url and is_local(scene.record.host):  # it gets a key only if one is named
        url, environment = f"http://{scene.record.host}", environment if route.key_variable else {}
    target = destination(scene.record, arms[0].exchange, url, route.key_variable, environment)
    sender = Sender(target, lambda _: None)

    def send() -> Reply:
        try:
            return sender.send(arms[0].exchange)
        except PromptwireError as error:
            return Reply(error=error.problem)

    return Ready(send, estimate(scene.record, arms, test.repeat, urlsplit(target.url).netloc, prices))


def send_all(ready: Mapping[str, Ready], repeat: int, progress: Callable[[int, int], None]) -> dict[str, list[Reply]]:
    prompts, replies = [*ready] * repeat, {prompt: list[Reply]() for prompt in ready}
    pool = ThreadPoolExecutor(SIDE_BY_SIDE)
    try:
        for done, (prompt, reply) in enumerate(
            zip(prompts, pool.map(lambda each: ready[each].send(), prompts), strict=True)
        ):
            replies[prompt].append(reply)
            progress(done + 1, len(prompts))
    finally:
        pool.shutdown(cancel_futures=True)
    return replies


def skill_paths(scene: Scene) -> dict[str, str]:
    entries = (
        each for each in scene.entries.values() if each.kind == "skill" and not any(x.whole for x in each.losses)
    )
    found = {
        os.path.basename(os.path.dirname(path)): path for path in scene.snapshot.files if path.endswith("SKILL.md")
    }
    return found | {entry.name: entry.path for entry in entries}


def has_body(scene: Scene, skill: str) -> bool:
    sources = scene.sources.of(skill_paths(scene).get(skill, ""))
    return any(scene.trace.arrival(source).loaded for source in sources if not source.is_header)


def _has_description(scene: Scene, skill: str) -> bool:
    sources = scene.sources.of(skill_paths(scene).get(skill, ""))
    return any(
        match.end - match.start > len(skill)
        for each in sources
        if each.is_header
        for _, match in scene.trace.arrival(each).own
    )


def _asked_for(call: ToolCall, skills: Mapping[str, str]) -> str | None:
    """By the harness's skill tool, or by reading the file."""
    if "skill" in call.name.lower() and isinstance(call.arguments, dict):
        named = (value for key, value in call.arguments.items() if key in ("name", "skill") and isinstance(value, str))
        return next((name.rpartition(":")[2] for name in named), None)
    text = as_text(call.arguments)
    return next((name for name, path in skills.items() if "/".join(path.split(os.sep)[-2:]) in text), None)


def _rate(check: str, prompt: str, results: Sequence[bool | None], instead: Mapping[str, int]) -> Rate:
    passed, decided = results.count(True), len(results) - results.count(None)
    return Rate(
        check,
        prompt,
        passed,
        decided,
        results.count(None),
        chance.interval(passed, decided) if decided else None,
        dict(instead),
    )


def _skills_asked_for(reply: Reply, skills: Mapping[str, str], needed: Mapping[str, set[str]]) -> set[str]:
    """`needed` has each tool's required arguments. A call that lacks one loads nothing."""
    calls = (
        call
        for call in reply.tool_calls
        if isinstance(call.arguments, str) or call.arguments.keys() >= needed.get(call.name, set())
    )
    return {name for call in calls if (name := _asked_for(call, skills))}


def rates(
    test: PromptTest, prompt: str, scene: Scene, replies: Sequence[Reply], loads: Callable[[str], bool | None]
) -> list[Rate]:
    """`loads` says whether a skill's body reaches the model once it is asked for, if that can be found out."""
    found = []
    if fires := test.fires:
        wanted, results, others = prompt in fires.on, list[bool | None](), Counter[str]()
        skills, is_there = skill_paths(scene), has_body(scene, fires.skill)
        needed = {tool: set(required(schema)) for tool, schema in schemas(scene.request).items()}
        for reply in replies:
            names = _skills_asked_for(reply, skills, needed)
            fired = is_there or (fires.skill in names and loads(fires.skill))
            is_answered = not reply.error and bool(reply.text.strip() or reply.tool_calls)
            results.append(fired == wanted if is_answered and fired is not None else None)
            others.update(names if wanted and results[-1] is False else ())
        found.append(_rate("fires" if wanted else "not_on", prompt, results, others))
    if test.reply and not (fires and prompt in fires.not_on):
        check = Check(list(test.reply.expect), list(test.reply.reject))
        found.append(_rate("reply", prompt, [check.verdict(reply) for reply in replies], {}))
    return found


def failure(test: PromptTest, rate: Rate, scene: Scene, replies: Sequence[Reply]) -> Failure | None:
    about = f' on "{rate.prompt}"' if rate.prompt else ""
    if not rate.decided:
        calling = "the model only called tools" if rate.check == "reply" else "the skill could not be loaded offline"
        reason = calling if any(reply.tool_calls for reply in replies) else "the replies were empty"
        reason = next((reply.error for reply in replies if reply.error), reason)
        return Failure(rate.check, test.config_line, f"no trial{about} was decided: {reason}")
    bar = test.reply if rate.check == "reply" else test.fires
    if bar is None or rate.passed >= bar.at_least * rate.decided:
        return None
    message = f"{rate.passed} of {rate.decided} trials{about} passed, and at_least is {bar.at_least:g}"
    if rate.check == "fires" and test.fires:
        skill = test.fires.skill
        if skill in rate.instead:
            message += f"; the model asked for {skill}, and its body did not arrive"
        elif _has_description(scene, skill):
            message += f"; the description of {skill} arrived" + "".join(
                f", and {name} fired instead in {n}" for name, n in rate.instead.items()
            )
        else:
            message += f"; the description of {skill} never arrived: see `promptwire audit`"
    return Failure(rate.check, test.config_line, message)
