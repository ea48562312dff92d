"""Sorts the paths that a user names into the projects that they belong to."""

import os
from collections.abc import Sequence

from promptwire.model.errors import PromptwireError
from promptwire.plan.config import CONFIG_NAME
from promptwire.sources.disk import find_setting


def by_project(written: Sequence[str]) -> dict[str, list[str]]:
    """The folder to lint from, and the absolute paths to report on there."""
    here = find_setting()
    projects: dict[str, list[str]] = {} if written else {here.cwd: []}
    for name in written:
        path = os.path.abspath(os.path.expanduser(name))
        if not os.path.lexists(path):
            raise PromptwireError(f"{name} does not exist", "name a prompt file or a folder, or none for the project")
        inside = (path + os.sep).startswith(here.root.rstrip(os.sep) + os.sep)
        is_folder = os.path.isdir(path)
        is_project = is_folder and any(os.path.exists(os.path.join(path, mark)) for mark in (".git", CONFIG_NAME))
        # A hidden folder in the home folder is a harness's own, and is read along with this project.
        at_home = path.startswith(os.path.join(here.home, ".")) and not inside
        if is_project and path != here.root and not at_home:
            folder = path
        elif inside or at_home:
            folder = here.cwd
        else:
            folder = path if is_folder else os.path.dirname(path)
        projects.setdefault(folder, []).append(path)
    return projects
