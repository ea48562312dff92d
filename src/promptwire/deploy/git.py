"""The git commands that the hook needs."""

import os
import subprocess

from promptwire.model.errors import PromptwireError


def git(root: str, *words: str, check: bool = True) -> str:
    """Its output, without the last newline. Unless `check`, a failure gives no output."""
    try:
        done = subprocess.run(["git", *words], cwd=root, capture_output=True, stdin=subprocess.DEVNULL)
    except FileNotFoundError:
        raise PromptwireError("git is not installed", "install it, or run `promptwire deploy` by hand") from None
    if done.returncode and check:
        reason = os.fsdecode(done.stderr).strip().partition("\n")[0]
        raise PromptwireError(f"`git {words[0]}` failed in {root}: {reason}", "run this inside a git repository")
    return "" if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")


def git_paths(root: str, *words: str) -> set[str]:
    return {os.path.normpath(os.path.join(root, name)) for name in git(root, *words, "-z").split("\0") if name}
