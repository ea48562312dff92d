"""Where promptwire keeps its own files."""

import os
from collections.abc import Callable

from promptwire.model.workspace import Setting

_USUAL = {"win32": ("AppData", "Local"), "darwin": ("Library", "Application Support")}


def state_home(setting: Setting, variable: Callable[[str], str | None]) -> str:
    """From the given environment, which may be a child's or a snapshot's and not this process's."""
    names = ("XDG_STATE_HOME", "LOCALAPPDATA") if setting.platform == "win32" else ("XDG_STATE_HOME",)
    named = (folder for name in names if os.path.isabs(folder := variable(name) or ""))
    usual = os.path.join(setting.home, *_USUAL.get(setting.platform, (".local", "state")))
    return os.path.normpath(os.path.join(next(named, usual), "promptwire"))
