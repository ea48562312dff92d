import csv
import json
import subprocess
import tomllib
from xml.etree import ElementTree

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from promptwire.model.errors import PromptwireError
from promptwire.model.files import File
from promptwire.model.passage import Place
from promptwire.plan.profile import Profile
from promptwire.plan.rendering import render

AWKWARD = 'Salt & "Pepper" | Co'
SHARDS = [*"\"'\\:#|>&*!%@`{}[],-?$ \t\n", "a", "no", "12", "é", "\x85", "\u2028", "'''", '"""', "{{ v }}", "⛵"]
values = st.lists(st.sampled_from(SHARDS), max_size=6).map("".join).filter(lambda value: not value.endswith("\n"))


def rendering(name, source, profile):
    data = source.encode() if isinstance(source, str) else source
    return render([File(f"/p/{name}", data)], f"/t/{name}", profile)


def rendered(name, source, value):
    result = rendering(name, source, Profile("/p/p.json", json.dumps({"v": value})))
    assert not result.problems
    return result.data.decode()


@given(values)
@example(AWKWARD)
def test_a_value_survives_in_json(value):
    text = rendered("a.json", '{"a": "{{v}}", "b": {{ v }}, "c": ["x \\" {{v}} y"]}', value)
    assert json.loads(text) == {"a": value, "b": value, "c": [f'x " {value} y']}


@given(values)
@example(AWKWARD)
def test_a_value_survives_in_toml(value):
    source = 'a = "{{v}}"\nb = {{v}}  # {{v}}\nc = \'x\\ "{{v}}\'\nd = \'\'\'\nx {{v}} y\'\'\'\ne = """{{v}}"""\n'
    expected = {"a": value, "b": value, "c": f'x\\ "{value}', "d": f"x {value} y", "e": value}
    assert tomllib.loads(rendered("a.toml", source, value)) == expected


YAML = """\
a: {{ v }}
b: it's {{v}}, too  # {{v}}
c: 'it''s {{v}}'
d: "{{v}}"
e: [{{v}}, x {{v}}]
f: {{v}} leads
  and wraps
g: [
  x {{v}}
  ]
"""


@given(values)
@example(AWKWARD)
@example("a, b")
@pytest.mark.parametrize("name", ["a.yaml", "SKILL.md"])
def test_a_value_survives_in_yaml_and_front_matter(name, value):
    if name == "SKILL.md":
        text = rendered(name, f"---\n{YAML}---\nOn {{{{v}}}}.", value)
        text, _, body = text.removeprefix("---\n").partition("\n---\n")
        assert body == f"On {value}."
    else:
        text = rendered(name, YAML, value)
    expected = [value, f"it's {value}, too", f"it's {value}", value, [value, f"x {value}"]]
    assert list(yaml.safe_load(text).values()) == [*expected, f"{value} leads and wraps", [f"x {value}"]]


def test_a_value_survives_in_a_block_a_key_and_a_table():
    assert yaml.safe_load(rendered("a.yml", "a: |\n  x {{v}}\nb: 1\n", "p\nq: r")) == {"a": "x p\nq: r\n", "b": 1}
    assert yaml.safe_load(rendered("a.yml", "{{v}}: 1\n", "a: b")) == {"a: b": 1}
    assert json.loads(rendered("a.json", '{"{{v}}": 1}', AWKWARD)) == {AWKWARD: 1}
    assert rendered("a.md", "| {{v}} |\n\n{{v}}", "a | b") == "| a \\| b |\n\na | b"


@pytest.mark.parametrize("value", [AWKWARD, "it's $(echo a) `b` \\ <c>, d"])
def test_a_value_survives_in_scripts_and_markup(value):
    script = rendered("a.sh", "printf '%s\\n' {{v}} \"{{v}}\" '{{v}}'", value)
    assert subprocess.check_output(["sh", "-c", script], text=True).splitlines() == [value] * 3
    assert eval(rendered("a.py", "'{{v}}', \"{{v}}\"", value)) == (value, value)
    assert ElementTree.fromstring(rendered("a.xml", '<a b="{{v}}"/>', value)).get("b") == value
    assert next(csv.reader([rendered("a.csv", '{{v}},"x {{v}}"', value)])) == [value, f"x {value}"]


