"""Whether a question asks for a list, or refuses one, in so many English words."""

import re

_FORMS = r"steps?|list|checklist|recipe|instructions|outline|bullets?|bullet points|itinerary|worksheet|schedule|plan"
_ASKED_FOR = re.compile(
    r"(?i)\b(?:give|send|show|write|make|need|want|(?:['’]d|would) (?:like|love)|share|you have|i get|what|which"
    rf"|are there|draft|create|suggest)\b(?: (?!my\b)[\w'’-]+){{0,4}}? (?:{_FORMS}|tips|techniques|routine)\b"
    rf"|\b(?:as|in|into) (?:an? )?(?:{_FORMS})\b"
    r"|\b(?:step[- ]by[- ]step|walk me through|numbered|recipe|break (?:it|this|that) down|pros and cons)\b"
    r"|(?:^|[.?!,] |please |you )(?:list|outline|enumerate|steps|recommend (?:an?|some|me))\b"
    r"|\b(?:\d{1,2}|three|four|five|six|seven|ten)(?: \w+)?"
    r" (?:ways|tips|things|ideas|steps|techniques|strategies|exercises)\b"
)
_REFUSED = re.compile(rf"(?i)\b(?:no|not|don['’]?t|without|stop|never)\b(?: [\w'’]+){{0,4}}? (?:{_FORMS})s?\b")


def wants_layout(question: str) -> bool | None:
    """None if it says neither."""
    return False if _REFUSED.search(question) else True if _ASKED_FOR.search(question) else None
