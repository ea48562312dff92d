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
    'x = "Call " + user.name + " now" + "."': ["Call <user.name> now."],
    "x = f\"Hi {name!r:>{width}}, {{ok}} {d['key']}\"": ["Hi <name>, {ok} <value>", "key"],
    'x = f"Hi {"dear " + name if a else "you"} there"': ["Hi <value> there", "dear <name>", "you"],
    'x = "A {} and {b:.2f} {{c}}".format("one", b=2)': ["A <value> and <b> {c}", "one"],
    'x = "%s is 5%% of %(b)d" % y': ["<value> is 5% of <b>"],
    'T = "Cost $$5, $who"\nx = Template(T)\nU = Template("Hi $who")\nU.substitute()': ["Cost $$5, $who", "Hi <who>"],
    'T = "Say {{}} to {}"\nprint(T.format(1))': ["Say {} to <value>"],
    'ELSEWHERE = "Greet {caller} with {{braces}}"': ["Greet <caller> with {braces}"],
    'x = "Greet {{ caller }}"': ["Greet <caller>"],
    'x = \'Answer {"a": {"b": 1}} to {name}, 100%sure\'': ['Answer {"a": {"b": 1}} to <name>, 100%sure'],
    'x = textwrap.dedent(f"""\n    One {a}\n      two\n""").strip()': ["One <a>\n  two"],
    'def f():\n    """Look up {tides}.\n\n    Args:\n        a: b\n    """': ["Look up {tides}.\n\nArgs:\n    a: b"],
    'x = "\\n".join(["One", other(), "Two"])': ["One\n<other()>\nTwo"],
    'é = ["ü", "\\N{BULLET} \\u00e9\\101\\d", b"bytes", "", " - "]': ["ü", "• éA\\d"],
    'def broken(:\n  x = ("Still " "here, " + name + f" {a}.")  # "no"': ["Still here, <name> <a>."],
    'x = "never closed\ny = "Next line"': ["Next line"],
}
JAVASCRIPT = {
    "const a: string = 'It\\'s ' +\n \"fine, \" + user.name() + '.';": ["It's fine, <user.name()>."],
    "x = `Hi ${a ? `dear ${b}` : {c: 'you'}.c}, \\${no} $5`": [
        "Hi <value>, <no> $5",
        "dear <b>",
        "you",
    ],
    "// 'no'\n/* `no` */ r = /['\"`/]/g; y = a / b; z = 'yes' / 2": ["yes"],
    "x = dedent`\n    One\n      two`": ["\nOne\n  two"],
    "x = String.raw`a\\n`; y = '\\u{1F600}\\ud83d\\ude00 ok'": ["a\\n", "😀😀 ok"],
    "x = ['One', 'two ' + n,\n].join(' '); y = ['a', 'b']": ["One two <n>", "a", "b"],
    "<p>Don't</p>\nconst x = 'Kept'": ["Kept"],
    "x = 'Sum ' + f('inner') + '!'\ny = `open ${": ["Sum <value>!", "inner"],
}

