"""What a survey says from the files alone. tests/real/test_harness_traps.py holds the real agents to the same fates."""

import pytest

from promptwire.harnesses import registry
from promptwire.model.workspace import Snapshot
from promptwire.sources.disk import Disk
from tests.harnesses.traps import Traps, predicted, scenarios

SCENARIOS = [pytest.param(name, build, id=f"{name}-{build.__name__}") for name, build in scenarios()]


@pytest.mark.parametrize(("name", "build"), SCENARIOS)
def test_the_fate_of_each_sentence(project, name, build):
    build(traps := Traps(project))
    disk, harness = Disk(str(project.cwd), project.env), registry.named(name)
    entries = harness.survey(disk)

    expected = traps.fates | dict.fromkeys(traps.unforeseeable, "sent")
    assert {sentence: predicted(disk, entries, sentence) for sentence in expected} == expected
    assert len({entry.path for entry in entries}) == len(entries)
    for entry in entries:
        size = len(disk.file(entry.path).text)
        for loss in entry.losses:
            assert loss.reason and loss.fix and not loss.observed and loss.cause != "other-agent"
            assert 0 <= loss.start <= (size if loss.end is None else loss.end) <= size

    files = {path: file for path, file in disk.files.items() if file}
    assert harness.survey(Snapshot(disk.setting, files, disk.variables, frozenset(disk.programs))) == entries
