import re
from collections.abc import Iterator

from promptwire.lint.document import Document
from promptwire.lint.finding import Hit
from promptwire.lint.project import Project
from promptwire.lint.rule import Rule

EXPLANATION = """\
A sample reply stands in always-on guidance. Models repeat such a sample word for word, to every user, and its made-up
details with it.

It finds the agent's lines in a sample dialogue, a quoted reply after words such as "say something like", and quoted
replies under a heading or lead-in about examples. Wording that must be exact ("say exactly ..."), wording to avoid,
and samples that are mostly slots are left alone.

Describe the reply instead: its length, its order, what it must hold. If a sample is needed, move it to a skill.
"""

_LEAST_WORDS = 3
_LEAST_UNSPACED = 10  # characters, in scripts without spaces
_MARKS = r"[ \t>*_-]*"
_AGENT_LINE = (
    rf"(?im)^{_MARKS}(?P<who>assistant|agent|ai|bot|you|a|(?:(?:good|ideal|example|sample) )?(?:reply|response|answer)"
    r"|助手|回答|回复|アシスタント)[*_]*[:：][*_ \t]*(?P<reply>\S.*)"
)
_ANNOUNCED = (
    rf"(?m)^{_MARKS}(?i:(?:an? )?(?:example|sample|good|typical|ideal) (?:reply|response|answer)"
    r"(?: (?:looks like|is|would be)(?: this)?)?)[*_]*:[*_]*\s+(?P<reply>[A-Z][^\n]*[.!?])[ \t\r]*$"
)
_PERSON_LINE = rf"(?im)^{_MARKS}(?:user|human|customer|caller|q|question|用户|ユーザー)[*_]*[:：]"
_QUOTE = r"(?:[\"“「]|(?<= )'(?=[A-Z]))(?P<reply>[^\"“”「」]{10,600}?)(?:[\"”」]|(?<=[.!?])')"
_SPEECH = (
    r"\b(?:say|reply|replies|respond|response|answer|greet|greeting|tell (?:the \w+|them)|sign off|open with"
    r"|apologi[sz]e)s?\b"
)
_LIKE = r"\b(?:like|such as|for example|for instance|e\.g|examples?|samples?|might|could|along the lines of)\b"
_EXAMPLES = (
    r"\b(?:examples?|samples?|good|ideal|typical)(?: of)?(?: \w+)? (?:repl(?:y|ies)|responses?|answers?|greetings?"
    r"|phrases)"
    r"|\b(?:reply|response|answer|tone|voice|style) (?:examples?|samples?)|\bhow you sound|回复示例|回答示例"
    r"|示例回[答复]|(?:回答|応答)例"
)
_OPENS_A_REPLY = r"(?:I|We|You|Your|It|There|The \w+ (?:is|are|will)|Sure|Hi|Hello|Thanks|Sorry|Good|Aye)\b"
_NOT_A_SAMPLE = (
    r"\b(?:never|not|don't|avoid|bad|wrong|instead of|exact(?:ly)?|verbatim|word for word|skip|no)\b|❌"
    r"|\b(?:user|they|someone|caller|customer|people)s? (?:\w+ )?(?:says?|asks?|repl\w+|responds?|answers?"
    r"|writes?)\b[^,]*$"
)


def check(project: Project) -> Iterator[Hit]:
    for document in project.always_on:
        if document.is_about_people:
            continue
        lines = set()
        for start, end in sorted(
            {*_in_dialogue(document), *_quoted(document), *_set_apart(document), *_after_a_colon(document)}
        ):
            place = document.place(start)
            if place not in lines and _is_whole_reply(document.text[start:end]) and document.arrives(start, end):
                lines.add(place)
                message = "a sample reply in always-on text: models repeat it word for word"
                yield document.hit(start, end, message, "describe what such a reply holds, and delete the sample")


def _in_dialogue(document: Document) -> Iterator[tuple[int, int]]:
    text = document.text
    for found in re.finditer(_AGENT_LINE, text):
        asked = re.search(_PERSON_LINE, text[max(found.start() - 400, 0) : found.start()])
        # Questions and answers are also how people write down facts.
        is_shown = re.search(r"(?i)\b(?:examples?|samples?)\b", text[max(found.start() - 200, 0) : found.start()])
        if (asked and (is_shown or found["who"].lower() not in ("a", "answer"))) or " " in found["who"]:
            yield found.span("reply")


def _quoted(document: Document) -> Iterator[tuple[int, int]]:
    for sentence in document.sentences:
        opening = re.search(r"[\"“「]| '[A-Z]", sentence.text)
        if not opening or not (quote := re.compile(_QUOTE).search(document.text, sentence.start, sentence.end + 600)):
            continue
        if quote.start() >= sentence.end or document.text.count("`", sentence.start, quote.start()) % 2:
            continue
        before = sentence.text[: opening.start()].lower()
        context = before if len(before) > 12 else f"{sentence.heading} {sentence.lead} {before}".lower()
        bare = re.fullmatch(r"\W*(?:good|better|for example|example|e\.g)\W*", before) and quote["reply"][-1] in ".!?"
        if (bare and re.match(_OPENS_A_REPLY, quote["reply"])) or _introduces(context):
            yield quote.span("reply")


def _set_apart(document: Document) -> Iterator[tuple[int, int]]:
    """The first sentence of a block quote, or a fenced block, that is introduced as a sample."""
    for before, sentence in zip([None, *document.sentences], document.sentences, strict=False):
        opens_a_quote = sentence.form == "quote" and not (before and before.form == "quote")
        if opens_a_quote and _introduces((sentence.lead or sentence.heading).lower()):
            yield sentence.start, sentence.end
    for sample in document.prose.samples:
        text = document.text[sample.start : sample.end]
        is_speech = sample.language in ("", "text", "txt") and text[:1].isalpha() and not re.search(_PERSON_LINE, text)
        if is_speech and _introduces(sample.intro.lower()):
            yield sample.start, sample.start + len(text.rstrip())


def _after_a_colon(document: Document) -> Iterator[tuple[int, int]]:
    for found in re.finditer(_ANNOUNCED, document.text):
        yield found.span("reply")


def _introduces(context: str) -> bool:
    offers = re.search(_EXAMPLES, context) or (re.search(_SPEECH, context) and re.search(_LIKE, context))
    return bool(offers) and not re.search(_NOT_A_SAMPLE, context)


def _is_whole_reply(text: str) -> bool:
    fixed = re.sub(r"<[^<>]*>|\[[^][]*\]|\{+[^{}]*\}+|`[^`]*`", "", text)
    least = _LEAST_WORDS if fixed.endswith((".", "!", "?")) else _LEAST_WORDS + 2
    unspaced = sum(character >= "\u2e80" for character in fixed)
    return len(fixed) * 3 >= len(text) * 2 and (len(fixed.split()) >= least or unspaced >= _LEAST_UNSPACED)


RULE = Rule("example-answer", "warning", "A sample reply stands in always-on guidance.", EXPLANATION, check)
