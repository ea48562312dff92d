"""Runs a command offline in a throwaway home folder, and tells its record in terms of the real one."""

import os
import re
import shutil
import site
from collections.abc import Iterable, Mapping, Sequence

from msgspec import structs

from promptwire.harnesses import registry
from promptwire.harnesses.base import Harness
from promptwire.model.errors import PromptwireError
from promptwire.model.files import File
from promptwire.model.receipt import Receipt
from promptwire.model.request import Request
from promptwire.model.workspace import Snapshot
from promptwire.plan.pairings import is_within
from promptwire.record.run import RunOptions, RunResult, run_recorded
from promptwire.sources.disk import SKIPPED_FOLDERS, Disk
from promptwire.store.store import Store
from promptwire.text.secrets import is_key_file, mask_bytes

MAX_COPIED_FILES = 20_000

_FOLDER_VARIABLES = ("APPDATA", "LOCALAPPDATA", *(f"XDG_{kind}_HOME" for kind in ("CONFIG", "DATA", "STATE", "CACHE")))


class Scratch:
    """Each real path has one twin below `folder`. Call `copy_project` or `link_project`, then `place_settings`."""

    def __init__(self, real: Disk, environment: Mapping[str, str], folder: str) -> None:
        self.setting = real.setting
        self._real_home, self._root = real.setting.home, real.setting.root
        self._home, self._elsewhere = os.path.join(folder, "home"), os.path.join(folder, "elsewhere")
        self._store = os.path.join(folder, "store")
        for harness in registry.every():  # to learn each variable that could lead an agent to its real history
            harness.survey(real)
        folders = {name: environment.get(name, "") for name in _FOLDER_VARIABLES} | real.variables
        self.folders = {name: path for name, path in folders.items() if os.path.isabs(path) and os.pathsep not in path}
        self.environment = {
            "PYTHONUSERBASE": site.getuserbase(),  # where `pip install --user` put the agent
            **environment,
            **{name: self.twin(path) for name, path in self.folders.items()},
            **dict.fromkeys(("HOME", "USERPROFILE") if os.name == "nt" else ("HOME",), self._home),
        }
        self.is_copy = False
        os.makedirs(self._home)

    def twin(self, path: str) -> str:
        if is_within(path, self._real_home):
            return self._home + path[len(self._real_home.rstrip(os.sep)) :]
        return os.path.join(self._elsewhere, os.path.splitdrive(path)[1].lstrip(os.sep))

    def real(self, text: str) -> str:
        """A path or any text, with each twin named as the real thing."""
        return text.replace(self._home, self._real_home.rstrip(os.sep)).replace(self._elsewhere, "")

    def reaches(self, path: str) -> bool:
        """Whether an agent would read the twin of this file."""
        return any(is_within(path, top) for top in (self._real_home, self._root, *self.folders.values()))

    def link_project(self) -> None:
        os.makedirs(os.path.dirname(self.twin(self._root)), exist_ok=True)
        _link(self._root, self.twin(self._root))

    def copy_project(self, links_keys: bool) -> None:
        os.makedirs(os.path.dirname(self.twin(self._root)), exist_ok=True)
        _copy_project(self._root, self.twin(self._root), links_keys)
        self.is_copy = True

    def place_settings(self, files: list[File], others: Iterable[str] = ()) -> None:
        """They choose the model, and with it the harness's caps. Their keys are masked, and serve as dummies."""
        paths = [*(file.path for file in files), *others]
        below = [path[len(self._real_home) + 1 :] for path in paths if is_within(path, self._real_home)]
        tops = {os.path.join(self._real_home, name.partition(os.sep)[0]) for name in below}
        tops = {top for top in {*tops, *self.folders.values()} if not is_within(self._root, top)}
        tops |= {self._root} if self.is_copy else set()
        named = re.compile(b"|".join(re.escape(os.fsencode(top)) for top in sorted(tops, reverse=True)) or b"(?!)")
        for file in files:
            if not is_within(file.path, self._root) or is_within(self._real_home, self._root):
                data = named.sub(lambda top: os.fsencode(self.twin(os.fsdecode(top[0]))), mask_bytes(file.data))
                _write(self.twin(file.path), data)
        for name, path in self.folders.items():
            if not os.path.isfile(path):
                os.makedirs(self.environment[name], exist_ok=True)

    def place(self, path: str, data: bytes | None, mode: int = 0) -> None:
        """Writes a file's twin, or with no data deletes it. A link never leads this to a real file."""
        twin = self.twin(path)
        if not is_within(os.path.realpath(os.path.dirname(twin)), os.path.realpath(os.path.dirname(self._home))):
            raise PromptwireError(f"{path} lies in a folder that cannot be copied", "for a test, use --live")
        if os.path.lexists(twin):
            os.unlink(twin)
        if data is not None:
            _write(twin, data)
            os.chmod(twin, mode | 0o600)

    def run(self, command: Sequence[str], options: RunOptions) -> RunResult:
        """`options.cwd` is the real folder."""
        cwd = self.twin(options.cwd) if self.is_copy else options.cwd
        # Some agents take their folder from PWD, which would lead them to the real project.
        options = structs.replace(options, cwd=cwd, environment={**self.environment, "PWD": cwd}, store=self._store)
        return run_recorded(command, structs.replace(options, offline=True, capture=True))

    def record(self) -> "ScratchStore":
        store = ScratchStore.open(self._store)
        store.scratch = self
        return store

    def real_snapshot(self, snapshot: Snapshot) -> Snapshot:
        real = self.real
        files = {}
        for file in snapshot.files.values():
            path, link = real(file.path), real(file.link)
            files[path] = File(path, file.data, file.modified, link, file.problem, file.is_link, file.channel)
        setting = structs.replace(self.setting, platform=snapshot.setting.platform)
        variables = {name: real(value) for name, value in snapshot.variables.items()}
        command, started_in = tuple(map(real, snapshot.command)), real(snapshot.started_in)
        return Snapshot(setting, files, variables, snapshot.programs, snapshot.omissions, command, started_in)


