"""Detect, rewrite at most once, and keep the facts."""

import re
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

from msgspec import Struct

from promptwire.model.errors import PromptwireError
from promptwire.replies.detectors import Context, Detector, Finding, echo, pattern_detector, raw_utc
from promptwire.replies.facts import changed_facts, lost_facts
from promptwire.replies.layout import is_laid_out
from promptwire.replies.worksheet import FINDING, worksheet

BUILT_IN: dict[str, Detector] = {"worksheet": worksheet, "echo": echo, "raw-utc": raw_utc}

DetectorChoice = str | Callable[[str], str | None]
PatternChoice = str | re.Pattern[str]


class Guarded(Struct, frozen=True):
    """`text` is what to send: the rewrite if it was accepted, else the original. `reason` says which, and why."""

    text: str
    original: str
    rewritten: bool
    reason: str
    findings: tuple[Finding, ...] = ()
    lost: tuple[str, ...] = ()  # the facts for which a rewrite was refused

    def __str__(self) -> str:
        return self.text


class _Case:
    """One reply under review: all that the sync and async forms share."""

    def __init__(
        self,
        reply: str,
        question: str,
        prompt: object,
        detectors: Iterable[DetectorChoice],
        patterns: Iterable[PatternChoice],
        keep: Iterable[str],
    ) -> None:
        for name, value in (("reply", reply), ("question", question)):
            if not isinstance(value, str):
                raise PromptwireError(f"the {name} is a {type(value).__name__}", "pass its text")
        self.reply = reply
        self._context = Context(question, "" if prompt is None else str(prompt))
        self._detectors = [*map(_detector, _listed(detectors)), *map(_pattern, _listed(patterns))]
        self._keep = list(map(str, _listed(keep)))

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return self._detect(self.reply)

    def _detect(self, text: str) -> tuple[Finding, ...]:
        return tuple(filter(None, (detect(text, self._context) for detect in self._detectors)))

    def question_for_judge(self) -> str | None:
        """None where there is nothing to ask: the reply is plain prose, or worksheets are not looked for."""
        if worksheet not in self._detectors or not is_laid_out(self.reply):
            return None
        return (
            "Does this reply answer a personal matter with a worksheet (headings, or a list of coping steps) that was "
            "not asked for? A recipe, a how-to and requested steps do not count. Answer yes or no.\n\n"
            f"<question>\n{self._context.question}\n</question>\n\n<reply>\n{self.reply}\n</reply>"
        )

    def heed(self, answer: object) -> None:
        """Puts a judge's yes or no in place of the built-in detector. Any other answer changes nothing."""
        if found := re.match(r"(?i)\W*(?:(yes|true)|no|false)\b", str(answer)):
            verdict = FINDING if found[1] else None
            self._detectors[self._detectors.index(worksheet)] = lambda text, _: verdict if is_laid_out(text) else None

    def request(self) -> str:
        faults = "\n".join(f"- {finding.message}" for finding in self.findings)
        question = f"<question>\n{self._context.question}\n</question>\n\n" if self._context.question else ""
        return (
            f"Rewrite the reply below.\n{faults}\n"
            "Keep its language, its meaning and every name, number and date. Give only the new reply.\n\n"
            f"{question}<reply>\n{self.reply}\n</reply>"
        )

    def stands(self, reason: str, lost: Iterable[str] = ()) -> Guarded:
        return Guarded(self.reply, self.reply, False, reason, self.findings, tuple(lost))

    def untouched(self) -> Guarded:
        return self.stands("no rewrite function was given" if self.findings else "nothing was detected")

    def failed(self, error: Exception) -> Guarded:
        return self.stands(f"the rewrite failed: {type(error).__name__}: {error}".removesuffix(": "))

    def review(self, rewritten: object) -> Guarded:
        if not isinstance(rewritten, str):
            return self.stands(f"the rewrite failed: it gave a {type(rewritten).__name__}, not text")
        text = rewritten.strip().removeprefix("<reply>").removesuffix("</reply>").strip()
        if not text:
            return self.stands("the rewrite failed: it was empty")
        replaced = [part for finding in self.findings for part in finding.replaces]
        if lost := lost_facts(self.reply, text, self._context.question, replaced, self._keep):
            return self.stands(f"the rewrite lost {', '.join(lost[:10])}", lost)
        if changed := changed_facts(self.reply, text, self._context.question, replaced):
            return self.stands(f"the rewrite {changed}")
        remaining = [finding.detector for finding in self._detect(text)]
        if len(remaining) >= len(self.findings):
            return self.stands(f"the rewrite failed: it still trips {', '.join(remaining)}")
        reason = f"rewritten for {', '.join(finding.detector for finding in self.findings)}"
        reason += f"; it still trips {', '.join(remaining)}" if remaining else ""
        return Guarded(text, self.reply, True, reason, self.findings)


