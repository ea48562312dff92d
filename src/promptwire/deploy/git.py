"""Runs git."""

import os
import subprocess

from promptwire.model.errors import PromptwireError


def git_bytes(root: str, *words: str, check: bool = True) -> bytes:
    """Unless `check`, a failure gives no output."""
    try:
        done = subprocess.run(["git", *words], cwd=root, capture_output=True, stdin=subprocess.DEVNULL)
    except FileNotFoundError:
        if not check:
            return b""
        raise PromptwireError("git is not installed", "install it, or run `promptwire deploy` by hand") from None
    if done.returncode and check:
        reason = os.fsdecode(done.stderr).strip().partition("\n")[0]
        raise PromptwireError(f"`git {words[0]}` failed in {root}: {reason}", "run this inside a git repository")
    return b"" if done.returncode else done.stdout


def git(root: str, *words: str, check: bool = True) -> str:
    """Its output, without the last newline."""
    return os.fsdecode(git_bytes(root, *words, check=check)).removesuffix("\n")


def git_paths(root: str, command: str, *words: str, check: bool = True) -> set[str]:
    names = git(root, command, "-z", *words, check=check).split("\0")
    return {os.path.normpath(os.path.join(root, name)) for name in names if name}


def conflicted_paths(root: str) -> set[str]:
    """The files in which the merge under way met a conflict, also those that were staged since."""
    paths = git_paths(root, "diff", "--name-only", "--diff-filter=U", check=False)
    try:
        with open(os.path.join(root, git(root, "rev-parse", "--git-path", "MERGE_MSG", check=False)), "rb") as stream:
            listed = [line.partition("\t")[2] for line in os.fsdecode(stream.read()).splitlines()]
    except OSError:
        return paths
    return paths | {os.path.normpath(os.path.join(root, name)) for name in listed if name}
