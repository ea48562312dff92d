"""Suggestions for a path that names nothing."""

import os

from promptwire.model.errors import nearest
from promptwire.model.workspace import Workspace


def similar_path(workspace: Workspace, path: str, base: str) -> str | None:
    """The file or folder that was most likely meant, as a config in `base` would name it."""
    inside = path.startswith(base + os.sep)
    top = base if inside else os.path.dirname(path)
    depth = path.count(os.sep, len(top)) + 2 if inside else 1
    known = set()
    for file in workspace.under(top, depth):
        name = file[len(top) + 1 :]
        while name and name not in known:
            known.add(name)
            name = os.path.dirname(name)
    wanted = path[len(top) + 1 :]
    moved = sorted(name for name in known if os.path.basename(name).lower() == os.path.basename(wanted).lower())
    close = moved[0] if moved else nearest(wanted, known)
    if close is None or close == wanted:
        return None
    return close.replace(os.sep, "/") if inside else os.path.join(top, close)
