"""A change as a diff that `git apply` takes."""

import difflib
import os
import re

from promptwire.check.proof.lab import Change
from promptwire.sources.disk import Disk


def _lines(data: bytes) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", data.decode())


def patch_of(change: Change, disk: Disk) -> str | None:
    """Paths are from the project's root. None if it changes no file, or one that is not UTF-8."""
    parts = []
    for path, new in change.files.items():
        old = disk.file(path)
        name = os.path.relpath(old.link if old and old.is_link and new is not None else path, disk.setting.root)
        name = name.replace(os.sep, "/")
        try:
            before, after = _lines(old.data if old else b""), _lines(new or b"")
        except UnicodeDecodeError:
            return None
        parts += [f"diff --git a/{name} b/{name}\n"]
        parts += ["new file mode 100644\n"] * (old is None) + ["deleted file mode 100644\n"] * (new is None)
        ends = f"a/{name}" if old else "/dev/null", "/dev/null" if new is None else f"b/{name}"
        old_name, new_name = (end + "\t" * (" " in end) for end in ends)
        for line in difflib.unified_diff(before, after, old_name, new_name):
            parts.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(parts) or None
