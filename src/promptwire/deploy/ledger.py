"""Writes the deploy state, and beside it a checksum for each deployed line.

`pull` merges against those checksums, so no copy of a deployed text, which may hold a credential, is ever kept.
"""

import os
import zlib

import msgspec

from promptwire.deploy.project import Project
from promptwire.deploy.writing import write_file
from promptwire.plan.state import Deployed, DeployState, digest, state_folder, state_path

_WIDTH = 8


def checksum(line: bytes) -> str:
    return format(zlib.crc32(line.rstrip(b"\r\n")), f"0{_WIDTH}x")


class Ledger:
    def __init__(self, project: Project) -> None:
        workspace, config = project.workspace, project.plan.config
        self.folder = state_folder(workspace, config)
        self._path = state_path(workspace, config)
        self._lines_path = os.path.join(self.folder, "lines.json")
        self._saved = project.plan.state
        self.profile = self._saved.profile if self._saved.replaces == config.profile else None
        self._config_profile = config.profile
        self.targets: dict[str, Deployed] = dict(self._saved.targets)
        self._lines = _read_lines(self._lines_path)
        self._lines_changed = False

    def note_lines(self, data: bytes) -> str:
        """Returns the text's digest."""
        key = digest(data)
        if key not in self._lines:
            self._lines[key] = "".join(map(checksum, data.splitlines()))
            self._lines_changed = True
        return key

    def lines(self, key: str) -> list[str] | None:
        joined = self._lines.get(key)
        return None if joined is None else [joined[at : at + _WIDTH] for at in range(0, len(joined), _WIDTH)]

    def save(self) -> None:
        used = {key for deployed in self.targets.values() for key in (deployed.digest, deployed.pending)}
        if self._lines_changed or not used.issuperset(self._lines):
            self._lines = {key: lines for key, lines in self._lines.items() if key in used}
            write_file(self._lines_path, msgspec.json.encode(self._lines), 0o600)
            self._lines_changed = False
        switch = self.profile if self.profile != self._config_profile else None
        state = DeployState(profile=switch, replaces=switch and self._config_profile, targets=dict(self.targets))
        if state != self._saved:
            write_file(self._path, msgspec.json.encode(state), 0o600)
            self._saved = state


def _read_lines(path: str) -> dict[str, str]:
    try:
        with open(path, "rb") as stream:
            return msgspec.json.decode(stream.read(), type=dict[str, str])
    except (OSError, ValueError):
        return {}  # only `pull` needs them, and it says so when they are gone
