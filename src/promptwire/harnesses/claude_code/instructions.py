"""Claude Code's CLAUDE.md files, their imports, its rules and its auto-memory."""

import os
import re
from functools import partial

from promptwire.harnesses.description import FileKind
from promptwire.harnesses.loading.globs import glob_matches, matches_all, patterns
from promptwire.harnesses.loading.imports import Importer
from promptwire.harnesses.loading.lengths import after, trimmed, utf16_units
from promptwire.harnesses.loading.markdown import Range, block_comments, stripped_header
from promptwire.harnesses.loading.settings import Layers, is_false, is_true, strings
from promptwire.harnesses.loading.survey import Survey, ancestors, inside, place
from promptwire.model.causes import Loss
from promptwire.model.files import File
from promptwire.model.passage import Place
from promptwire.sources.front_matter import front_matter

_SHARED = ("CLAUDE.md", ".claude/CLAUDE.md")
_LOCAL = "CLAUDE.local.md"
_FALLBACKS = ("AGENTS.md", ".claude/AGENTS.md")
_FALLBACK_RULE = "Claude Code reads AGENTS.md only where the project has no CLAUDE.md or CLAUDE.local.md"
_FILE_BYTES = 4 << 20
_HOPS = 4
_APPROVAL = " unless you approve external imports in an interactive session"
_MEMORY_LINES, _MEMORY_CHARS = 200, 25_000


