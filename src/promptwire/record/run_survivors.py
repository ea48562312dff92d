"""Finds the processes that hold a run's variables, and so depend on its proxy.

They are known by their environment, because a daemon leaves its parent, its session and its open files behind.
"""

import contextlib
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from psutil import Process

# A daemon that forks and exits during one look is found by the next.
_LOOKS = 5


class Survivors:
    def __init__(self, url: str, folder: str, writer: int) -> None:
        """`folder` is named in the run's variables and in no other's. `writer` is the id of our own other process."""
        self._url = url
        self._folder = folder
        self._ours = {os.getpid(), os.getppid(), writer}
        self._doubtful: list[Process] | None = None

    def any_left(self) -> bool:
        """Call it first when the command has just ended.

        A process can hide its environment, or write its title over it. One that started during the command may be ours.
        """
        candidates = list(self._candidates())
        if self._doubtful is None:
            self._doubtful = [process for process, values in candidates if not values]
        return any(
            self._url in values or any(self._folder in value for value in values)
            if values
            else process in self._doubtful
            for process, values in candidates
        )

    def kill(self) -> None:
        for process in self._certain():
            with _unless_gone():
                process.kill()

    def terminate(self, argument: str = "") -> None:
        """With an `argument`, only those that have it on their command line."""
        for process in self._certain():
            with _unless_gone():
                if not argument or argument in process.cmdline():
                    process.terminate()

    def names(self) -> tuple[str, ...]:
        names = set()
        for process in self._certain():
            with _unless_gone():
                names.add(process.name())
        return tuple(sorted(names))

    def _certain(self) -> "Iterator[Process]":
        return (process for process, values in self._candidates() if any(self._folder in value for value in values))

    def _candidates(self) -> "Iterator[tuple[Process, list[str]]]":
        """This user's processes that are younger than we are, each with its variables' values if they can be read."""
        import psutil

        we, seen = psutil.Process(), set(self._ours)
        for _ in range(_LOOKS):
            if not (new := set(psutil.pids()) - seen):
                return
            seen |= new
            for number in new:
                with _unless_gone():
                    process = psutil.Process(number)
                    if process.create_time() >= we.create_time() and _same_user(process, we) and process.cmdline():
                        yield process, _values(process)


def _same_user(process: "Process", we: "Process") -> bool:
    return process.username() == we.username() if os.name == "nt" else process.uids().real == we.uids().real


def _values(process: "Process") -> list[str]:
    import psutil

    try:
        return list(process.environ().values())
    except psutil.AccessDenied:
        return []


def _unless_gone() -> contextlib.AbstractContextManager[None]:
    import psutil

    return contextlib.suppress(psutil.Error, OSError)
