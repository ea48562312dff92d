"""Records a program: as a child process behind the forward proxy, or as any client of the base-URL proxy."""

import contextlib
import os
import socket
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct, field

from promptwire.harnesses import registry
from promptwire.model.errors import PromptwireError
from promptwire.model.receipt import SPOOL_VARIABLE
from promptwire.proxy.backend import BackendFactory
from promptwire.proxy.dialer import Dialer, describe
from promptwire.proxy.origins import Origin
from promptwire.proxy.relay import Relay
from promptwire.proxy.reverse import TOKEN_VARIABLE, ReverseDoor, read_upstream
from promptwire.proxy.server import Server, allow_more_sockets, bind
from promptwire.proxy.standin.script import LoadSkill, Step, read_script
from promptwire.proxy.tap import Handling, Tap
from promptwire.proxy.trust import write_bundles
from promptwire.record.run_child import Child
from promptwire.record.run_environment import OpenedHosts, dummy_keys, proxy_variables
from promptwire.record.writer.client import Writer
from promptwire.record.writer.messages import Job
from promptwire.record.writer.spool import spool_folder
from promptwire.sources.disk import Disk
from promptwire.text.display import plural

if TYPE_CHECKING:
    from promptwire.proxy.authority import Authority


class RunOptions(Struct, frozen=True, kw_only=True):
    offline: bool = False
    load_skill: str | Sequence[str] | None = None
    script: str | Sequence[Step] | None = None  # a file's path, or its steps
    intercept: Sequence[str] = ()
    harness: str | None = None
    cwd: str = field(default_factory=os.getcwd)
    environment: Mapping[str, str] = field(default_factory=lambda: dict(os.environ))
    store: str | None = None  # the store's folder; by default the project's
    capture: bool = False  # the child gets no input, and its output goes into the result
    timeout: float | None = None  # seconds, after which a captured child is killed
    on_problem: Callable[[str], None] | None = None  # hears of each problem at once, from another thread


class RunResult(Struct, frozen=True):
    exit_status: int
    run: int | None  # its id in the store; None if the store could not be opened
    recorded: int
    silent: bool  # the program was watched, and made no model call that we saw
    problems: tuple[str, ...]  # what failed or was not recorded, in words
    hosts: dict[str, Handling]  # those with traffic that was not recorded
    output: str = ""  # standard output and error together, if captured
    timed_out: bool = False
    notes: int = 0  # receipts and checkpoints that the library left


class Recording:
    """A live proxy. Its figures are final once it has ended."""

    def __init__(
        self, server: Server, url: str, environment: dict[str, str], authority: "Authority | None" = None
    ) -> None:
        self.url = url
        self.authority = authority
        self.environment = environment  # all the variables for a program that is to be recorded
        self._server = server
        assert isinstance(server.tap.writer, Writer)
        self._writer = server.tap.writer

    def flush(self) -> None:
        """Returns when every call that has been answered, and every note so far, is in the store."""

        async def synced() -> None:
            await self._writer.sync()

        if not self._server.closed:
            self._server.call(synced())

    @property
    def run(self) -> int | None:
        return self.result().run

    def result(self, exit_status: int = 0, output: str = "", timed_out: bool = False) -> RunResult:
        self.flush()
        tap = self._server.tap
        problems = tuple(text + (f" ({count} times)" if count > 1 else "") for text, count in [*tap.problems.items()])
        state = self._writer.state
        silent = not tap.saw_model_calls and not state.recorded
        return RunResult(
            exit_status, state.run, state.recorded, silent, problems, dict(tap.hosts), output, timed_out, state.notes
        )


def run_recorded(command: Sequence[str], options: RunOptions) -> RunResult:
    child = Child(command, options.cwd, options.environment)
    if options.capture:
        with recording(options, command) as live:
            output, timed_out = child.run_captured(live.environment, options.timeout)
        return live.result(child.exit_status, output, timed_out)
    with child.signals_caught(), contextlib.ExitStack() as stack:
        try:
            live = stack.enter_context(recording(options, command))
        except OSError as error:
            problem = f"cannot set up recording: {describe(error)}", "check TMPDIR and its free space"
            # Going on without the stand-in would spend money.
            if options.offline:
                raise PromptwireError(*problem) from None
            child.run_attached(options.environment)
            return RunResult(child.exit_status, None, 0, False, (f"nothing was recorded: {'; '.join(problem)}",), {})
        child.run_attached(live.environment)
    return live.result(child.exit_status)