def test_values_keep_their_spelling_in_prose_and_their_type_in_data():
    profile = Profile("/p/p.yaml", "draft: 1.30\nflag: no\nmmsi: 007\ncode: '12'\nsold: false\ncrew: [Ada, Bo]\n")
    names = "{{draft}}", "{{flag}}", "{{mmsi}}", "{{code}}", "{{sold}}", "{{crew}}", "{{crew.1}}"
    assert rendering("a.md", ";".join(names), profile).data == b"1.30;no;007;12;false;Ada, Bo;Bo"
    data = rendering("a.json", f"[{','.join(names)}]", profile).data
    assert json.loads(data) == [1.3, "no", "007", "12", False, ["Ada", "Bo"], "Bo"]


@pytest.mark.parametrize("text", ["vessel:\n  name: K", "vessel_name: K", "VESSEL_NAME: K", "Vessel Name: K"])
def test_both_spellings_of_a_name_work_with_any_profile(text):
    assert rendering("a.md", "{{VESSEL_NAME}}{{ vessel.name }}", Profile("/p/p.yaml", text)).data == b"KK"


@pytest.mark.parametrize(
    ("name", "source", "words"),
    [
        ("a.md", "\n{{ A_B }}", "could mean a.b"),
        ("a.md", "\n{{ empty }}", "leaves it empty"),
        ("a.json", '{\n"x": {{ a.b }} 2}', "cannot be read as JSON"),
        ("a.md", b"{{ a.b }}\n\x81\x8d", "save the file as UTF-8"),
    ],
)
def test_what_cannot_be_rendered_is_a_problem_at_its_line(name, source, words):
    result = rendering(name, source, Profile("/p/p.yaml", "a: {b: 1}\na_b: 2\nempty:\n"))
    (problem,) = result.problems
    assert (result.data, problem.place) == (None, Place(f"/p/{name}", 2))
    assert words in problem.message + problem.fix


def test_a_profile_must_be_a_mapping():
    with pytest.raises(PromptwireError, match="must map names to values"):
        Profile("/p/p.yaml", "- a")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("SKILL.md", b"\xef\xbb\xbf---\r\nname: a\r\n---\r\n```\r\n${{ v }} {{host}}\r\n```"),
        ("SKILL.md", "caf\xe9 `{{ x }}`".encode("cp1252")),
        ("SKILL.md", b"old\rline ends\r"),
        ("logo.png", b"\x89PNG\r\n\x00\x00{{ v }}\xff"),
        ("empty.md", b""),
    ],
)
def test_a_file_with_nothing_to_fill_keeps_its_bytes(name, data):
    assert rendering(name, data, Profile("/p/p.yaml", "v: 1")).data == data


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_filled_file_is_utf8_with_its_own_line_ends(encoding):
    assert rendered("a.md", "café\r\n{{ v }}\r\n".encode(encoding), "船") == "café\r\n船\r\n"


def test_joined_files_and_values_lead_back_to_their_lines():
    sources = [File("/p/a.md", b"one\ntwo"), File("/p/b.md", b"---\nd: x {{ v }}\n---\n{{ v }} four\n")]
    passage = render(sources, "/t/all.md", Profile("/p/p.yaml", "\nv: three")).passage
    assert passage.text == "one\ntwo\n\n---\nd: x three\n---\nthree four\n"
    places = [passage.place(passage.text.index(word)) for word in ("two", "three", "four")]
    assert places == [Place("/p/a.md", 2), Place("/p/p.yaml", 2), Place("/p/b.md", 4)]


def test_a_stray_nul_does_not_leave_a_prompt_unfilled():
    assert rendered("a.md", "We sail aboard {{ v }}.\0", "Kestrel") == "We sail aboard Kestrel.\0"


@pytest.mark.parametrize("target", ["/t/.apprc", "/t/app.conf"])
def test_a_target_that_names_no_format_has_its_sources(target):
    profile = Profile("/p/p.json", json.dumps({"v": AWKWARD}))
    assert json.loads(render([File("/p/a.json", b'{"a": "{{ v }}"}')], target, profile).data) == {"a": AWKWARD}
