"""The changes that can be made to bring one line, none of which needs to know the harness."""

import json
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from promptwire.check.proof.lab import Change, Lab
from promptwire.model.causes import Cause
from promptwire.model.files import File
from promptwire.sources.front_matter import front_matter

_SHORT_FILE = b"This file was shortened.\n"
_USUAL_NAMES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_RAISED_CAP = 1_000_000


def split(text: str) -> list[str]:
    """Lines with their ends, which only a line feed makes."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


class Changes:
    """For the text `said`, which stands in `lines` of `file` (counted from 0)."""

    def __init__(self, lab: Lab, file: File | None, lines: range, said: str) -> None:
        self.lab, self.file, self.lines, self.said = lab, file, lines, said
        self.show = lab.scene.show
        self.all = split(file.text) if file else []
        self.rest = [line for index, line in enumerate(self.all) if index not in lines]
        self.header = front_matter(file.text) if file else None

    def _rewritten(self, label: str, cause: Cause, text: str, finding: str) -> Change | None:
        if self.file is None or text.encode() == self.file.data:
            return None
        return Change(label.format(self.show(self.file.path)), cause, {self.file.path: text.encode()}, (), finding)

    def _appended(self, path: str, text: str) -> bytes:
        old = file.text if (file := self.lab.disk.file(path)) else ""
        end = "\r\n" if "\r\n" in old else "\n"
        gap = end * (2 - old.endswith("\n")) if old.strip() else ""
        return (old + gap + end.join(text.strip().splitlines()) + end).encode()

    def to_top(self) -> Change | None:
        start = len(split(self.file.text[: self.header.body])) if self.file and self.header else 0
        if self.lines.start <= start:
            return None
        moved = [line.rstrip("\r\n") + "\n" for line in self.all[self.lines.start : self.lines.stop]]
        text = "".join([*self.rest[:start], *moved, *self.rest[start:]])
        return self._rewritten("move it to the top of {}", "truncated", text, "")

    def to_plain_text(self) -> Change | None:
        """Out of the front matter or a comment, to just behind it."""
        before = "".join(self.all[: self.lines.stop]).partition(self.said.partition("\n")[0])[0]
        in_header = bool(self.header and len(before) < self.header.body)
        if self.file is None or self.header is None or not (in_header or before.rfind("<!--") > before.rfind("-->")):
            return None
        text = self.file.text
        end = self.header.body if in_header else text.find("\n", text.find("-->", len(before))) + 1 or len(text)
        is_alone = re.fullmatch(rf"\s*<!--\s*{re.escape(self.said)}\s*-->\s*", self.all[self.lines.start])
        head = "".join(self.all[: self.lines.start]) if is_alone else text[:end].rstrip("\n") + "\n\n"
        what = "front matter" if in_header else "a comment"
        finding = f"it is in {what}, which the agent removes"
        return self._rewritten(
            f"write it outside {what} in {{}}", "stripped", f"{head}{self.said}\n{text[end:]}", finding
        )

    def to_file(self, path: str, cause: Cause | None, whole: bool = False, finding: str = "") -> Change | None:
        """A line is moved. A whole file is copied, since another agent may read the original."""
        if self.file and path == self.file.path:
            return None
        if whole and self.file and self.header:
            label = f"copy the text of {self.show(self.file.path)} into {self.show(path)}"
            return Change(label, cause, {path: self._appended(path, self.file.text[self.header.body :])}, (), finding)
        return Change(f"add it to {self.show(path)}", cause, {path: self._appended(path, self.said)}, (), finding)

    def without(self, path: str) -> Change:
        finding = f"{self.show(path)} is loaded in its place"
        return Change(f"remove {self.show(path)}", "shadowed", {path: None}, (), finding)

    def shortened(self, paths: Sequence[str]) -> Change | None:
        names = ", ".join(map(self.show, paths))
        finding = f"it shares a budget with {names}, and that is used up"
        return Change(f"shorten {names}", "starved", dict.fromkeys(paths, _SHORT_FILE), (), finding) if paths else None

    def cleaned(self) -> Iterator[Change | None]:
        """Each flaw that a file is commonly refused for, mended alone."""
        if self.file is None or self.header is None:
            return
        text = self.file.text
        saved = text.lstrip() if text.lstrip().startswith("---") else text
        finding = "its encoding, or what stands before its header, keeps it from being read"
        yield self._rewritten("save {} as plain UTF-8, with nothing before its header", "malformed", saved, finding)
        if hidden := sorted({each for each in text if unicodedata.category(each) == "Cf"}):
            line, names = self.file.line_at(text.index(hidden[0])), ", ".join(f"U+{ord(each):04X}" for each in hidden)
            visible = text.translate(dict.fromkeys(map(ord, hidden)))
            yield self._rewritten(
                f"take {names} out of {{}}", "blocked", visible, f"{names}, as on line {line}, gets it refused"
            )
        if self.header.body and self.lines.start >= len(split(text[: self.header.body])):
            finding = "its front matter keeps it from being loaded"
            yield self._rewritten("take the front matter off {}", "not-triggered", text[self.header.body :], finding)

    def keeping(self, kept: Iterable[int], label: str) -> Change | None:
        """The file with only these of its other lines."""
        chosen = {*kept, *self.lines}
        return self._rewritten(label, "blocked", "".join(self.all[index] for index in sorted(chosen)), "")

    def other_names(self, folders: Iterable[str]) -> list[str]:
        """Free places where a file of instructions is often looked for."""
        if self.file is None:
            return []
        stem = os.path.basename(self.file.path).partition(".")[0] or "AGENTS"
        names = dict.fromkeys(
            [os.path.basename(self.file.path), f"{stem.upper()}.md", f"{stem.upper()}S.md", *_USUAL_NAMES]
        )
        paths = (os.path.join(folder, name) for folder in dict.fromkeys(folders) for name in names)
        return [path for path in paths if not os.path.lexists(path)]

    def renamed(self, path: str) -> Change | None:
        if self.file is None:
            return None
        finding = f"the agent does not look for {self.show(self.file.path)}, and does for {self.show(path)}"
        label = f"rename {self.show(self.file.path)} to {self.show(path)}"
        return Change(label, "not-discovered", {self.file.path: None, path: self.file.data}, (), finding)

    def without_flags(self) -> Iterator[Change]:
        """A flag goes with the next word, unless that is another flag or the question."""
        command, question = self.lab.command, self.lab.scene.record.question
        for index, word in enumerate(command):
            if word.startswith("--") and len(word) > 2:
                following = command[index + 1 : index + 2]
                has_value = "=" not in word and following and following[0][:1] != "-" and following[0] != question
                end = index + 1 + bool(has_value)
                typed = " ".join(command[index:end])[:80]
                finding = f"`{typed}` on the command line switches it off"
                yield Change(f"run without `{typed}`", "disabled", {}, command[:index] + command[end:], finding)

    def caps_raised(self, path: str, keys: Sequence[str], cause: Cause) -> Change | None:
        text = file.text if (file := self.lab.disk.file(path)) else ""
        for key in keys:
            if path.endswith(".json"):
                try:
                    top = table = json.loads(text or "{}")
                    for name in key.split(".")[:-1]:
                        table = table.setdefault(name, {})
                    table[key.rpartition(".")[2]] = _RAISED_CAP
                except (ValueError, AttributeError, TypeError):
                    return None
                text = json.dumps(top, indent=2, ensure_ascii=False) + "\n"
            else:
                line = f"{key}{' =' if path.endswith('.toml') else ':'} {_RAISED_CAP}\n"
                text = line + re.sub(rf"(?m)^{re.escape(key)}\s*[=:].*\n?", "", text)
        return Change(f"raise {' and '.join(keys)} in {self.show(path)}", cause, {path: text.encode()})
