import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

PROFILE = "name: Salt & \"Pepper\"\nberths: 4\nnote: ''\nrules: |\n  Rule one.\n  Rule two.\n"
NAME = 'Salt & "Pepper"'


@pytest.fixture
def pull(project, promptwire):
    """Deploys the sources, edits the target and perhaps the first source, and pulls."""

    def run(sources, edit, target="out.md", edit_source=None):
        names = [f"{number}.md" for number in range(len(sources))]
        rule = f'[[deploy]]\nsource = {names}\ntarget = "~/{target}"\nloads = "data"\n'
        project.write("promptwire.toml", f'harness = "hermes"\nprofile = "p.yaml"\n{rule}')
        project.write("p.yaml", PROFILE)
        for name, source in zip(names, sources, strict=True):
            project.write(name, source)
        assert promptwire("deploy", "--force")[0] == 0
        project.write(f"~/{target}", edit(project.path(f"~/{target}").read_bytes().decode()))
        if edit_source:
            project.write(names[0], edit_source(sources[0]))
        status, output = promptwire("pull", f"~/{target}")
        return status, [project.path(name).read_bytes() for name in names], output

    return run


@pytest.mark.parametrize(
    ("source", "old", "new", "expected"),
    [
        ("{{berths}} berths, 4 heads\n", "4 heads", "5 heads", "{{berths}} berths, 5 heads\n"),
        ("We sail {{name}} far.\n", f"We sail {NAME} far.", f"{NAME} is\nours.", "{{name}} is\nours.\n"),
        ("Aboard {{name}} be calm.\n", f" {NAME}", "", "Aboard be calm.\n"),
        ("a\n{{name}}\nb\n", f"{NAME}\n", "", "a\nb\n"),
        ("{{name}}.\na\nb\nc\n", f"{NAME}.\na\nb\nc\n", f"a\nb\nc\n{NAME}.\n", "a\nb\nc\n{{name}}.\n"),
        ("{{rules}}\na\n", "a\n", "b\n", "{{rules}}\nb\n"),
        ("a \\{{ x }}\n", "a", "`{{ y }}` `{{name}}`", "`{{ y }}` `\\{{name}}` \\{{ x }}\n"),
        ("z\r\n{{name}}\r\n", "z", "z\nb", "z\r\nb\r\n{{name}}\r\n"),
        ("{{name}}", NAME, f"{NAME}\nb\n", "{{name}}\nb\n"),
        ("---\nd: {{name}}: a\n---\n", ": a", ": b", "---\nd: '{{name}}: b'\n---\n"),
    ],
)
def test_an_edit_comes_back_with_its_placeholders(pull, promptwire, source, old, new, expected):
    assert pull([source], lambda text: text.replace(old, new))[:2] == (0, [expected.encode()])
    assert promptwire("deploy")[0] == 0


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        ("{{berths}} berths\n", "4", "44"),
        ("{{rules}}\n", "Rule two.", "Rule 2."),
        ("{{rules}}\n", "Rule two.", "Between.\nRule two."),
        ("a{{note}}\n", "a", "b"),
    ],
)
def test_an_edit_to_a_value_is_named_and_loses_nothing(pull, promptwire, source, old, new):
    status, sources, output = pull([source], lambda text: text.replace(old, new))
    assert (status, sources) == (1, [source.encode()])
    assert "could not merge" in output
    assert promptwire("deploy")[0] == 1


def test_an_edit_goes_to_the_joined_file_that_holds_its_line(pull):
    done = pull(["a\n", "{{name}} b\nc"], lambda text: text.replace("a\n", "a\nA\n").replace(" b", " B"))
    assert done[:2] == (0, [b"a\nA\n", b"{{name}} B\nc"])


def test_data_and_encodings_come_back_as_they_were_written(pull):
    source = '{"n": "{{name}}", "b": {{berths}}}\n'
    done = pull([source.encode("utf-16")], lambda text: text.replace("}", ', "c": "é"}'), "out.json")
    assert done[:2] == (0, [source.replace("}}}", '}}, "c": "é"}').encode("utf-16")])


def test_edits_on_both_sides_merge_unless_they_meet(pull, promptwire, project):
    def ours(text):
        return text.replace("one", "ONE").replace("three", "mine")

    status, sources, output = pull(
        ["one\ntwo {{name}}\nthree\nfour\n"],
        lambda text: text.replace("two", "TWO").replace("three", "theirs") + "five\n",
        edit_source=ours,
    )
    assert (status, sources) == (1, [b"ONE\nTWO {{name}}\nmine\nfour\nfive\n"])
    assert "~/out.md:3: theirs" in output and "could not merge 1 line" in output
    assert promptwire("pull", "~/out.md")[0] == 1
    assert project.path("0.md").read_bytes() == sources[0]
    project.write("0.md", sources[0].replace(b"mine", b"theirs"))
    assert promptwire("pull", "~/out.md")[0] == promptwire("deploy")[0] == 0
    assert project.path("~/out.md").read_text() == f"ONE\nTWO {NAME}\ntheirs\nfour\nfive\n"


def test_a_file_that_the_agent_made_in_a_deployed_folder_can_be_pulled(project, promptwire):
    project.write("promptwire.toml", '[[deploy]]\nsource = "s"\ntarget = "~/s"\nloads = "data"\n')
    project.write("s/a.md", "a\n")
    project.write("~/s/new/b.md", "Say {{ hello }}.\n")
    project.write("~/s/new/c.bin", b"\0\1\xff")
    assert promptwire("pull", "~/s/new")[0] == promptwire("deploy")[0] == promptwire("status")[0] == 0
    assert project.path("s/new/b.md").read_text() == "Say \\{{ hello }}.\n"
    assert project.path("s/new/c.bin").read_bytes() == b"\0\1\xff"


LINES = ["", "a", "b {{name}}", "{{berths}} c", "{{rules}}", "```", "d `{{ x }}`"]
edits = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 2), st.sampled_from(["", "e\n", "\n", "{{ y }} 4\n"])))


@settings(max_examples=40)
@given(source=st.lists(st.sampled_from(LINES), min_size=1, max_size=8), changes=edits)
def test_a_pull_that_succeeds_makes_the_source_render_to_the_edit(pull, promptwire, source, changes):
    def edit(text):
        lines = text.splitlines(keepends=True)
        for start, size, new in changes:
            lines[start : start + size] = [new]
        return "".join(lines)

    status = pull(["\n".join(source) + "\n"], edit)[0]
    assert promptwire("status")[0] == status
