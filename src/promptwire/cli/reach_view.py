"""How far a claim held in recorded traffic."""

from itertools import groupby
from typing import TYPE_CHECKING, TextIO

from promptwire.cli.output import say
from promptwire.cli.quantities import moment

if TYPE_CHECKING:
    from promptwire.check.testing.runner import Reach


def print_reach(reach: "Reach", stream: TextIO) -> None:
    lines, held = [], reach.of - reach.lost
    if reach.of:
        lines.append(f"held in {held:,} of {reach.of:,} requests ({held * 10_000 // reach.of / 100:g}%)")
    if reach.assembled:
        lines.append(f"for {reach.assembled:,} of those, only the library's receipt shows it, with no cut")
    if reach.undecided:
        lines.append(f"{reach.undecided:,} more could not be judged")
    if reach.first is not None and reach.last is not None:
        lines.append(f"first lost {moment(reach.first)}, last lost {moment(reach.last)}")
    for by, members in groupby(sorted(reach.gatherings, key=lambda each: each.by), lambda each: each.by):
        most = list(members)
        more = f", and {most[0].names - len(most):,} more" * (most[0].names > len(most))
        lines.append(
            f"lost by {by}: " + ", ".join(f"{each.name} ({each.lost:,} of {each.of:,})" for each in most) + more
        )
    if reach.trace:
        lines.append(f"the example below is in trace {reach.trace}; `import --from ... --trace` fetches it")
    for line in lines:
        say(f"      {line}", stream=stream)
