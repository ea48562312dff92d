"""Starts one of our own modules as a process that the terminal's signals do not reach."""

import os
import subprocess
import sys
from typing import Any


def start_helper(module: str, **options: Any) -> "subprocess.Popen[bytes]":
    """Its input is a pipe. `options` are Popen's."""
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
    python = sys.executable
    if sys.platform == "win32":
        # A virtual environment's python.exe only launches the real one, under another process id. We need that id to
        # share a socket, so we start the real one and tell it of the environment, as multiprocessing does.
        python = getattr(sys, "_base_executable", python)
        options["env"] = {**os.environ, "__PYVENV_LAUNCHER__": sys.executable}
        options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    # -P keeps the project's own modules from shadowing ours.
    return subprocess.Popen([python, "-P", "-m", module], start_new_session=os.name == "posix", **options)
