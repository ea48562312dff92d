import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from promptwire.lint.document import Document
from promptwire.lint.finding import Hit
from promptwire.lint.project import Project
from promptwire.lint.prose import Sentence
from promptwire.lint.rule import Rule
from promptwire.lint.words import word_set
from promptwire.model.errors import PromptwireError
from promptwire.model.passage import Place
from promptwire.plan.provenance import provenance_path, read_promotions

EXPLANATION = """\
A sentence in an always-on file will not be true in a year, and the model will go on stating it: "this week", "for
now", "until March", a deadline, someone's age, today's date. Or a fact that `promote` added is past its duration.

Standing instructions that only mention time ("check today's tide") are left alone, and so is the wording of memory
and per-person files, where passing facts belong.

Delete the sentence, or move it to memory or a per-person file, or have a tool supply it.
"""

_CUES = word_set(
    "currently now moment present being temporarily temporary week weeks weekend month quarter year years season "
    "summer winter spring autumn fall sprint until till through today todays tomorrow tonight yesterday recently soon"
    " deadline due latest newest current next upcoming as just ago expires scheduled semana semaine woche "
    "on still yet its it son daughter baby child dog cat"
)
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|march|april|may|june|july|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?"
    r"|dec(?:ember)?)"
)
_DAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_DATE = (
    rf"(?:(?:the )?(?:end of |mid-|early |late )?(?:\d\d?(?:st|nd|rd|th)? (?:of )?)?{_MONTH}\b|(?:q[1-4] )?20\d\d\b"
    r"|q[1-4]\b|\d\d?/\d\d?\b)"
)
_FULL_DATE = rf"(?:20\d\d-\d\d-\d\d|(?:\d\d?\w{{0,2}} )?{_MONTH}(?: \d\d?\w{{0,2}})?,? 20\d\d)"
_PERIOD = r"(?:week|weekend|month|quarter|year|season|summer|winter|spring|autumn|fall|sprint)"
# These date a sentence whether it states a fact or gives an order.
_DATED = (
    r"\b(?:for now|for the time being|for the moment|until further notice)\b|\bas of (?:today|now|this writing"
    rf"|{_DATE})"
    rf"|\b(?:until|till) (?:{_DATE}|next \w+|{_DAY}\b|tomorrow|the end of (?:the|this) {_PERIOD})"
    r"|\bfor the next (?:\w+ )?(?:days|weeks|months)\b|\b(?:today(?:'s date)?|the (?:current )?(?:date"
    rf"|year)) is:? (?:{_DAY}|{_DATE})|^(?:today|(?:current|today's) (?:date|year)): *(?:{_DAY}|{_DATE})"
    rf"|^it(?: is|'s) (?:now |currently )?(?:{_MONTH} )?20\d\d\b"
    rf"|^(?:this|next) {_PERIOD}\b(?!')"
)
# These date it only when it states a fact.
_PASSING = (
    rf"\b(?:this|next|last) (?:{_PERIOD}|{_DAY})\b(?!')|\b(?:tomorrow|tonight|yesterday)\b(?!')|\b(?:days|weeks"
    r"|months) ago\b"
    r"|\b(?<!that )(?<!which )(?:is|are|am|'re|'m) (?:currently|presently|temporarily) (?!\w+ed (?:by|as)\b)"
    r"|\bcurrently (?:lives?"
    r"|works?|ha(?:s|ve)|in|on|at)\b"
    r"|^currently\b|\bat (?:the moment|present)\W*(?:$|,)|^(?:right now|at the moment)\b|\bright now\W*$|\b(?:is"
    r"|are) \d+ (?:years|months) old\b|\bcoming soon\b"
    rf"|\b(?:deadline|due date|launch|release|trip|wedding|exam) is:? (?:on )?(?:{_DATE}|{_DAY})|\b(?:is|are) (?:due"
    rf"|scheduled) (?:on |by |for |in )?{_DATE}"
    r"|\b(?:latest|newest|current) (?:stable )?(?:version|release|model|sprint)(?: of \w+)?(?: is|:) \D{0,12}\d"
    rf"|\b(?:ends|expires|closes|opens|starts|begins|leaves|returns|arrives|is) on {_FULL_DATE}"
    r"|\b(?:is|are) (?:\w+ ){1,3}today\W*$|\b(?:is|are) (?:still (?:in progress|being)|not yet (?:ready|available))\b"
    r"|\b(?:son|daughter|baby|child|dog|cat) is \d\d?\W*$"
    r"|\b(?:has|have) (?:just|recently) \w+ed\b|\brecently (?:moved|joined|started|bought|switched)\b"
)
_ELSEWHERE = (
    r"本周|这周|下周|本月|下个月|暂时|截至|今週|来週|今月|来月|当面の|이번 주|다음 주|당분간|на этой неделе|пока что"
    r"|\besta semana\b|\bcette semaine\b|\bdiese woche\b"
)
_NOT_A_FACT = (
    r"^\W*(?:if|when|whenever|unless|never|always|do not|don't|ask|check|use|read|tell|give|show|list|report|say|keep"
    r"|call"
    r"|summari[sz]e|remind|review|plan|compare|include|mention|look|write|search|create|run|treat|prefer|avoid|offer"
    r"|note)\b"
    r"|\b(?:if|whether|what|which|when|such as|e\.g|for example)\b"
)
_QUOTED = r"\"[^\"]*\"|“[^”]*”|`[^`]*`|「[^」]*」"
_FIX = "delete it when it lapses, or move it to memory or a per-person file"


