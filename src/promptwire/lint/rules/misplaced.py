import re
from collections.abc import Iterator

from promptwire.lint import words
from promptwire.lint.conventions import asks_to_be_always_on
from promptwire.lint.document import Document
from promptwire.lint.finding import Hit
from promptwire.lint.general import ADDRESS, IDENTITY, LANGUAGE, general_kind
from promptwire.lint.project import Project
from promptwire.lint.prose import Sentence, read_prose
from promptwire.lint.rule import Rule

EXPLANATION = """\
A skill's body is sent only after the model decides to load it. A rule that stands there is missing from every other
turn. By default this reports only what is sure:

- English wording that gives the agent or the user a name;
- an English order for every turn, such as "in every reply" or "before responding to any message";
- a value of the profile that a skill holds and no always-on file does;
- a figure that the model gave otherwise, in a recorded request that lacked the skill.

`--judge COMMAND` has your own model read each skill for the rest, in any language. The rule stays quiet when an
always-on file says the same, when the skill is always loaded, and on a mode that the user switches on and off.

Move the sentence to an always-on file. If it is meant for this task alone, say so in it: "In the report, ...".
"""

_IN_COMMON = 0.7  # of the rule's words, in an always-on sentence that says the same
_LEAST_SHARED = 2  # words beside the figure and its unit, that make a reply one about the same thing
_MODE = r"(?i)\b(?:this|the|normal) mode\b|\buntil (?:the user|told)\b|\brole-?play|\bin character\b"
_FOR_GOOD = r"(?i)\b(?:every repl|whatever|regardless|no matter)"
_ONE_NAME = r"(?:user|owner|me|yourself) (?:as )?(?!\Wyou\b)[\"“'A-Z](?!.*(?: or |[\"”'], [\"“']))"
_FIGURE = re.compile(r"(?<![\w.])(\d+(?:[.,]\d+)?) ?([^\W\d]+|%)")


def check(project: Project) -> Iterator[Hit]:
    for document in project.documents:
        # A nested standing file, or a sub-agent's, is always on for the agent that it is written for.
        if document.layer != "on-trigger" or document.entry.kind not in ("skill", "rule"):
            continue
        if asks_to_be_always_on(document.header) or project.traffic.always_instructs(document):
            continue
        standing = [
            each for each in project.always_on if each.meets(document) or not (each.harnesses and document.harnesses)
        ]
        found = dict.fromkeys(project.judge(document), "is for every turn, says the judge")
        found |= {**_by_wording(document), **_by_profile(document, standing), **_by_replies(project, document)}
        for sentence, reason in found.items():
            if not any(_says(each, sentence) for each in standing):
                yield _hit(project, document, sentence, reason)


def _by_wording(document: Document) -> dict[Sentence, str]:
    found = {sentence: kind for sentence in document.sentences if (kind := general_kind(sentence))}
    found = {each: kind for each, kind in found.items() if not _is_for_its_task(each, kind, document)}
    return {} if found and re.search(_MODE, document.text) else found


def _is_for_its_task(sentence: Sentence, kind: str, document: Document) -> bool:
    """In public skills, a language is nearly always that of the skill's own output, and so is "address them by …"."""
    if kind in (ADDRESS, LANGUAGE):
        return not (re.search(_FOR_GOOD, sentence.text) or (kind == ADDRESS and re.search(_ONE_NAME, sentence.text)))
    return kind == IDENTITY and _is_own_role(sentence, document)


def _is_own_role(sentence: Sentence, document: Document) -> bool:
    """A skill that is named after the role gives it for its own task. "You are Claude" gives none."""
    about = f"{document.entry.name} {document.header.text('description')} claude".lower()
    name = re.search(r"(?:name is|You are) \W?([A-Z]\w+)", sentence.text)
    return name is not None and name[1].lower() in about


def _by_profile(document: Document, standing: list[Document]) -> dict[Sentence, str]:
    found: dict[Sentence, str] = {}
    for piece in document.rendered.pieces if document.rendered else ():
        value = document.text[piece.start : piece.end]
        # A path, an address or a token is for the skill's own commands.
        if piece.value and not re.search(r"[/\\@]", value) and not any(value in each.text for each in standing):
            holders = (each for each in document.sentences if each.start <= piece.start < each.end)
            found |= dict.fromkeys(holders, f"holds the profile's `{piece.value}`, which no always-on file has")
    return found


def _by_replies(project: Project, document: Document) -> dict[Sentence, str]:
    found = {}
    for request, reply in project.traffic.replies_without(document):
        said = [(each, _FIGURE.findall(each.text)) for each in read_prose(reply).sentences]
        for rule in document.sentences if any(figures for _, figures in said) else ():
            if len(own := _FIGURE.findall(rule.text)) != 1 or own[0][0] in reply:
                continue
            unit = own[0][1]
            for sentence, figures in said:
                shared = {word for word in words.meaning(rule) & words.meaning(sentence) if len(word) > 3}
                other = next((number for number, its_unit in figures if its_unit == unit), None)
                if other and len(shared - {unit.lower().removesuffix("s")}) >= _LEAST_SHARED:
                    found[rule] = f"gives {own[0][0]} {unit} where the model said {other} in request {request}"
    return found


def _says(standing: Document, rule: Sentence) -> bool:
    wanted, kind = words.meaning(rule), general_kind(rule)
    exact = {word.lower().removesuffix("s") for word in words.names(rule)}
    for sentence in standing.sentences:
        given = words.meaning(sentence)
        is_alike = len(wanted & given) >= _IN_COMMON * len(wanted) or bool(
            exact and kind and kind == general_kind(sentence)
        )
        agrees = is_alike and exact <= given and words.is_negative(rule) == words.is_negative(sentence)
        if (
            agrees
            and set(words.numbers(rule)) <= set(words.numbers(sentence))
            and standing.arrives(sentence.start, sentence.end)
        ):
            return True
    return False


def _hit(project: Project, document: Document, sentence: Sentence, reason: str) -> Hit:
    entry = document.entry
    trigger = f"when {entry.trigger}" if entry.trigger else "when it is triggered"
    message = f"this {reason}, but the {'skill' if entry.kind == 'skill' else 'file'} loads only {trigger}"
    if share := project.traffic.share(document):
        message += f"; it was in {share[0]} of {share[1]} recorded requests"
    return document.hit(sentence.start, sentence.end, message, f"move it to {project.standing_file(document)}")


RULE = Rule("misplaced", "warning", "A rule for every turn stands in a body that is seldom loaded.", EXPLANATION, check)
