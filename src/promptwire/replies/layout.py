"""The marks of lists and headings: whether a text has them, and the text without their numbers."""

import re

MOST_CHARACTERS = 8_000  # the start of a longer reply stands for it

LIST_MARK = re.compile(r"(?im)^([ \t>*_#]*+)(?:step |tip )?\(?\d{1,2}(?:[.):]|\ufe0f?\u20e3| [-–—](?! \d))[*_]*+[ \t]")
_RUN_IN_MARK = re.compile(r"(?<!\S)\(?(\d)[.)] (?=\D)")
_LIST_SIZE = re.compile(
    r"(?i)\b(?:\d{1,2}|two|three|four|five|six|seven|eight|nine|ten)"
    r"(?=(?: \w+){0,2} (?:steps|tips|things|ways|ideas|strategies|techniques|suggestions)\b)"
)


def without_layout(text: str) -> str:
    """With a dash for each item's number, and "some" for the list's announced length."""
    expected = 1

    def next_item(mark: re.Match[str]) -> str:
        nonlocal expected
        if int(mark[1]) != expected:
            return mark[0]
        expected += 1
        return "\n- "

    unnumbered = _RUN_IN_MARK.sub(next_item, text)
    is_run_in = expected > 3
    text, marks = LIST_MARK.subn(r"\1- ", unnumbered if is_run_in else text)
    return _LIST_SIZE.sub("some", text) if marks or is_run_in else text


_CIRCLED = "①-⑳❶-❿"
_NUMBERED = re.compile(
    rf"[*_]*(?:(?:\w{{1,8}} ?)?\(?\d{{1,2}}(?:[.):、．）°\u3000-]|\ufe0f?\u20e3| [-–—→])(?!\d)|[{_CIRCLED}]|\w、"
    r"|(?:\w|[IVX]{2,4})(?:[.)]| [-–—]) )"
)
_HEADING = re.compile(r"#{1,6} |\*\*[^*]{2,80}\*\*[:：]?$|【|[^.!?。]{2,40}[:：]$|[-=]{3,}$")
# A bullet, an emoji, a table's bar, bold type, a short label or a blank to fill. A quotation mark opens prose.
_ITEM = re.compile(r"""[^\w\s"'“„«‘「(¿¡]|\d |[^.!?。:：]{1,40}(?:: |：| [→➜] )\S|.*(?:_{3}|\.{5})""")
_LEAD_WORD = re.compile(r"[\w-]+(?:[,，]|(?: \w+)?(?:\.| [-–—])) ?\w")  # "First, …", "Round one. …"
_BOLD = re.compile(r"\*\*[^*\n]{2,60}\*\*")
_BARE_TITLE = re.compile(r"[^\n.!?。,]{2,30}\n[^\n]{20,}[.!?。]\Z")  # a paragraph of a title and one line
_RUN_IN = re.compile(r"(?<!\w)\(?([123])[.)）] ?\D")


def is_laid_out(prose: str) -> bool:
    """Whether it has headings or items, by their marks and by how its lines stand."""
    text = "\n".join(line.strip().lstrip("> ") for line in prose[:MOST_CHARACTERS].splitlines())
    lines, paragraphs = list(filter(None, text.split("\n"))), [each.strip() for each in text.split("\n\n")]
    headings = _count([_HEADING], lines) + _count([_BARE_TITLE], paragraphs)
    items = [
        _count([_HEADING, _NUMBERED, _ITEM], lines),
        _count([_LEAD_WORD], lines[1:]),
        len(_BOLD.findall(text)),
        len(re.findall(f"[{_CIRCLED}]", text)),
        *(len(lines[at + 1 :]) for at, line in enumerate(lines[:2]) if line.endswith((":", "："))),
        *map(_stacked, paragraphs),
    ]
    return max(items) >= 3 or max(headings, _count([_NUMBERED], lines)) >= 2 or "123" in "".join(_RUN_IN.findall(text))


def _count(signs: list[re.Pattern[str]], texts: list[str]) -> int:
    return sum(any(sign.match(text) for sign in signs) for text in texts)


def _stacked(paragraph: str) -> int:
    """Its lines, unless they are wrapped prose or verse, where one runs on into the next."""
    lines = paragraph.split("\n")
    return 0 if any(line[:1].islower() or line.endswith(",") for line in lines) else len(lines)
