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
_ITEM = re.compile(r"""[^\w\s"'“„«‘「(¿¡]|\d |[^.!?。:：]{1,40}(?:: |：)\S|.*_{3}""")
_BARE_TITLE = re.compile(r"[^\n.!?。,]{2,30}\n[^\n]{20,}[.!?。]\Z")  # a paragraph of a title and one line
_RUN_IN = re.compile(r"(?<!\w)\(?([123])[.)）] ?\D")


def is_laid_out(prose: str) -> bool:
    """Whether it has headings or items, by their marks alone."""
    text = "\n".join(line.strip().lstrip("> ") for line in prose[:MOST_CHARACTERS].splitlines())
    lines, paragraphs = list(filter(None, text.split("\n"))), (each.strip() for each in text.split("\n\n"))
    headings = sum(bool(_HEADING.match(line)) for line in lines) + sum(
        bool(_BARE_TITLE.match(each)) for each in paragraphs
    )
    numbered = sum(bool(_NUMBERED.match(line)) for line in lines)
    marked = sum(any(sign.match(line) for sign in (_HEADING, _NUMBERED, _ITEM)) for line in lines)
    is_run_in = "123" in "".join(_RUN_IN.findall(text)) or len(re.findall(f"[{_CIRCLED}]", text)) >= 3
    return marked >= 3 or max(headings, numbered) >= 2 or is_run_in
