"""Ways in which a rewrite changes what a reply means, though every name and number survives."""

import re
from itertools import combinations

from promptwire.replies.figures import DAY_WORDS, MONTHS, Meaning, figures
from promptwire.replies.names import lost_names
from promptwire.text.display import excerpt
from promptwire.text.phrases import words

_NEGATION = re.compile(
    r"(?i)n't\b|\b(?:not|no|never|none|nothing|nobody|neither|nor|cannot|without|avoid|nicht|nie|niemals|kein\w*|ohne"
    r"|ne|pas|jamais|sans|nunca|sin|não|non|mai|senza|niet|nooit|geen|inte|ikke|не|нет|нельзя|никогда|без|لا|ليس)\b"
    r"|[不没别勿無无]|ない|ません|않|말[아라]|\bن?نمی"
)
_CLAUSE = re.compile(r"(?:[^.!?;:,\n。！？；，]|(?<=\d)[.,:](?=\d))+")
_JOINED = re.compile(r"(?i) (?:and|but|then|und|aber|et|mais|y|pero|и|но) ")
_NEAR_WORDS = 3  # on each side of a figure, which say what it counts
_STEM = 5


def _clauses(text: str) -> list[str]:
    return [part for clause in _CLAUSE.findall(text) for part in _JOINED.split(clause) if part.strip()]


def _stems(text: str) -> list[str]:
    """Short words, which any clause has, are left out."""
    return [word[:_STEM] for word in words(_NEGATION.sub(" ", text).casefold()) if len(word) > 3 or not word.isascii()]


def _unnegated(text: str, other: str, needs_twin: bool) -> list[str]:
    """The negated clauses of `text` whose closest clause in `other` has no negation."""
    others, found = [(set(_stems(clause)), bool(_NEGATION.search(clause))) for clause in _clauses(other)], []
    for clause in filter(_NEGATION.search, _clauses(text)):
        stems = set(_stems(clause))
        shared, is_negated = max(((len(stems & theirs), negated) for theirs, negated in others), default=(0, False))
        if not is_negated and (shared or not needs_twin):
            found.append(clause.strip(" *-#"))
    return found


def _contexts(text: str) -> dict[Meaning, set[str]]:
    found: dict[Meaning, set[str]] = {}
    for clause in _clauses(text):
        for figure in figures(clause):
            before, _, after = clause.casefold().partition(figure.text.casefold())
            near = [*words(before)[-_NEAR_WORDS:], *words(after)[:_NEAR_WORDS]]
            found.setdefault(figure.meanings[0], set()).update(word[:_STEM] for word in near if word.isalpha())
    return found


def _has_swapped_figures(original: str, rewritten: str) -> bool:
    then, now = _contexts(original), _contexts(rewritten)
    return any(
        len(now[a] & then[b]) + len(now[b] & then[a]) > len(now[a] & then[a]) + len(now[b] & then[b])
        for a, b in combinations([meaning for meaning in then if meaning in now][:200], 2)
    )


def _added(original: str, rewritten: str, retells_time: bool) -> list[str]:
    known = {meaning for figure in figures(original, generous=True) for meaning in figure.meanings}
    new = [figure for figure in figures(rewritten) if known.isdisjoint(figure.meanings)]
    calendar = {*DAY_WORDS, *MONTHS}
    names = [name for name in lost_names(rewritten, original, "") if not any(figures(name.lower(), generous=True))]
    if retells_time:  # a timestamp is told anew, and `facts` checks that it is the same moment
        return [name for name in names if name.casefold() not in calendar and not name.isupper()]
    days = (calendar - {"may", "march"}) & set(words(rewritten.casefold())) - set(words(original.casefold()))
    return [*(figure.text for figure in new), *names, *sorted(days)]


def changed_meaning(original: str, rewritten: str, question: str, retells_time: bool) -> str | None:
    """In words that follow "the rewrite"."""
    if lost := _unnegated(original, rewritten, needs_twin=False):
        return f'lost or moved the negation in "{excerpt(lost[0], 60)}"'
    if gained := _unnegated(rewritten, original, needs_twin=True):
        return f'put a negation into "{excerpt(gained[0], 60)}"'
    if _has_swapped_figures(original, rewritten):
        return "swapped two figures"
    added = list(dict.fromkeys(_added(f"{original}\n{question}", rewritten, retells_time)))
    return f"added {', '.join(added[:10])}" if added else None
