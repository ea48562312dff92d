"""Runs a command behind a recording proxy. Several may run at once, each in a thread of its own."""

import contextlib
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from promptwire.model.errors import PromptwireError
from promptwire.record.run_child import Child
from promptwire.record.run_nesting import outside_enclosing_run
from promptwire.record.run_network import PrivateNetwork, private_network
from promptwire.record.run_options import RunOptions, RunResult
from promptwire.record.run_relay import RelayProcess

__all__ = ["RunOptions", "RunResult", "run_recorded"]


def run_recorded(command: Sequence[str], options: RunOptions) -> RunResult:
    """Raises PromptwireError if the command cannot be started."""
    options = outside_enclosing_run(options)
    child = Child(command, options.cwd, options.environment)
    with _network_for(options) as network:
        result = (_run_captured if options.capture else _run_attached)(child, options, network)
    return replace(result, exit_status=child.exit_status, signal=child.fatal_signal, isolated=network is not None)


@contextlib.contextmanager
def _network_for(options: RunOptions) -> Iterator[PrivateNetwork | None]:
    network = private_network() if options.offline and not options.share_network else None
    with contextlib.closing(network) if network else contextlib.nullcontext():
        yield network


def _run_captured(child: Child, options: RunOptions, network: PrivateNetwork | None) -> RunResult:
    # Imported here, because an attached run leaves all of the proxy to another process.
    from promptwire.record.recording import recording

    with recording(options, child.command, listener=network.listener if network else None) as live:
        try:
            output, unfinished = child.run_captured(live.launch, network, options.timeout, options.stop)
        finally:
            live.survivors.kill()
    stopped = unfinished and bool(options.stop and options.stop.is_set())
    return replace(live.result(), output=output, timed_out=unfinished and not stopped, stopped=stopped)


def _run_attached(child: Child, options: RunOptions, network: PrivateNetwork | None) -> RunResult:
    with child.signals_caught(), contextlib.ExitStack() as stack:
        try:
            relay = stack.enter_context(contextlib.closing(RelayProcess()))
            launch = relay.start(options, child.command, network.listener if network else None)
        except OSError as error:
            problem = f"cannot set up recording: {error.strerror or error}", "check TMPDIR and its free space"
            # Going on without the stand-in would spend money.
            if options.offline:
                raise PromptwireError(*problem) from None
            child.run_attached(child.unchanged, None)
            return RunResult(problems=(f"nothing was recorded: {'; '.join(problem)}",))
        child.run_attached(launch, network)
        return relay.finish()
