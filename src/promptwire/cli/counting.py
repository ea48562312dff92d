"""Counts tokens in a second process, whose vocabulary loads while this one is still matching.

Loading takes as long as all the rest of `blame`, and holds the interpreter's lock, so a thread would not do.
"""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from promptwire.text import tokens


@contextmanager
def early_counter() -> Iterator[Callable[[Sequence[str]], list[int]]]:
    pipe = subprocess.PIPE
    # -P keeps the working folder, which is the user's, off the module path.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
    ) as worker:

        def count_each(texts: Sequence[str]) -> list[int]:
            output, _ = worker.communicate(json.dumps(texts).encode())
            return tokens.count_each(texts) if worker.returncode else list(json.loads(output))

        try:
            yield count_each
        finally:
            worker.kill()


if __name__ == "__main__":
    tokens.count("")
    json.dump(tokens.count_each(json.load(sys.stdin)), sys.stdout)
