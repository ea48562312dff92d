"""The process that holds the proxy of `run`. It stays for as long as anything that the command started needs it.

`run` sends it the options, and gets the child's variables. Closing its input says that the command has ended. It then
sends the result, and from there on it relays without recording.
"""

import contextlib
import os
import pickle
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from promptwire.model.errors import PromptwireError
from promptwire.record.helper_process import start_helper
from promptwire.record.run_child import Launch
from promptwire.record.run_options import RunOptions, RunResult

# Between looks for survivors. It doubles, since a process that has lived long is likely to live longer.
_FIRST_WAIT_SECONDS = 0.25
_LONGEST_WAIT_SECONDS = 10
_STOPPED = "the proxy's process stopped"


class RelayProcess:
    _process: "subprocess.Popen[bytes] | None" = None

    def start(self, options: RunOptions, command: Sequence[str], listener: socket.socket | None) -> Launch:
        """Raises PromptwireError for bad options, and OSError if the proxy cannot be set up."""
        passed = [listener.fileno()] if listener else []
        process = self._process = start_helper(__name__, stdout=subprocess.PIPE, pass_fds=passed)
        assert process.stdin
        pickle.dump((replace(options, environment=dict(options.environment)), command, passed), process.stdin)
        process.stdin.flush()
        answer = self._receive()
        if not isinstance(answer, Launch):
            raise answer or OSError(_STOPPED)
        return answer

    def finish(self) -> RunResult:
        assert self._process and self._process.stdin
        self._process.stdin.close()
        result = self._receive()
        return result if isinstance(result, RunResult) else RunResult(problems=(f"{_STOPPED} during the run",))

    def close(self) -> None:
        for pipe in (self._process.stdin, self._process.stdout) if self._process else ():
            with contextlib.suppress(OSError):
                assert pipe
                pipe.close()

    def _receive(self) -> Any:
        assert self._process and self._process.stdout
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            return pickle.load(self._process.stdout)
        return None


def _send(value: object) -> None:
    with contextlib.suppress(OSError):  # `run` was killed, and its child may live on
        pickle.dump(value, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _serve(options: RunOptions, command: Sequence[str], listener: socket.socket | None) -> RunResult:
    from promptwire.proxy.server import allow_more_sockets
    from promptwire.record.recording import recording

    with recording(options, command, listener=listener) as live:
        _send(live.launch)
        allow_more_sockets()
        sys.stdin.buffer.read()
        live.end_command()
        if live.survivors.any_left():
            live.stop_recording()
            _send(replace(live.result(), survivors=live.survivors.names()))
            signal.signal(signal.SIGTERM, lambda *_: sys.exit())
            os.chdir(os.path.abspath(os.sep))  # so that the project's folder can be removed or unmounted
            wait = _FIRST_WAIT_SECONDS
            while live.connections or live.survivors.any_left():
                time.sleep(wait)
                wait = min(2 * wait, _LONGEST_WAIT_SECONDS)
    return live.result()


def main() -> None:
    # A service manager signals every process at once, and the agent may need its network to shut down.
    signal.signal(signal.SIGTERM, lambda *_: None)
    options, command, passed = pickle.load(sys.stdin.buffer)
    try:
        _send(_serve(options, command, socket.socket(fileno=passed[0]) if passed else None))
    except (PromptwireError, OSError) as error:
        _send(error)


if __name__ == "__main__":
    main()
