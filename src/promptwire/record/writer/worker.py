"""The writer's process. It ends when the proxy says so, or is gone."""

import contextlib
import json
import os
import select
import shutil
import signal
import socket
import sys
from collections.abc import Iterator

import msgspec

from promptwire.harnesses import registry
from promptwire.model.files import decode
from promptwire.proxy.copies import Answered
from promptwire.record.writer.calls import Calls
from promptwire.record.writer.keeper import Keeper, reason_for
from promptwire.record.writer.messages import FromWriter, Job, Problem, Sync, ToWriter, Unpacker, pack
from promptwire.text.display import safe

_IDLE_SECONDS = 0.5  # between looks at the spool, and at a store that failed
# An agent often sends its next request as soon as a reply ends, and should not then find the cores busy with us.
_COURTESY_SECONDS = 0.02


def _receive(proxy: socket.socket) -> Iterator[ToWriter | None]:
    """None marks a quiet spell."""
    unpacker: Unpacker[ToWriter] = Unpacker(msgspec.msgpack.Decoder(ToWriter))
    buffer = memoryview(bytearray(1024 * 1024))
    proxy.settimeout(_IDLE_SECONDS)
    while True:
        try:
            size = proxy.recv_into(buffer)
        except TimeoutError:
            yield None
            continue
        except OSError:
            return
        if not size:
            return
        messages = list(unpacker.feed(buffer[:size]))
        if len(messages) == 1 and isinstance(messages[0], Answered):
            select.select([proxy], [], [], _COURTESY_SECONDS)
        yield from messages


def work(job: Job, proxy: socket.socket) -> None:
    def send(message: FromWriter) -> None:
        pack(message, packed := bytearray())
        with contextlib.suppress(OSError):
            proxy.settimeout(None)
            proxy.sendall(packed)
            proxy.settimeout(_IDLE_SECONDS)

    def report(problem: str) -> None:
        send(Problem(safe(problem)))

    keeper = Keeper(job, report)
    calls = Calls(keeper, report)
    keeper.write()
    for message in _receive(proxy):
        if message is None:
            keeper.write()
        elif not isinstance(message, Sync):
            try:
                calls.take(message)
            except Exception as error:
                report(f"a request was not recorded: {reason_for(error)}")
        elif message.last:
            break
        else:
            keeper.write()
            send(keeper.state)
    calls.close()
    keeper.close()
    send(keeper.state)


def main() -> None:
    # A service manager signals every process at once. The proxy then ends, and this one after its last write.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    handle, fields = json.load(sys.stdin)
    job = Job(**fields)
    if sys.platform == "win32":
        proxy = socket.fromshare(bytes.fromhex(handle))
    else:
        proxy = socket.socket(fileno=int(handle))
    if sys.platform == "linux":
        # Its share of the processor is the same, but on waking it does not take a core from the relay or the agent.
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    # Loaded while the agent is starting, so that the first request's snapshot is not kept waiting.
    registry.every()
    decode(b"")
    try:
        work(job, proxy)
    finally:
        shutil.rmtree(job.folder, ignore_errors=True)


if __name__ == "__main__":
    main()
