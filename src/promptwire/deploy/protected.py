"""Files and folders that must not change, recognised on the disk under any name that leads to them."""

import os
from collections.abc import Iterable

Identity = tuple[int, int]


def _identity(path: str, follow: bool = True) -> Identity | None:
    try:
        status = os.stat(path, follow_symlinks=follow)
    except OSError:
        return None
    return status.st_dev, status.st_ino


class Protected:
    """Compares inodes, since paths miss bind mounts and file systems that ignore case."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self._folders: set[Identity | None] = set()
        # With its folder, so that a hard link elsewhere may still be replaced.
        self._files: set[tuple[Identity | None, Identity | None]] = set()
        self._inside: dict[Identity, bool] = {}
        for path in paths:
            if os.path.isdir(path):
                self._folders.add(_identity(path))
            for name in (path, os.path.realpath(path)) if os.path.islink(path) else (path,):
                if file := _identity(name, follow=False):
                    self._files.add((_identity(os.path.dirname(name)), file))

    def __contains__(self, path: str) -> bool:
        """Whether replacing or removing `path` at this moment would change one of them."""
        if not self._files:
            return False
        folder = os.path.dirname(path)
        return (_identity(folder), _identity(path, follow=False)) in self._files or self._holds(folder)

    def _holds(self, folder: str) -> bool:
        identity = _identity(folder)
        if identity is None or identity not in self._inside:
            real = os.path.realpath(folder)
            above = os.path.dirname(real)
            inside = identity in self._folders or (above != real and self._holds(above))
            if identity is None:
                return inside
            self._inside[identity] = inside
        return self._inside[identity]
