import re
from collections.abc import Iterator

from promptwire.lint import words
from promptwire.lint.finding import Hit
from promptwire.lint.general import general_kind
from promptwire.lint.project import Project
from promptwire.lint.rule import Rule
from promptwire.lint.twins import Spot
from promptwire.text.display import plural

EXPLANATION = """\
One rule stands in several skills or layers that the same agent is given. The copies drift apart as soon as one is
edited, and a rule that every skill repeats is usually one that should be always on.

Copies count as the same when they differ only in case, punctuation, filler words or an added word. Neighbouring
repeated sentences make one finding. Files for different harnesses are not compared, nor are two copies of one
skill, or files that say they are generated. What a skill says of "this skill" is its own.

Keep one copy: in an always-on file if it must always hold, or else in a file that both skills point to.
"""

_POINTER = r"(?i)^\W*(?:\w+:\W*)?(?:see|read|refer to|follow)\b.*(?:\.md|https?:)"
_OF_ITSELF = r"(?i)\bthis (?:skill|workflow|command)\b|\bthese steps\b|^<!--"
_STRONG = r"(?i)\b(?:always|never|must|not|don't)\b"
_GENERATED = r"(?i)<!--[^>]*\bgenerated\b"
_REFERENCE = r"(?i)\b(?:tools used|references?|see also|related|resources|prerequisites|install\w*|licen[sc]e)\b"
_SHOWN = 3


def check(project: Project) -> Iterator[Hit]:
    runs: list[tuple[list[Spot], int]] = []
    for group in project.twins.repeated_rules():
        if not _is_worth_one_home(group[0]):
            continue
        if runs and _continues(runs[-1][0], runs[-1][1], group):
            runs[-1] = runs[-1][0], group[1].sentence.end
        else:
            runs.append((group, group[1].sentence.end))
    for group, end in runs:
        yield _hit(project, group, end)


def _is_worth_one_home(spot: Spot) -> bool:
    sentence = spot.sentence
    if re.search(_GENERATED, spot.document.text[: spot.document.header.body + 400]):
        return False  # the copies have one source already
    if general_kind(sentence):
        return True
    if re.search(_OF_ITSELF, sentence.text):
        return False
    # Two procedures may well share a step.
    is_strong = bool(re.search(_STRONG, sentence.text))
    if (sentence.form == "step" and not is_strong) or re.search(_REFERENCE, sentence.heading):
        return False
    introduces = sentence.text.endswith((":", "：", "?"))
    least = 8 if not sentence.plain.isascii() else 2 if is_strong else 4
    return len(words.meaning(sentence)) >= least and not introduces and not re.match(_POINTER, sentence.text)


def _continues(run: list[Spot], end: int, group: list[Spot]) -> bool:
    same_files = len(run) == len(group) and all(a.document is b.document for a, b in zip(run, group, strict=True))
    return same_files and 0 <= group[1].sentence.start - end < 200


def _hit(project: Project, group: list[Spot], end: int) -> Hit:
    first, second, *rest = group
    others = tuple(spot.document.place(spot.sentence.start) for spot in (first, *rest))
    places = ", ".join(project.show(place.path, place.line) for place in others[:_SHOWN])
    if len(others) > _SHOWN:
        places += f" and {plural(len(others) - _SHOWN, 'more file')}"
    if first.document.layer == "always":
        fix = f"delete this copy: {project.show(others[0].path)} is sent on every turn"
    else:
        fix = f"keep one copy: in {project.standing_file(second.document)}, or in a file that each of these points to"
    subject = "this rule is" if end == second.sentence.end else "these rules are"
    return second.document.hit(second.sentence.start, end, f"{subject} also in {places}", fix, others)


RULE = Rule("duplicated", "warning", "One rule stands in several skills or layers.", EXPLANATION, check)