def _listed(items: Any) -> list[Any]:
    return [items] if isinstance(items, str) or not isinstance(items, Iterable) else list(items)


def _detector(choice: DetectorChoice) -> Detector:
    if callable(choice):

        def detect(reply: str, context: Context) -> Finding | None:
            message = choice(reply)
            return Finding(getattr(choice, "__name__", "custom"), str(message)) if message else None

        return detect
    if choice not in BUILT_IN:
        fix = f"use {', '.join(BUILT_IN)} or a function; regular expressions go in `patterns`"
        raise PromptwireError(f"no detector {choice!r}", fix)
    return BUILT_IN[choice]


def _pattern(choice: PatternChoice) -> Detector:
    try:
        return pattern_detector(re.compile(choice))
    except (re.error, TypeError) as error:
        raise PromptwireError(
            f"the pattern {choice!r} does not compile: {error}", "mend it, or use re.escape"
        ) from None


def guard(
    reply: str,
    *,
    rewrite: Callable[[str], str] | None = None,
    question: str = "",
    prompt: object = None,
    detectors: Iterable[DetectorChoice] = tuple(BUILT_IN),
    patterns: Iterable[PatternChoice] = (),
    keep: Iterable[str] = (),
    judge: Callable[[str], object] | None = None,
) -> Guarded:
    """Checks a reply, and on a finding calls `rewrite` once with a full request for a model.

    `question` is what the person said, and `prompt` the Prompt, Turn or text whose examples must not be echoed.
    `keep` names phrases that must survive besides names, numbers and dates. `judge` is the caller's own model,
    which is asked whether a laid-out reply is a worksheet.
    """
    from inspect import iscoroutine, iscoroutinefunction

    for name, given in (("rewrite", rewrite), ("judge", judge)):
        if iscoroutinefunction(given):
            raise PromptwireError(f"guard() was given an async {name}", "use `await promptwire.aguard(...)`")
    case = _Case(reply, question, prompt, detectors, patterns, keep)
    if judge and (asked := case.question_for_judge()):
        with suppress(Exception):  # the built-in detector then decides
            case.heed(judge(asked))
    if not case.findings or rewrite is None:
        return case.untouched()
    try:
        rewritten: object = rewrite(case.request())
    except Exception as error:  # a reply with a bad habit is better than none
        return case.failed(error)
    if iscoroutine(rewritten):
        rewritten.close()
        return case.stands("the rewrite failed: it is async; use `await promptwire.aguard(...)`")
    return case.review(rewritten)


async def aguard(
    reply: str,
    *,
    rewrite: Callable[[str], Awaitable[str] | str] | None = None,
    question: str = "",
    prompt: object = None,
    detectors: Iterable[DetectorChoice] = tuple(BUILT_IN),
    patterns: Iterable[PatternChoice] = (),
    keep: Iterable[str] = (),
    judge: Callable[[str], object] | None = None,
) -> Guarded:
    """`guard`, for a rewrite that must be awaited."""
    case = _Case(reply, question, prompt, detectors, patterns, keep)
    if judge and (asked := case.question_for_judge()):
        with suppress(Exception):
            answer = judge(asked)
            case.heed(await answer if isinstance(answer, Awaitable) else answer)
    if not case.findings or rewrite is None:
        return case.untouched()
    try:
        pending = rewrite(case.request())
        rewritten = await pending if isinstance(pending, Awaitable) else pending
    except Exception as error:
        return case.failed(error)
    return case.review(rewritten)
