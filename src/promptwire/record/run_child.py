"""Runs the agent so that, at the terminal, it seems to have been started directly.

It shares our terminal and process group, so the keyboard's signals reach it by themselves. Those that were sent to
us alone are passed on. Either way we outlive it, to finish the record.
"""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from threading import Event
from types import FrameType
from typing import Any

from msgspec import Struct

from promptwire.model.errors import PromptwireError
from promptwire.model.files import decode
from promptwire.record.run_network import PrivateNetwork
from promptwire.record.run_windows import find_on_windows, windows_command

_FROM_KEYBOARD = ("SIGINT", "SIGQUIT", "SIGBREAK")
_PASSED_ON = (*_FROM_KEYBOARD, "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")
_STOP_SECONDS = 0.05  # between looks at whether a captured child is to be stopped


class Launch(Struct, frozen=True):
    """How to start a program so that it is recorded."""

    command: list[str]
    environment: dict[str, str]
    hidden: list[str] = []  # socket files that it must not reach, if it has a network of its own


def _find_program(command: Sequence[str], cwd: str, environment: Mapping[str, str]) -> str:
    if not command:
        raise PromptwireError("no command to run", "put it after --, as in `promptwire run -- python agent.py`")
    name = command[0]
    path = os.path.join(cwd, name) if os.path.dirname(name) else name
    if sys.platform == "win32":
        program = find_on_windows(name, cwd, environment)
    else:
        program = shutil.which(path, path=environment.get("PATH", os.defpath))
    if program:
        return program
    if os.path.isfile(os.path.join(cwd, name)):
        raise PromptwireError(
            f"cannot run {name}", "put its interpreter first, or make it executable and give its path"
        )
    if re.match(r"\w+=", name):  # the value may be a key, so it is not quoted
        raise PromptwireError(f"{name.partition('=')[0]}=… is not a command", "put it in front of `promptwire`")
    fix = "give its words separately, without quotes" if " " in name else "check its spelling and your PATH"
    raise PromptwireError(f"command not found: {name}", fix)


def _in_foreground() -> bool:
    if sys.platform == "win32":
        return True
    for descriptor in (0, 1, 2):
        with contextlib.suppress(OSError):
            return os.tcgetpgrp(descriptor) == os.getpgrp()
    return False


class Child:
    def __init__(self, command: Sequence[str], cwd: str, environment: Mapping[str, str]) -> None:
        self._program = _find_program(command, cwd, environment)
        self.command = command
        self.unchanged = Launch(list(command), dict(environment))
        self._cwd = cwd
        self._process: subprocess.Popen[bytes] | None = None
        self._caught: list[int] = []
        self._early: list[int] = []
        self._late = 0

    @property
    def exit_status(self) -> int:
        """As a shell reports it."""
        status = self._process.wait() if self._process else 0
        return 128 - status if status < 0 else status

    @property
    def fatal_signal(self) -> int:
        """The one that ended it, or 0."""
        return max(-self._process.wait(), 0) if self._process else 0

    def run_captured(
        self, launch: Launch, network: PrivateNetwork | None, timeout: float | None, stop: Event | None
    ) -> tuple[str, bool]:
        """Its output, and whether it had to be killed."""
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        # A file and not a pipe, which a daemon that the agent leaves behind would hold open.
        with tempfile.TemporaryFile() as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            process = self._start(launch, network, start_new_session=True, **streams)
            try:
                while process.poll() is None and time.monotonic() < deadline and not (stop and stop.is_set()):
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        process.wait(_STOP_SECONDS)
            finally:
                unfinished = process.poll() is None
                _kill_with_children(process)
            output.seek(0)
            return decode(output.read())[0], unfinished

    def run_attached(self, launch: Launch, network: PrivateNetwork | None) -> None:
        # Descriptors that the shell gave us, as with <(…), are the child's. Ours are closed on exec.
        process = self._start(launch, network, close_fds=False)
        for number in self._early:
            self._pass_on(number)
        self._wait(process)

    @contextlib.contextmanager
    def signals_caught(self) -> Iterator[None]:
        before = {}
        for number in (getattr(signal, name) for name in _PASSED_ON if hasattr(signal, name)):
            # One that is ignored, as under nohup, stays so for the child. Only the main thread may catch any.
            with contextlib.suppress(ValueError):
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    before[number] = signal.signal(number, self._handle)
        self._caught = list(before)
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def _start(self, launch: Launch, network: PrivateNetwork | None, **options: Any) -> "subprocess.Popen[bytes]":
        command: list[str] | str = launch.command
        enter = partial(network.enter, launch.hidden) if network else None
        try:
            if sys.platform == "win32":
                command = windows_command(self._program, launch.command[1:], launch.environment)
            self._process = subprocess.Popen(
                command, cwd=self._cwd, env=launch.environment, preexec_fn=enter, **options
            )
        except OSError as error:
            fix = "check its first line (#!), or put its interpreter first"
            raise PromptwireError(f"cannot run {self.command[0]}: {error.strerror}", fix) from None
        except subprocess.SubprocessError:
            raise PromptwireError("cannot give the command a network of its own", "add --share-network") from None
        return self._process

    def _handle(self, number: int, _: FrameType | None) -> None:
        if not self._process:
            self._early.append(number)
        elif self._process.returncode is not None:
            # An impatient Ctrl-C is put up with. The third lets go, and the writer finishes without us.
            self._late += 1
            if self._late > 2:
                raise KeyboardInterrupt
        elif signal.Signals(number).name not in _FROM_KEYBOARD or not _in_foreground():
            self._pass_on(number)

    def _pass_on(self, number: int) -> None:
        with contextlib.suppress(OSError, ValueError):
            if self._process:
                self._process.send_signal(number)

    def _wait(self, process: "subprocess.Popen[bytes]") -> None:
        if sys.platform == "linux":
            # Linux says who sent a signal, so a typed Ctrl-C is told from `kill -INT`, and neither comes twice.
            awaited, suspending = {*self._caught, signal.SIGTSTP, signal.SIGCHLD}, False
            before = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
            try:
                while process.poll() is None:
                    sent = signal.sigtimedwait(awaited, 0.5)
                    if sent and sent.si_signo in awaited - {signal.SIGCHLD}:
                        suspending |= sent.si_signo == signal.SIGTSTP
                        if sent.si_code <= 0 or sent.si_signo == signal.SIGHUP:
                            self._pass_on(sent.si_signo)
                    if (suspending or _in_foreground()) and _suspend_with(process):
                        suspending = False
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, before)
        process.wait()


def _suspend_with(process: "subprocess.Popen[bytes]") -> bool:
    """We stop when the agent has stopped, and only then: a full-screen one puts the terminal right first."""
    if sys.platform == "linux":
        with contextlib.suppress(ChildProcessError):
            if os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WNOHANG):
                signal.raise_signal(signal.SIGTSTP)
                signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTSTP])  # returns after `fg`
                signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTSTP])
                process.send_signal(signal.SIGCONT)
                return True
    return False


def _kill_with_children(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def die_by(number: int) -> None:
    """Ends this process as the child was ended. A shell leaves a loop only if its command died by Ctrl-C."""
    if sys.platform != "win32":
        import resource

        with contextlib.suppress(OSError):
            sys.stderr.flush()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # ours would overwrite the child's
        if number != signal.SIGKILL:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])
        signal.raise_signal(number)
