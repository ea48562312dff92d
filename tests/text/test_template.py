import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptwire.model.passage import Place
from promptwire.text.code_samples import code_samples
from promptwire.text.template import Template, UndefinedName, Value, placeholders


def render(text, **values):
    return Template(text, "a.md").render(lambda mark: values.get(mark.name), values)


@pytest.mark.parametrize(
    "text",
    [
        "run: ${{ github.ref }}",
        "Use `localization/{{locale}}` and ``a ` {{ b }}``.",
        "A span that `wraps\n{{ over }}` a line.",
        "```js\nurl: '{{host}}/{{owner}}'\n```\n",
        "1. Step\n   ~~~\n   {{ x }}\n   ~~~\n",
        "> ```\n> {{ x }}\n> ```\n",
        "````\n```\n{{ x }}\n```\n{{ y }}\n````\n",
        "```\r\n{{ never.closed }}\r\n",
        "For example:\n\n    {{ indented }}\n    {{ again }}\n",
        "<code>{{ x }}</code>\n<pre>\n\n{{ y }}\n</pre>\n",
        "attrs={{ id: name }} {{language code}} {{.Name}} {{{ raw }}} {{ a | upper }} {{}} {{#each}}",
        "`\\{{ escaped }}`",
    ],
)
def test_code_and_other_template_languages_pass_unchanged(text):
    assert render(text).text == text


@pytest.mark.parametrize(
    "text",
    [
        "```\ncode\n```\n{{ nmae }}",
        "One ` tick.\n\n{{ nmae }} and ` another.",
        "- item\n\n    {{ nmae }} continues the item",
        "<rules>\n\n    {{ nmae }}\n</rules>",
        "```inline``` {{ nmae }}",
        "\\` {{ nmae }} `",
    ],
)
def test_an_undefined_name_in_prose_is_an_error(text):
    with pytest.raises(UndefinedName, match="did you mean 'name'") as caught:
        render(text, name="x")
    assert caught.value.place == Place("a.md", text.count("\n", 0, text.index("{{")) + 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`{{a}}` and\n```\n{{ a }} {{ b }}\n```", "`A` and\n```\nA {{ b }}\n```"),
        ("\\{{ a }} \\{{ b }} `\\{{ a }}`", "{{ a }} {{ b }} `{{ a }}`"),
        ("C:\\\\{{ a }}", "C:\\\\A"),
        ('{"n":{{a}}}', '{"n":A}'),
        ("{{ 船名 }}", "{{ a }}"),
    ],
)
def test_filling_and_escapes(text, expected):
    assert render(text, a="A", 船名="{{ a }}").text == expected


def test_a_value_is_traced_to_its_own_line_and_moves_no_other():
    passage = Template("one {{ a }} two\nthree", "a.md", 10).render(lambda mark: Value("x\ny", "p.yaml", 4))
    places = [passage.place(passage.text.index(word)) for word in ("one", "y", "two", "three")]
    assert places == [Place("a.md", 10), Place("p.yaml", 4), Place("a.md", 10), Place("a.md", 11)]


SHARDS = ["{{", "}}", "{", "$", "\\", "`", "```", "~~~", "\n", "\r\n", " ", "    ", "- ", "> ", "a", "b.c", "é"]
SHARDS += ["{{a}}", "{{ b.c }}", "<code>", "</code>", "<pre>", "</pre>", "---\n", "#", "|"]
texts = st.lists(st.sampled_from(SHARDS), max_size=40).map("".join)


@given(texts)
def test_any_text_renders_to_pieces_that_tile_it_and_keep_their_lines(text):
    passage = Template(text, "a.md").render(lambda mark: "v\nw" if mark.name == "a" else None, strict=False)
    assert "".join(passage.text[piece.start : piece.end] for piece in passage.pieces) == passage.text
    lines = text.replace("\\", "").split("\n")
    for piece in passage.pieces:
        if not piece.value:
            for step, part in enumerate(passage.text[piece.start : piece.end].replace("\\", "").split("\n")):
                assert part in lines[piece.line - 1 + step]
    assert all(hole.name in passage.text[hole.start : hole.end] for hole in passage.holes)


@given(texts)
def test_code_samples_are_in_order_and_escaping_each_placeholder_gives_the_text_back(text):
    edges = [edge for sample in code_samples(text) for edge in sample]
    assert edges == sorted(edges)
    if "\\" not in text:
        escaped = text
        for mark in reversed(placeholders(text)):
            escaped = escaped[: mark.start] + "\\" + escaped[mark.start :]
        assert Template(escaped).render(lambda mark: "filled").text == text