class ScratchStore(Store):
    """The record of a scratch run, in which every path is the real one, so that an explanation names real files."""

    scratch: Scratch

    def request(self, request_id: int) -> Request:
        request = super().request(request_id)
        blocks = (structs.replace(block, text=self.scratch.real(block.text)) for block in request.blocks)
        return structs.replace(request, blocks=tuple(blocks))

    def snapshot(self, snapshot_id: int) -> Snapshot:
        return self.scratch.real_snapshot(super().snapshot(snapshot_id))

    def receipts(self, request_id: int) -> list[Receipt]:
        real = self.scratch.real
        return [
            structs.replace(receipt, spans=tuple(structs.replace(s, path=real(s.path)) for s in receipt.spans))
            for receipt in super().receipts(request_id)
        ]


def settings_files(disk: Disk, harnesses: list[Harness]) -> list[File]:
    """What a harness reads that is not prompt text."""
    prompts: set[str] = set()
    for harness in harnesses:
        prompts.update(entry.path for entry in harness.survey(disk) if entry.kind != "setting")
        harness.model_urls(disk)
    files = (file for path, file in disk.files.items() if path not in prompts and not is_key_file(path))
    return [file for file in files if file and not file.problem and not file.path.lower().endswith(".md")]


def _write(path: str, data: bytes) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as stream:
        stream.write(data)


def _link(path: str, twin: str) -> None:
    try:
        os.symlink(path, twin, target_is_directory=os.path.isdir(path))
    except OSError as error:
        fix = "test with --live; on Windows, links need developer mode"
        raise PromptwireError(f"cannot link {path} into the scratch home: {error.strerror}", fix) from None


def _copy_project(root: str, twin: str, links_keys: bool) -> None:
    """A repository with no history. Installed packages are linked, and key files are linked or masked."""
    copied = 0
    for folder, folders, names in os.walk(root):
        there = twin + folder[len(root) :]
        os.makedirs(there)
        for name in [*folders, *names]:
            path, copy = os.path.join(folder, name), os.path.join(there, name)
            if name == ".git":
                for part in ("objects", "refs"):
                    os.makedirs(os.path.join(copy, part))
                _write(os.path.join(copy, "HEAD"), b"ref: refs/heads/main\n")
            elif os.path.islink(path):
                _link(os.readlink(path) if is_within(os.path.realpath(path), root) else os.path.realpath(path), copy)
            elif is_key_file(path) and os.path.isfile(path) and not links_keys:
                with open(path, "rb") as stream:
                    _write(copy, mask_bytes(stream.read()))
            elif name in SKIPPED_FOLDERS or is_key_file(path) or os.path.exists(os.path.join(path, "pyvenv.cfg")):
                _link(path, copy)
            elif os.path.isfile(path):
                if (copied := copied + 1) > MAX_COPIED_FILES:
                    problem = f"this needs a copy of {root}, which has over {MAX_COPIED_FILES:,} files"
                    raise PromptwireError(problem, "remove build output first; or deploy, and test with --live")
                shutil.copy2(path, copy)
        folders[:] = [name for name in folders if not os.path.lexists(os.path.join(there, name))]
