"""Which stage of a user's own pipeline lost some text, from the checkpoints that the program made."""

import os
import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from promptwire.model.passage import Place
from promptwire.model.receipt import Checkpoint
from promptwire.model.request import Request
from promptwire.text.display import excerpt
from promptwire.text.fold import Folded, fold
from promptwire.text.likeness import likeness
from promptwire.text.phrases import Phrase, words

_TWIN_LIKENESS = 0.65
_LONE_TWIN_LIKENESS = 0.75
_TWIN_MIN_WORDS = 3
_MAX_VALUE_CHARS = 500
_MOST_PLACES = 200
_PLACEHOLDER = r"\$?\{+ ?[^\W\d][^\s{}]* ?\}+"  # of a template, `str.format` or an f-string


class Break(Struct, frozen=True):
    cause: Literal["dropped", "stale", "other-agent"]
    checkpoint: str
    evidence: tuple[str, ...]
    fix: str
    place: Place | None
    # False when no checkpoint held the text in any wording: it may be no part of this pipeline, so that any other
    # cause is a better one.
    entered: bool = True


def inspect(
    checkpoints: Sequence[Checkpoint], text: str, older: Sequence[str] = (), request: Request | None = None
) -> Break | None:
    """The first checkpoint at which the text was missing or old; None if it was still there at the last.

    Given the request that lacks the text, only the agent that made it is followed, and text that is another
    agent's is `other-agent`. Pass the checkpoints made up to that request: of a repeated stage, the latest counts.
    """
    chains, text = _chains(checkpoints), _as_spelt(checkpoints, text)
    called = called_agent(checkpoints, request) if request else None
    breaks = {agent: _first_break(chain, text, older) for agent, chain in chains.items()}
    holders = [agent for agent, chain in chains.items() if _holds(chain[-1], text)]
    if called is None:
        # The text is for the agents that had it at some stage of their own; the others never lost it.
        owners = [agent for agent, chain in chains.items() if _had(chain, agent, text, breaks[agent])]
        found = [fault for agent in owners or chains if (fault := breaks[agent])]
        return min(found, key=lambda fault: not fault.entered, default=None)
    if holders and not _had(chains[called], called, text, breaks[called], stale_counts=False):
        own = breaks[called]
        if not (own and own.cause == "stale" and _was_older(chains[called], older)):
            return _misrouted(chains[holders[0]][-1], chains[called][-1])
    return breaks[called]


def called_agent(checkpoints: Sequence[Checkpoint], request: Request) -> str | None:
    """The agent whose last checkpoint the request matches best, where one plainly does."""
    chains = _chains(checkpoints)
    if len(chains) == 1:
        return next(iter(chains))
    sent = fold(request.instructions or "\n".join(block.text for block in request.blocks))
    sentences = {agent: set(_sentences(chain[-1].text)) for agent, chain in chains.items()}
    scores = []
    for agent, own in sentences.items():
        found = sum(len(sentence) for sentence in own if sentence in sent)
        scores.append((found, found - sum(map(len, own)), agent))
    scores.sort(reverse=True)
    return scores[0][2] if scores and scores[0][0] and scores[0][:2] != scores[1][:2] else None


def held_to_the_end(checkpoints: Sequence[Checkpoint], text: str) -> Checkpoint | None:
    """The last checkpoint of an agent that still held the text: if it was lost, that was later."""
    text = _as_spelt(checkpoints, text)
    return next((chain[-1] for chain in _chains(checkpoints).values() if _holds(chain[-1], text)), None)


def unwired_tools(checkpoints: Sequence[Checkpoint], request: Request) -> list[tuple[str, Checkpoint]]:
    """Each tool that a stage gave the called agent and the request does not offer, with the last stage that had it."""
    called = called_agent(checkpoints, request)
    chain = [] if called is None else _chains(checkpoints)[called]
    last = {tool: checkpoint for checkpoint in chain for tool in checkpoint.tools}
    return [(tool, checkpoint) for tool, checkpoint in last.items() if tool not in request.tool_names]


def older_wordings(current: str, line: int, versions: Iterable[str]) -> list[str]:
    """What earlier versions of a file had in the place of one of its lines."""
    lines, wordings = current.split("\n"), list[str]()
    for version in versions:
        earlier = version.split("\n")
        for change, low, high, start, end in SequenceMatcher(None, earlier, lines).get_opcodes():
            if change == "replace" and start < line <= end:
                same_shape = high - low == end - start
                wordings += [earlier[low + line - 1 - start]] if same_shape else earlier[low:high]
    return [
        wording for wording in wordings if len(words(wording)) >= _TWIN_MIN_WORDS and wording.strip() not in current
    ]


def _chains(checkpoints: Sequence[Checkpoint]) -> dict[str, list[Checkpoint]]:
    """Each agent's stages in order. A checkpoint with no agent is a stage of them all."""
    latest = list({(point.agent, point.name): point for point in checkpoints}.values())
    agents = dict.fromkeys(point.agent for point in latest if point.agent) or {"": None}
    return {agent: [point for point in latest if point.agent in ("", agent)] for agent in agents if latest}


