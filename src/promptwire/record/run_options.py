"""What a recording is asked to do, and what came of it."""

import os
from collections.abc import Callable, Mapping, Sequence
from threading import Event
from typing import TYPE_CHECKING

from msgspec import Struct, field

if TYPE_CHECKING:
    from promptwire.proxy.standin.script import Step
    from promptwire.proxy.tap import Handling


class RunOptions(Struct, frozen=True, kw_only=True):
    offline: bool = False
    share_network: bool = False  # an offline command stays in this machine's network
    load_skill: str | Sequence[str] | None = None
    script: "str | Sequence[Step] | None" = None  # a file's path, or its steps
    intercept: Sequence[str] = ()
    harness: str | None = None
    cwd: str = field(default_factory=os.getcwd)
    environment: Mapping[str, str] = field(default_factory=lambda: dict(os.environ))
    store: str | None = None  # the store's folder; by default the project's
    share: float = 1  # of conversations, that are recorded
    max_bytes: int | None = None  # the oldest requests go when the store is larger
    capture: bool = False  # the child gets no input, its output goes into the result, and it leaves nothing running
    timeout: float | None = None  # seconds, after which a captured child is killed
    stop: Event | None = None  # kills a captured child when it is set, from any thread
    on_problem: Callable[[str], None] | None = None  # hears of each problem at once, from another thread


class RunResult(Struct, frozen=True, kw_only=True):
    run: int | None = None  # its id in the store; None if the store could not be opened
    recorded: int = 0
    notes: int = 0  # receipts and checkpoints that the library left
    silent: bool = False  # the program was watched, and made no model call that we saw
    problems: tuple[str, ...] = ()  # what failed or was not recorded, in words
    hosts: "dict[str, Handling]" = {}  # those with traffic that was not recorded
    offline: bool = False
    isolated: bool = False  # the command had a network of its own
    exit_status: int = 0  # as a shell reports it
    signal: int = 0  # the one that ended the command, if any did
    output: str = ""  # standard output and error together, if captured
    timed_out: bool = False
    stopped: bool = False
    survivors: tuple[str, ...] = ()  # the names of processes that the command left running
