"""Harnesses that hand a turn to a server that is already running, where no proxy of ours would see it."""

import contextlib
import os
import re
import socket
import subprocess
from collections.abc import Mapping, Sequence

from msgspec import Struct

from promptwire.harnesses import registry
from promptwire.model.errors import PromptwireError

_HELP_SECONDS = 20


class SharedServer(Struct, frozen=True, kw_only=True):
    program: str
    fix: str
    private_flag: str = ""  # makes the harness do the turn itself
    flag_after: str = ""  # the subcommand that takes the flag; by default the program does
    without_server: tuple[str, ...] = ()  # subcommands that use no server
    needs_server: tuple[str, ...] = ()  # words that cannot work without one
    home: tuple[str, str] = ("", "")  # the variable that names its folder, and the usual one in the user's home
    socket_file: str = ""  # in that folder
    process_argument: str = ""  # marks the processes of a server that the harness starts by itself


SERVERS = (
    SharedServer(
        program="codex",
        fix="use `codex --no-daemon` or `codex exec`",
        private_flag="--no-daemon",
        without_server=("exec", "e", "review", "login", "mcp", "app-server"),
        needs_server=("--remote", "--cloud", "agents", "queue", "remote-control"),
        home=("CODEX_HOME", ".codex"),
        socket_file="app-server-control/app-server-control.sock",
        process_argument="app-server",
    ),
    SharedServer(
        program="openclaw",
        fix="use `openclaw agent --local`",
        private_flag="--local",
        flag_after="agent",
        needs_server=("tui", "acp"),
    ),
    SharedServer(program="opencode", fix="use `opencode run` without --attach", needs_server=("attach", "--attach")),
)


def running_sockets(environment: Mapping[str, str]) -> dict[SharedServer, str]:
    """The servers that listen on a socket file now, each with that file."""
    running = {}
    for server in (each for each in SERVERS if each.socket_file and hasattr(socket, "AF_UNIX")):
        variable, usual = server.home
        home = environment.get(variable) or os.path.join(environment.get("HOME") or os.path.expanduser("~"), usual)
        path = os.path.realpath(os.path.join(home, server.socket_file))
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(1)
            probe.connect(path)
            running[server] = path
    return running


def without_shared_server(
    command: Sequence[str], cwd: str, environment: Mapping[str, str], offline: bool, isolated: bool
) -> list[str]:
    """The command, with the flag that keeps the turn in its own process if a server would take it.

    Raises PromptwireError if an offline command would reach such a server all the same.
    """
    words, running = list(command), running_sockets(environment)
    for server in (each for each in SERVERS if offline or each in running):
        refusal = PromptwireError(f"{server.program} would hand the turn to a server that is not offline", server.fix)
        if (start := _after_program(words, server.program)) is None:
            if offline and not isolated and server in running and _script_uses(" ".join(words), server):
                raise refusal
            continue
        given = [word.partition("=")[0] for word in words[start:]]
        if server.private_flag in given or set(given[:1]) & set(server.without_server):
            continue
        if server.flag_after in given:
            words.insert(start + given.index(server.flag_after) + 1, server.private_flag)
        elif set(given) & set(server.needs_server):
            if offline:
                raise refusal
        elif server.private_flag and not server.flag_after and _offers(words[:start], server, cwd, environment):
            words.insert(start, server.private_flag)
    return words


def _script_uses(script: str, server: SharedServer) -> bool:
    following = re.findall(rf"(?<![\w.-]){server.program}(?![\w./-])\s*(\S*)", script)
    return any(word not in (server.private_flag, *server.without_server) for word in following)


def _after_program(words: Sequence[str], program: str) -> int | None:
    """Where its arguments begin, if the command starts this program, directly or through a launcher."""
    if not any(program in word.lower() for word in words):
        return None
    for end in range(1, len(words) + 1):
        if harness := registry.for_command(words[:end]):
            return end if program in harness.commands else None
    return None


def _offers(program: list[str], server: SharedServer, cwd: str, environment: Mapping[str, str]) -> bool:
    """A version from before the server would refuse the flag."""
    try:
        done = subprocess.run(
            [*program, "--help"], cwd=cwd, env=environment, input=b"", capture_output=True, timeout=_HELP_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return True
    return done.returncode != 0 or server.private_flag.encode() in done.stdout
