import json
import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from promptwire.model.errors import PromptwireError
from promptwire.sources.data import flag, read_data


@pytest.mark.parametrize("written", ["no", "007", "1.10", "12:30", "2024-01-05", "1e3", "0x1F", "+44", "1_000", "2.5"])
def test_yaml_scalars_print_as_written(written):
    assert str(read_data("p.yaml", f"a: {written}").value["a"]) == written


def test_yaml_keeps_plain_numbers_and_switches():
    value = read_data("p.YML", "a: 20000\nb: False\nc:\nd: '3'\n4: off\ne: !custom x").value
    assert value == {"a": 20000, "b": False, "c": None, "d": "3", "4": "off", "e": "x"}
    assert [flag(value[key]) for key in "b4e"] == [False, False, None]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.yaml", "# 船😀\nboat:\n  crew:\n    - name: Ada\n    - name: Bo\n      share: 1.10\n"),
        ("p.json", "// 船😀\n{boat: {\n  'crew': [\n {\"name\": \"Ada\"}, /* x */\n {name: 'Bo',\n share: 1.10,},]}}"),
        ("p.toml", '# 船😀\n[boat]\n[[boat.crew]]\nname = "Ada"\n[[boat."crew"]]\nshare = 1.10 # x\nname = "Bo"'),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_lines_and_spelling(name, text, newline):
    data = read_data(name, "\ufeff" + text.replace("\n", newline))
    assert [member["name"] for member in data.value["boat"]["crew"]] == ["Ada", "Bo"]
    share = ("boat", "crew", 1, "share")
    assert [data.lines[share[:length]] for length in (1, 2, 3, 4)] == [2, 3, 5, 6]
    assert data.written[share] == "1.10"


def test_an_aliased_value_keeps_its_line():
    data = read_data("p.yaml", "base: &b\n  x: 1\n  y: 2\nboat:\n  y: 3\n  <<: *b\n")
    assert data.value["boat"] == {"x": 1, "y": 3}
    assert (data.lines["boat", "x"], data.lines["boat", "y"]) == (2, 5)


@pytest.mark.parametrize("name", ["p.yaml", "p.json", "p.toml"])
def test_an_empty_file_is_an_empty_table(name):
    assert read_data(name, "\n").value == {}


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.yaml", "a: 1\nb: c: d", "p.yaml:2: .*put quotes"),
        ("p.yaml", "a: 1\nb: {{ name }}", "p.yaml:2: .*begins with `{{`"),
        ("p.yaml", 'a: "open\nb: 1\nc: 2', "p.yaml:1: "),
        ("p.yaml", "a: 1\n---\nb: 2", "p.yaml:2: .*second document"),
        ("p.yaml", "a: &a [*a]", "names no anchor"),
        ("p.yaml", LAUGHS, "aliases expand to more than 100,000"),
        ("p.yaml", "[" * 5000, "nested more than 100"),
        ("p.json", '{"a": 1\n "b": 2}', "p.json:2: .*expected ',' or '}'"),
        ("p.json", '{"a":\n "open', "p.json:2: .*never closed"),
        ("p.json", "[" * 200 + "]" * 200, "nested more than 100"),
        ("p.json", "[" * 100_000, "nested more than 100"),
        ("p.toml", '\na = "C:\\Users"', "p.toml:2: .*single quotes"),
        ("p.toml", "a = " + "[" * 5000, "nested more than 100"),
        ("p.toml", "a." * 5000 + "a = 1", "nested more than 100"),
        ("p.ini", "", "p.ini is not a data file"),
    ],
    ids=lambda value: value[:16],
)
def test_errors_name_the_file_and_line(name, text, message):
    with pytest.raises(PromptwireError) as raised:
        read_data(name, text)
    assert re.search(message, str(raised.value))


TEXT = st.text(st.characters(codec="utf-8"), max_size=8)
VALUES = st.recursive(
    TEXT | st.integers(-999, 999) | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)


@given(st.lists(VALUES, max_size=3))
def test_what_other_writers_write_is_read_back(value):
    assert read_data("p.json", "// forces the lenient parser\n" + json.dumps(value, indent=1)).value == value
    assert read_data("p.yaml", yaml.safe_dump(value)).value == value
