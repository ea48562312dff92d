"""Hermes's context files: SOUL.md, the one project source, and the notes in subfolders."""

import os
import re

from msgspec import Struct

from promptwire.harnesses.description import FileKind
from promptwire.harnesses.hermes.scanner import blocked, knows, scan
from promptwire.harnesses.loading.lengths import after, before, trimmed, unix_chars
from promptwire.harnesses.loading.settings import Settings, count
from promptwire.harnesses.loading.survey import Survey, place
from promptwire.model.causes import Loss
from promptwire.model.files import File

PROJECT_HEADING = "# Project Context\n"

_OWN_NAMES = (".hermes.md", "HERMES.md")
_SHARED_NAMES = ("AGENTS.md", "agents.md", "CLAUDE.md", "claude.md")
_ORDER = "Hermes takes only the first of .hermes.md, HERMES.md, AGENTS.md, CLAUDE.md and the Cursor rules"
_LEAST_CAP, _GREATEST_CAP, _CAP_PER_TOKEN = 20_000, 500_000, 0.24
_HEAD, _TAIL = 0.7, 0.2
_SUBFOLDER_CAP = 8_000
_BLOCKED_MARKER_CHARS = 90


class _Part(Struct):
    """One file's stretch of a text that is capped as a whole."""

    file: File
    start: int
    end: int
    lead: int  # the characters that Hermes puts before it
    blocked: bool


