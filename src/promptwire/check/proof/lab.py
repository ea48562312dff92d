"""Runs the agent in fresh copies of the project, each with one change, and reports what arrived."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from msgspec import Struct

from promptwire.check.copies import Copies
from promptwire.harnesses import registry
from promptwire.model.causes import Cause
from promptwire.model.errors import PromptwireError
from promptwire.model.history import Record
from promptwire.model.passage import Place
from promptwire.record.run import RunOptions, RunResult
from promptwire.sources.disk import Disk
from promptwire.text.secrets import mask
from promptwire.trace.scene import Scene
from promptwire.why.ask import why

# Of the folder in which an unknown agent seems to keep its settings. More is its history.
MOST_OWN_FILES, LARGEST_OWN_FILE = 500, 1 << 20
_NO_TERMINAL = frozenset({"--print", "--prompt", "--message", "--oneshot", "--query", "--task", "-q", "e"})


class Change(Struct, frozen=True):
    label: str
    cause: Cause | None  # what it shows, if it works
    files: dict[str, bytes | None] = {}  # None deletes
    command: tuple[str, ...] = ()  # in place of the lab's
    finding: str = ""  # the reason to give, if it works


class Outcome(Struct, frozen=True):
    change: Change
    arrived: bool = False
    lines: dict[Place, str] = {}  # those of any file that arrived whole, with their folded text
    failure: str = ""


def one_turn(command: list[str], question: str) -> list[str]:
    """The command, in a form that needs no terminal if it starts a known harness."""
    harness = registry.for_command(command)
    words = harness.description.one_turn if harness else ()
    flags = {word.partition("=")[0] for word in command}
    if not words or words[0] in flags or flags & _NO_TERMINAL:
        return command
    end = next(end for end in range(1, len(command) + 1) if registry.for_command(command[:end]))
    return [*command[:end], *words, question or "Hello.", *(word for word in command[end:] if word != question)]


class Lab:
    def __init__(
        self,
        scene: Scene,
        command: Sequence[str],
        environment: Mapping[str, str],
        most_runs: int,
        timeout: float,
        progress: Callable[[int, int], None],
    ) -> None:
        self.scene, self.command, self.outcomes = scene, tuple(command), list[Outcome]()
        self._environment = {**scene.snapshot.variables, **environment}
        self._most_runs, self._timeout, self._progress = most_runs, timeout, progress
        self._cwd = scene.snapshot.started_in or scene.snapshot.setting.cwd
        self.disk = Disk(self._cwd, self._environment)
        self._stop = Event()
        harnesses = list(filter(None, {scene.harness, registry.for_command(command)}))
        more = [*scene.snapshot.files, *(() if harnesses else self._own_paths())]
        self._copies = Copies(self._cwd, self._environment, harnesses, more)

    def _own_paths(self) -> Iterator[str]:
        """`~/.NAME` and `~/.config/NAME`, for each program or script on the command line."""
        for name in {os.path.basename(word).partition(".")[0] for word in self.command[:3] if word[:1] != "-"} - {""}:
            for folder in (f"~/.{name}", f"~/.config/{name}"):
                paths = self.disk.under(self.disk.locate(folder), 3)[:MOST_OWN_FILES]
                yield from (path for path in paths if os.path.isfile(path) and os.path.getsize(path) < LARGEST_OWN_FILE)

    @property
    def runs_left(self) -> int:
        return self._most_runs - len(self.outcomes)

    def attempt(self, text: str, *changes: Change | None) -> list[Outcome]:
        """Side by side, as many as there are runs left for."""
        chosen = list(filter(None, changes))[: self.runs_left]
        before = len(self.outcomes)
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
            try:
                for outcome in pool.map(lambda change: self._run(text, change), chosen):
                    self.outcomes.append(outcome)
                    self._progress(len(self.outcomes), self._most_runs)
            except BaseException:
                self._stop.set()
                raise
        return self.outcomes[before:]

    def _run(self, text: str, change: Change) -> Outcome:
        if self._stop.is_set():
            return Outcome(change, failure="it was stopped")
        with tempfile.TemporaryDirectory(prefix="promptwire-", ignore_cleanup_errors=True) as folder:
            try:
                scratch = self._copies.make(folder, change.files)
                root = self.disk.setting.root
                command = [word.replace(root, scratch.twin(root)) for word in change.command or self.command]
                result = scratch.run(command, RunOptions(cwd=self._cwd, timeout=self._timeout, stop=self._stop))
            except PromptwireError as error:
                return Outcome(change, failure=error.problem)
            with scratch.record() as store:
                record = self._counterpart(store.records(run=result.run) if result.run else [])
                if record is None or result.timed_out:
                    return Outcome(change, failure=self._failure(result))
                scene = Scene(store, record.id, self.scene.harness.name if self.scene.harness else "none")
                return Outcome(change, _has_arrived(scene, text), _lines(scene))

    def _counterpart(self, records: list[Record]) -> Record | None:
        """The request that stands where the one in question did, or as near as a single turn gets."""
        asked = self.scene.record
        then = [each.id for each in self.scene.history.records(run=asked.run) if each.agent == asked.agent]
        now = [each for each in records if each.agent == asked.agent] or [
            each for each in records if each.kind == "main"
        ]
        return now[min(then.index(asked.id), len(now) - 1)] if now else None

    def _failure(self, result: RunResult) -> str:
        if result.timed_out:
            return f"it did not end within {self._timeout:g} seconds"
        said = mask(" ".join(result.output.split())[-300:])
        return f"it called no model, and ended with status {result.exit_status}" + (f": {said}" if said else "")


def _has_arrived(scene: Scene, text: str) -> bool:
    verdict = why(scene, mask(text))
    return verdict.verdict == "sent" and all(warning.code != "incidental" for warning in verdict.warnings)


def _lines(scene: Scene) -> dict[Place, str]:
    blocks = range(len(scene.request.blocks))
    return {place: location.text for block in blocks for place, location in scene.trace.lines_in(block)}
