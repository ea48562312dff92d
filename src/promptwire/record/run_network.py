"""A Linux network namespace for an offline command: loopback alone, on which only our proxy listens."""

import contextlib
import os
import socket
import struct
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import cache, partial

_CLONE_NEWNS, _CLONE_NEWUSER, _CLONE_NEWNET = 0x20000, 0x10000000, 0x40000000
_MS_BIND, _MS_REC, _MS_SLAVE = 0x1000, 0x4000, 0x80000
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 0x1


class PrivateNetwork:
    def __init__(self, listener: socket.socket, namespaces: list[int]) -> None:
        self.listener = listener  # bound inside the namespace, and usable from any process
        self._namespaces = namespaces

    def enter(self, hidden: Sequence[str]) -> None:
        """Runs in the child, between fork and exec. Socket files cross network namespaces, so `hidden` are covered."""
        for descriptor in self._namespaces:
            _calls()["setns"](descriptor, 0)
        if hidden:
            _calls()["unshare"](_CLONE_NEWNS)
            _calls()["mount"](None, b"/", None, _MS_REC | _MS_SLAVE, None)
            for path in hidden:
                _calls()["mount"](b"/dev/null", os.fsencode(path), None, _MS_BIND, None)

    def close(self) -> None:
        self.listener.close()
        for descriptor in self._namespaces:
            os.close(descriptor)


def private_network() -> PrivateNetwork | None:
    """None where the system gives none: off Linux, in most containers, and where user namespaces are restricted."""
    if sys.platform != "linux":
        return None
    _calls()
    ours, theirs = socket.socketpair()
    with ours, contextlib.suppress(OSError, subprocess.SubprocessError):
        # A process that is thrown away makes it, since one that fails half-way cannot go back.
        with theirs:
            subprocess.run(["/bin/sh", "-c", ":"], preexec_fn=partial(_make, theirs), check=True)
        listener, *namespaces = descriptors = socket.recv_fds(ours, 1, 3)[1]
        for descriptor in descriptors:
            os.set_inheritable(descriptor, False)
        return PrivateNetwork(socket.socket(fileno=listener), namespaces)
    return None


@cache
def _calls() -> dict[str, Callable[..., None]]:
    """Loaded before any fork, since a forked child must not import. Each raises OSError."""
    import ctypes

    libc = ctypes.CDLL(None, use_errno=True)
    libc.mount.argtypes = [*[ctypes.c_char_p] * 3, ctypes.c_ulong, ctypes.c_void_p]

    def checked(function: Callable[..., int], *arguments: object) -> None:
        if function(*arguments) != 0:
            raise OSError(ctypes.get_errno(), "a namespace call failed")

    return {name: partial(checked, getattr(libc, name)) for name in ("unshare", "setns", "mount", "ioctl")}


def _make(parent: socket.socket) -> None:
    user, group = os.geteuid(), os.getegid()
    # Root needs no user namespace, and inside one would lose its access to other users' files.
    _calls()["unshare"](_CLONE_NEWNET | (_CLONE_NEWUSER if user else 0))
    if user:
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            with open(f"/proc/self/{name}", "wb") as stream:
                stream.write(text.encode())
    with socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listener:
        _calls()["ioctl"](listener.fileno(), _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
        listener.bind((b"127.0.0.1", 0))
        namespaces = [os.open(f"/proc/self/ns/{kind}", os.O_RDONLY) for kind in (("user", "net") if user else ("net",))]
        descriptors = struct.pack(f"{1 + len(namespaces)}i", listener.fileno(), *namespaces)
        parent.sendmsg([b"."], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, descriptors)])
