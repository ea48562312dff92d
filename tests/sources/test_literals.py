import ast
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import promptwire
from promptwire.model.files import File
from promptwire.sources.literals import passages


def read(name, source, encoding="utf-8"):
    return passages(File(f"/project/{name}", source.encode(encoding, "replace")))


def texts(name, source):
    """Each literal, with its holes as <name>."""
    shown = []
    for passage in read(name, source):
        text = passage.text
        for hole in reversed(passage.holes):
            text = f"{text[: hole.start]}<{hole.name}>{text[hole.end :]}"
        shown.append(text)
    return shown


PYTHON = {
    'x = ("Be " \'brief\'\n  r" \\n" """.""")': ["Be brief \\n."],
    'x = "Call " + user.name + " now" + "."': ["Call <name> now."],
    "x = f\"Hi {name!r:>{width}}, {{ok}} {d['key']}\"": ["Hi <name!r>, {ok} <d['key']>", "key"],
    'x = f"Hi {"dear " + name if a else "you"} there"': ['Hi <"dear " + name if a else "you"> there', "dear ", "you"],
    'x = "A {} and {b:.2f} {{c}}".format("one", b=2)': ["A <value> and <b> {c}", "one"],
    'x = "%s is 5%% of %(b)d" % y': ["<value> is 5% of <b>"],
    'T = "Cost $$5, $who"\nx = Template(T)\nU = Template("Hi $who")\nU.substitute()': ["Cost $$5, $who", "Hi <who>"],
    'T = "Say {{}} to {}"\nprint(T.format(1))': ["Say {} to <value>"],
    'ELSEWHERE = "Greet {caller} with {{braces}}"': ["Greet <caller> with {braces}"],
    'x = "Greet {{ caller }}"': ["Greet <caller>"],
    'x = \'Answer {"a": {"b": 1}} to {name}, 100%sure\'': ['Answer {"a": {"b": 1}} to <name>, 100%sure'],
    'x = textwrap.dedent(f"""\n    One {a}\n      two\n""").strip()': ["One <a>\n  two"],
    'def f():\n    """Look up {tides}.\n\n    Args:\n        a: b\n    """': ["Look up {tides}.\n\nArgs:\n    a: b"],
    'x = "\\n".join(["One", other(), "Two"])': ["One\n<value>\nTwo"],
    'é = ["ü", "\\N{BULLET} \\u00e9\\101\\d", b"bytes", "", " - "]': ["ü", "• éA\\d"],
    'def broken(:\n  x = ("Still " "here, " + name + f" {a}.")  # "no"': ["Still here, <name> <a>."],
    'x = "never closed\ny = "Next line"': ["never closed", "Next line"],
}
JAVASCRIPT = {
    "const a: string = 'It\\'s ' +\n \"fine, \" + user.name() + '.';": ["It's fine, <user.name()>."],
    "x = `Hi ${a ? `dear ${b}` : {c: 'you'}.c}, \\${no} $5`": [
        "Hi <a ? `dear ${b}` : {c: 'you'}.c>, <no> $5",
        "dear <b>",
        "you",
    ],
    "// 'no'\n/* `no` */ r = /['\"`/]/g; y = a / b; z = 'yes' / 2": ["yes"],
    "x = dedent`\n    One\n      two`": ["\nOne\n  two"],
    "x = String.raw`a\\n`; y = '\\u{1F600}\\ud83d\\ude00 ok'": ["a\\n", "😀😀 ok"],
    "x = ['One', 'two ' + n,\n].join(' '); y = ['a', 'b']": ["One two <n>", "a", "b"],
    "<p>Don't</p>\nconst x = 'Kept'": ["Kept"],
    "x = 'Sum ' + f('inner') + '!'\ny = `open ${": ["Sum <f(…)>!", "inner", "open <value>"],
}


@pytest.mark.parametrize(("source", "expected"), PYTHON.items())
def test_python(source, expected):
    assert sorted(texts("agent.py", source)) == sorted(expected)


@pytest.mark.parametrize(("source", "expected"), JAVASCRIPT.items())
def test_javascript(source, expected):
    assert sorted(texts("agent.ts", source)) == sorted(expected)


