"""The one error that users see."""

from collections.abc import Iterable


class PromptwireError(Exception):
    """Bad use or bad input: what went wrong (naming the file, if there is one), and the next step."""

    def __init__(self, problem: str, fix: str = "") -> None:
        super().__init__(problem, fix)
        self.problem = problem
        self.fix = fix

    def __str__(self) -> str:
        return f"{self.problem}; {self.fix}" if self.fix else self.problem


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The known word that a mistyped one most likely meant."""
    from difflib import get_close_matches

    by_lower_case = {candidate.lower(): candidate for candidate in known}
    close = get_close_matches(word[:200].lower(), by_lower_case, 1, cutoff)
    return by_lower_case[close[0]] if close else None
