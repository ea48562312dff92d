from datetime import date

import pytest

from promptwire.model.errors import PromptwireError
from promptwire.plan.provenance import expiry, read_promotions
from promptwire.sources.disk import Disk

START = date(2030, 1, 1)


@pytest.mark.parametrize(
    ("duration", "days"),
    [("1y", 365), ("12 months", 365), ("a year", 365), ("for Two weeks", 14), ("30d", 30), ("until 2030-02-01", 31)],
)
def test_a_duration_gives_a_last_day(duration, days):
    assert (expiry(duration, START) - START).days == days


@pytest.mark.parametrize("duration", ["soon", "3", "3 minutes", "-1 year", "2030-13-01", "9" * 30 + "y"])
def test_anything_else_is_no_duration(duration):
    with pytest.raises(PromptwireError, match="is not a duration"):
        expiry(duration, START)


def test_promotions_are_read_with_their_lines(project):
    fact = '[[fact]]\ntext = "a"\nsource = "b"\nspeaker = "c"\nduration = "{}"\npromoted = {}\n'
    project.write("a.md.provenance.toml", fact.format("permanent", START) + fact.format("2 days", START))
    promotions = read_promotions(Disk(), str(project.path("a.md")))
    assert [(each.line, each.expires) for each in promotions] == [(1, None), (7, date(2030, 1, 3))]
    project.write("a.md.provenance.toml", fact.format("permanent", '"last week"'))
    with pytest.raises(PromptwireError, match=r"toml:6: `promoted` must be a date"):
        read_promotions(Disk(), str(project.path("a.md")))
