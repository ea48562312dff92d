"""Runs git, to read only."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from subprocess import Popen


def start_git(root: str, *words: str) -> "Popen[bytes]":
    from subprocess import DEVNULL, PIPE, Popen

    # A partial clone must not go to the network, and a path is never a pattern.
    environment = {**os.environ, "GIT_NO_LAZY_FETCH": "1", "GIT_LITERAL_PATHSPECS": "1"}
    command = ["git", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false", *words]
    return Popen(command, cwd=root, env=environment, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)


def ask_git(root: str, *words: str) -> str | None:
    """A command's output, or None if it fails or git is not installed."""
    try:
        process = start_git(root, *words)
    except (OSError, ValueError):
        return None
    output, _ = process.communicate()
    return None if process.returncode else os.fsdecode(output)
