"""Tells that a file has changed, without reading it."""

import os
import time

# When a file or folder last changed, its inode and its size. None if it is not there.
Stamp = tuple[int, int, int, int] | None
UNSURE: Stamp = (0, 0, 0, -1)


def stamp_of(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_ctime_ns, status.st_mtime_ns, status.st_ino, status.st_size


def settled(stamp: Stamp, began: int) -> Stamp:
    """File clocks tick coarsely, so a second edit close behind the first may leave the stamp as it is."""
    if stamp is None:
        return None
    changed = stamp[0] if os.name != "nt" else stamp[1]
    tick = 20_000_000 if changed % 1_000_000_000 else 2_000_000_000
    return UNSURE if began - tick < changed < time.time_ns() + tick else stamp
