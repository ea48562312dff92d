"""The names, numbers and dates of a reply, and which of them a rewrite has lost.

In doubt something counts as a fact: the worst that follows is that the original reply stands.
"""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime, timedelta

from promptwire.replies.figures import DAY_WORDS, MONTHS, Meaning, figures, read_moment
from promptwire.replies.layout import without_layout
from promptwire.replies.meaning import changed_meaning
from promptwire.replies.names import lost_names
from promptwire.replies.units import changed_units

_ADDRESS = re.compile(r"https?://[^\s<>)\]]*[^\s<>)\].,;:!?*]|(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]+)+")
_SOME_DAY = re.compile(
    rf"\b(?:{'|'.join((*sorted(DAY_WORDS), *MONTHS))}|(?:this|last) (?:morning|afternoon|evening|night)"
    r"|in \w+ (?:minute|hour|day|week)s?|\d\d?(?:st|nd|rd|th)|\d\d?[/.]\d\d?)\b"
)


def lost_facts(original: str, rewritten: str, question: str, replaced: Iterable[str], keep: Iterable[str]) -> list[str]:
    """As the original spells them. `replaced` is text that was meant to go; a timestamp in it must still be told."""
    original, rewritten = _normal(original), _normal(rewritten)
    lowered = rewritten.casefold()
    kept = {phrase: _normal(phrase).casefold() for phrase in keep}
    lost = [phrase for phrase, plain in kept.items() if plain in original.casefold() and plain not in lowered]
    meanings = {meaning for figure in figures(without_layout(rewritten), generous=True) for meaning in figure.meanings}
    for text in map(_normal, replaced):
        original = original.replace(text, " ")
        if (moment := read_moment(text)) and not _tells(moment, meanings, lowered):
            lost.append(text)
    lost += [address for address in _ADDRESS.findall(original) if address not in rewritten]
    original = without_layout(_ADDRESS.sub(" ", original))
    lost += [figure.text for figure in figures(original) if figure.meanings[0] not in meanings]
    lost += changed_units(original, rewritten)
    lost += lost_names(original, rewritten, _normal(question))
    return list(dict.fromkeys(lost))


def changed_facts(original: str, rewritten: str, question: str, replaced: Iterable[str]) -> str | None:
    """What else the rewrite did to the meaning, in words that follow "the rewrite"."""
    original, retells_time = _normal(original), False
    for text in map(_normal, replaced):
        original, retells_time = original.replace(text, " "), retells_time or read_moment(text) is not None
    plain = (without_layout(_ADDRESS.sub(" ", text)) for text in (original, _normal(rewritten)))
    return changed_meaning(next(plain), next(plain), _normal(question), retells_time)


def _normal(text: str) -> str:
    """Digits of any script become ASCII, so that a number is the same number."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text).replace("’", "'").replace("−", "-")
    return re.sub(r"[^\D0-9]", lambda digit: str(unicodedata.decimal(digit[0])), text)


def _tells(moment: datetime, meanings: set[Meaning], lowered: str) -> bool:
    """Whether the text names a day, and one time zone makes its date and its time of day those of this moment."""
    days = {(month, day) for kind, month, day in meanings if kind == "date"}
    times = {(hour, minute) for kind, hour, minute in meanings if kind == "time"}
    clocks = {(hour, minute) for kind, hour, minute in meanings if kind == "clock"}
    if not days and not _SOME_DAY.search(lowered):
        return False
    zoned = (moment + timedelta(minutes=offset) for offset in range(-12 * 60, 14 * 60 + 1, 15))
    return any(
        (not days or (local.month, local.day) in days)
        and (not times or (local.hour, local.minute) in times or (local.hour % 12 or 12, local.minute) in clocks)
        for local in zoned
    )
