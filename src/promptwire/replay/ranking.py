"""`replay --each`: every rule of a file is removed in turn, and ranked by what that does to the replies."""

from msgspec import Struct

from promptwire.model.errors import PromptwireError
from promptwire.model.passage import Place
from promptwire.model.workspace import Workspace
from promptwire.replay import chance
from promptwire.replay.arms import Arm, Change, build_arms
from promptwire.replay.trial import Tally
from promptwire.store.store import Store
from promptwire.trace.fates import prompt_lines
from promptwire.trace.scene import Scene


class Effect(Struct, frozen=True):
    label: str
    difference: float  # in the share of replies that pass, without the rule
    p_value: float  # corrected for the number of rules, by Holm's method
    could_be_chance: bool


def arms_without_each(
    store: Store, scene: Scene, path: str, today: Workspace, model: str | None
) -> tuple[list[Arm], list[str]]:
    """A heading is no rule, and a line that was not sent cannot be removed."""
    file, trace = scene.snapshot.file(path), scene.trace
    lines = file.text.split("\n") if file else []
    sent = (place for place in prompt_lines(scene.sources, path) if trace.whole(trace.locations(place)))
    places: list[Place] = [place for place in sent if not lines[place.line - 1].startswith("#")]
    if not places:
        raise PromptwireError(
            f"request {scene.record.id} holds no line of {scene.show(path)}", "see `promptwire blame`"
        )
    built = [build_arms(store, scene, Change("remove", place), today, model) for place in places]
    return [built[0][0][0], *(arms[1] for arms, _ in built)], built[0][1]


def ranked(tallies: list[Tally]) -> list[Effect]:
    """The rule whose removal hurts most comes first."""
    control, *others = tallies
    tested = [
        (chance.p_value(control.passed, control.replies, each.passed, each.replies), each)
        for each in others
        if each.replies and control.replies
    ]
    effects, corrected = [], 0.0
    for rank, (p_value, tally) in enumerate(sorted(tested, key=lambda pair: pair[0])):
        corrected = min(max(corrected, p_value * (len(tested) - rank)), 1)
        effects.append(
            Effect(tally.label, (tally.rate or 0) - (control.rate or 0), corrected, corrected >= chance.SIGNIFICANT)
        )
    return sorted(effects, key=lambda effect: effect.difference)
