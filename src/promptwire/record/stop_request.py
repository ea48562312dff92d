"""Waits for the signal that ends a proxy with no child."""

import contextlib
import signal
from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue
from types import FrameType


@contextlib.contextmanager
def stop_request() -> Iterator[Callable[..., None]]:
    """For a proxy with no child: a function that returns at Ctrl-C or SIGTERM, or once `done()`.

    A third signal does not wait."""
    heard: SimpleQueue[int] = SimpleQueue()  # the one queue that is safe in a signal handler

    def hear(number: int, _: FrameType | None) -> None:
        heard.put(number)
        if heard.qsize() > 1:
            raise KeyboardInterrupt

    def wait(done: Callable[[], bool] = bool) -> None:
        while not done():
            # Windows runs no handler during a wait.
            with contextlib.suppress(Empty):
                heard.get(timeout=0.1)
                return

    before = {number: signal.signal(number, hear) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield wait
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
