"""The workspace files that OpenClaw puts in the system prompt, and the caps that they share."""

import os
import re

from msgspec import Struct
from msgspec.structs import replace

from promptwire.harnesses.loading.lengths import after, before, utf16_units
from promptwire.harnesses.loading.settings import count
from promptwire.harnesses.loading.survey import Survey, place
from promptwire.harnesses.openclaw.config import Config, session_key
from promptwire.harnesses.openclaw.digest import digest_lines
from promptwire.model.causes import Cause, Loss
from promptwire.model.files import File

NAMES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "BOOTSTRAP.md", "MEMORY.md")

_FILE_CAP, _TOTAL_CAP, _USER_CAP, _LEAST_BUDGET = 20_000, 60_000, 4_000, 64
_SLACK = 400  # what placeholders for missing files, and rounding, may put our sums out by
_READ_LIMIT = 2 << 20
_MARKER = r"(?:…\(truncated [^:\n]+: kept |\[…truncated )(\d+)\+(?:policy \d+\+)?(\d+)(?: chars of |/)\d+"


class _Cut(Struct, frozen=True):
    head: int
    tail: int
    room: int  # what the file was allowed
    size: int  # what it took, with the markers
    digest: frozenset[str] = frozenset()  # lines of the middle that are kept all the same


def add_bootstrap(survey: Survey, config: Config) -> None:
    files = survey.find_all([config.folder], NAMES)
    # A session that runs in another folder adds that folder's AGENTS.md.
    files += [file for file in survey.find_all([survey.cwd], NAMES[:1]) if _section(survey, file) and file not in files]
    budget = _Budget(survey, config)
    for file in files:
        name, section = os.path.basename(file.path), _section(survey, file)
        losses = (
            _refusal(survey, config, file, section) or _routing(survey, name, section) or budget.spend(file, section)
        )
        survey.add(file, "memory" if name == "MEMORY.md" else "standing", *losses, *survey.misread(file))


def _section(survey: Survey, file: File) -> str | None:
    """What the request holds under the file's heading."""
    _, heading, rest = survey.instructions.partition(f"\n## {file.path}\n")
    names = "|".join(map(re.escape, NAMES))
    return re.split(rf"\n## (?:/|\w:\\).*(?:{names})\n|\n<!-- /?openclaw:", rest, maxsplit=1)[0] if heading else None


def _refusal(survey: Survey, config: Config, file: File, section: str | None) -> list[Loss]:
    shown = survey.show(file.path)
    marked = section is not None and section.lstrip().startswith("[UNREADABLE")
    if section is not None and not marked:
        return []
    if file.is_link:
        reason = f"it is a symbolic link to {survey.show(file.link)}, which OpenClaw refuses to read"
        return [Loss("blocked", reason, f"replace the link {shown} with a copy of the file", observed=marked)]
    if len(file.data) > _READ_LIMIT:
        return [Loss("truncated", "OpenClaw reads no workspace file over 2 MiB", f"shorten {shown}", observed=marked)]
    if marked:
        reason = f"OpenClaw sent {(section or '').strip().splitlines()[0]} in its place"
        return [Loss("blocked", reason, f"make {shown} a plain, readable file", observed=True)]
    injection = config.of_agent("contextInjection")
    if injection == "never" or (injection == "continuation-skip" and survey.request and not survey.first_turn):
        fix = f"set contextInjection to always in {survey.show(config.path)}"
        return [Loss("disabled", f"contextInjection is {injection}", fix, at=config.place_of("contextInjection"))]
    return []


def _routing(survey: Survey, name: str, section: str | None) -> list[Loss]:
    if survey.request is None or section is not None:
        return []
    parts = set(session_key(survey.request)[0].split(":")[2:])
    if survey.identity.kind == "sub-agent" and name != "AGENTS.md":
        reason = "a sub-agent gets AGENTS.md and the skills, and no other workspace file"
    elif "cron" in parts and name in ("MEMORY.md", "BOOTSTRAP.md"):
        reason = f"a cron session does not get {name}"
    elif parts & {"group", "channel"} and name == "MEMORY.md":
        reason = "a group session does not get MEMORY.md, which is private to the main session"
    else:
        return []
    return [Loss("other-agent", reason, "if every session needs the text, move it to the workspace's AGENTS.md")]