def _had(chain: list[Checkpoint], agent: str, text: str, fault: Break | None, stale_counts: bool = True) -> bool:
    held = any(_holds(point, text) for point in chain if point.agent == agent)
    return held or bool(stale_counts and fault and fault.cause == "stale")


def _was_older(chain: list[Checkpoint], older: Sequence[str]) -> bool:
    return any(_holds(chain[-1], wording) for wording in older)


def _first_break(chain: list[Checkpoint], text: str, older: Sequence[str]) -> Break | None:
    # A later stage may add the text, or put it back: only the stages after the last that held it can have lost it.
    last = max((index for index, point in enumerate(chain) if _holds(point, text)), default=-1)
    before = chain[last] if last >= 0 else None
    lacking = [point for point in chain[last + 1 :] if not point.partial]
    for point in lacking[:1] if before else lacking:
        if old := _old_wording(point, before, text, older):
            return _stale(point, before, old)
    return _dropped(lacking[0], before) if lacking else None


@lru_cache(maxsize=16)
def _folded(text: str) -> Folded:
    return Folded(text)


def _as_spelt(checkpoints: Sequence[Checkpoint], text: str) -> str:
    """Text that was typed in another case, as the pipeline spells it."""
    if not any(_holds(point, text) for point in checkpoints):
        loose = Phrase(fold(text), loose=True)
        for folded in (_folded(point.text) for point in checkpoints):
            for start, end in loose.find(folded, most=1) if loose.text else ():
                return folded.text[start:end]
    return text


def _holds(checkpoint: Checkpoint, text: str) -> bool:
    """A placeholder in the text stands for whatever filled it."""
    held = _folded(checkpoint.text)
    first, *rest = [part for part in map(str.strip, re.split(_PLACEHOLDER, fold(text))) if part] or [""]
    for _, end in Phrase(first, whole=" " in first).find(held, _MOST_PLACES):
        for part in rest:
            found = held.text.find(part, end, end + _MAX_VALUE_CHARS + len(part)) if end >= 0 else -1
            end = found + len(part) if found >= 0 else -1
        if end >= 0:
            return True
    return False


def _sentences(text: str) -> list[str]:
    # Also at the escaped line ends and the quotes of JSON.
    pieces = re.split(r'\n|\\+n|(?<=[.!?؟])\s+|(?<=[。！？])|"\s*[:,]\s*["\[{]|"\s*[\]}]', text)
    return [sentence for piece in pieces if (sentence := fold(piece).strip('"'))]


def _old_wording(point: Checkpoint, before: Checkpoint | None, text: str, older: Sequence[str]) -> str | None:
    """What stands in the text's place. A sentence that stood beside the text earlier is a neighbour, not a version."""

    def is_new_here(wording: str) -> bool:
        return before is None or not _holds(before, wording)

    known = next((wording for wording in older if _holds(point, wording) and is_new_here(wording)), None)
    wanted = words(fold(text).lower())
    if known or len(wanted) < _TWIN_MIN_WORDS:
        return known
    # Without an earlier stage to compare with, a look-alike is more likely a different rule.
    enough = _TWIN_LIKENESS if before else _LONE_TWIN_LIKENESS
    vocabulary, whole = set(wanted), fold(text)
    twins = []
    for sentence in dict.fromkeys(_sentences(point.text)):
        candidate = words(sentence.lower())
        if 2 * len(vocabulary.intersection(candidate)) >= len(vocabulary) and sentence not in whole:
            score = likeness(wanted, candidate)
            if score >= enough and is_new_here(sentence):
                twins.append((score, sentence))
    return max(twins)[1] if twins else None


def _whose(point: Checkpoint) -> str:
    return f' of agent "{point.agent}"' if point.agent else ""


def _at(point: Checkpoint) -> str:
    """By the file's name alone: `Break.place` has the whole path."""
    place = point.place
    return f'"{point.name}"' + (f" ({os.path.basename(place.path)}:{place.line})" if place else "")


def _dropped(point: Checkpoint, before: Checkpoint | None) -> Break:
    if before is None:
        reason = f'it was already missing at the first checkpoint{_whose(point)}, "{point.name}"'
        return Break("dropped", point.name, (reason,), f"look at the code before {_at(point)}", point.place, False)
    reason = f'it was at checkpoint "{before.name}"{_whose(point)}, and not at "{point.name}"'
    return Break(
        "dropped", point.name, (reason,), f"look at the code between {_at(before)} and {_at(point)}", point.place
    )


def _stale(point: Checkpoint, before: Checkpoint | None, old: str) -> Break:
    evidence = [f'it was at checkpoint "{before.name}"'] if before else []
    evidence.append(f'checkpoint "{point.name}"{_whose(point)} had another wording: "{excerpt(old, 160)}"')
    fix = f"look for a cache or an old copy before {_at(point)}, and rebuild it from the current text"
    return Break("stale", point.name, tuple(evidence), fix, point.place)


def _misrouted(holder: Checkpoint, called: Checkpoint) -> Break:
    evidence = (f'agent "{holder.agent}" had it at checkpoint "{holder.name}"', f'agent "{called.agent}" was called')
    fix = f'call agent "{holder.agent}", or give the text to agent "{called.agent}" before {_at(called)}'
    return Break("other-agent", holder.name, evidence, fix, holder.place)
