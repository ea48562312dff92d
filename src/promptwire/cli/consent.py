"""Asks before anything is run or spent."""

import sys

from promptwire.model.errors import PromptwireError


def agreed(question: str, otherwise: str) -> bool:
    if not sys.stdin.isatty():
        raise PromptwireError(f"{otherwise}, since there is no terminal to ask at", "add --yes to go ahead")
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
