"""Sets up a recording proxy in this process: the forward proxy of `run`, or the base URL of `proxy`."""

import contextlib
import os
import socket
import tempfile
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from promptwire.harnesses import registry
from promptwire.model.errors import PromptwireError
from promptwire.model.receipt import SPOOL_VARIABLE
from promptwire.proxy.backend import BackendFactory
from promptwire.proxy.dialer import Dialer
from promptwire.proxy.origins import Origin
from promptwire.proxy.relay import Relay
from promptwire.proxy.reverse import TOKEN_VARIABLE, ReverseDoor, read_upstream
from promptwire.proxy.server import Server, allow_more_sockets, bind
from promptwire.proxy.tap import Tap
from promptwire.proxy.trust import write_bundles
from promptwire.record.run_child import Launch
from promptwire.record.run_environment import dummy_keys, proxy_variables
from promptwire.record.run_hosts import OpenedHosts
from promptwire.record.run_nesting import had_inner_run, mark, outside_enclosing_run
from promptwire.record.run_options import RunOptions, RunResult
from promptwire.record.run_survivors import Survivors
from promptwire.record.writer.client import Writer
from promptwire.record.writer.messages import Job
from promptwire.record.writer.spool import spool_folder
from promptwire.sources.disk import Disk
from promptwire.text.display import plural

if TYPE_CHECKING:
    from promptwire.proxy.authority import Authority
    from promptwire.proxy.standin.model import StandIn
    from promptwire.proxy.standin.script import Step


class Recording:
    """A live proxy. Its figures are final once it has stopped recording."""

    launch: Launch  # how to start a program that is to be recorded
    authority: "Authority | None" = None
    door: ReverseDoor  # of `proxy`

    def __init__(self, options: RunOptions, url: str, folder: str, tap: Tap, writer: Writer) -> None:
        self.url = url
        self.folder = folder  # private, and there until the proxy is closed
        self.survivors = Survivors(url, folder, writer.process.pid)
        self.server = Server(tap)
        self.stand_in: StandIn | None = None
        self._options = options
        self._tap = tap
        self._writer = writer
        self._had_inner_run = False

    @property
    def environment(self) -> dict[str, str]:
        return self.launch.environment

    @property
    def run(self) -> int | None:
        return self.result().run

    @property
    def connections(self) -> int:
        return self.server.connections

    def flush(self) -> None:
        """Returns when every call that has been answered, and every note so far, is in the store."""

        async def synced() -> None:
            await self._writer.sync()

        if self._tap.recording:
            self.server.call(synced())

    def result(self) -> RunResult:
        self.flush()
        tap, state = self._tap, self._writer.state
        return RunResult(
            run=state.run,
            recorded=state.recorded,
            notes=state.notes,
            silent=not tap.saw_model_calls and not state.recorded and not self._had_inner_run,
            problems=tuple(text + (f" ({n} times)" if n > 1 else "") for text, n in [*tap.problems.items()]),
            hosts=dict(tap.hosts),
            offline=self._options.offline,
        )

    def end_command(self) -> None:
        """Ends a harness's server that an offline command started. It would answer later, real turns too."""
        if self._options.offline:
            from promptwire.harnesses.servers import SERVERS

            for argument in filter(None, (server.process_argument for server in SERVERS)):
                self.survivors.terminate(argument)

    def stop_recording(self) -> None:
        """Finishes the record. Traffic goes on passing."""
        if self.stand_in and self.stand_in.steps and self._tap.recording:
            steps = plural(len(self.stand_in.steps), "step")
            self._tap.report(f"{steps} of --script or --load-skill had no request to answer")
        self._had_inner_run |= had_inner_run(self.folder)
        self.server.call(self._tap.close())
        self._writer.process.wait()

    def close(self) -> None:
        self.server.hang_up()
        self.stop_recording()
        self.server.close()


