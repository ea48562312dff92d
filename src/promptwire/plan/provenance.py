"""Where each promoted fact came from. It is kept beside the prompt, since inside it would cost tokens."""

import re
from datetime import date, timedelta

from msgspec import Struct

from promptwire.model.errors import PromptwireError
from promptwire.model.workspace import Workspace
from promptwire.plan.pairings import PROVENANCE_SUFFIX
from promptwire.plan.tables import Table
from promptwire.sources.data import read_data
from promptwire.text.display import short_path

_ENDLESS = frozenset({"permanent", "permanently", "forever", "always", "indefinite", "indefinitely"})
_DAYS = {"hours": 1 / 24, "days": 1, "weeks": 7, "months": 365 / 12, "years": 365, "yrs": 365, "decades": 3650}
_NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]


class Promotion(Struct, frozen=True):
    fact: str
    source: str
    speaker: str
    duration: str  # as it was given
    promoted: date
    expires: date | None  # None: it holds for good
    line: int = 0  # in the provenance file


def provenance_path(prompt: str) -> str:
    return prompt + PROVENANCE_SUFFIX


def expiry(duration: str, start: date) -> date | None:
    """The last day of `permanent`, `18 months`, `2y` or `until 2031-05-01`."""
    words = re.sub(r"^(for|until|till) ", "", " ".join(duration.lower().split()))
    if words in _ENDLESS:
        return None
    try:
        if re.fullmatch(r"\d{4}-\d\d-\d\d", words):
            return date.fromisoformat(words)
        if found := re.fullmatch(rf"(\d+(?:\.\d+)?|(?:an?|{'|'.join(_NUMBERS)})\b)[ -]?([a-z]+)", words):
            amount, unit = found.groups()
            number = float(amount) if amount[0].isdigit() else _NUMBERS.index(amount) if amount in _NUMBERS else 1
            days = next((days for name, days in _DAYS.items() if name.startswith(unit)), None)
            if days:
                return start + timedelta(days=round(number * days))
    except (ValueError, OverflowError):
        pass
    fix = "give `permanent`, a length such as `3 years` or `6 weeks`, or a last day as YYYY-MM-DD"
    raise PromptwireError(f"{duration!r} is not a duration", fix)


def read_promotions(workspace: Workspace, prompt: str) -> list[Promotion]:
    """The facts promoted into a prompt file, whether or not it still holds them. Raises PromptwireError."""
    file = workspace.file(provenance_path(prompt))
    if file is None:
        return []
    shown = short_path(file.path, workspace.setting.cwd, workspace.setting.home)
    if file.problem:
        raise PromptwireError(f"{shown} cannot be read: {file.problem}", "check the file and its permissions")
    data = read_data(shown, file.text)
    top = Table(shown, data, data.value)
    top.allow("fact")
    return [_promotion(table) for table in top.tables("fact")]


def _promotion(table: Table) -> Promotion:
    table.allow("text", "source", "speaker", "duration", "promoted")
    text, source, speaker, duration = (table.require(key, str) for key in ("text", "source", "speaker", "duration"))
    try:
        promoted = date.fromisoformat(str(table.value.get("promoted"))[:10])
        return Promotion(text, source, speaker, duration, promoted, expiry(duration, promoted), table.line())
    except ValueError:
        raise table.error("`promoted` must be a date", "write it as YYYY-MM-DD", "promoted") from None
    except PromptwireError as error:
        raise table.error(error.problem, error.fix, "duration") from None
