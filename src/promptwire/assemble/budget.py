"""Sizes in characters or tokens, and how a cut is made known."""

from collections.abc import Sequence

from msgspec import Struct

from promptwire.assemble.site import PromptWarning
from promptwire.model.errors import PromptwireError
from promptwire.model.receipt import Cut
from promptwire.text import tokens
from promptwire.text.display import excerpt

_NAMED_CUTS = 3


class LossWarning(PromptWarning):
    """Text was left out of a prompt. `losses` has each cut."""

    def __init__(self, message: str, losses: Sequence[Cut] = ()) -> None:
        super().__init__(message)
        self.losses = tuple(losses)


class LossError(PromptwireError):
    """A strict layer would have left text out. `losses` has each cut."""

    def __init__(self, problem: str, fix: str = "", losses: Sequence[Cut] = ()) -> None:
        super().__init__(problem, fix)
        self.losses = tuple(losses)


class Budget(Struct, frozen=True):
    limit: int
    in_tokens: bool
    argument: str  # the name that the user set it by

    def __str__(self) -> str:
        return f"{self.limit:,} {'tokens' if self.in_tokens else 'characters'}"

    def size(self, text: str) -> int:
        return tokens.count(text) if self.in_tokens else len(text)

    def sizes(self, texts: Sequence[str]) -> list[int]:
        return tokens.count_each(texts) if self.in_tokens else list(map(len, texts))

    def holds(self, text: str) -> bool:
        # No token is shorter than a byte, so most texts are spared the vocabulary's load time.
        return len(text) * (1 if text.isascii() else 4) <= self.limit or self.size(text) <= self.limit


def budget_of(chars: int | None, in_tokens: int | None, suffix: str = "") -> Budget | None:
    if chars is not None and in_tokens is not None:
        raise PromptwireError(f"both max_chars{suffix} and max_tokens{suffix} are set", "keep one")
    limit, argument = (in_tokens, f"max_tokens{suffix}") if chars is None else (chars, f"max_chars{suffix}")
    if limit is None:
        return None
    if not isinstance(limit, int) or isinstance(limit, bool) or limit < 0:
        raise PromptwireError(f"{argument} is {limit!r}", "give a whole number, 0 or more")
    return Budget(limit, chars is None, argument)


def describe(cuts: Sequence[Cut]) -> str:
    """One layer's cuts in one line, however many there are."""
    first = cuts[0]
    named = ", ".join(f'"{excerpt(cut.text, 40)}"' for cut in cuts[:_NAMED_CUTS])
    more = f" and {len(cuts) - _NAMED_CUTS:,} more" if len(cuts) > _NAMED_CUTS else ""
    return f"{first.path}:{first.line}: {first.reason}; left out: {named}{more}"
