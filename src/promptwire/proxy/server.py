"""Accepts connections, on an event loop in a thread of its own."""

import asyncio
import contextlib
import errno
import os
import signal
import socket
import sys
import threading
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from promptwire.model.errors import PromptwireError
from promptwire.proxy.backend import Backend, BackendFactory
from promptwire.proxy.http import BadMessage, refusal
from promptwire.proxy.streams import Socket, Stream, stop
from promptwire.proxy.tap import Tap

Door = Callable[[Stream, Backend], Awaitable[None]]
Result = TypeVar("Result")

_BACKLOG = 1024
_SOCKETS = 8192


def bind(host: str, port: int) -> socket.socket:
    """A socket that is ours but not yet listening."""
    try:
        family, kind, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    except (OSError, UnicodeError):
        raise PromptwireError(f"cannot listen on {host}: no such address", "check --host") from None
    listener = socket.socket(family, kind, socket.IPPROTO_TCP)
    try:
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE:
            raise PromptwireError(f"port {port} is in use", "choose another with --port, or 0 for any") from None
        raise PromptwireError(f"cannot listen on {host}:{port}: {error.strerror}", "check --host and --port") from None
    return listener


def allow_more_sockets() -> None:
    """Each stream takes two, and some systems allow a process 256. Call it after starting the child, not before."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with contextlib.suppress(ValueError, OSError):
            if 0 <= soft < _SOCKETS:
                resource.setrlimit(resource.RLIMIT_NOFILE, (min(_SOCKETS, hard) if hard > 0 else _SOCKETS, hard))


def _keep_freed_memory() -> None:
    """glibc returns freed memory to the system, to be faulted in again for the next body, until it frees one larger."""
    bytes(4 * 1024 * 1024)


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()


class Server:
    """Its methods are for other threads."""

    def __init__(self, tap: Tap) -> None:
        _keep_freed_memory()
        self.tap = tap
        self._listening: asyncio.Server | None = None
        self._connections: set[asyncio.Task[None]] = set()
        self._loop = _new_loop()
        self._loop.set_exception_handler(lambda _, context: self._note_fault(context.get("exception")))
        self._thread = threading.Thread(target=self._run, name="promptwire proxy", daemon=True)
        self._thread.start()
        self.call(tap.writer.connect())

    def listen(self, listener: socket.socket, door: Door, backends: BackendFactory) -> None:
        def accept(client: Socket) -> None:
            task = self._loop.create_task(self._attend(client, door, backends()))
            self._connections.add(task)
            task.add_done_callback(self._connections.discard)

        self._listening = self.call(self._loop.create_server(lambda: Socket(accept), sock=listener, backlog=_BACKLOG))

    @property
    def connections(self) -> int:
        return len(self._connections)

    def hang_up(self) -> None:
        """Takes no more connections, and closes those that are open."""

        async def finish() -> None:
            if self._listening:
                self._listening.close()
            await stop(*self._connections)

        self.call(finish())

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self) -> None:
        if sys.platform != "win32":
            # Signals are the main thread's business.
            signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        self._loop.run_forever()

    def call(self, work: Coroutine[Any, Any, Result]) -> Result:
        """Runs `work` on the server's event loop."""
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _attend(self, client: Socket, door: Door, backend: Backend) -> None:
        with contextlib.closing(client), contextlib.closing(backend):
            try:
                await door(client, backend)
            except BadMessage as error:
                client.write(refusal(400, f"the request was refused: {error}"))
            except OSError:
                pass
            except Exception as error:
                self._note_fault(error)

    def _note_fault(self, error: BaseException | None) -> None:
        # Only the kind is named: a message could quote a key, and a traceback would wreck the agent's screen.
        if error and not isinstance(error, OSError):
            self.tap.report(f"a connection was dropped by a fault in promptwire ({type(error).__name__}); report it")
