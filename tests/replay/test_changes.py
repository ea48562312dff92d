import json

import pytest

from promptwire.model.errors import PromptwireError
from promptwire.model.passage import Place
from promptwire.replay.arms import Change, build_arms
from promptwire.sources.disk import Disk
from promptwire.store.store import Store
from promptwire.trace.scene import Scene
from promptwire.wire.registry import parse_request
from tests.support import formats
from tests.support.recording import called, chat, post, record, response, returned, system, user

NAME = "You assist the crew of the catamaran Kestrel."
UNITS = "Give depths in metres and speeds in knots."
PROMPT = f"- {NAME}\n- {UNITS}"


def changed(project, change):
    with Store.open(project.store) as store:
        arms, _ = build_arms(store, Scene(store), change, Disk(str(project.cwd), project.env))
    return parse_request(arms[-1].exchange)


@pytest.mark.parametrize("written", formats.EVERY)
def test_each_change_in_each_format(project, written):
    path = project.write("prompt.md", PROMPT + "\n")
    sent = formats.exchange(*written(PROMPT, "Depth?"))
    record(project, sent)
    project.write("prompt.md", PROMPT.replace("Kestrel", "Petrel") + "\n- Be brief.\n")
    expected = {
        Change("remove", NAME): f"- {UNITS}",
        Change("remove", Place(str(path), 1)): f"- {UNITS}",
        Change("move", Place(str(path), 1)): f"- {UNITS}\n\n{NAME}",
        Change("add", "Be brief."): f"{PROMPT}\n\nBe brief.",
        Change("current"): PROMPT.replace("Kestrel", "Petrel") + "\n- Be brief.",
    }
    for change, instructions in expected.items():
        request = changed(project, change)
        assert (request.instructions, request.blocks[1:]) == (instructions, parse_request(sent).blocks[1:])


@pytest.mark.parametrize("written", formats.EVERY)
def test_text_in_a_tools_description_and_result(project, written):
    record(project, formats.exchange(*written(PROMPT, "Depth?")))
    for text in (formats.ABOUT, "port's name", formats.RESULT):
        request = changed(project, Change("remove", text))
        assert text not in "".join(block.text for block in request.blocks)
        assert request.blocks[-1].kind == "tool-result"


def test_a_line_moves_out_of_a_tools_json_result_into_a_new_system_prompt(project):
    record(project, chat(user("Name?"), called("skill"), returned(json.dumps({"body": f"# Boat\n{NAME}\n{UNITS}"}))))
    request = changed(project, Change("move", NAME))
    assert request.instructions == NAME
    assert json.loads(request.blocks[-1].text)["body"].split() == f"# Boat {UNITS}".split()


def test_an_emptied_message_goes(project):
    record(project, formats.exchange(*formats.anthropic(NAME, "Depth?")))
    with Store.open(project.store) as store:
        arms, _ = build_arms(store, Scene(store), Change("remove", NAME), Disk())
    assert "system" not in json.loads(arms[1].exchange.body)


@pytest.mark.parametrize("name", ["prompt.md", "agent.py"])
def test_current_sources_keep_the_values_that_were_filled_in(project, name):
    def write(text):
        project.write(name, f"PROMPT = f{text!r}\n" if name.endswith(".py") else text)

    write(f"{UNITS}\nThe caller on this line is {{caller}}, who is always right.\n{NAME}")
    record(project, chat(system(f"{UNITS}\nThe caller on this line is Ada, who is always right.\n{NAME}"), user("Hi")))
    write(f"The caller on this line is {{caller}}, who is often right.\n{NAME}")
    assert (
        changed(project, Change("current")).instructions.strip()
        == f"The caller on this line is Ada, who is often right.\n{NAME}"
    )


def test_history_that_the_server_held_is_put_in(project):
    record(project, response(f"{NAME} Depth?", "r1", "Eight."), response("Name?", "r2", "Kestrel.", previous="r1"))
    request = changed(project, Change("remove", NAME))
    assert ([block.text for block in request.blocks], request.continues) == (
        ["Be brief.", "Depth?", "Eight.", "Name?"],
        "",
    )


def test_tools_that_the_provider_would_run_are_left_out(project):
    tools = [{"type": "function", "name": "sound"}, {"type": "web_search"}, {"type": "mcp", "server_label": "bank"}]
    record(project, post("/v1/responses", {"model": "m", "input": "Pay.", "tools": tools}))
    assert changed(project, None).tool_names == ["sound"]


@pytest.mark.parametrize(
    ("sent", "change", "words"),
    [
        (chat(system(PROMPT), user("Hi")), Change("remove", "Marigold"), "does not hold .Marigold"),
        (chat(system(PROMPT), user("Hi")), Change("current"), "no source of request 1 has changed"),
        (response("Name?", "r2", "Kestrel.", previous="r1"), None, "continues r1, which was not recorded"),
        (post("/v1/realtime", {"input": "Hi"}), None, "Realtime"),
    ],
)
def test_refusals(project, sent, change, words):
    record(project, sent)
    with pytest.raises(PromptwireError, match=words):
        changed(project, change)


def test_several_lines_or_a_whole_file(project):
    path = project.write("boat.md", f"{NAME}\n\n{UNITS}\n")
    record(project, chat(system(f"{NAME}\n\n{UNITS}\nBe brief."), user("Depth?")))
    assert changed(project, Change("remove", Place(str(path), 1), 3)).instructions == "Be brief."
    assert changed(project, Change("move", Place(str(path), 1), 3)).instructions == f"Be brief.\n\n{NAME}\n\n{UNITS}"
    for typed in ("boat.md", "boat.md:1-3"):
        plan = project.promptwire(
            "replay", "--remove", typed, "--expect", "x", "--dry-run", "--url", "http://localhost"
        )
        assert "without boat.md:1-3" in plan.stdout + plan.stderr
