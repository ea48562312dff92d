"""Each real agent, under `run --offline`, in projects full of traps.

PROMPTWIRE_AGENTS=newest pytest tests/real/test_harness_traps.py tests/real/test_harness_turns.py
runs the same on the newest version of each.
"""

import shutil

import pytest

from promptwire.harnesses import registry
from promptwire.store.store import Store
from promptwire.trace.scene import Scene
from promptwire.why.ask import why
from tests.harnesses.traps import Traps, scenarios
from tests.real import agents
from tests.real.following import Edit, in_rounds

SCENARIOS = [pytest.param(name, build, id=f"{name}-{build.__name__}") for name, build in scenarios(agents.FIRST_SEVEN)]


@pytest.mark.parametrize("name", agents.AGENTS)
def test_the_pinned_version_is_the_one_described(name):
    assert agents.AGENTS[name].version == registry.named(name).checked


def one_turn(project, name, build, edits=()):
    """In a home that is made anew, so that the agent remembers nothing."""
    for folder in (project.home, project.store):
        shutil.rmtree(folder, ignore_errors=True)
    project.root.mkdir(parents=True)
    project.cwd, environment = project.root, dict(project.env)
    build(traps := Traps(project))
    usual = agents.prepare(project, name)
    for edit in edits:
        edit.apply()
    dropped = [edit.dropped_flag for edit in edits]
    command = [word for word in traps.command or usual if word not in dropped]
    run = ["promptwire", "run", "--offline", "--", *command, "how deep is it here?", *traps.options]
    done = agents.run_isolated(project, *run)
    assert done.returncode == 0, done.stderr
    project.env = environment
    scene = Scene(Store.open(str(project.store)))
    return traps, scene, "\n".join(block.text for block in scene.request.blocks)


@pytest.mark.timeout(900)
@pytest.mark.parametrize(("name", "build"), SCENARIOS)
def test_why_gives_the_fate_of_each_sentence_and_a_fix_that_works(project, name, build):
    traps, scene, wire = one_turn(project, name, build)
    assert scene.record.harness == name
    assert [sentence for sentence, fate in traps.fates.items() if (sentence in wire) != (fate == "sent")] == []
    verdicts = {sentence: why(scene, sentence) for sentence in traps.fates}
    assert {sentence: verdict.cause or verdict.verdict for sentence, verdict in verdicts.items()} == traps.fates

    edits = [Edit(project, sentence, verdict, traps.fates) for sentence, verdict in verdicts.items() if verdict.cause]

    def failing(group):
        _, scene, wire = one_turn(project, name, build, group)
        lost = [edit for edit in group if edit.sentence not in wire and not _now_waits_for_a_tool(scene, edit)]
        if len(group) > 1:  # one fix may have brought a file that takes the place of another
            return [edit for edit in lost if failing([edit])]
        if lost and (second := why(scene, lost[0].sentence)).cause == "starved" != traps.fates[lost[0].sentence]:
            # A refused file takes no room, so that it does not fit shows only once it is let in.
            both = [*lost, Edit(project, lost[0].sentence, second, traps.fates)]
            return [] if lost[0].sentence in one_turn(project, name, build, both)[2] else lost
        return lost

    failed = [f"{edit.source.name}: {edit.fix}" for group in in_rounds(edits) for edit in failing(group)]
    assert not failed, "\n".join(failed)


def _now_waits_for_a_tool(scene, edit):
    """The file of a subfolder was shadowed or refused. Mended, it comes when the agent goes there."""
    paths = [path for path in [*edit.appended, *edit.written] if path.parent == edit.source.parent]
    entries = filter(None, (scene.entries.get(str(path)) for path in paths))
    return any((entry.kind, entry.loads, entry.losses) == ("standing", "on-trigger", ()) for entry in entries)
