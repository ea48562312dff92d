"""What holds after any sequence of calls."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import promptwire as pw
from promptwire.text import tokens

pytestmark = pytest.mark.filterwarnings("ignore::promptwire.PromptWarning")

prose = st.lists(st.sampled_from(["word", "7.", " ", "\n", "\n\n", "é", "水。", "!", "{{ v }}", "`"]), max_size=12).map(
    "".join
)
facts = st.lists(st.builds(pw.Fact, prose, st.booleans(), st.none() | st.integers(0, 5)), max_size=12)
caps = st.integers(0, 80)
ingredients = st.one_of(
    st.tuples(st.sampled_from(["text", "tail", "file", "nested"]), prose),
    st.tuples(st.just("memory"), facts, caps),
    st.tuples(st.just("files"), st.lists(prose, max_size=3), caps, caps),
)
calls = st.lists(
    st.tuples(st.sampled_from(["append", "mode", "replace", "wrap"]), st.lists(ingredients, max_size=3)), max_size=6
)
history = st.lists(
    st.fixed_dictionaries({"role": st.sampled_from(["system", "developer", "user"]), "content": prose}), max_size=4
)


def build(project, ingredient, rules, number):
    kind, content, *limits = ingredient
    if kind in ("tail", "nested"):
        rules.append(f"Rule {len(rules)}: {content}")
        return pw.tail(rules[-1]) if kind == "tail" else pw.Prompt(pw.tail(rules[-1]), content)
    if kind == "file":
        return pw.file(project.write(f"{number}.md", content))
    if kind == "files":
        paths = [project.write(f"{number}-{index}.md", text) for index, text in enumerate(content)]
        return pw.files(*paths, max_chars_each=limits[0], max_chars=limits[1])
    return pw.memory(content, max_chars=limits[0]) if kind == "memory" else content


@given(calls, prose, st.none() | prose, history)
def test_the_tail_is_last_and_the_spans_rebuild_the_text(project, calls, value, once, history):
    prompt, rules = pw.Prompt(pw.tail("First rule."), values={"v": value}), ["First rule."]
    for step, (method, items) in enumerate(calls):
        layers = [build(project, item, rules, f"{step}-{index}") for index, item in enumerate(items)]
        prompt = (
            pw.Prompt(prompt, *layers)
            if method == "wrap"
            else getattr(prompt, method)(*layers or [None] * (method == "mode"))
        )
        turn = prompt.render(once=once)

        assert turn.system.endswith("\n\n".join(rule.replace("{{ v }}", value) for rule in rules))
        assert [m["content"] for m in turn.messages(history) if m["role"] != "user"] == [turn.system]
        for text, spans in ((turn.system, turn.receipt.spans), (turn.once, turn.receipt.once_spans)):
            assert "".join(span.text for span in spans) == text
            assert all(span.text == text[span.start : span.end] != "" and span.path and span.line for span in spans)
        for span in turn.receipt.spans:
            if span.layer == "file" and not span.value:
                with open(span.path, encoding="utf-8") as stream:
                    assert span.text.split("\n")[0] in stream.read().split("\n")[span.line - 1]


@given(facts, caps, st.floats(0, 1), st.sampled_from(["max_chars", "max_tokens"]), st.sampled_from(["", "Known:"]))
def test_memory_keeps_its_budget_and_accounts_for_every_fact(facts, limit, share, unit, heading):
    facts = [pw.Fact(f"<{index}>{fact.text}</{index}>", fact.pinned, fact.at) for index, fact in enumerate(facts)]
    turn = pw.Prompt(pw.memory(facts, fresh_share=share, heading=heading, **{unit: limit})).render()
    assert (len if unit == "max_chars" else tokens.count)(turn.system) <= limit
    cut = [loss.text for loss in turn.receipt.losses]
    for index, fact in enumerate(facts):
        assert (fact.text in turn.system) == (f"<{index}>" in turn.system) == (fact.text not in cut)


@given(st.lists(st.integers(1, 300), max_size=30), st.integers(40, 400), st.floats(0, 1))
def test_fresh_facts_get_their_share(pinned_sizes, limit, share):
    facts = [*(pw.Fact("p" * size, pinned=True) for size in pinned_sizes), *["fresh"] * 60]
    system = str(pw.Prompt(pw.memory(facts, max_chars=limit, fresh_share=share)))
    assert system.count("fresh") >= int(limit * share) // len("- fresh\n")


@given(st.lists(prose, max_size=4), caps, caps, st.sampled_from(["chars", "tokens"]))
def test_standing_files_keep_their_caps_and_lose_nothing_silently(project, texts, each, total, unit):
    paths = [str(project.write(f"{index}.md", text)) for index, text in enumerate(texts)]
    layer = pw.files(*paths, syntax="literal", **{f"max_{unit}_each": each, f"max_{unit}": total})
    turn = pw.Prompt(layer).render()
    size = len if unit == "chars" else tokens.count
    assert size(turn.system) <= total
    for path, text in zip(paths, texts, strict=True):
        sent = "".join(span.text for span in turn.receipt.spans if span.path == path)
        cut = "".join(loss.text for loss in reversed(turn.receipt.losses) if loss.path == path)
        assert size(sent) <= each
        assert "".join((sent + cut).split()) == "".join(text.split())
