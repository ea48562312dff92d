"""The one way for a fact to enter a standing file: with its source, its speaker and how long it will hold."""

import os
import re
from datetime import date

from msgspec import Struct

from promptwire.deploy.source_text import encoded, newline_of
from promptwire.deploy.writing import Batch
from promptwire.model.errors import PromptwireError, nearest
from promptwire.model.files import File
from promptwire.model.workspace import Workspace
from promptwire.plan.config import Loads
from promptwire.plan.escaping import in_double_quotes
from promptwire.plan.layers import Layers, harnesses_for
from promptwire.plan.missing import similar_path
from promptwire.plan.overlay import Overlay, after_deploy
from promptwire.plan.pairings import is_within
from promptwire.plan.provenance import expiry, provenance_path, read_promotions
from promptwire.plan.rendering import PROSE_SUFFIXES, suffix_of
from promptwire.plan.targets import Plan, load_plan
from promptwire.text.fold import fold
from promptwire.text.secrets import mask
from promptwire.text.tokens import count

MAX_FACT_CHARACTERS = 2000

_PERSONAL_FOLDERS = ("people", "persons", "users", "contacts")


class Fact(Struct, frozen=True):
    text: str
    source: str
    speaker: str
    duration: str


class Promoted(Struct, frozen=True):
    path: str
    line: int | None = None
    provenance: str | None = None
    loads: Loads | None = None
    tokens: int = 0
    expires: date | None = None
    needs_deploy: bool = False
    refusal: str | None = None
    fix: str | None = None


def promote(workspace: Workspace, fact: Fact, path: str, today: date) -> Promoted:
    text = " ".join(fact.text.split())
    expires = expiry(fact.duration, today)
    _check(fact, text, expires, today)
    plan = load_plan(workspace)
    path = _source_of(workspace, plan, path)
    file = workspace.file(path) or File(path, b"")
    if file.problem or "\ufffd" in file.text or suffix_of(path) not in PROSE_SUFFIXES or os.path.isdir(path):
        reason = file.problem or "it is not a Markdown or text file in a known encoding"
        raise PromptwireError(f"cannot add to {path}: {reason}", "name a prompt file with --to")

    old = file.text
    line_there = next((n for n, line in enumerate(old.split("\n"), 1) if _same(line, text)), None)
    new = old if line_there else _appended(old, text)
    future = Overlay(workspace, {path: encoded(file, new).data})
    loads, deployed, doubtful = _layer(future, path)
    personal = _is_personal(path, fact.speaker)
    if not old and not workspace.file(path) and loads is None and not personal:
        _refuse_misspelling(workspace, path)
    standing = loads == "always" or (loads is None and doubtful and not personal)
    if standing and expires and (expires - today).days < 365:
        kind = "is always on" if loads else "may be always on"
        theirs = os.path.join("people", f"{_slug(fact.speaker)}.md")
        refusal = f"a fact that ends on {expires} will not hold for a year, and {os.path.basename(path)} {kind}"
        return Promoted(path, loads=loads, refusal=refusal, fix=f"put it in a per-person file: --to {theirs}")
    if line_there and any(known.fact == text for known in read_promotions(workspace, path)):
        refusal = f"line {line_there} already holds this fact, with its provenance"
        return Promoted(path, line_there, refusal=refusal, fix=f"to renew it, edit {provenance_path(path)}")

    record = _record(workspace, path, fact, text, today)
    with Batch() as batch:
        # Provenance first: a kill in between must not leave a fact without it.
        batch.stage(record.path, record.data)
        batch.stage(path, encoded(file, new).data)
        batch.place_all()
    line = line_there or new.count("\n")
    return Promoted(path, line, record.path, loads, 0 if line_there else count(text), expires, deployed)


def _check(fact: Fact, text: str, expires: date | None, today: date) -> None:
    if not text:
        raise PromptwireError("the fact is empty", "give one sentence")
    if len(text) > MAX_FACT_CHARACTERS:
        raise PromptwireError(f"the fact is over the limit of {MAX_FACT_CHARACTERS:,} characters", "give one sentence")
    if any(mask(words) != words for words in (text, fact.source)):
        raise PromptwireError("the fact or its source holds what looks like a credential", "leave it out")
    if expires and expires < today:
        raise PromptwireError(f"the duration ended on {expires}", "give a day that is still to come")


def _source_of(workspace: Workspace, plan: Plan | None, path: str) -> str:
    """A deployed copy leads back to its source, since the next deploy would refuse an edited one."""
    for target in plan.targets if plan else ():
        if target.path == path and not target.orphan:
            return target.sources[-1]
    root = plan.config.folder if plan and not workspace.setting.git else workspace.setting.root
    if not is_within(path, root) and not any(path in target.sources for target in (plan.targets if plan else ())):
        fix = "provenance is kept in the repository, so bring the file in with `promptwire init` or a deploy rule"
        raise PromptwireError(f"{path} is outside the project", fix)
    return path


def _refuse_misspelling(workspace: Workspace, path: str) -> None:
    close = similar_path(workspace, path, workspace.setting.cwd)
    if close and nearest(os.path.basename(path), [os.path.basename(close)], 0.8):
        raise PromptwireError(f"{path} does not exist", f"did you mean {close!r}? Otherwise create the file first")


def _layer(workspace: Workspace, path: str) -> tuple[Loads | None, bool, bool]:
    """How the file loads, itself or through any copy; whether it has copies; and whether it may be always on unseen.

    It may be where no harness is known, as a program's own system prompt is, and where it has a standing file's name.
    """
    plan = load_plan(workspace)
    targets = [target for target in plan.targets if path in target.sources] if plan else []
    for problem in (problem for target in targets for problem in target.problems):
        raise problem.error(workspace.setting)
    future = after_deploy(workspace, targets)
    layers = Layers(future, harnesses_for(future, plan.config if plan else None))
    declared = {path: None} | {target.path: target.loads for target in targets}
    found = [reader[1] if (reader := layers.of(each)) else loads for each, loads in declared.items()]
    doubtful = not layers.surveys or path in layers.entries
    return "always" if "always" in found else next(filter(None, found), None), bool(targets), doubtful


def _slug(speaker: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", speaker.lower())) or "someone"


def _is_personal(path: str, speaker: str) -> bool:
    *_, folder, name = os.path.splitext(path.lower())[0].split(os.sep)
    return folder in _PERSONAL_FOLDERS or f"-{_slug(speaker)}-" in f"-{_slug(name)}-"


def _same(line: str, text: str) -> bool:
    return fold(line.strip().removeprefix("- ")) == fold(text)


def _appended(old: str, text: str) -> str:
    """As one more item if the file ends in a list, else as a paragraph."""
    newline, last = newline_of(old), old.rstrip().rpartition("\n")[2]
    bullet = last[:2] if last[:2] in ("- ", "* ", "+ ") else ""
    if not old.strip():
        return text + newline
    return old.rstrip("\r\n") + newline * (1 if bullet else 2) + bullet + text + newline


def _record(workspace: Workspace, path: str, fact: Fact, text: str, today: date) -> File:
    read_promotions(workspace, path)  # a broken file is reported, not added to
    file = workspace.file(provenance_path(path)) or File(provenance_path(path), b"")
    fields = {"text": text, "source": fact.source, "speaker": fact.speaker, "duration": fact.duration}
    lines = [] if file.text else ["# Where each promoted fact came from. This file is never deployed."]
    lines += ["", "[[fact]]", *(f'{key} = "{in_double_quotes(value)}"' for key, value in fields.items())]
    return encoded(file, file.text + newline_of(file.text).join([*lines, f"promoted = {today}", ""]))