class Instructions:
    def __init__(self, survey: Survey, home: str, settings: Layers) -> None:
        self.survey, self.home, self.settings = survey, home, settings
        labels = r"(?m)^Contents of (.+?)(?: \([^\n]*\))?:$"
        self.arrived = {path for text in survey.texts("Contents of ") for path in re.findall(labels, text)}
        self.rival: File | None = None  # what switches AGENTS.md off

    def add_standing(self, managed: str) -> None:
        survey = self.survey
        for file in survey.find_all([managed, self.home], ["CLAUDE.md"]):
            self._add(file, "standing", personal=True)
        self._add_rules(os.path.join(self.home, "rules"), personal=True)
        folders = ancestors(survey.cwd)
        rivals = [file for file in survey.find_all(folders, [*_SHARED, _LOCAL]) if not inside(file.path, self.home)]
        self.rival = rivals[-1] if rivals else None
        for folder in folders:
            self._add_folder(folder)

    def add_nested(self) -> None:
        survey, marker = self.survey, f"{os.sep}.claude{os.sep}"
        folders = {path.partition(marker)[0] for path in survey.tree if marker in path}
        folders |= {
            folder
            for folder in survey.nested_folders("CLAUDE.md", _LOCAL, "AGENTS.md")
            if marker not in folder + os.sep
        }
        for folder in sorted(folders):
            if folder != survey.cwd and inside(folder, survey.cwd):
                self._add_folder(folder, f"Claude Code reads or writes a file in {survey.show(folder)}")

    def _add_folder(self, folder: str, trigger: str = "") -> None:
        survey = self.survey
        shared, local = survey.find_all([folder], _SHARED), survey.find_all([folder], [_LOCAL])
        for file in shared:
            self._add(file, "standing", trigger)
        self._add_rules(os.path.join(folder, ".claude", "rules"), trigger)
        for file in local:
            self._add(file, "standing", trigger)
        rival = next(iter(shared + local), None) if trigger and not self.rival else self.rival
        for file in survey.find_all([folder], _FALLBACKS):
            if rival is None or file.path in self.arrived:
                self._add(file, "standing", trigger)
            elif not inside(file.path, self.home):
                shown = survey.show(rival.path)
                fix = f"add the line `@{os.path.relpath(file.path, os.path.dirname(rival.path))}` to {shown}"
                fix = fix if inside(file.path, survey.cwd) else f"move the text into {shown}"  # that import is refused
                reason = f"{shown} is loaded in its place: {_FALLBACK_RULE}"
                survey.skip(file, "standing", "shadowed", reason, fix, Place(rival.path, 1))

    def _add_rules(self, folder: str, trigger: str = "", personal: bool = False) -> None:
        survey = self.survey
        for file in survey.files_under(folder, ".md", ".mdc", ".txt", ".markdown"):
            if not file.path.endswith(".md"):
                fix = f"rename {survey.show(file.path)} to end in .md"
                survey.skip(file, "rule", "not-discovered", "Claude Code takes only .md files for rules", fix)
                continue
            if file.link and not (personal or file.path in self.arrived or inside(file.link, survey.cwd)):
                shown = survey.show(file.path)
                reason = f"a link takes it to {survey.show(file.link)}, outside the working folder"
                reason += f", which Claude Code refuses{_APPROVAL}"
                survey.skip(file, "rule", "blocked", reason, f"replace the link to {shown} with a copy")
                continue
            header = front_matter(file.text)
            globs = patterns(header.get("paths")) if header.in_place else []
            scoped = f"Claude Code reads or writes a file that matches {', '.join(globs)}"
            self._add(file, "rule", scoped if globs and not matches_all(globs) else trigger, personal)

    def _add(self, file: File, kind: FileKind, trigger: str = "", personal: bool = False) -> None:
        survey = self.survey
        if file.path in survey.loaded:
            return None
        if file.path not in self.arrived:
            for layer in self.settings.files:
                if any(glob_matches(glob, file.path) for glob in strings(layer.get("claudeMdExcludes"))):
                    fix = f"remove the pattern from claudeMdExcludes in {survey.show(layer.path)}"
                    at = layer.place("claudeMdExcludes")
                    return survey.skip(file, kind, "disabled", "it matches claudeMdExcludes", fix, at)
            if self._switched("CLAUDE_CODE_DISABLE_CLAUDE_MDS"):
                return survey.skip(file, kind, "disabled", "CLAUDE_CODE_DISABLE_CLAUDE_MDS is set", "unset it")
        load = partial(self._load, kind="import", trigger=trigger)
        boundary = None if personal else survey.cwd
        importer = Importer(survey, _HOPS, load, boundary, _APPROVAL, trims_after=(".md",), arrived=self.arrived)
        return importer.follow(file, self._load(file, kind, trigger))

    def _load(self, file: File, kind: FileKind, trigger: str) -> list[Range]:
        survey, shown = self.survey, self.survey.show(file.path)
        if len(file.data) > _FILE_BYTES and file.path not in self.arrived:
            reason = "Claude Code drops a file of more than 4 MiB whole"
            survey.add(file, kind, Loss("truncated", reason, f"shorten {shown}"), trigger=trigger)
            return [(0, len(file.text))]
        header = front_matter(file.text)
        body = header.body if header.in_place else 0
        comments = block_comments(file.text, body)
        reason, fix = (
            "Claude Code removes an HTML comment that begins a line",
            f"take the text out of the comment in {shown}",
        )
        losses = [Loss("stripped", reason, fix, start, end, place(file, start)) for start, end in comments[:1_000]]
        losses += stripped_header(survey, file, header, ("paths",))
        survey.add(file, kind, *survey.misread(file), *losses, trigger=trigger, body=body)
        return [(0, body), *comments]

    def add_memory(self) -> None:
        survey = self.survey
        folder = os.path.join(self.home, "projects", re.sub(r"[^A-Za-z0-9]", "-", survey.root), "memory")
        folder = next(map(survey.workspace.locate, strings(self.settings.get("autoMemoryDirectory"))), folder)
        named = (path for path in sorted(self.arrived) if path.endswith(f"{os.sep}memory{os.sep}MEMORY.md"))
        folders = dict.fromkeys([folder, *(os.path.dirname(path) for path in named if inside(path, self.home))])
        off = is_false(self.settings.get("autoMemoryEnabled")) or self._switched("CLAUDE_CODE_DISABLE_AUTO_MEMORY")
        for file in (file for folder in folders for file in survey.files_under(folder, ".md", depth=2)):
            if off and file.path not in self.arrived:
                fix = f"set autoMemoryEnabled in {survey.show(self.settings.holder('autoMemoryEnabled').path)}"
                survey.skip(
                    file,
                    "memory",
                    "disabled",
                    "auto-memory is off",
                    f"{fix}, and unset CLAUDE_CODE_DISABLE_AUTO_MEMORY",
                )
            elif os.path.basename(file.path) == "MEMORY.md":
                survey.add(file, "memory", *survey.misread(file), *self._memory_cut(file))
            else:
                survey.add(file, "memory", trigger="the model follows a pointer in MEMORY.md and reads it")

    def _memory_cut(self, file: File) -> list[Loss]:
        survey, text = self.survey, file.text
        start, end = trimmed(text)
        warnings = survey.texts("WARNING: MEMORY.md is")
        if file.path in self.arrived and not warnings:
            return []
        marked = re.search(r"cut off, starting at line (\d+)", warnings[0]) if warnings else None
        lines = int(marked[1]) - 1 if marked else _MEMORY_LINES
        cut = start + sum(len(line) + 1 for line in text[start:end].split("\n", lines)[:lines])
        limit = f"{lines} lines"
        if (most := after(text, start, _MEMORY_CHARS, utf16_units)) < min(cut, end) and not marked:
            cut, limit = text.rfind("\n", start, most) + 1 or most, f"{_MEMORY_CHARS:,} characters"
        if cut >= end:
            return []
        fix = f"move the line up, or move detail from {survey.show(file.path)} into files beside it"
        reason = f"Claude Code loads only the first {limit} of MEMORY.md"
        return [Loss("truncated", reason, fix, cut, None, place(file, cut), bool(warnings))]

    def leave_out(self) -> None:
        """Some sub-agents do without what the main agent gets."""
        survey = self.survey
        if survey.identity.kind != "sub-agent":
            return
        standing = {path for path, entry in survey.loaded.items() if entry.loads == "always"}
        memory = standing.intersection(survey.paths("memory"))
        absent = (memory if standing & self.arrived else standing) - self.arrived
        reason = "this sub-agent is not given the file; the built-in Explore gets no CLAUDE.md at all"
        survey.withhold(absent, reason, "put the text in the task, or define an agent of your own in .claude/agents")

    def _switched(self, variable: str) -> bool:
        value = self.settings.get("env", variable)
        return self.survey.flag(variable) or value == "1" or is_true(value)