def check(project: Project) -> Iterator[Hit]:
    for document in project.documents:
        promoted: set[Place] = set()
        for source in document.sources:
            with suppress(PromptwireError):  # `malformed` reports it
                yield from _lapsed(project, source, promoted)
        if document.layer == "always" and not document.is_about_people:
            yield from (hit for hit in _worded(document) if hit.place not in promoted)


def _lapsed(project: Project, path: str, promoted: set[Place]) -> Iterator[Hit]:
    for promotion in read_promotions(project.workspace, path):
        file = project.workspace.file(path)
        found = file and re.search(r"\s+".join(map(re.escape, promotion.fact.split())), file.text)
        if file and found:
            place = Place(path, file.line_at(found.start()))
            promoted.add(place)
            if promotion.expires and promotion.expires < date.today():
                message = f"this lapsed on {promotion.expires}: it was promoted on {promotion.promoted}"
                message += f", with the duration {promotion.duration!r}"
                fix = f"ask {promotion.speaker} whether it still holds; then delete it, or promote it again"
                yield Hit(place, message, fix, found[0], related=(Place(provenance_path(path), promotion.line),))


def _worded(document: Document) -> Iterator[Hit]:
    for sentence in document.sentences:
        if (words := _dating_words(sentence)) and document.arrives(sentence.start, sentence.end):
            piece = document.piece(sentence.end - 2)
            if not (piece and piece.value):
                message = f'"{words}" will not be true in a year, and this is sent on every turn'
                yield document.hit(sentence.start, sentence.end, message, _FIX)


def _dating_words(sentence: Sentence) -> str | None:
    if sentence.plain.isascii() and _CUES.isdisjoint(sentence.plain.lower().split()):
        return None
    if (
        sentence.text.endswith("?")
        or "{" in sentence.text
        or re.search(r"(?i)\bexamples?\b", sentence.heading + sentence.lead)
    ):
        return None
    text = re.sub(_QUOTED, "", sentence.text).lower()
    found = re.search(_DATED, text)
    if not found and not re.search(_NOT_A_FACT, text):
        found = re.search(_PASSING, text) or re.search(_ELSEWHERE, text)
    return found and found[0].strip(" .,:")


RULE = Rule("perishable", "warning", "An always-on sentence will not be true in a year.", EXPLANATION, check)
