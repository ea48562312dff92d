"""The process at the other end of a local connection."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    import psutil


class Program(Struct, frozen=True):
    command: tuple[str, ...]
    cwd: str
    environment: Mapping[str, str]


def program_at(port: int, server_port: int) -> Program | None:
    """Whoever is connected from this port. None if it has gone, or belongs to another user."""
    import psutil

    with suppress(psutil.Error, OSError):
        if process := _connected(port, server_port):
            return Program(tuple(process.cmdline()), process.cwd(), process.environ())
    return None


def listening_ports(port: int, server_port: int) -> set[int]:
    """Those on which the process that is connected from this port is itself a server."""
    import psutil

    with suppress(psutil.Error, OSError):
        if process := _connected(port, server_port):
            return {each.laddr.port for each in process.net_connections("tcp") if each.status == psutil.CONN_LISTEN}
    return set()


def _connected(*ports: int) -> "psutil.Process | None":
    import psutil

    try:
        owners = (each.pid for each in psutil.net_connections("tcp") if (*each.laddr[1:], *each.raddr[1:]) == ports)
        return next((psutil.Process(pid) for pid in owners if pid), None)
    except psutil.AccessDenied:  # macOS lists connections only process by process
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if any((*each.laddr[1:], *each.raddr[1:]) == ports for each in process.net_connections("tcp")):
                    return process
    return None
