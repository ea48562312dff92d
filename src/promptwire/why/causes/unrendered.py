"""A placeholder went out unfilled, where the text would have stood."""

import re
from collections.abc import Iterator
from itertools import islice

from promptwire.model.passage import Place
from promptwire.text.display import excerpt
from promptwire.why.missing_text import Finding, MissingText

# In folded text, where doubled braces are single.
PLACEHOLDER = re.compile(r"\$?\{ ?([^\W\d][\w.-]{0,80}) ?\}|%\((\w+)\)s|\$([A-Z][A-Z_]{3,})\b")
_CONTEXT = 12
_MOST_PLACEHOLDERS = 500


def _placeholders(missing: MissingText) -> Iterator[tuple[int, re.Match[str]]]:
    for index, block in enumerate(missing.scene.request.blocks):
        if block.role != "assistant" and any(sign in block.text for sign in "{$%"):
            yield from ((index, found) for found in PLACEHOLDER.finditer(missing.scene.trace.wire(index).text))


def _fits(text: str, found: re.Match[str]) -> bool:
    """Whether the text reads like the line around a placeholder, with values in place of that and the next."""
    wire = found.string
    before = PLACEHOLDER.split(wire[max(found.start() - len(text), 0) : found.start()])[-1]
    fixed = done = next((size for size in range(len(before), 0, -1) if text.startswith(before[-size:])), 0)
    for after in PLACEHOLDER.split(wire[found.end() : found.end() + 2 * len(text)])[:: PLACEHOLDER.groups + 1]:
        rest = text[done + 1 :]
        trail = next((size for size in range(min(len(after), len(rest)), 0, -1) if rest.endswith(after[:size])), 0)
        if fixed + trail >= max(_CONTEXT, len(text) // 3) and done < len(text):
            return True
        if not after.strip() or after not in rest:
            return False
        fixed, done = fixed + len(after), done + 1 + rest.index(after) + len(after)
    return False


def _key_before(missing: MissingText) -> str:
    """The name after which the text is written as a whole value, if it is."""
    written = missing.written
    if written is None or written.source.kind not in ("value", "literal") or missing.place is None:
        return ""
    file = missing.scene.snapshot.file(written.source.path)
    line = file.text.split("\n", missing.place.line)[missing.place.line - 1] if file else ""
    key = re.search(r"([\w-]+)\W{0,3}[:=]\W*$", line.partition(written.source.passage.text[:20])[0][-200:])
    return key[1] if key else ""


def _is_named(found: re.Match[str], key: str) -> bool:
    name = re.sub(r"[.-]", "_", found[found.lastindex or 0]).lower()
    return f"_{name}".endswith(f"_{key.lower().replace('-', '_')}")


def template_place(missing: MissingText) -> Place | None:
    found = _unfilled(missing)
    return found[1] if found else None


def _unfilled(missing: MissingText) -> tuple[str, Place | None] | None:
    key = _key_before(missing)
    for index, found in islice(_placeholders(missing), _MOST_PLACEHOLDERS):
        if _fits(missing.phrase.text, found) or (key and _is_named(found, key)):
            matching = missing.scene.trace.matching(index, found.span())
            match = next((match for match in matching.matches if match.at <= found.start() < match.until), None)
            start = match.start + found.start() - match.at if match else 0
            written = matching.wire.original[matching.wire.start(found.start()) : matching.wire.start(found.end())]
            return excerpt(written), match.source.place(start, start + len(found[0])) if match else None
    return None


def examine(missing: MissingText) -> Finding | None:
    if (found := _unfilled(missing)) is None:
        return None
    placeholder, place = found
    where = f" at {missing.scene.show(place)}" if place else ""
    how = (
        "deploy that file with a profile (see `promptwire init`)"
        if missing.scene.harness
        else "fill it in before sending"
    )
    return Finding(
        "unrendered", "observed", f"{placeholder}{where} went out unfilled", f"give {placeholder}{where} a value: {how}"
    )
