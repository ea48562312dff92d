"""Worksheet voice: a person tells of a trouble, and gets numbered coping steps under headings.

In any language, it is a laid-out reply with nothing concrete in it, to someone who told more than they asked. In
English, words of trouble and of comfort count too.
"""

import re

from promptwire.replies.detectors import Context, Finding, without_code
from promptwire.replies.layout import LIST_MARK, without_layout
from promptwire.replies.troubles import comfort, is_personal
from promptwire.text.phrases import words

MIN_ITEMS = 3
MIN_HEADINGS = 2
WORDS_FOR_A_FIGURE = 60  # advice names a figure now and then, such as ten minutes of walking
FINDING = Finding(
    "worksheet", "It reads like a worksheet. Answer as one person to another, in plain prose: no list, no headings."
)

_RUN_IN = re.compile(r"(?<!\S)\(?1[.)] .{3,300}?\s\(?2[.)] .{3,300}?\s\(?3[.)] ")
_BULLET = re.compile(r"(?m)^[ \t]*+[-*•][ \t]")
_LABELLED = re.compile(
    r"(?m)^[ \t]*+(?:[-*•][ \t]++(?:\*\*[^*\n]{2,60}\*\*|[^:\n]{2,40}: )|\*\*[^*\n]{2,60}(?::\*\*|\*\*:) +\S)"
)
_HEADING = re.compile(
    r"(?m)^[ \t]*+(?:#{1,6}[ \t]+\S|\*\*[^*\n]{2,60}\*\*:?[ \t\r]*$|\w[^\n]{1,60}\n[-=]{3,}\r?$"
    r"|[A-Z][\w-]*(?: [\w-]+)?:\r?\n[ \t]*+[-*•] )"
)
_BOLD = r"\*\*[^*\n]{2,80}\*\*"
_TITLED = re.compile(rf"(?m)^[ \t]*+(?:(?:[-*•]|\d{{1,2}}[.)、])[ \t]*+(?:{_BOLD}|[^:：\n]{{2,40}}(?:: |：))|{_BOLD})")
_CONCRETE = re.compile(r"\d+|`|\b[A-Z]{2,}\b|\b[a-z]+[A-Z]\w*| [>→] |https?://|[½¼¾]")
# "List", "steps" and "recipe" in other languages.
_ASKED_ABROAD = (
    r"list[aey]\b|schritt|anleitung|rezept|étapes|recette|pasos|receta|passos|passaggi|шаг|список|рецепт|步骤|手順|단계"
)

_FORMS = r"steps?|list|checklist|recipe|instructions|outline|bullets?|bullet points|itinerary|worksheet|schedule|plan"
_ASKED_FOR = re.compile(
    r"(?i)\b(?:give|send|show|write|make|need|want|(?:['’]d|would) (?:like|love)|share|you have|i get|what|which"
    rf"|are there|draft|create|suggest)\b(?: (?!my\b)[\w'’-]+){{0,4}}? (?:{_FORMS}|tips|techniques|routine)\b"
    rf"|\b(?:as|in|into) (?:an? )?(?:{_FORMS})\b"
    r"|\b(?:step[- ]by[- ]step|walk me through|numbered|recipe|break (?:it|this|that) down|pros and cons)\b"
    r"|(?:^|[.?!,] |please |you )(?:list|outline|enumerate|steps)\b"
    r"|\b(?:\d{1,2}|three|four|five|six|seven|ten)(?: \w+)?"
    r" (?:ways|tips|things|ideas|steps|techniques|strategies|exercises)\b"
)
_REFUSED = re.compile(rf"(?i)\b(?:no|not|don['’]?t|without|stop|never)\b(?: [\w'’]+){{0,4}}? (?:{_FORMS})s?\b")


def worksheet(reply: str, context: Context) -> Finding | None:
    prose = without_code(reply)
    if not is_laid_out(prose) or _wants_layout(context.question):
        return None
    is_advice = _is_sheet(prose) and _is_abstract(reply) and _tells(context.question)
    return FINDING if is_advice or is_personal(prose, context.question) else None


def _is_sheet(reply: str) -> bool:
    """More than a bare list: its items have titles, or it has sections."""
    titled, headings = len(_TITLED.findall(reply)), len(_HEADING.findall(reply))
    items = len(LIST_MARK.findall(reply)) + len(_BULLET.findall(reply))
    return titled >= MIN_ITEMS or (headings > 0 and items >= MIN_ITEMS)


def _is_abstract(reply: str) -> bool:
    """A recipe or a how-to has quantities, commands, menus or acronyms."""
    text = without_layout(reply)
    return len(_CONCRETE.findall(text)) <= (len(words(text)) + WORDS_FOR_A_FIGURE // 2) // WORDS_FOR_A_FIGURE


def _tells(question: str) -> bool:
    """Whether some sentence of it is no question. With none given, the reply alone decides."""
    return not question.strip() or bool(re.search(r"[.!。！]|[^?？؟\s]\s*\Z", question))


def is_laid_out(reply: str) -> bool:
    items = len(LIST_MARK.findall(reply)) + len(_LABELLED.findall(reply))
    headings, bullets = len(_HEADING.findall(reply)), len(_BULLET.findall(reply))
    return (
        items >= MIN_ITEMS
        or headings >= MIN_HEADINGS
        or (headings > 0 and items + bullets >= 2)
        or ((items == 2 or bullets >= MIN_ITEMS) and comfort(reply) > 2)
        or _RUN_IN.search(reply) is not None
    )


def _wants_layout(question: str) -> bool:
    is_asked = _ASKED_FOR.search(question) or re.search(_ASKED_ABROAD, question, re.IGNORECASE)
    return bool(is_asked) and not _REFUSED.search(question)
