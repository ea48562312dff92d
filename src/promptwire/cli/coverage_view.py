"""A `Coverage`, as text."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from promptwire.cli.output import say, shown
from promptwire.cli.table import print_table
from promptwire.reports.coverage.report import Coverage, FileCoverage, Group, LineCoverage, Loss
from promptwire.text.display import excerpt, plural

_MOST_STRETCHES = 8  # for each file
_MOST_NAMES = 20
_MOST_GROUPS = 40
_MOST_LOSSES = 5


def _some(names: Sequence[str]) -> str:
    more = f", and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + more


def _fate(lines: Sequence[LineCoverage], in_group: bool) -> str:
    first = lines[0]
    if first.state == "new":
        return "new"
    if first.cut:
        return f"cut in {first.cut:,}"
    is_unclear = in_group and any(line.cause == "unknown" or line.cause != first.cause for line in lines)
    return "" if is_unclear else first.cause or ""


def _stretches(file: FileCoverage, every_line: bool, in_group: bool) -> Iterator[list[str]]:
    """Neighbours with one fate share a row."""

    def fate(line: LineCoverage) -> object:
        return line.line if every_line else (line.sent, line.of, line.cut, in_group or line.cause)

    for _, together in groupby(file.lines, fate):
        first, *rest = lines = list(together)
        if every_line or in_group or first.state != "always":
            place = shown(file.path, first.line) + (f"-{rest[-1].line}" if rest else "")
            yield [place, f"{first.sent:,} of {first.of:,}", _fate(lines, in_group), first.text]


def _print_lines(files: Sequence[FileCoverage], every_line: bool, in_group: bool = False) -> None:
    rows = []
    for file in files:
        stretches = list(_stretches(file, every_line, in_group))
        most = len(stretches) if every_line else _MOST_STRETCHES
        rows += stretches[:most]
        if len(stretches) > most:
            rows.append([shown(file.path), "", "", f"and {len(stretches) - most:,} more; name the file to see all"])
    if rows:
        print_table(["line", "sent", "cause", "text"], rows, right={1})
        say()


def _lost_lines(files: Sequence[FileCoverage]) -> list[FileCoverage]:
    """The standing lines that some request lacked, the files that lost them most often first."""
    lost = [
        FileCoverage(file.path, lines) for file in files if (lines := [each for each in file.lines if each.is_lost])
    ]
    return sorted(lost, key=lambda file: -max(line.of - line.sent for line in file.lines))


def _print_files(files: Sequence[FileCoverage]) -> None:
    rows = []
    for file in files:
        states = Counter(line.state for line in file.lines)
        counts = [f"{states[state]:,}" if states[state] else "-" for state in ("always", "sometimes", "never")]
        rows.append([shown(file.path), *counts, file.cause or ""])
    if rows:
        print_table(["lines of", "always", "sometimes", "never", "leading cause"], rows, right={1, 2, 3})
        say()


def _print_losses(losses: Sequence[Loss], requests: int) -> None:
    for reason in list(dict.fromkeys(loss.reason for loss in losses))[:2]:
        say("  ", reason)
    for loss in losses[:_MOST_LOSSES]:
        say("  ", (f"{loss.cause} in {loss.requests:,} of {requests:,}", "red"), "  ", excerpt(loss.text, 70))
    if len(losses) > _MOST_LOSSES:
        say((f"  and {len(losses) - _MOST_LOSSES:,} more", "dim"))
    if losses:
        say()


def _print_groups(by: str, groups: Sequence[Group]) -> None:
    rows = []
    for group in groups:
        lines = [line for file in group.files for line in file.lines if line.of]
        missed = f"{sum(not line.sent for line in lines):,} of {len(lines):,}" if lines else "-"
        cut = f"{plural(len(group.losses), 'text')}, in {plural(group.requests_with_losses, 'request')}"
        rows.append([group.name, f"{group.requests:,}", missed, cut if group.losses else "-"])
    print_table([by, "requests", "varying lines never sent", "cut by a budget"], rows, right={1, 2})
    say()
    for group in groups[:_MOST_GROUPS]:
        if group.files or group.losses:
            say((f"{by} {group.name}", "bold"))
            _print_losses(group.losses, group.requests)
            _print_lines(group.files, every_line=False, in_group=True)
    if len(groups) > _MOST_GROUPS:
        say((f"--json has the lines of the other {len(groups) - _MOST_GROUPS:,}", "dim"))


def _is_untriggered(file: FileCoverage) -> bool:
    return all(line.state == "never" and line.cause == "not-triggered" for line in file.lines)


def print_coverage(coverage: Coverage, every_line: bool) -> None:
    # A skill that never fired is one name below, and not a row for each of its files.
    folders = {os.path.dirname(skill.path) + os.sep for skill in coverage.skills_never_fired}
    waiting = {skill.path for skill in coverage.skills_never_fired}
    waiting |= {file.path for file in coverage.files if _is_untriggered(file) and file.path.startswith((*folders,))}
    files = [
        file
        for file in coverage.files
        if every_line
        or file.path not in waiting
        or any(line.cause not in (None, "not-triggered") for line in file.lines)
    ]
    if lost := _lost_lines(coverage.files):
        say(("should always arrive, and did not", "red"))
        _print_lines(lost, every_line=False)
    _print_files(files)
    if coverage.by:
        _print_groups(coverage.by, coverage.groups)
    else:
        # Of a file that never arrived, its row above says all.
        rest = [FileCoverage(file.path, [each for each in file.lines if not each.is_lost]) for file in files]
        _print_lines(
            files if every_line else [file for file in rest if any(each.sent for each in file.lines)], every_line
        )
        if coverage.losses:
            say((f"cut by a budget, in {plural(coverage.requests_with_losses, 'request')}", "bold"))
            _print_losses(coverage.losses, coverage.requests)
    if coverage.skills_never_fired:
        unsent = sum(line.state == "never" for file in coverage.files if file.path in waiting for line in file.lines)
        names = _some(list(dict.fromkeys(skill.name for skill in coverage.skills_never_fired)))
        say((f"skills that never fired ({plural(unsent, 'line')}): ", "bold"), names)
    if coverage.tools_never_called:
        say(("tools never called: ", "bold"), _some(coverage.tools_never_called))
    lines, requests = [line for file in coverage.files for line in file.lines if line.of], coverage.requests
    if coverage.percent is None:
        say(f"no prompt file was found for the {plural(requests, 'request')}; record or import in the project's folder")
    elif lost:
        count, reached = sum(len(file.lines) for file in lost), sum(line.sent > 0 for line in lines)
        missed = f"{plural(count, 'standing line')} missed some of the {plural(requests, 'request')}"
        say((missed, "bold"), f"; {reached:,} of {plural(len(lines), 'line')} reached the model at least once")
    else:
        sent = f"{sum(line.sent > 0 for line in lines):,} of {plural(len(lines), 'line')}"
        say((f"{int(coverage.percent)}%", "bold"), f": {sent} reached the model, over {plural(requests, 'request')}")
    for note in coverage.notes:
        say((f"note: {note}", "dim"))
