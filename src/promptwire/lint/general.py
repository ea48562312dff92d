"""The few ways in which a sentence itself says that it must hold on every turn. Anything less sure is for a model."""

import re

from promptwire.lint.prose import Sentence

IDENTITY = "says who the agent is"
ADDRESS = "sets a form of address"
LANGUAGE = "sets the language of replies"
_EVERY_REPLY = "says that it applies to every reply"
_UNPROMPTED = "must be known before any skill is picked"

_LABEL = r"^(?:\W*[\w ]{1,20}: )?\W*"
_AGENT = r"(?:[Aa]lways |[Yy]ou (?:must |should |will )?(?:always )?)"
_SELF = r"(?:assistant|computer|companion)\b"  # any other role, such as a reviewer's, is taken up for one task
_EVERY = r"(?:every(?: single)?|all(?: of)? your)"
_REPLY = r"repl(?:y|ies)"  # in public skills, "every response" and "every answer" mean the skill's own
_UNQUALIFIED = r"\s*(?:[.,:;!—]|$)"  # "every reply with code" is about a task
# Each follows "this".
_KINDS = {
    IDENTITY: (
        rf"{_LABEL}(?:Your name is \W?[A-Z]|You are [A-Z][a-z]+(?: [A-Z]\w+)?(?:, [^.,]{{0,60}}{_SELF}|\.$)"
        rf"|You are (?:the|an?) [a-z'’ -]*{_SELF} (?:aboard|on board|of|at) [a-z' ]*[A-Z])"
    ),
    ADDRESS: (
        rf"{_LABEL}{_AGENT}?(?:(?:[Cc]all|[Aa]ddress|[Rr]efer to) (?:the (?:user|owner)|me|yourself) "
        r"(?:as\b|by\b|[\"“']|[A-Z]))"
    ),
    LANGUAGE: (
        rf"{_LABEL}{_AGENT}?(?i:reply|respond|answer|speak) (?:only )?in "
        r"(?:[A-Z][a-z]+ )?[A-Z][a-z]+(?:ish|ese|an|ch|ic|i|k)\b"
    ),
    "says that it always applies": (
        rf"(?i){_LABEL}(?:this skill is always[ -](?:active|on){_UNQUALIFIED}|everything you say\b)"
        r"|\b(?:whatever|regardless of|no matter) the (?:topic|subject)\b(?! [a-z])"
    ),
    _UNPROMPTED: (
        r"(?i)\b(?:before any (?:response|reply) or action"
        r"|before (?:responding|replying|answering)(?: to)? (?:any|every) (?:user \w+|message|request|task)"
        r"|(?:on|after) every(?: single)? user message)" + _UNQUALIFIED
    ),
    # One with code, a condition, or a pointer to the rest of the skill is about its own output.
    _EVERY_REPLY: (
        rf"(?i)^(?!.*(?:`|:$|\b(?:if|when|below|above|following|this|these)\b))"
        rf"(?:.*\b(?:in|to) {_EVERY} {_REPLY}(?: you \w+)?\s*(?:[.,!]|$)"
        rf"|{_LABEL}{_AGENT}?(?:end|begin|start) {_EVERY} {_REPLY} with\b)"
    ),
}
_ANY = re.compile(r"(?i)your name|you are|call |address|refer to|repl|respon|answer|speak|every|always|topic|subj")
_SHOWN = re.compile(r"(?i)example|sample|template|prompt|pattern")
_QUOTED = re.compile(r'`[^`]*`|"[^"]{25,}"|“[^”]{25,}”')
_FRONTED = r"(?i:(?:before|on|after|in|once|when|if) [^,:—]*[,—] )?"
# A noun phrase or an inflected verb opens a description; "not … every" asks for less.
_NO_ORDER = (
    rf"(?i){_LABEL}{_FRONTED}(?:the|an?|th(?:is|ese|ey)|it|\d+|two|three|four|five|(?!always)\w+(?:[^s]s|ed|ing))\b"
    r"|^[^,:—]*\b(?:is|are)\b|[^e]ed (?:before|on|in) (?:every|any)\b"
    r"|^\w+ (?:\w+ly |always )?\w+[^s]s (?:it|them|this|the)\b"
)
_DUTY = r"(?i)\b(?:must|should)\b"
_NOT_EVERY = r"(?i)(?:\b(?:not|never|avoid|than)|n't)\b.*\bevery\b"


def general_kind(sentence: Sentence) -> str | None:
    """In words that follow "this". None for a question, a quotation or an example."""
    text = sentence.text
    if (
        not _ANY.search(text)
        or text.endswith("?")
        or text[0] in '"“'
        or _SHOWN.search(f"{sentence.heading} {sentence.lead} {text[: text.find(':') + 1]}")
    ):
        return None
    text = _QUOTED.sub(lambda quoted: quoted[0][0], text)
    kind = next((kind for kind, sign in _KINDS.items() if re.search(sign, text)), None)
    return None if kind in (_EVERY_REPLY, _UNPROMPTED) and not _is_order(text) else kind


def _is_order(text: str) -> bool:
    return not re.search(_NOT_EVERY, text) and bool(re.search(_DUTY, text) or not re.search(_NO_ORDER, text))
