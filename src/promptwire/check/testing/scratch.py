"""A throwaway home folder with the plan rendered into it, and its record told in terms of the real one."""

import os
import shutil
import site
from collections.abc import Iterable, Mapping, Sequence

from msgspec import structs

from promptwire.deploy.project import Project
from promptwire.deploy.writing import mode_of
from promptwire.harnesses import registry
from promptwire.harnesses.base import Harness
from promptwire.model.errors import PromptwireError
from promptwire.model.files import File
from promptwire.model.receipt import Receipt
from promptwire.model.request import Request
from promptwire.model.workspace import Snapshot
from promptwire.plan.layers import is_undiscovered
from promptwire.plan.pairings import is_within
from promptwire.plan.state import state_path
from promptwire.sources.disk import SKIPPED_FOLDERS, Disk
from promptwire.store.store import Store
from promptwire.text.secrets import is_key_file, mask_bytes

MAX_COPIED_FILES = 20_000

_FOLDER_VARIABLES = ("APPDATA", "LOCALAPPDATA", *(f"XDG_{kind}_HOME" for kind in ("CONFIG", "DATA", "STATE", "CACHE")))


class Scratch:
    """Each real path has one twin below `folder`. The project is used where it is, unless the plan changes it."""

    def __init__(self, project: Project, folder: str, environment: Mapping[str, str], harnesses: list[Harness]) -> None:
        self.project = project
        setting, config = project.workspace.setting, project.plan.config
        self._real_home, self._root = setting.home, setting.root
        self._home, self._elsewhere = os.path.join(folder, "home"), os.path.join(folder, "elsewhere")
        real = Disk(config.folder, environment)
        settings = _settings_files(real, harnesses)
        for harness in registry.every():  # to learn each variable that could lead an agent to its real history
            harness.survey(real)
        folders = {name: environment.get(name, "") for name in _FOLDER_VARIABLES} | real.variables
        self._folders = {name: path for name, path in folders.items() if os.path.isabs(path) and os.pathsep not in path}
        self.environment = {
            "PYTHONUSERBASE": site.getuserbase(),  # where `pip install --user` put the agent
            **environment,
            **{name: self.twin(path) for name, path in self._folders.items()},
            **dict.fromkeys(("HOME", "USERPROFILE") if os.name == "nt" else ("HOME",), self._home),
        }
        os.makedirs(self._home)
        self.cwd = self._place_project(harnesses)
        self._place_settings(settings)
        for name, path in self._folders.items():
            if not os.path.isfile(path):
                os.makedirs(self.environment[name], exist_ok=True)
        self._place_targets()

    def twin(self, path: str) -> str:
        if is_within(path, self._real_home):
            return self._home + path[len(self._real_home.rstrip(os.sep)) :]
        return os.path.join(self._elsewhere, os.path.splitdrive(path)[1].lstrip(os.sep))

    def real(self, text: str) -> str:
        """A path or any text, with each twin named as the real thing."""
        return text.replace(self._home, self._real_home.rstrip(os.sep)).replace(self._elsewhere, "")

    def out_of_reach(self) -> list[str]:
        """Targets that differ from the plan, and that no variable can lead the agent away from."""
        tops = self._real_home, self._root, *self._folders.values()
        drifted = (target.path for target in self.project.plan.targets if target.state != "current")
        return [path for path in drifted if not any(is_within(path, top) for top in tops)]

    def _place_project(self, harnesses: list[Harness]) -> str:
        folder, twin = self.project.plan.config.folder, self.twin(self._root)
        if is_within(self._real_home, self._root):
            return folder
        # A harness that looks in every folder above the project would find the real home's files there.
        in_place = Disk(folder, self.environment)
        seen = {entry.path for each in harnesses for entry in each.survey(in_place) if not is_undiscovered(entry)}
        targets = self.project.plan.targets
        drifted = [target.path for target in targets if target.state != "current"]
        os.makedirs(os.path.dirname(twin), exist_ok=True)
        leaks = any(target.path in seen and not is_within(target.path, self._root) for target in targets)
        # A hidden folder of the home, such as ~/.claude, is where an agent writes its history and settings.
        is_agents_own = self._root.startswith(os.path.join(self._real_home, "."))
        if leaks or is_agents_own or any(is_within(path, self._root) for path in (*drifted, *self._folders.values())):
            _copy_project(self._root, twin)
            return self.twin(folder)
        _link(self._root, twin)
        return folder

    def _is_real(self, path: str) -> bool:
        """Whether the path's twin is only a link to it."""
        return is_within(path, self._root) and os.path.islink(self.twin(self._root))

    def _place_settings(self, files: list[File]) -> None:
        """They choose the model, and with it the harness's caps. Their keys are masked, and serve as dummies."""
        paths = [*(file.path for file in files), *(target.path for target in self.project.plan.targets)]
        below = [path[len(self._real_home) + 1 :] for path in paths if is_within(path, self._real_home)]
        tops = {os.path.join(self._real_home, name.partition(os.sep)[0]) for name in below}
        tops = {top for top in {*tops, *self._folders.values()} if not is_within(self._root, top)}
        for file in files:
            if not is_within(file.path, self._root) or is_within(self._real_home, self._root):
                data = mask_bytes(file.data)
                for top in tops:
                    data = data.replace(os.fsencode(top), os.fsencode(self.twin(top)))
                _write(self.twin(file.path), data)

    def _place_targets(self) -> None:
        for target in self.project.plan.targets:
            twin = self.twin(target.path)
            if self._is_real(target.path):
                continue
            if not is_within(os.path.realpath(os.path.dirname(twin)), os.path.realpath(os.path.dirname(self._home))):
                raise PromptwireError(f"{target.path} lies in a folder that a test cannot copy", "test with --live")
            if os.path.lexists(twin):
                os.unlink(twin)
            if target.data is not None:
                _write(twin, target.data)
                os.chmod(twin, (mode_of(target.sources[0]) or 0) | 0o600)

    def real_snapshot(self, snapshot: Snapshot, asked_about: Iterable[str]) -> Snapshot:
        """As if the plan had been deployed to the real home, and nothing else were there."""
        workspace, plan = self.project.workspace, self.project.plan
        inputs = [plan.config.path, state_path(workspace, plan.config), *asked_about]
        inputs += [source for target in plan.targets if not target.orphan for source in target.sources]
        inputs += [plan.profile.path] if plan.profile else []
        targets = {target.path for target in plan.targets}
        files = {
            file.path: file.holding(mask_bytes(file.data))
            for path in inputs
            if path not in targets and (file := workspace.file(path))
        }
        for path, file in snapshot.files.items():
            real = self.real(path)
            files[real] = File(
                real, file.data, file.modified, self.real(file.link), file.problem, file.is_link, file.channel
            )
        setting = structs.replace(workspace.setting, platform=snapshot.setting.platform)
        variables = {name: self.real(value) for name, value in snapshot.variables.items()}
        command, started_in = tuple(map(self.real, snapshot.command)), self.real(snapshot.started_in)
        return Snapshot(setting, files, variables, snapshot.programs, snapshot.omissions, command, started_in)


