"""Asks before anything is run or spent."""

import sys
from typing import TYPE_CHECKING

from promptwire.cli.output import say
from promptwire.model.errors import PromptwireError

if TYPE_CHECKING:
    from promptwire.replay.trial import Estimate


def agreed(question: str, otherwise: str) -> bool:
    if not sys.stdin.isatty():
        raise PromptwireError(f"{otherwise}, since there is no terminal to ask at", "add --yes to go ahead")
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


class Budget:
    """What one command may still spend on live calls."""

    def __init__(self, dollars: float, yes: bool) -> None:
        self._left, self._yes = dollars, yes

    def spend(self, prices: "list[Estimate]") -> None:
        """Says what the calls cost, and raises PromptwireError unless they may be made."""
        calls, tokens = sum(each.calls for each in prices), sum(each.prompt_tokens for each in prices)
        dollars = sum(each.dollars or 0 for each in prices)
        cost = f"about ${dollars:,.2f}" if dollars else "no known price"
        say(
            f"{calls:,} calls to {prices[0].model}: {tokens:,} prompt tokens, {cost}, plus the replies",
            stream=sys.stderr,
        )
        if dollars > self._left:
            raise PromptwireError("that is over what --max-cost leaves", "raise it, or lower `repeat`")
        if not (self._yes or agreed("Make them?", "nothing was spent")):
            raise PromptwireError("nothing was spent", "name the other tests to run them alone")
        self._left -= dollars
