import json

from msgspec.structs import replace

from promptwire.model.passage import Place
from promptwire.model.receipt import Checkpoint
from promptwire.model.request import Block, Request
from promptwire.why.checkpoints import called_agent, held_to_the_end, inspect, older_wordings, unwired_tools

RULE = 'Refunds over "40 euros" need a manager.'
OLD = 'Refunds over "90 euros" need a manager.'


def stage(name, *lines, agent=""):
    return Checkpoint(name, "\n".join(["Be kind.", *lines]), agent, Place("/app.py", 3))


def as_json(checkpoint):
    return replace(checkpoint, text=json.dumps({"agents": [{"prompt": checkpoint.text}]}))


def request(*lines):
    return Request("chat", "m", (Block("system", "\n".join(["Be kind.", *lines])), Block("user", "Hi")))


def verdict(*arguments, **options):
    found = inspect(*arguments, **options)
    return found and (found.cause, found.checkpoint)


def test_text_that_every_stage_held_is_no_break_however_it_was_escaped():
    stages = [stage("rendered", RULE), as_json(stage("wire", RULE))]
    assert inspect(stages, RULE) is None
    assert inspect([], RULE) is None
    assert held_to_the_end(stages, RULE).name == "wire"


def test_the_first_stage_without_it_is_named():
    found = inspect([stage("rendered", RULE), stage("spec"), stage("wire")], RULE)
    assert (found.cause, found.checkpoint, found.entered) == ("dropped", "spec", True)
    assert 'between "rendered" (app.py:3) and "spec"' in found.fix


def test_text_that_no_stage_held_may_be_no_part_of_the_pipeline():
    found = inspect([stage("rendered"), stage("spec")], RULE)
    assert (found.checkpoint, found.entered) == ("rendered", False)


def test_a_later_stage_may_add_the_text():
    assert verdict([stage("rendered"), stage("spec", RULE)], RULE) is None
    assert verdict([stage("rendered"), stage("spec", RULE), stage("wire")], RULE) == ("dropped", "wire")


def test_a_twin_or_a_known_older_wording_is_stale():
    found = inspect([stage("rendered", RULE), as_json(stage("wire", OLD))], RULE)
    assert (found.cause, found.checkpoint) == ("stale", "wire")
    assert "90 euros" in found.evidence[-1]
    assert verdict([stage("spec", "Refund freely.")], RULE, ["Refund freely."]) == ("stale", "spec")


def test_older_wordings_are_what_stood_in_the_lines_place():
    versions = ["Be kind to all.\nRefund as you like.", "Be stern to all.\nAsk a manager first.", "Be kind to all."]
    assert older_wordings("Be kind to all.\nAsk a manager first.", 2, versions) == ["Refund as you like."]


def test_a_negated_copy_does_not_hold_the_text():
    stages = [stage("rendered", "Then offer a refund."), stage("spec", "Never offer a refund.")]
    assert verdict(stages, "offer a refund") == ("stale", "spec")


def test_a_look_alike_that_stood_beside_the_text_is_not_its_old_version():
    assert verdict([stage("rendered", RULE, OLD), as_json(stage("wire", OLD))], RULE) == ("dropped", "wire")


def test_a_filled_placeholder_is_held():
    for hole in ("{{ caller }}", "{ caller }", "{caller.name!r}"):
        assert verdict([stage("rendered", "Greet Ada by name at once.")], f"Greet {hole} by name at once.") is None


def test_a_stage_that_was_not_seen_whole_proves_nothing():
    assert verdict([stage("rendered", RULE), replace(stage("spec"), partial=True)], RULE) is None


def test_the_latest_pass_counts():
    assert verdict([stage("a", RULE), stage("b"), stage("a", RULE), stage("b", RULE)], RULE) is None


TWO_AGENTS = [
    stage("rendered", RULE),
    stage("spec", RULE, "You do billing.", agent="billing"),
    stage("spec", "You do triage.", agent="triage"),
]


def test_text_held_for_another_agent_than_the_one_called():
    assert called_agent(TWO_AGENTS, request("You do triage.")) == "triage"
    found = inspect(TWO_AGENTS, RULE, request=request("You do triage."))
    assert found.cause == "other-agent"
    assert 'call agent "billing"' in found.fix


def test_an_agent_that_never_had_the_text_did_not_drop_it():
    assert verdict(TWO_AGENTS, RULE) is None
    assert verdict(TWO_AGENTS, RULE, request=request("You do billing.")) is None


def test_an_agent_that_had_the_text_itself_dropped_it():
    stages = [*TWO_AGENTS[:2], stage("spec", RULE, agent="triage"), stage("wire", "You do triage.", agent="triage")]
    assert verdict(stages, RULE, request=request("You do triage.")) == ("dropped", "wire")


def test_a_request_like_no_agents_names_none():
    assert called_agent(TWO_AGENTS, Request("chat", "m", (Block("system", "Write a title."),))) is None


def test_tools_that_a_stage_named_and_the_request_lacks():
    spec = replace(stage("spec"), tools=("refund", "search"))
    offered = replace(request(), blocks=(Block("tools", "{}", "tool-definition", "search"),))
    assert unwired_tools([spec], offered) == [("refund", spec)]