@contextlib.contextmanager
def recording(options: RunOptions, command: Sequence[str] = (), like: Recording | None = None) -> Iterator[Recording]:
    """A forward proxy, which records any program that is given its `environment`.

    With `like`, one that has ended, it has the same port and authority, so that clients made for that one still work.
    """
    environment = options.environment
    opens = OpenedHosts(options.intercept, environment, Disk(options.cwd, environment))
    with _bind_like(like) as listener, _started(options, command) as (server, backends, folder):
        # Not needed by `proxy`, and by now the writer is starting beside this slow import.
        from promptwire.proxy.authority import Authority
        from promptwire.proxy.forward import ForwardDoor

        authority, url = (like and like.authority) or Authority(folder), _url(listener)
        authority.folder = folder
        changes = proxy_variables(url, environment) | write_bundles(authority.certificate, folder, environment)
        changes[SPOOL_VARIABLE] = spool_folder(folder)
        if options.offline:
            changes |= dummy_keys(environment, command, options.harness)
        server.listen(listener, ForwardDoor(authority, opens, server.tap, options.offline), backends)
        yield Recording(server, url, {**environment, **changes}, authority)


@contextlib.contextmanager
def proxying(upstream: str, host: str, port: int, token: str, options: RunOptions) -> Iterator[Recording]:
    """A base URL that stands for `upstream`."""
    origin, base_path = read_upstream(upstream)
    door = ReverseDoor(origin, base_path, token)
    with bind(host, port) as listener:
        address, port = listener.getsockname()[:2]
        if origin.port == port and origin.host in (host, address, "localhost") and not options.offline:
            raise PromptwireError("--upstream is this proxy's own address", "give the real server's URL")
        if not token and not Origin(address, port).loopback:
            fix = f"set {TOKEN_VARIABLE} to a long random word, or leave out --host"
            raise PromptwireError(f"other machines can reach {host}, so it needs a token", fix)
        with _started(options) as (server, backends, _):
            allow_more_sockets()
            live = Recording(server, _url(listener), dict(options.environment))
            live.flush()
            server.listen(listener, door, backends)
            yield live


def _bind_like(earlier: Recording | None) -> socket.socket:
    if earlier:
        with contextlib.suppress(PromptwireError):
            return bind("127.0.0.1", Origin.of(earlier.url).port)
    return bind("127.0.0.1", 0)


def _url(listener: socket.socket) -> str:
    return f"http://{Origin(*listener.getsockname()[:2]).address}"


@contextlib.contextmanager
def _started(options: RunOptions, command: Sequence[str] = ()) -> Iterator[tuple[Server, BackendFactory, str]]:
    """The server, not yet listening; what it is to put behind its door; and the run's private folder."""
    named = registry.named(options.harness) if options.harness else None
    steps = _steps(options)
    harness = named or (registry.for_command(command) if command else None)
    with tempfile.TemporaryDirectory(prefix="promptwire-", ignore_cleanup_errors=True) as folder:
        os.mkdir(spool_folder(folder))
        job = Job(
            cwd=options.cwd,
            environment=dict(options.environment),
            store=options.store,
            harness=harness.name if harness else None,
            overrides=named is not None,
            folder=folder,
            live=options.on_problem is not None,
            command=tuple(command),
        )
        tap = Tap(options.on_problem)
        tap.writer = writer = Writer(job, tap.report)
        with writer.process, contextlib.closing(Server(tap)) as server:
            if not options.offline:
                dialer = Dialer(options.environment)
                yield server, lambda: Relay(dialer, tap), folder
                return
            from promptwire.proxy.offline import Offline
            from promptwire.proxy.standin.model import StandIn

            stand_in = StandIn(steps, lambda: Disk(job.cwd, job.environment), tap.report, harness, job.overrides)
            yield server, lambda: Offline(stand_in, tap), folder
        if stand_in.steps:
            tap.report(f"{plural(len(stand_in.steps), 'step')} of --script or --load-skill had no request to answer")


def _steps(options: RunOptions) -> list[Step]:
    if (options.load_skill or options.script) and not options.offline:
        raise PromptwireError("--load-skill and --script direct the stand-in", "add --offline")
    skills = [options.load_skill] if isinstance(options.load_skill, str) else options.load_skill or ()
    script = options.script or ()
    steps = read_script(os.path.join(options.cwd, script)) if isinstance(script, str) else script
    return [*map(LoadSkill, skills), *steps]