@contextlib.contextmanager
def recording(
    options: RunOptions,
    command: Sequence[str] = (),
    like: Recording | None = None,
    listener: socket.socket | None = None,
) -> Iterator[Recording]:
    """A forward proxy, which records any program that is given its `environment`.

    With `like`, one that has ended, it has the same port and authority, so that clients made for that one still work.
    A `listener` is a bound socket in the network namespace that the command will run in.
    """
    options = outside_enclosing_run(options)
    environment, isolated = options.environment, listener is not None
    opened = OpenedHosts(options.intercept, environment, Disk(options.cwd, environment))
    with listener or _bind_like(like) as listener, _started(options, listener, command) as (live, backends):
        # Not needed by `proxy`, and by now the writer is starting beside these slow imports.
        from promptwire.harnesses.servers import running_sockets, without_shared_server
        from promptwire.proxy.authority import Authority
        from promptwire.proxy.forward import ForwardDoor

        authority = live.authority = (like and like.authority) or Authority(live.folder)
        authority.folder = live.folder
        changes = proxy_variables(live.url, environment)
        changes |= mark(live.url, live.folder, changes, options)
        changes |= write_bundles(authority.certificate, live.folder, environment, opened)
        changes[SPOOL_VARIABLE] = spool_folder(_writer_folder(live.folder))
        if options.offline:
            changes |= dummy_keys(environment, command, options.harness)
        live.launch = Launch(
            without_shared_server(command, options.cwd, environment, options.offline, isolated) if command else [],
            {**environment, **changes},
            list(running_sockets(environment).values()) if isolated else [],
        )
        tap = live.server.tap

        def opens(origin: Origin) -> bool:
            return (tap.recording or options.offline) and opened(origin)

        live.server.listen(listener, ForwardDoor(authority, opens, tap, options.offline), backends)
        yield live


@contextlib.contextmanager
def proxying(upstream: str, host: str, port: int, token: str, options: RunOptions) -> Iterator[Recording]:
    """A base URL that stands for `upstream`."""
    options = outside_enclosing_run(options)
    origin, base_path = read_upstream(upstream)
    door = ReverseDoor(origin, base_path, token)
    with bind(host, port) as listener:
        address, port = listener.getsockname()[:2]
        if origin.port == port and origin.host in (host, address, "localhost") and not options.offline:
            raise PromptwireError("--upstream is this proxy's own address", "give the real server's URL")
        if not token and not Origin(address, port).loopback:
            fix = f"set {TOKEN_VARIABLE} to a long random word, or leave out --host"
            raise PromptwireError(f"other machines can reach {host}, so it needs a token", fix)
        with _started(options, listener) as (live, backends):
            live.door = door
            allow_more_sockets()
            live.flush()
            live.server.listen(listener, door, backends)
            yield live


def _bind_like(earlier: Recording | None) -> socket.socket:
    if earlier:
        with contextlib.suppress(PromptwireError):
            return bind("127.0.0.1", Origin.of(earlier.url).port)
    return bind("127.0.0.1", 0)


def _writer_folder(folder: str) -> str:
    """The writer removes this when it ends. The certificates beside it may be needed for longer."""
    return os.path.join(folder, "writer")


@contextlib.contextmanager
def _started(
    options: RunOptions, listener: socket.socket, command: Sequence[str] = ()
) -> Iterator[tuple[Recording, BackendFactory]]:
    """A recording that is not yet listening, and what it is to put behind its door."""
    named = registry.named(options.harness) if options.harness else None
    steps = _steps(options)
    harness = named or (registry.for_command(command) if command else None)
    url = f"http://{Origin(*listener.getsockname()[:2]).address}"
    with tempfile.TemporaryDirectory(prefix="promptwire-", ignore_cleanup_errors=True) as folder:
        os.makedirs(spool_folder(_writer_folder(folder)))
        job = Job(
            cwd=options.cwd,
            environment=dict(options.environment),
            store=options.store,
            harness=harness.name if harness else None,
            overrides=named is not None,
            folder=_writer_folder(folder),
            live=options.on_problem is not None,
            command=tuple(command),
            share=options.share,
            max_bytes=options.max_bytes,
        )
        tap = Tap(options.on_problem)
        tap.writer = writer = Writer(job, tap.report)
        with contextlib.closing(Recording(options, url, folder, tap, writer)) as live:
            if not options.offline:
                dialer = Dialer(options.environment)
                yield live, lambda: Relay(dialer, tap)
                return
            from promptwire.proxy.offline import Offline
            from promptwire.proxy.standin.model import StandIn

            def files() -> Disk:
                return Disk(options.cwd, options.environment)

            end = live.survivors.kill if command else None
            stand_in = live.stand_in = StandIn(steps, files, tap.report, harness, job.overrides, end)
            yield live, lambda: Offline(stand_in, tap)


def _steps(options: RunOptions) -> "list[Step]":
    if not (options.load_skill or options.script):
        return []
    if not options.offline:
        raise PromptwireError("--load-skill and --script direct the stand-in", "add --offline")
    from promptwire.proxy.standin.script import LoadSkill, read_script

    skills = [options.load_skill] if isinstance(options.load_skill, str) else options.load_skill or ()
    script = options.script or ()
    steps = read_script(os.path.join(options.cwd, script)) if isinstance(script, str) else script
    return [*map(LoadSkill, skills), *steps]