class ScratchStore(Store):
    """The record of a scratch run, in which every path is the real one, so that an explanation names real files."""

    scratch: Scratch
    asked_about: Sequence[str] = ()

    def request(self, request_id: int) -> Request:
        request = super().request(request_id)
        blocks = (structs.replace(block, text=self.scratch.real(block.text)) for block in request.blocks)
        return structs.replace(request, blocks=tuple(blocks))

    def snapshot(self, snapshot_id: int) -> Snapshot:
        return self.scratch.real_snapshot(super().snapshot(snapshot_id), self.asked_about)

    def receipts(self, request_id: int) -> list[Receipt]:
        real = self.scratch.real
        return [
            structs.replace(receipt, spans=tuple(structs.replace(s, path=real(s.path)) for s in receipt.spans))
            for receipt in super().receipts(request_id)
        ]


def _settings_files(disk: Disk, harnesses: list[Harness]) -> list[File]:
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


def _copy_project(root: str, twin: str) -> None:
    """Installed packages and key files are linked, not copied. The copy is a repository with no history."""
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
            elif name in SKIPPED_FOLDERS or is_key_file(path) or os.path.exists(os.path.join(path, "pyvenv.cfg")):
                _link(path, copy)
            elif os.path.isfile(path):
                if (copied := copied + 1) > MAX_COPIED_FILES:
                    problem = f"this test needs a copy of {root}, which has over {MAX_COPIED_FILES:,} files"
                    raise PromptwireError(problem, "deploy, and test with --live")
                shutil.copy2(path, copy)
        folders[:] = [name for name in folders if not os.path.lexists(os.path.join(there, name))]
