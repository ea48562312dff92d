"""Judges a test's claims against the requests that its command made."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile

from msgspec import Struct, structs

from promptwire.model.errors import PromptwireError, nearest
from promptwire.model.passage import Place
from promptwire.model.verdict import Verdict
from promptwire.plan.prompt_tests import Check, PromptTest
from promptwire.text.display import excerpt, plural
from promptwire.text.fold import Folded, fold
from promptwire.text.phrases import Phrase
from promptwire.text.tokens import count_each
from promptwire.trace.scene import Scene
from promptwire.why.ask import why
from promptwire.why.question import WholeFile
from promptwire.why.subject import of_line, of_text, readable

UNDECIDED = "cannot be checked, since the record is incomplete"
_MOST_COUNTED = 1000
_LINES_COUNTED = 5  # for `once` on a whole file: its longest


class Failure(Struct, frozen=True):
    check: str  # the config's key, or `run`
    line: int  # in the config
    message: str
    request: int | None = None
    why: Verdict | None = None


def judge(test: PromptTest, scenes: Sequence[Scene]) -> Iterator[Failure]:
    """Each claim must hold in every request. One that does not is reported once, for the first."""
    for check in test.checks:
        faults = [(scene, *fault) for scene in scenes if (fault := _fault(check, scene))]
        if faults:
            scene, problem, verdict = faults[0]
            share = f" ({len(faults)} of {plural(len(scenes), 'request')})" if len(scenes) > 1 else ""
            message = f"{_named(check, scene)} {problem}{share}"
            yield Failure(check.kind, check.config_line, message, scene.record.id, verdict)
    for tool in test.tools:
        if lacking := next((scene for scene in scenes if tool not in scene.request.tool_names), None):
            offered = lacking.request.tool_names
            close = nearest(tool, offered)
            has = f"did you mean {close!r}?" if close else f"it offers {excerpt(', '.join(offered), 300) or 'none'}"
            message = f"request {lacking.record.id} does not offer the tool {tool!r}; {has}"
            yield Failure("tools", test.config_line, message, lacking.record.id)
    if test.max_tokens is not None:
        yield from _over_ceiling(test, test.max_tokens, scenes)


def _named(check: Check, scene: Scene) -> str:
    if not check.file:
        return f'"{excerpt(check.text, 60)}"'
    return scene.show(Place(check.file, check.line) if check.line else check.file)


def _fault(check: Check, scene: Scene) -> tuple[str, Verdict | None] | None:
    asked = Place(check.file, check.line) if check.line else WholeFile(check.file) if check.file else check.text
    try:
        verdict = why(scene, asked)
    except PromptwireError as error:
        return f"cannot be checked: {error}", None
    if verdict.verdict == "unknown":
        return UNDECIDED, verdict
    if verdict.verdict == "sent":
        verdict = structs.replace(verdict, fix=None)  # the advice for text that was sent is about obedience
    if check.kind == "absent":
        present = verdict.verdict == "sent" or (verdict.verdict == "partial" and bool(check.file))
        if not (present or check.file) and _stands_inside_a_sentence(check.text, scene):
            return "was sent, as part of a longer sentence", None
        return ("was sent", verdict) if present else None
    if verdict.verdict != "sent":
        return "was not sent" if verdict.verdict == "lost" else "was sent only in part", verdict
    if any(warning.code == "incidental" for warning in verdict.warnings):
        return "is there only because it was typed or read in this conversation", verdict
    problem = (
        _not_last(check, scene) if check.kind == "last" else _repeated(check, scene) if check.kind == "once" else ""
    )
    return (problem, verdict) if problem else None


def _stands_inside_a_sentence(text: str, scene: Scene) -> bool:
    """A short line has not arrived as itself there, but the model can read its words all the same."""
    trace, phrase = scene.trace, Phrase(fold(text), whole=True)
    given = (index for index in range(len(trace.request.blocks)) if trace.voice(index) in ("program", "tool"))
    return any(phrase.find(trace.wire(index), 1) for index in given)


def _phrases(check: Check, scene: Scene) -> list[Phrase]:
    """As they should arrive: the text, the line, or each line of the file."""
    if not check.file:
        return [of_text(scene, check.text).phrase]
    if check.line:
        return [of_line(scene, Place(check.file, check.line)).phrase]
    lines = dict(enumerate(readable(scene, check.file).text.split("\n"), 1))
    numbers = [number for number, line in lines.items() if re.search(r"\w", line)]
    if check.kind == "once":
        numbers = sorted(numbers, key=lambda number: len(lines[number]))
    phrases: list[Phrase] = []
    for number in numbers[-_LINES_COUNTED:]:
        with suppress(PromptwireError):  # a line that holds no prompt text
            phrases.append(of_line(scene, Place(check.file, number)).phrase)
    return phrases


def _not_last(check: Check, scene: Scene) -> str:
    # Instructions that come later in the conversation are for one turn, and no part of the system prompt.
    opening = takewhile(lambda block: block.instructs or block.role == "tools", scene.request.blocks)
    prompt = Folded("\n\n".join(block.text for block in opening if block.instructs))
    spans = [span for phrase in _phrases(check, scene)[-1:] for span in phrase.find(prompt, _MOST_COUNTED)]
    if not spans:
        return "was sent, but not in the system prompt"
    rest = prompt.text[spans[-1][1] :]
    if re.search(r"\w", re.sub(r"</[\w:-]+>", "", rest)):
        return f'does not end the system prompt: {plural(len(rest), "character")} follow, from "{excerpt(rest, 60)}"'
    return ""


def _repeated(check: Check, scene: Scene) -> str:
    wires = [Folded(block.text) for block in scene.request.blocks if block.role != "assistant"]
    # A line that a file itself repeats does not mean that the file came twice.
    own = [source.folded for source in scene.sources.of(check.file)] if check.file and not check.line else []
    times = []
    for phrase in _phrases(check, scene):
        written = max((len(phrase.find(text, _MOST_COUNTED)) for text in own), default=1) or 1
        times.append(sum(len(phrase.find(wire, _MOST_COUNTED)) for wire in wires) // written)
    least = min(filter(None, times), default=1)
    return f"was sent {least} times" if least > 1 else ""


def _over_ceiling(test: PromptTest, ceiling: int, scenes: Sequence[Scene]) -> Iterator[Failure]:
    for scene in scenes:
        blocks = [block for block in scene.request.blocks if not block.deferred]
        by_role: dict[str, int] = {}
        for block, tokens in zip(blocks, count_each([block.text for block in blocks]), strict=True):
            by_role[block.role] = by_role.get(block.role, 0) + tokens
        if (total := sum(by_role.values())) > ceiling:
            parts = ", ".join(f"{role} {tokens:,}" for role, tokens in by_role.items())
            message = f"request {scene.record.id} has {total:,} tokens ({parts}), over the ceiling of {ceiling:,}"
            yield Failure("max_tokens", test.config_line, message, scene.record.id)
            return
