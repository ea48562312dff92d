import json
import linecache
from dataclasses import dataclass

import pytest

import promptwire as pw
from promptwire.model.receipt import SPOOL_VARIABLE

ELSEWHERE = "Defined far from the call."


def test_each_span_names_its_file_line_or_the_line_of_its_call(project):
    path = project.write("a.md", "\nOne {{ x }}.\nTwo.")
    prompt = pw.Prompt(
        ELSEWHERE,
        pw.file("a.md"),
        "First\nand second.",
        """Third,
        fourth.""",
        values={"x": "1\n2"},
    )
    spans = [span for span in prompt.render().receipt.spans if span.layer != "separator"]
    assert [(span.text, span.line) for span in spans if span.path == str(path)] == [
        ("One ", 2),
        ("1\n2", 2),
        (".\nTwo.", 2),
    ]
    assert [linecache.getline(__file__, span.line).strip() for span in spans if span.path == __file__] == [
        "prompt = pw.Prompt(",
        r'"First\nand second.",',
        r'"First\nand second.",',
        '"""Third,',
        'fourth.""",',
    ]


def test_the_diagram_shows_layers_in_order_with_their_cuts(project, recwarn):
    project.write("a.md", 'Say "hi"] --> x.\nCut line.')
    prompt = pw.Prompt(pw.tail("Last.\x1b[0m"), pw.file("a.md", max_chars=18)).mode("Noisy.")
    rows = prompt.diagram().splitlines()
    assert [row.split()[:2] for row in rows] == [
        ["baseline", "file"],
        ["left", "out,"],
        ["mode", "text"],
        ["tail", "text"],
    ]
    assert "truncated: 9 characters" in rows[1]
    assert "\x1b" not in rows[3]
    assert "a.md<br/>Say #34;hi#34;#93; --#62; x." in prompt.diagram("mermaid")
    assert not recwarn


def test_under_run_a_receipt_is_spooled_when_it_differs_from_the_last(notes):
    prompt = pw.Prompt("Lone \ud800 half.", pw.tail("Last."))
    prompt.render(), prompt.render(), prompt.render(once="Now.")
    assert [(note.text, note.once) for note in notes()] == [("Lone ? half.\n\nLast.", once) for once in ("", "Now.")]


def test_outside_run_nothing_is_written_and_the_store_is_never_imported(project):
    program = """
import sys, promptwire as pw
events = []
sys.addaudithook(lambda event, args: event == "open" and set(str(args[1])) & set("wax+") and events.append(args))
[getattr(pw, name) for name in pw.__all__]
pw.checkpoint("a", pw.Prompt("a", pw.tail("b")).render())
print(events, [name for name in sys.modules if name.startswith(("promptwire.store", "sqlite3"))])
"""
    assert project.call("python", "-B", "-c", program).stdout == "[] []\n"


def test_a_broken_spool_does_not_break_the_program(monkeypatch):
    monkeypatch.setenv(SPOOL_VARIABLE, "gone")
    with pytest.warns(pw.PromptWarning, match="will lack this program's receipts"):
        assert str(pw.Prompt("Fine.")) == "Fine."


@dataclass(slots=True)
class Spec:
    prompt: object
    api_key: str = "hunter-two"
    parent: object = None


def test_a_checkpoint_holds_the_strings_inside_an_object_but_no_credential(notes):
    spec = Spec({"parts": [pw.Prompt("Rule."), b"Bytes.", json.dumps({"token": "abc123abc123abc"})]})
    spec.parent = spec
    assert pw.checkpoint("spec", spec, agent="a", tools=[len]) is spec
    [note] = notes()
    assert note.text.split("\n") == ["Rule.", "", "Bytes.", '{"token": "xxxxxxxxxxxxxxx"}']
    assert (note.name, note.agent, note.tools, note.place.path, note.partial) == (
        "spec",
        "a",
        ("len",),
        __file__,
        False,
    )


def test_a_checkpoint_leaves_an_iterator_alone_and_says_so(notes):
    assert list(pw.checkpoint("chunks", iter(["a"]))) == ["a"]
    assert notes()[0].partial
