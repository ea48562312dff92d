import re
from collections.abc import Iterator

from promptwire.lint import words
from promptwire.lint.finding import Hit
from promptwire.lint.general import general_kind
from promptwire.lint.project import Project
from promptwire.lint.rule import Rule
from promptwire.lint.twins import Spot, comparable
from promptwire.text.display import excerpt

EXPLANATION = """\
Two sentences that one agent is given are the same but for a name, a number or a negation. Usually one was edited and
the other forgotten, and the model follows whichever it happens to see.

Parallel cases are left alone: a series of four or more, sentences under sibling headings of one file, and
sentences whose condition or own skill accounts for the difference ("On Linux, ..." and "On Windows, ..."). So are
the names in two long skills' commands, and their counts and waits, unless those set a limit.

Decide which is right and delete the other. A name or a number that several files need belongs in the profile.
"""

_CONDITION = r"(?i)\W*(?:if|when|for|on|in|with|under|after|before|during)\b[^,:]*[,:]|[^:]{1,30}:"
_COUNTER = r"(?i)\b(?:step|phase|stage|option|part|rule|example|level|tier|section|table|figure|page|line|item|#) ?\d"
_QUANTITY = r"(?i)\b(?:least|most|under|over|than|to|within|every|after|below|above|of|is|at) \W?\d"
_LIMIT = r"(?i)\b(?:always|never|must|least|most|under|over|than|within|max\w*|min\w*|limit|is|are)\b"
_OF_REPLIES = r"(?i)\b(?:replies|answers|responses)\b"
_MOST_WORDINGS = 3  # any more are a series, and no accident
_FIX = "decide which is right, and delete the other or make the two agree"


def check(project: Project) -> Iterator[Hit]:
    for group in project.twins.lookalikes():
        for index, spot in enumerate(group if len(group) <= _MOST_WORDINGS else ()):
            clashes = ((other, _difference(spot, other)) for other in group[:index] if _can_clash(spot, other))
            if clash := next((clash for clash in clashes if clash[1]), None):
                other, difference = clash
                place = other.document.place(other.sentence.start)
                message = f"{project.show(place.path, place.line)} differs in {difference}"
                message += f': "{excerpt(other.sentence.text)}"'
                yield spot.document.hit(spot.sentence.start, spot.sentence.end, message, _FIX, (place,))


def _can_clash(one: Spot, other: Spot) -> bool:
    if one.sentence.text.endswith(("?", ":")) or len(words.tokens(one.sentence)) < 3:
        return False
    # Two skills may each need a version or a tool of their own, and say so in the same few words.
    is_terse = len(words.tokens(one.sentence)) < 4 or len(_frame(one, {*map(str.lower, words.names(one.sentence))})) < 2
    if is_terse and not (general_kind(one.sentence) or "always" in (one.document.layer, other.document.layer)):
        return False
    if one.document is not other.document:
        return comparable(one.document, other.document)
    # Within a file, near-twins are mostly cases or contrasted examples, unless both are plain rules.
    return all(
        spot.sentence.form != "quote" and not spot.sentence.lead and (spot.is_rule or general_kind(spot.sentence))
        for spot in (one, other)
    )


def _difference(one: Spot, other: Spot) -> str | None:
    mine, theirs = one.sentence, other.sentence
    names = _apart(words.names(mine), words.names(theirs))
    numbers = _apart(words.numbers(mine), words.numbers(theirs))
    negated = words.is_negative(mine) != words.is_negative(theirs)
    if bool(any(names)) + bool(any(numbers)) + negated != 1:
        return None
    changed = {word.lower() for side in (*names, *numbers) for word in re.findall(r"\w+", " ".join(side))}
    if _frame(one, changed) != _frame(other, changed):
        return None
    if negated:
        return "a negation" if mine.lead == theirs.lead and not _contrasted(one, other) else None
    ours, others = names if any(names) else numbers
    if not (ours and others) or len(ours) > 2 or _accounted_for(one, ours) or _accounted_for(other, others):
        return None
    # Two procedures may each have their own counts and waits. A limit is another matter.
    if any(numbers) and one.document.is_a_manual and other.document.is_a_manual and not re.search(_LIMIT, mine.text):
        return None
    same_quantity = any(numbers) and mine.heading == theirs.heading and re.search(_QUANTITY, mine.text)
    if one.document is other.document and not (
        same_quantity or general_kind(mine) or re.search(_OF_REPLIES, mine.text)
    ):
        return None
    return f"a {'name' if any(names) else 'number'} ({' '.join(others)}, not {' '.join(ours)})"


def _apart(mine: list[str], theirs: list[str]) -> tuple[list[str], list[str]]:
    lowered = {word.lower() for word in mine}, {word.lower() for word in theirs}
    return [w for w in mine if w.lower() not in lowered[1]], [w for w in theirs if w.lower() not in lowered[0]]


def _frame(spot: Spot, changed: set[str]) -> list[str]:
    """Its other words, in order: "A before B" is no twin of "B before A"."""
    lowered = (word.lower() for word in words.tokens(spot.sentence))
    return [word for word in lowered if word not in changed and word not in words.GLUE and not word[0].isdigit()]


def _contrasted(one: Spot, other: Spot) -> bool:
    """Whether their headings set the two against each other, as "When to use" and "When not to use" do."""
    titles = f"{one.sentence.heading} {other.sentence.heading}".lower()
    return bool(re.search(r"\b(?:when|if|bad|good|wrong|not|don'ts?|anti-patterns?|examples?|mode)\b", titles))


def _accounted_for(spot: Spot, differing: list[str]) -> bool:
    sentence, document = spot.sentence, spot.document
    condition = re.match(_CONDITION, sentence.text)
    context = f"{sentence.heading} {sentence.lead} {condition[0] if condition else ''}"
    if document.layer != "always":
        context += f" {document.entry.name} {document.header.text('applyTo')}"
    if document.is_a_manual and not general_kind(sentence):
        about = [document.description, *re.findall(r"`[^`]*`", sentence.text)]
        context += " " + re.sub(r"\d", "", " ".join(about))
    subjects = set(re.findall(r"\w+", context.lower()))
    return bool(re.search(_COUNTER, sentence.text)) or any(word.lower() in subjects for word in differing)


RULE = Rule("conflicting", "warning", "Near-twins differ in a name, a number or a negation.", EXPLANATION, check)
