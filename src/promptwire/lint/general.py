"""The few ways in which a sentence itself says that it must hold on every turn. Anything less sure is for a model."""

import re

from promptwire.lint.prose import Sentence
from promptwire.lint.words import is_rule, tokens

_TURN = r"(?:repl(?:y|ies)|responses?|answers?|turns?)"
_OPENS = r"^(?:\W*[\w ]{1,20}: )?\W*"
_AGENT = r"(?:[Aa]lways |[Yy]ou (?:must |should |will )?(?:always )?)"
IDENTITY = "says who the agent is"
_EVERY_TURN = "says that it applies to every turn"
_SELF = r"(?:assistant|computer|companion)\b"  # any other role, such as a reviewer's, is taken up for one task
_INSISTS = r"BEFORE|EVERY|ANY|^Everything you say"
# Each follows "this".
_KINDS = {
    IDENTITY: (
        rf"{_OPENS}(?:Your name is \W?[A-Z]|You are [A-Z][a-z]+(?: [A-Z]\w+)?(?:, [^.,]{{0,60}}{_SELF}|\.$)"
        rf"|You are (?:the|an?) [a-z'’ -]*{_SELF} (?:aboard|on board|of|at) [a-z' ]*[A-Z])"
    ),
    "sets a form of address": (
        rf"{_OPENS}{_AGENT}?(?:(?:[Cc]all|[Aa]ddress|[Rr]efer to) (?:the (?:user|owner)|me|yourself) "
        r"(?:as\b|by\b|[\"“']|[A-Z]))"
    ),
    "sets the language of replies": (
        rf"{_OPENS}{_AGENT}?(?i:reply|respond|answer|speak) (?:only )?in "
        r"(?:[A-Z][a-z]+ )?[A-Z][a-z]+(?:ish|ese|an|ch|ic|i|k)\b"
    ),
    _EVERY_TURN: (
        rf"(?i)\b(?:in|on|to|before|end|begin|start) (?:every|all(?: of)? your|any) (?:single )?{_TURN}"
        r"(?: or action| you \w+)?(?: with\b|\s*(?:[.,:;!—]|$))"
        r"|\b(?:whatever|regardless of|no matter) the (?:topic|subject)\b|^\W*everything you say\b"
    ),
}
_ANY = re.compile(
    r"(?i)your name|you are|call |address|refer to|repl|respon|answer|speak|turn|convers|topic|subj|you say"
)
_SHOWN = re.compile(r"(?i)example|sample|template|prompt|pattern")
_QUOTED = re.compile(r'`[^`]*`|"[^"]{25,}"|“[^”]{25,}”')


def general_kind(sentence: Sentence) -> str | None:
    """In words that follow "this". None for a question, a quotation or an example."""
    text = sentence.text
    if (
        not _ANY.search(text)
        or text.endswith("?")
        or text[0] in '"“'
        or _SHOWN.search(f"{sentence.heading} {sentence.lead}")
    ):
        return None
    kind = next((kind for kind, sign in _KINDS.items() if re.search(sign, _QUOTED.sub("…", text))), None)
    # "Headers come with every response" describes something.
    is_order = kind == _EVERY_TURN and (is_rule(sentence, tokens(sentence)) or re.search(_INSISTS, text))
    return kind if kind != _EVERY_TURN or is_order else None