class Context:
    def __init__(self, survey: Survey, config: Settings) -> None:
        self.survey, self.config = survey, config
        # A child, or a job without project files, shows nothing of how they are treated.
        self.wire = survey.instructions if survey.request and survey.identity.kind == "main" else None
        window = count(config.get("model", "context_length"), 0)
        self.cap = count(config.get("context_file_max_chars"), 0) or min(
            max(_LEAST_CAP, int(window * _CAP_PER_TOKEN)), _GREATEST_CAP
        )

    def add_soul(self, home: str) -> None:
        if (file := self.survey.find(home, "SOUL.md")) and self._usable(file):
            self._cap("SOUL.md", [self._add(file, "SOUL.md", 0, self.wire)])

    def add_project(self) -> None:
        survey = self.survey
        own = survey.find_all(survey.chain[::-1], _OWN_NAMES)
        shared = survey.find_all([survey.cwd], _SHARED_NAMES)
        rules = os.path.join(survey.cwd, ".cursor", "rules")
        cursor = survey.find_all([survey.cwd], [".cursorrules"]) + survey.files_under(rules, ".mdc", depth=1)
        usable = [file for file in own[:1] + shared + cursor if self._usable(file)]
        if usable:
            winners = usable if usable[0] in cursor else usable[:1]
            wire = self.wire if self.wire and PROJECT_HEADING in self.wire else None
            labels = [self._label(file) for file in winners]
            gap = 2 * (winners[0] in cursor)  # between joined rules
            parts = [
                self._add(file, label, len(f"## {label}\n\n") + gap * bool(index), wire)
                for index, (file, label) in enumerate(zip(winners, labels, strict=True))
            ]
            name = ".cursorrules" if gap else ".hermes.md" if winners[0] in own else labels[0][:-3].upper() + ".md"
            self._cap(name, parts, trailing=gap, predict=wire is None)
            survey.shadow(own[1:] + usable, winners[0], _ORDER)
        elif own:
            survey.shadow(own[1:], own[0], _ORDER)
        for file in survey.files_under(rules, ".md", ".mdc"):
            reason = "Hermes reads only the .mdc files that are directly in .cursor/rules"
            if file not in cursor:
                meant = os.path.join(rules, os.path.splitext(os.path.basename(file.path))[0] + ".mdc")
                fix = f"move {survey.show(file.path)} to {survey.show(meant)}"
                fix = f"move the text into {survey.show(meant)}" if survey.find(meant) else fix
                survey.skip(file, "rule", "not-discovered", reason, fix)

    def add_subfolders(self) -> None:
        survey, names = self.survey, (*_SHARED_NAMES, ".cursorrules")
        for folder in survey.nested_folders(*names):
            files = [
                file for file in survey.find_all([folder], names) if not survey.known(file.path) and self._usable(file)
            ]
            if not files:
                continue
            file, heading = (
                files[0],
                f"[Subdirectory context discovered: {os.path.relpath(files[0].path, survey.cwd)}]\n",
            )
            wire = next((text.partition(heading)[2] for text in survey.texts(heading)), None)
            start, end = trimmed(file.text)
            losses = self._scan(file, os.path.basename(file.path), start, end, wire[:300] if wire else None)
            cut = after(file.text, start, _SUBFOLDER_CAP, unix_chars)
            if cut < end and not losses and (wire is None or "[...truncated " in wire):
                reason = f"Hermes keeps only the first {_SUBFOLDER_CAP:,} characters of a subfolder's file"
                fix = f"shorten {survey.show(file.path)} to {_SUBFOLDER_CAP:,} characters"
                losses.append(Loss("truncated", reason, fix, cut, None, place(file, cut), wire is not None))
            survey.add(file, "standing", *losses, trigger=f"a tool touches a file in {survey.show(folder)}")
            survey.shadow(files[1:], file, "Hermes takes one file from each subfolder")

    def _label(self, file: File) -> str:
        below = file.path.startswith(self.survey.cwd + os.sep)
        return (
            os.path.relpath(file.path, self.survey.cwd).replace(os.sep, "/") if below else os.path.basename(file.path)
        )

    def _usable(self, file: File) -> bool:
        """An empty or undecodable file lets the next one in."""
        if file.problem or not file.text.strip():
            self.survey.add(file, "standing")
            return False
        if losses := self.survey.misread(file, strict=True):
            self.survey.refuse(file, "standing", losses[0])
        return not losses

    def _add(self, file: File, label: str, lead: int, wire: str | None) -> _Part:
        start, end = trimmed(file.text)
        losses, body = [], 0
        if os.path.basename(file.path) in _OWN_NAMES and file.text.startswith("---", start):
            closing = file.text.find("\n---", start + 3)
            if closing >= 0 and closing + 4 < end:
                start = body = end - len(file.text[closing + 4 : end].lstrip("\r\n"))
                fix = f"move the text below the closing `---` in {self.survey.show(file.path)}"
                losses.append(
                    Loss("stripped", f"Hermes removes the front matter of {label}", fix, 0, body, place(file, 0))
                )
        cut_away = lead and wire and f"## {label}\n" not in wire  # and its marker with it
        refusals = self._scan(file, label, start, end, None if cut_away else wire)
        kind: FileKind = "rule" if label.endswith(".mdc") else "standing"
        self.survey.add(file, kind, *refusals, *losses, body=body)
        return _Part(file, start, end, lead, bool(refusals))

    def _scan(self, file: File, label: str, start: int, end: int, wire: str | None) -> list[Loss]:
        if wire is None:
            hits = scan(file, start, end)
            return [blocked(self.survey, file, hits, [])] if hits else []
        marker = re.search(rf"\[BLOCKED: {re.escape(label)} contained [^(\]]*\(([^)]*)\)", wire)
        if not marker:
            return []
        rules = marker[1].split(", ")
        hits = scan(file, start, end, only=rules)
        if not hits and knows(rules) and not self.survey.first_turn:
            reason = f"the session began when the scanner blocked this file ({marker[1]}), and keeps that prompt"
            return [Loss("stale", reason, "start a new session", observed=True)]
        return [blocked(self.survey, file, hits, rules)]

    def _cap(self, name: str, parts: list[_Part], trailing: int = 0, predict: bool = False) -> None:
        """Hermes keeps the head and the tail of what is too long."""
        sizes = [
            _BLOCKED_MARKER_CHARS if part.blocked else unix_chars(part.file.text[part.start : part.end])
            for part in parts
        ]
        total = sum(sizes) + sum(part.lead for part in parts) + trailing
        marker = re.search(rf"\[\.\.\.truncated {re.escape(name)}: kept (\d+)\+(\d+) of \d+ chars", self.wire or "")
        if marker:
            head, tail = int(marker[1]), int(marker[2])
        elif total > self.cap and (predict or self.wire is None):
            head, tail = int(self.cap * _HEAD), int(self.cap * _TAIL)
        else:
            return
        cap, position, show = round(head / _HEAD), 0, self.survey.show
        limit = f"the first {head:,} and the last {tail:,} of {total:,} characters"
        varies = (
            "" if marker or self.config.get("context_file_max_chars") else "; the cap grows with the model's window"
        )
        for part, size in zip(parts, sizes, strict=True):
            position += part.lead
            low, high = max(0, head - position), max(0, position + size - (total - tail))
            position += size
            if part.blocked or low + high >= size:
                continue
            text = part.file.text
            start, end = after(text, part.start, low, unix_chars), before(text, part.end, high, unix_chars)
            raise_it = f"set context_file_max_chars in {show(self.config.path)}"
            if size + part.lead + trailing > cap or len(parts) == 1:
                reason = f"it is over the cap of {cap:,} characters, so Hermes keeps {limit}{varies}"
                loss = Loss("truncated", reason, f"shorten {show(part.file.path)}, or {raise_it}")
            else:
                others = sorted(
                    ((size, other.file.path) for other, size in zip(parts, sizes, strict=True)), reverse=True
                )
                users = ", ".join(f"{show(path)} ({size:,})" for size, path in others[:3])
                reason = f"the Cursor rules share one cap, of which Hermes keeps {limit}; the longest are {users}"
                loss = Loss("starved", reason, f"shorten {show(others[0][1])}, or {raise_it}")
            self.survey.lose(
                part.file.path,
                Loss(loss.cause, loss.reason, loss.fix, start, end, place(part.file, start), bool(marker)),
            )
