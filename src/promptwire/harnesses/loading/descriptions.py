"""A skill's description: the one part of it that is always on, and so the part that caps and budgets cut."""

import heapq
from bisect import bisect_left
from collections.abc import Callable, Sequence

from promptwire.harnesses.loading.headers import NO_HEADER, NOT_YAML, Skill, flaw_in, remedy
from promptwire.harnesses.loading.survey import Survey, place
from promptwire.model.causes import Cause, Loss
from promptwire.model.passage import Place
from promptwire.text.display import plural


def shown_length(skill: Skill) -> int | None:
    """How much of the description the request lists. None when it lists all of it, or some other text."""
    if skill.listed is None or skill.listed.description.startswith(skill.description):
        return None
    shown, whole = " ".join(skill.listed.description.split()), " ".join(skill.description.split())
    common = len(shown.removesuffix("...").removesuffix("…"))
    if not whole.startswith(shown[:common]):
        common = bisect_left(range(common), True, key=lambda end: not whole.startswith(shown[: end + 1]))
    if common == len(whole) or (shown[common:] and not shown[common:].lstrip().startswith((".", "…"))):
        return None
    if shown[common:].startswith(".") and not shown[common:].startswith("..."):
        return None
    return common if whole == skill.description else _align(skill.description, whole[:common])


def cut_description(survey: Survey, skill: Skill, kept: int, cause: Cause, reason: str, fix: str) -> None:
    """Loses all but the first `kept` characters of the description."""
    if skill.span and kept < len(skill.description):
        if any(
            loss.cause == "malformed" and loss.touches(*skill.span) for loss in survey.loaded[skill.file.path].losses
        ):
            return
        start, end = skill.span
        start += _align(skill.file.text[start:end], skill.description[:kept])
        observed = skill.listed is not None
        survey.lose(skill.file.path, Loss(cause, reason, fix, start, end, place(skill.file, start), observed))


def cap_description(survey: Survey, skill: Skill, kept: int, cap: int) -> None:
    reason = f"{survey.title} lists only the first {kept:,} of the description's {len(skill.description):,} characters"
    fix = f"shorten the description in {survey.show(skill.file.path)} to {cap:,} characters; say when to use it first"
    cut_description(survey, skill, kept, "truncated", reason, fix)


def starver(survey: Survey, skills: Sequence[Skill], budget: str, setting: str = "") -> Callable[[Skill, int], None]:
    """A function that cuts a description because the list is full, naming the skills that fill it."""
    longest = heapq.nlargest(3, skills, key=lambda skill: len(skill.description))
    users = ", ".join(f"{skill.name} ({len(skill.description):,})" for skill in longest)
    shared = f"{plural(len(skills), 'skill')} share {budget}, and the longest descriptions are those of {users}"

    def starve(skill: Skill, kept: int) -> None:
        what = f"its description is cut to {kept:,} characters" if kept else "its description is left out"
        fix = f"remove skills or shorten descriptions, starting with {survey.show(longest[0].file.path)}"
        cut_description(survey, skill, kept, "starved", f"{what}: {shared}", f"{fix}, or {setting}" if setting else fix)

    return starve


def note_unlisted(survey: Survey, skills: Sequence[Skill], listed: bool) -> None:
    """Skills that no rule keeps out, and that the request does not list all the same."""
    for skill in skills if survey.request else ():
        if skill.listed is not None or survey.loaded[skill.file.path].losses:
            continue
        if not listed and survey.identity.kind == "sub-agent":
            survey.withhold([skill.file.path], "this sub-agent is given no skills", "put the text in its task")
        # Later in a conversation the list may only be older than the skill.
        if not (listed and survey.first_turn):
            continue
        reason = f"the request's list of skills does not have {skill.name}"
        if flaw := flaw_in(skill, (*NO_HEADER, *NOT_YAML)):
            at = Place(skill.file.path, flaw[1])
            survey.lose(at.path, Loss("malformed", f"{reason}, and {flaw[2]}", remedy(survey, skill, flaw[0]), at=at))
        else:
            fix = f"check that {survey.title} itself lists {survey.show(skill.file.path)}"
            cut_description(survey, skill, 0, "unknown", reason, fix)


def _align(written: str, prefix: str) -> int:
    """Where a prefix of a value ends in the value as written, with its escapes, folds and indents."""
    if written.startswith(prefix):
        return len(prefix)
    position = 0
    for character in "".join(prefix.split()):
        while written[position : position + 1].isspace():
            position += 1
        found = written.find(character, position, position + 12)
        position = found + 1 if found >= 0 else position
    return position
