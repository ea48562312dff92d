"""Each real agent, under `run --offline`, in projects full of traps.

PROMPTWIRE_AGENTS=newest pytest tests/real/test_harness_traps.py tests/real/test_harness_turns.py
runs the same on the newest version of each.
"""

import pytest

from promptwire.harnesses import registry
from promptwire.store.store import Store
from promptwire.trace.scene import Scene
from promptwire.why.ask import why
from tests.harnesses.traps import Traps, scenarios
from tests.real import agents

SCENARIOS = [pytest.param(name, build, id=f"{name}-{build.__name__}") for name, build in scenarios(agents.FIRST_SEVEN)]


@pytest.mark.parametrize("name", agents.AGENTS)
def test_the_pinned_version_is_the_one_described(name):
    assert agents.AGENTS[name].version == registry.named(name).checked


@pytest.mark.parametrize(("name", "build"), SCENARIOS)
def test_why_gives_the_fate_of_each_sentence(project, name, build):
    build(traps := Traps(project))
    usual = agents.prepare(project, name)
    command = [*(traps.command or usual), "how deep is it here?", *traps.options]
    done = agents.run_isolated(project, "promptwire", "run", "--offline", "--", *command)
    assert done.returncode == 0, done.stderr

    scene = Scene(Store.open(str(project.store)))
    assert scene.record.harness == name
    wire = "\n".join(block.text for block in scene.request.blocks)
    assert [sentence for sentence, fate in traps.fates.items() if (sentence in wire) != (fate == "sent")] == []
    verdicts = {sentence: why(scene, sentence) for sentence in traps.fates}
    assert {sentence: verdict.cause or verdict.verdict for sentence, verdict in verdicts.items()} == traps.fates