class _Budget:
    """The total is spent in file order, each file up to its own cap."""

    def __init__(self, survey: Survey, config: Config) -> None:
        self.survey, self.settings = survey, survey.show(config.path)
        self.file_cap = count(config.of_agent("bootstrapMaxChars"), 0) or _FILE_CAP
        self.total = count(config.of_agent("bootstrapTotalMaxChars"), 0) or _TOTAL_CAP
        self.spent: dict[str, int] = {}

    def spend(self, file: File, section: str | None) -> list[Loss]:
        name, text = os.path.basename(file.path), file.text.rstrip()
        size, left = utf16_units(text), self.total - sum(self.spent.values())
        cap = min(self.file_cap, _USER_CAP) if name == "USER.md" else self.file_cap
        if section is None and left < _LEAST_BUDGET:
            marked = "[Bootstrap truncation warning]" in self.survey.instructions
            return [Loss("starved", *self._starved("nothing is left for this file"), observed=marked)] if text else []
        if section is not None:
            cut = _observe(name, section)
        else:
            cut = _predict(name, text, min(cap, left)) if size > min(cap, left) else None
        self.spent[file.path] = cut.size if cut else size
        if cut is None:
            return []

        def losses(cause: Cause, words: tuple[str, str], cut: _Cut) -> list[Loss]:
            seen = section is not None
            return [Loss(cause, *words, start, end, place(file, start), seen) for start, end in _ranges(text, cut)]

        if left >= cap or cut.room > left + _SLACK:
            return losses(
                "truncated", self._truncated(file, size, cap if cap - cut.room < _SLACK else cut.room, cut), cut
            )
        starved = losses("starved", self._starved(f"{cut.room:,} are left for this file's {size:,}"), cut)
        if size <= cap:
            return starved
        own = replace(_predict(name, text, cap), digest=cut.digest)
        return losses("truncated", self._truncated(file, size, cap, own), own) + starved

    def _truncated(self, file: File, size: int, cap: int, cut: _Cut) -> tuple[str, str]:
        shown, digest = self.survey.show(file.path), ", with a digest of the rules between" if cut.digest else ""
        reason = (
            f"its {size:,} characters are over the cap of {cap:,}, "
            f"so OpenClaw keeps the first {cut.head:,} and the last {cut.tail:,}{digest}"
        )
        if file.path.endswith("USER.md") and cap == _USER_CAP:
            return reason, f"shorten {shown} to {cap:,} characters; no setting lifts its cap"
        return reason, f"shorten {shown}, or raise agents.defaults.bootstrapMaxChars in {self.settings}"

    def _starved(self, outcome: str) -> tuple[str, str]:
        show = self.survey.show
        users = ", ".join(f"{show(path)} used {size:,}" for path, size in self.spent.items())
        largest = show(max(self.spent, key=self.spent.__getitem__)) if self.spent else "the files"
        fix = f"shorten {largest}, or raise agents.defaults.bootstrapTotalMaxChars in {self.settings}"
        return f"the workspace files share {self.total:,} characters: {users}{users and ', and '}{outcome}", fix


def _observe(name: str, section: str) -> _Cut | None:
    marker = re.search(_MARKER, section)
    if marker is None:
        return None
    head, tail = int(marker[1]), int(marker[2])
    digest = section[: marker.start()].partition("[Policy digest from AGENTS.md]\n")[2]
    size = min(utf16_units(section.strip()), utf16_units(section[: marker.end()].lstrip()) + tail + 4)
    return _Cut(head, tail, round(head / 0.45) if name == "AGENTS.md" else size, size, frozenset(digest.splitlines()))


def _predict(name: str, text: str, room: int) -> _Cut:
    if name == "AGENTS.md":
        digest = digest_lines(text, int(room * 0.35))
        head = int(room * 0.45)
        before_tail = head + sum(utf16_units(line) + 1 for line in digest) + (185 if digest else 115)
        tail = min(int(room * 0.15), room - before_tail)
        return _Cut(max(0, head + min(tail, 0)), max(0, tail), room, before_tail + tail, frozenset(digest))
    digits = len(f"{int(room * 0.75)}{int(room * 0.25)}{utf16_units(text)}")
    kept = max(0, room - digits - (78 + 2 * len(name) if room > 100 + 2 * len(name) else 14))
    return _Cut(int(kept * 0.75), int(kept * 0.25), room, room)


def _ranges(text: str, cut: _Cut) -> list[tuple[int, int]]:
    """The middle of the text, less the lines that the digest holds."""
    start, end = after(text, 0, cut.head, utf16_units), before(text, len(text), cut.tail, utf16_units)
    ranges = []
    for line in re.finditer(r".+", text) if cut.digest else ():
        if line.end() > start and line.start() < end and " ".join(line[0].split()) in cut.digest:
            ranges.append((start, line.start()))
            start = line.end()
    return [(low, high) for low, high in [*ranges, (start, end)] if text[low:high].strip()]
