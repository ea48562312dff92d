"""One offline turn of each installed agent, in a copy of the project, for `audit --run`."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from threading import Event

from promptwire.check.copies import Copies
from promptwire.harnesses.base import Harness
from promptwire.model.errors import PromptwireError
from promptwire.record.run import RunOptions
from promptwire.text.secrets import mask
from promptwire.trace.scene import Scene

TIMEOUT_SECONDS = 120


def command_of(harness: Harness) -> list[str]:
    return [harness.commands[0], *harness.description.one_turn, "Say hello."]


@contextmanager
def first_requests(harnesses: Sequence[Harness]) -> Iterator[tuple[dict[str, Scene], list[str]]]:
    """By harness, for as long as the block lasts; and what went wrong with the others."""
    stop = Event()

    def run(harness: Harness, folder: str) -> Scene | str:
        try:
            scratch = Copies(os.getcwd(), os.environ, [harness]).make(folder, {})
            result = scratch.run(command_of(harness), RunOptions(timeout=TIMEOUT_SECONDS, stop=stop))
        except PromptwireError as error:
            return error.problem
        store = stack.enter_context(scratch.record())
        first = next((record for record in store.records() if record.kind == "main"), None)
        return (
            Scene(store, first.id, harness.name)
            if first
            else f"it called no model: {mask(' '.join(result.output.split())[-200:])}"
        )

    with ExitStack() as stack:
        made = (tempfile.TemporaryDirectory(prefix="promptwire-", ignore_cleanup_errors=True) for _ in harnesses)
        folders = list(map(stack.enter_context, made))
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
            try:
                results = dict(zip(harnesses, pool.map(run, harnesses, folders), strict=True))
            finally:
                stop.set()
        scenes = {harness.name: each for harness, each in results.items() if isinstance(each, Scene)}
        yield (
            scenes,
            [
                f"{harness.title} was not run, since {each}"
                for harness, each in results.items()
                if isinstance(each, str)
            ],
        )