OTHERS = [
    ("a.go", 'const a = "Be \\"brief\\"\\n" + `raw \\n` + name + "."', ['Be "brief"\nraw \\n<name>.']),
    ("a.go", 'var a = fmt.Sprintf("Hi %v, %[2]q is 5%%", b, "two")', ["Hi <value>, <value> is 5%", "two"]),
    ("a.go", 'const t = "Hi %q"\nvar a = fmt.Sprintf(t, b)', ["Hi <value>"]),
    ("a.go", 'var a = strings.Join([]string{"One", b, "Hi {{.Name}}"}, "\\n")', ["One\n<b>\nHi <Name>"]),
    ("a.rs", 'const A: &str = "One \\\n    two \\u{e9}"; const B: &str = r#"a "b" \\n"#;', ["One two é", 'a "b" \\n']),
    ("a.rs", 'fn f() { format!("Hi {} {name:?} {{x}}", a); concat!("a", "b"); }', ["Hi <value> <name> {x}", "ab"]),
    ("a.rs", 'fn f() { "Hi ".to_string() + name; indoc! {"\n    a\n      b"}; b"no"; }', ["Hi <name>", "\na\n  b"]),
    ("A.java", 'class A { String a = """\n    One \\\n    two %s\n    """.formatted(b); }', ["One two <value>\n"]),
    ("A.java", 'class A { String a = String.join(" ", "One", "two\\s" + b) + \'c\'; }', ["One two <b><value>"]),
    ("A.cs", 'var a = $"Hi {b:F2} {{c}}\\n" ;var d = @"a ""b"" \\n";', ["Hi <b> {c}\n", 'a "b" \\n']),
    ("A.cs", 'var a = $$"""\n    One {{b}}\n      {"c": 1}\n    """;', ['One <b>\n  {"c": 1}']),
    ("A.cs", 'var a = string.Format("Hi {0}", b) + string.Join("-", new[] {"c", "d"});', ["Hi <0>c-d"]),
    ("a.rb", "a = \"Hi #{b}\\n\" 'it\\'s \\n' + %q(c) + %Q[d]", ["Hi <b>\nit's \\ncd"]),
    ("a.rb", "f(<<~A.strip, <<-'B')\n  One #{b}\n    two\nA\n raw\\n\n B\n", ["One <b>\n  two", " raw\\n\n"]),
    ("a.rb", 'a = "Hi %{name}, %<n>d" % b', ["Hi <name>, <n>"]),
    ("a.sh", "A=\"Hi \\\"$b\\\" ${c} $(d)\\n\"'e $f'$'\\tg'", ['Hi "<b>" <c> <d>\\ne $f\tg']),
    ("a.sh", "cat <<-A | tr a b\n\tOne $b\n\ttwo \\$c\n\tA\ncat <<'B'\n  $raw\nB\n", ["One <b>\ntwo $c\n", "$raw\n"]),
    ("a.sh", "echo Reef at 20 knots, $name\necho -e 'a\\tb'", ["Reef at 20 knots, <name>", "a\tb"]),
    ("a.sh", "printf 'Hi %s\\n' \"$(echo there)\"", ["Hi <value>\n", "there"]),
    ("hook", "#!/usr/bin/env bash\necho 'Reef early.'", ["Reef early."]),
    ("hook", "#!/usr/bin/python3.12\nprint('Reef early.')", ["Reef early."]),
    ("LICENSE", "echo 'Reef early.'", []),
]
# Each literal is the condition that it stands under, with `#` for that test's line.
BRANCHES = {
    "a.py": 'x = "none"\nif a:\n  x = "a#2"\nelif b or c:\n  x = "not (a) and (b or c)#4"\nelse:\n'
    '  x = "not (a) and not (b or c)#4"\nx = "none" + ("d#8" if d else "not (d)#8")\n'
    'match m:\n  case 1: x = "m is 1#10"\n  case _: x = "no other case matches#11"',
    "a.ts": "if (a) f('a#1')\nelse if (b) f('not (a) and b#2')\nx = `${c ? 'c#3' : 'not (c)#3'}`\nx = d && 'd#4'\n"
    "switch (m) { case 1: f('m is 1#5')\ndefault: f('no other case matches#6') }",
    "a.go": 'func f() { if g("none"); a { g("a#1") } else { g("not (a)#1") }\nswitch { case b: g("b#2") } }',
    "a.rs": 'fn f() { if a { "a#1" } else { "not (a)#1" };\nmatch m { Some(_) => "m is Some(_)#2" } }',
    "A.java": 'class A { void f() { if (a) g("a#1");\nx = switch (m) { case 1 -> b ? "m is 1 and b#2" : c; }; } }',
    "A.cs": 'if (a == "none") g();\nif (b) g("b#2");\nx = m switch { 1 => "m is 1#3" };',
    "a.rb": 'f(<<~A) unless a\n  not (a)#1\nA\ncase m\nwhen 1 then "m is 1#5"\nelse "no other case matches#6"\nend',
    "a.sh": "if a; then echo 'a#1'\nelif b; then echo 'not (a) and b#2'; fi\nc && echo 'c#3'\n"
    "case $m in x) echo '$m is x#4';; esac",
}


@pytest.mark.parametrize(("name", "source", "expected"), OTHERS)
def test_other_languages(name, source, expected):
    assert sorted(texts(name, source)) == sorted(expected)


@pytest.mark.parametrize("name", BRANCHES)
def test_a_literal_knows_the_branch_that_it_is_in(name):
    found = read(name, BRANCHES[name])
    assert len(found) == len(re.findall(r"#\d|none", BRANCHES[name]))
    for passage in found:
        told = f"{passage.condition}#{passage.condition_line}" if passage.condition else "none"
        assert passage.text.removesuffix("{value}").strip() == told


def test_only_the_innermost_tests_are_named():
    def condition(depth):
        return read("a.js", "".join(f"if (t{n}) " for n in range(depth)) + "f('x')")[0].condition

    assert (condition(4), condition(5)) == ("t0 and t1 and t2 and t3", "t1 and t2 and t3 and t4")


def test_a_literal_too_deep_in_calls_is_read_alone():
    assert texts("a.py", "x = 'a' + 'b'" + ".strip()" * 50) == ["ab"]
    assert texts("a.py", "x = 'a' + 'b'" + ".strip()" * 51) == ["a<value>", "b"]


@pytest.mark.parametrize(("source", "expected"), PYTHON.items())
def test_python(source, expected):
    assert sorted(texts("agent.py", source)) == sorted(expected)


@pytest.mark.parametrize(("source", "expected"), JAVASCRIPT.items())
def test_javascript(source, expected):
    assert sorted(texts("agent.tsx", source)) == sorted(expected)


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
    "a.go": 'const a = "L1\\nL1" +\n  `L2\nL3`',
    "a.rs": 'const A: &str = "L1 \\\n\n   L3\\nL3\nL4";',
    "A.java": 'class A { String a = """\n  L2 \\\n  L3\\nL3\n\n  L5"""; }',
    "A.cs": 'var a = $"""\n  L2 {b}\n  L3\n  """ + @"L4\nL5";',
    "a.rb": "a = <<~E + 'L1'\n  L2 #{b(\n'L3')} L3\n\n  L5\nE\n",
    "a.sh": 'a="L1\n$b L2\n\n  $c\nL5"\ncat <<E\n\n  L8 $d\n$e L9\nE\necho L11 \\\n L12',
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
FRAGMENTS += ["<<A\n", "\nA\n", "if ", " else ", "echo ", ".join(", "case ", "?", "@"]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join))
def test_any_text_gives_well_formed_passages(source):
    for name in ("a.py", "a.js", "a.go", "a.rs", "a.java", "a.cs", "a.rb", "a.sh", "a.yaml", "a.json", "a.toml"):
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