def test_data_values_are_strings_and_numbers_but_not_keys():
    assert texts("a.yaml", "name: Kestrel\ndraft: 1.10\nok: true\ngoal: Study {topic}") == [
        "Kestrel",
        "1.10",
        "Study <topic>",
    ]
    assert texts("a.json", '{"a": ["x\\ny", 2.50, null]}') == ["x\ny", "2.50"]
    assert texts("a.toml", "[t]\na = 'x\\y'\nb = 1_000") == ["x\\y", "1_000"]
    assert texts("notes.md", 'a = "text"') == []


# Each word names the line that it is written on.
NUMBERED = {
    "a.py": 'x = ("L1\\nL1\\n"\n  # note\n  "L3 \\\nL4" + y +\n  dedent(f"""L5\n  L6 {a +\n b} L7\\nL7\n\n  L9"""))',
    "broken.py": 'def (:\nx = ("L2\\nL2"\n"""L3\nL4""")',
    "a.js": "x = 'L1\\nL1 \\\nL2' +\n`L3 ${a(\n'L4')}\nL5\\nL5\n\nL7`",
    "a.yaml": "a: |\n\n  L3\n\n    L5\nb: >-\n  L7\n  L8\n\n  L10\nc: L11\n  L12\n"
    "d: \"L13\\nL13\\\n  L14\n\n  L16\"\ne: &x\n  'L18 it''s\n  L19'\n---\nf: L21",
    "broken.yaml": "a: L1\nb: L2: L2\nc: |\n  L4\n  L5",
    "a.json": '{"a": "L1\\nL1",\n// note\n"b": [\n"L4"]}',
    "broken.json": '{"a": "L1"\n"b": "L2", ???\n"c": "L3"',
    "a.toml": "a = \"\"\"\nL2 \\\n   L3\\nL3\n\nL5\"\"\"\nb = '''L6\\\nL7'''\n???\nc = [\n'L10']",
}


@pytest.mark.parametrize("name", NUMBERED)
@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_every_word_is_on_its_true_line(name, newline, encoding):
    found = []
    for passage in read(name, NUMBERED[name].replace("\n", newline), encoding):
        for word in re.finditer(r"L(\d+)", passage.text):
            if not any(hole.start <= word.start() < hole.end for hole in passage.holes):
                assert passage.place(word.start()).line == int(word[1]), passage
                found.append(word[0])
    assert sorted(found) == sorted(re.findall(r"L\d+", NUMBERED[name]))


def test_plain_strings_agree_with_python_itself():
    for path in Path(promptwire.__file__).parent.glob("sources/**/*.py"):
        source = path.read_text("utf-8")
        strings = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)]
        values = {node.value for node in strings if isinstance(node.value, str)}
        for value in values:
            if re.search(r"[^\W_]", value) and not re.search("[{%]", value):
                assert texts("a.py", f"x = {value!r}") == [value]


FRAGMENTS = [*"\"'`\\{}[]()$%+,:=#/*|>&-\n\r\t é\0", '"""', "f", "a", "${", "\n  ", "a: ", "a = ", ".format()", "\\u"]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join))
def test_any_text_gives_well_formed_passages(source):
    for name in ("a.py", "a.js", "a.yaml", "a.json", "a.toml"):
        for passage in read(name, source):
            assert [piece.start for piece in passage.pieces] == [0, *(piece.end for piece in passage.pieces[:-1])]
            assert passage.pieces[-1].end == len(passage.text)
            assert all(1 <= piece.line <= len(re.split("[\r\n]", source)) for piece in passage.pieces)
            assert all(0 <= hole.start < hole.end <= len(passage.text) for hole in passage.holes)


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", "x = 'kept'" + " + 'a'" * 5000),
        ("a.py", "y = 'kept'\nx = " + "f'{" * 3000),
        ("a.js", "y = 'kept'; x = " + "`${" * 3000),
        ("a.yaml", "y: kept\nx: " + "[" * 3000),
        ("a.json", '["kept", ' + "[" * 3000),
        ("a.toml", "y = 'kept'\nx = " + "[" * 3000),
    ],
    ids=lambda value: value[:12],
)
def test_deep_nesting_keeps_the_rest(name, source):
    assert any(text.startswith("kept") for text in texts(name, source))
