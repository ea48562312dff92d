"""Installs and removes the git pre-commit hook.

The script names no project: it acts only where the repository's own git config asks for it. So a hooks folder
that is shared, or committed, never deploys from a repository whose user did not install the hook.
"""

import os
import re
import sys

from msgspec import Struct

from promptwire.deploy.git import git
from promptwire.deploy.writing import write_file
from promptwire.model.errors import PromptwireError
from promptwire.model.files import File
from promptwire.model.workspace import Workspace
from promptwire.plan.config import Config

_SIGN = "# Written by `promptwire hook install`."
_KEPT = ".before-promptwire"
_SCRIPT = f"""\
#!/bin/sh
{_SIGN} `promptwire hook remove` puts back the hook that was here before.
if [ -x "$0{_KEPT}" ]; then
    RUN_KEPT "$@" || exit
fi
python=$(git config --local promptwire.python)
git config --local --get-all promptwire.project | while IFS= read -r project; do
    if [ -x "$python" ]; then
        "$python" -P -m promptwire hook run --project "$project" || exit
    else
        promptwire hook run --project "$project" || exit
    fi
done
"""


class Hook(Struct, frozen=True):
    path: str
    installed: bool
    changed: bool
    kept: str | None = None  # the hook that was there before


class _Place:
    def __init__(self, workspace: Workspace, folder: str) -> None:
        if not workspace.setting.git:
            raise PromptwireError(f"{folder} is not in a git repository", "run `git init` first")
        self.root = workspace.setting.root
        hooks = os.path.normpath(os.path.join(self.root, git(self.root, "rev-parse", "--git-path", "hooks")))
        if os.path.exists(hooks) and not os.path.isdir(hooks):
            raise PromptwireError(f"git's hooks folder is {hooks}, which is not a folder", "change core.hooksPath")
        self.path = os.path.join(hooks, "pre-commit")
        self.kept = self.path + _KEPT
        self.project = os.path.relpath(folder, self.root).replace(os.sep, "/")
        self.projects = self.setting("--get-all", "promptwire.project", check=False).splitlines()
        self.script = _text_of(self.path)
        self.ours = _SIGN in self.script

    def setting(self, *words: str, check: bool = True) -> str:
        return git(self.root, "config", "--local", *words, check=check)


def _text_of(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as stream:
            return stream.read(1 << 20)
    except FileNotFoundError:
        return ""


def _kept_command(path: str) -> str:
    """Hook managers choose what to run by their script's own name, so such a script is given its old name as $0."""
    text = "" if os.path.islink(path) else _text_of(path)
    shell = re.match(r"#! ?((?:\S*/env )?(?:[\w/]*/)?(?:ba|da)?sh(?: -[a-z]+)?) *\n", text)
    if shell and re.search(r"\$\{?0", text) and "BASH_SOURCE" not in text:
        return f"""{shell[1]} -c '. "$0{_KEPT}"' "$0\""""
    return f'"$0{_KEPT}"'


def install(workspace: Workspace, config: Config) -> Hook:
    place = _Place(workspace, config.folder)
    foreign = os.path.lexists(place.path) and not place.ours
    if foreign and os.path.lexists(place.kept) and _text_of(place.kept) != place.script:
        problem = f"{place.path} was replaced since the last install, and {place.kept} holds an older hook"
        raise PromptwireError(problem, "delete the one that you do not need")
    if not place.ours:
        script = _SCRIPT.replace("RUN_KEPT", _kept_command(place.path if foreign else place.kept))
        if foreign:
            os.replace(place.path, place.kept)
        try:
            write_file(place.path, script.encode(), 0o755)
        except PromptwireError:
            if foreign:
                os.replace(place.kept, place.path)
            raise
    elif not os.access(place.path, os.X_OK):
        os.chmod(place.path, 0o755)
    place.setting("promptwire.python", sys.executable)
    if place.project not in place.projects:
        place.setting("--add", "promptwire.project", place.project)
    changed = not place.ours or place.project not in place.projects
    return Hook(place.path, True, changed, place.kept if os.path.lexists(place.kept) else None)


def remove(workspace: Workspace, config: File | None) -> Hook:
    """It takes the config unread, so that a broken or deleted one cannot keep the hook in place."""
    place = _Place(workspace, os.path.dirname(config.path) if config else workspace.setting.cwd)
    others = [project for project in place.projects if project != place.project]
    place.setting("--remove-section", "promptwire", check=False)
    for project in others:
        place.setting("promptwire.python", sys.executable)
        place.setting("--add", "promptwire.project", project)
    hooks_path = git(place.root, "config", "core.hooksPath", check=False)
    shared = bool(hooks_path) and not place.setting("core.hooksPath", check=False)
    if not place.ours or others or shared:
        return Hook(place.path, False, place.project in place.projects)
    if os.path.lexists(place.kept):
        os.replace(place.kept, place.path)
        return Hook(place.path, False, True, place.path)
    os.unlink(place.path)
    return Hook(place.path, False, True)
