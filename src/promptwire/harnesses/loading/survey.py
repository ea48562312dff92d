"""The list of entries that a harness builds, with the workspace and the request that it builds it from."""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from promptwire.harnesses.base import Claim, Entry, Harness, Identity, sure_home
from promptwire.harnesses.description import FileKind
from promptwire.model.causes import Cause, Loss
from promptwire.model.files import MAX_FILE_BYTES, Channel, File
from promptwire.model.passage import Place
from promptwire.model.request import Request
from promptwire.model.workspace import Workspace
from promptwire.text.display import short_path

# How far below the working folder nested files are looked for. Outside a repository it may hold anything.
_DEPTH_IN_HOME, _DEPTH_WITHOUT_GIT = 2, 6


def inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def real(file: File) -> str:
    return file.link or file.path


def place(file: File, offset: int) -> Place:
    return Place(file.path, file.line_at(offset))


def ancestors(folder: str) -> list[str]:
    """From the top of the file system down to the folder itself."""
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders[::-1]


class Plugin(Struct, frozen=True):
    name: str
    folder: str
    off: Loss | None = None


class Survey:
    def __init__(self, harness: Harness, workspace: Workspace, request: Request | None, cwd: str | None = None) -> None:
        """`cwd` is the folder that the harness says it works in, which a flag or a setting may have moved."""
        self.harness, self.title, self.workspace = harness, harness.title, workspace
        self.identity = harness.identify(request) if request else Identity()
        self.asked = request
        # A side call shows nothing of how files are loaded.
        self.request = None if self.identity.kind == "side" else request
        setting = workspace.setting
        self.cwd, self.root, self.git, self.home = setting.cwd, setting.root, setting.git, setting.home
        self.ignores_case = setting.platform in ("darwin", "win32")
        if cwd and os.path.isabs(cwd) and (cwd := os.path.normpath(cwd)) != self.cwd and workspace.under(cwd, 2):
            self.cwd = cwd
            if not (self.git and inside(cwd, self.root)):
                self.root, self.git = cwd, False
        self.loaded: dict[str, Entry] = {}
        self.refused: dict[str, Entry] = {}
        self.plugins: list[Plugin] = []
        self.side_call_gets: set[str] = set()  # the files that this side call is given

    def root_by(self, markers: list[str]) -> None:
        """For a harness that is told to know a project's top by other names than `.git`. Call it before `chain`."""

        def is_marked(folder: str) -> bool:
            paths = (os.path.join(folder, marker) for marker in markers if marker != ".git")
            is_git = ".git" in markers and self.git and folder == self.root
            return is_git or any(self.workspace.file(path) or self.workspace.under(path, 1) for path in paths)

        self.root = next(filter(is_marked, ancestors(self.cwd)[::-1]), self.cwd)

    @cached_property
    def chain(self) -> list[str]:
        """From the git root down to the working folder."""
        return [folder for folder in ancestors(self.cwd) if inside(folder, self.root)]

    @cached_property
    def tree(self) -> list[str]:
        """The project's files."""
        if inside(self.home, self.root):
            near = self.workspace.under(self.root, _DEPTH_IN_HOME)
            return near if inside(self.home, self.cwd) else near + self.workspace.under(self.cwd, _DEPTH_WITHOUT_GIT)
        return self.workspace.under(self.root, None if self.git else _DEPTH_WITHOUT_GIT)

    @cached_property
    def instructions(self) -> str:
        return self.request.instructions if self.request else ""

    @cached_property
    def tools(self) -> frozenset[str]:
        return frozenset(self.request.tool_names if self.request else ())

    @cached_property
    def first_turn(self) -> bool:
        """Whether the person has spoken only once, so that nothing in the request can be left from an older session."""
        blocks = self.request.blocks if self.request else ()
        answered = next((index for index, block in enumerate(blocks) if block.role == "assistant"), len(blocks))
        return all(block.role != "user" or self.harness.is_own_text(block.text) for block in blocks[answered:])

    def texts(self, marker: str) -> list[str]:
        """The request's blocks that hold a marker, but for what the model itself wrote."""
        blocks = self.request.blocks if self.request else ()
        return [block.text for block in blocks if block.role != "assistant" and marker in block.text]

    def show(self, path: str) -> str:
        setting = self.workspace.setting
        return short_path(path, setting.cwd, setting.home)

    def locate(self, path: str) -> str:
        return self.harness.locate(path, self.workspace, self.root, self.cwd)

    def flag(self, variable: str) -> bool:
        return (self.workspace.variable(variable) or "").lower() in ("1", "true", "yes", "on")

    def find(self, *parts: str) -> File | None:
        """The file that opening this path gives, under the name that it has on disk."""
        path = os.path.join(*parts)
        if self.ignores_case:
            listed = self.workspace.under(os.path.dirname(path), 1)
            path = path if path in listed else next((other for other in listed if other.lower() == path.lower()), path)
        return self.workspace.file(path)

    def find_all(self, folders: Iterable[str], names: Iterable[str]) -> list[File]:
        names = [name.replace("/", os.sep) for name in names]
        found = (self.find(folder, name) for folder in folders for name in names)
        return list({file.path: file for file in found if file}.values())

    def files_under(self, folder: str, *suffixes: str, depth: int = 8) -> list[File]:
        paths = (path for path in self.workspace.under(folder, depth) if path.lower().endswith(suffixes))
        return [file for path in paths if (file := self.workspace.file(path))]

    def nested_folders(self, *names: str) -> list[str]:
        """The folders below the working folder that hold a file with one of these names, in any case."""
        endings = tuple(os.sep + name.lower() for name in names)
        folders = {os.path.dirname(path) for path in self.tree if path.lower().endswith(endings)}
        return sorted(folder for folder in folders if folder != self.cwd and inside(folder, self.cwd))

    def add(self, file: File, kind: FileKind, *losses: Loss, trigger: str = "", **details: Any) -> None:
        """A file that the harness reads: always, or when its trigger fires."""
        if file.path not in self.loaded:
            losses = (*self._unreadable(file), *losses) if file.problem else losses
            loads: Any = "on-trigger" if trigger else "always"
            self.loaded[file.path] = Entry(file.path, kind, loads, losses, trigger=trigger, **details)

    def supply(self, file: File, channel: Channel, name: str, *losses: Loss, claims: Iterable[Claim] = ()) -> None:
        """A hook's script, a server's source, or the settings that set one up."""
        self.refused.pop(file.path, None)
        self.add(file, "supplier", trigger=f"the {channel} {name} gives it", name=name, channel=channel)
        entry = self.loaded[file.path]
        self.loaded[file.path] = replace(entry, losses=(*entry.losses, *losses), claims=(*entry.claims, *claims))

    def lose(self, path: str, *losses: Loss, first: bool = False) -> None:
        known = self.loaded[path].losses
        self.loaded[path] = replace(self.loaded[path], losses=(*losses, *known) if first else (*known, *losses))

    def refuse(self, file: File, kind: FileKind, loss: Loss, trigger: str = "", **details: Any) -> None:
        """A file that is left out whole, unless another rule loads it. The first reason given stands."""
        if file.path not in self.refused:
            loads: Any = "on-trigger" if trigger or kind in ("skill", "skill-file", "agent") else "always"
            self.refused[file.path] = Entry(file.path, kind, loads, (loss,), trigger=trigger, **details)

    def skip(self, file: File, kind: FileKind, cause: Cause, reason: str, fix: str, at: Place | None = None) -> None:
        self.refuse(file, kind, Loss(cause, reason, fix, at=at))

    def shadow(self, losers: Iterable[File], winner: File, rule: str, observed: bool = False) -> None:
        """Files whose slot another took. `rule` says how the harness chooses."""
        shown = self.show(winner.path)
        empty = "" if winner.text.strip() else ", although it is empty"
        for file in losers:
            if file.path != winner.path:
                fix = f"delete {shown}" if empty else f"move the text into {shown}, or remove that file"
                reason = f"{shown} is loaded in its place{empty}: {rule}"
                self.refuse(
                    file, "standing", Loss("shadowed", reason, fix, at=Place(winner.path, 1), observed=observed)
                )

    def withhold(self, paths: Iterable[str], reason: str, fix: str) -> None:
        """Files that go to another agent than the one that made the request."""
        for path in list(paths):
            if not any(loss.cause == "other-agent" and loss.whole for loss in self.loaded[path].losses):
                self.lose(path, Loss("other-agent", reason, fix))

    def standing_file(self) -> str:
        """As far as the files are surveyed."""
        return sure_home(self.harness.standing_file(self.workspace), self.refused | self.loaded, self.root)

    def paths(self, *kinds: FileKind) -> list[str]:
        return [path for path, entry in self.loaded.items() if entry.kind in kinds]

    def known(self, path: str) -> bool:
        return path in self.loaded or path in self.refused

    def finish(self) -> list[Entry]:
        if self.identity.kind == "side":
            reason = f"this is {self.title}'s {self.identity.agent} call, which has a prompt of its own"
            fix = "ask about a request of the main agent; `promptwire log` lists them"
            self.withhold(self.loaded.keys() - self.side_call_gets, reason, fix)
        for plugin in self.plugins:
            for path, entry in self.loaded.items():
                if entry.channel == "file" and inside(path, plugin.folder):
                    self.loaded[path] = replace(entry, channel="plugin", name=entry.name or plugin.name)
        # A file that is loaded through a link is not lost under its other name.
        arrived = {real(file) for path in self.loaded if (file := self.workspace.file(path))} if self.refused else ()
        refused = [
            self._redirected(entry)
            for path, entry in self.refused.items()
            if (file := self.workspace.file(path)) and real(file) not in arrived
        ]
        return [*self.loaded.values(), *refused]

    def _redirected(self, entry: Entry) -> Entry:
        """It is no fix to move text into a rival that is cut off itself."""
        loss = entry.losses[0]
        rival = self.loaded.get(loss.at.path) if loss.cause == "shadowed" and loss.at else None
        if rival is None or rival.kind != "standing" or rival.loads != "always" or rival.takes_more:
            return entry
        return replace(entry, losses=(replace(loss, fix=f"move the text into {self.show(self.standing_file())}"),))

    def _unreadable(self, file: File) -> tuple[Loss, ...]:
        # Our own size limit says nothing about the harness.
        if f"{MAX_FILE_BYTES >> 20} MiB" in file.problem:
            return ()
        shown = self.show(file.path)
        return (Loss("malformed", f"{shown} cannot be read: {file.problem}", f"make {shown} a readable file"),)

    def misread(self, file: File, strict: bool = False) -> list[Loss]:
        """What reading a file as UTF-8 loses. A strict reader gives up at the first bad byte."""
        if file.encoding in ("utf-8", "utf-8-sig"):
            return []
        fix = f"save {self.show(file.path)} as UTF-8"
        reason = f"the file is saved as {file.encoding.upper()}, and {self.title} reads only UTF-8"
        if strict or file.encoding.startswith(("utf-16", "utf-32")):
            return [Loss("malformed", reason, fix, at=Place(file.path, 1))]
        garbled = re.finditer("[^\x00-\x7f]+", file.text)
        return [
            Loss(
                "malformed",
                f"{reason}, so {found[0][:20]!r} is garbled",
                fix,
                *found.span(),
                place(file, found.start()),
            )
            for found, _ in zip(garbled, range(100), strict=False)
        ]
