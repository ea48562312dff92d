"""What is weighed in a reply or a question: its shape, which reads alike in any language, and its words' stems."""

import re
from unicodedata import normalize

from promptwire.replies.layout import MOST_CHARACTERS, without_layout
from promptwire.text.fold import UNSPACED

_BY_CHARACTER = f"{UNSPACED}가-힣"
_VOWEL_SIGNS = "\u0900-\u0963"  # Devanagari's are no letters to `re`
_WORD = re.compile(rf"(?:(?=\w)[{_BY_CHARACTER}])+|(?:[^\W\d_{_BY_CHARACTER}]|['{_VOWEL_SIGNS}])+")
_STARTS_UNSPACED = re.compile(f"[{_BY_CHARACTER}]")
_SHAPES = {
    "[any text]": "",
    "[a figure]": r"\d",
    "[several figures]": r"\d\D++\d++\D++\d",
    "[code or an address]": r"`|https?://| [>→] ",
    "[an acronym]": r"\b[A-Z]{2,5}\b",
    "[a name]": r"[a-zа-я,] [A-ZА-Я]\w",
    "[a quotation]": r'["“„«「]',
    "[a blank]": r"___|…|\.\.\.",
    "[a question]": r"[?？؟]",
    "[several questions]": r"[?？؟][^?？؟]+[?？؟]",
    "[ends with a question]": r"[?？؟]\s*\Z",
    "[several clauses]": r"[.,。，।] ?\w",
}


def shapes(text: str) -> set[str]:
    plain = without_layout(text[:MOST_CHARACTERS])
    return {name for name, pattern in _SHAPES.items() if re.search(pattern, plain)}


def stems(text: str) -> set[str]:
    """Each word with its first three and five letters; where words are not spaced, each character and each pair."""
    found = set[str]()
    for word in _WORD.findall(normalize("NFKC", text[:MOST_CHARACTERS]).casefold().replace("’", "'")):
        if _STARTS_UNSPACED.match(word):
            found.update(word, (word[at : at + 2] for at in range(len(word) - 1)))
        else:
            found.update((word, word[:3], word[:5]))
    return found
