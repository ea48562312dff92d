from datetime import UTC, date, datetime

import pytest

import promptwire as pw
from promptwire.text import tokens


def pinned_facts(size):
    whole, rest = divmod(size, 200)
    return [pw.Fact(f"pinned {n:03} ".ljust(chars, "x"), True) for n, chars in enumerate([200] * whole + [rest])]


@pytest.mark.parametrize(("owner", "size"), [("ada", 13_172), ("bo", 15_040), ("cy", 17_960), ("di", 20_817)])
def test_everyone_gets_fresh_facts_whatever_is_pinned(owner, size):
    pinned = pinned_facts(size)
    assert sum(len(fact.text) for fact in pinned) == size
    fresh = [pw.Fact(f"fresh {number:03} ".ljust(100, "y"), at=number) for number in range(60)]
    with pytest.warns(pw.LossWarning, match=f"the memory of {owner}") as caught:
        turn = pw.Prompt(pw.memory(pinned + fresh, max_chars=14_000, owner=owner)).render()
    assert 13_800 < len(turn.system) <= 14_000
    assert all(fact.text in turn.system for fact in fresh[-33:])
    left_out = {fact.text for fact in pinned + fresh if fact.text not in turn.system}
    assert {cut.text for cut in turn.receipt.losses} == left_out
    assert {(cut.cause, cut.owner) for cut in turn.receipt.losses} == {("starved", owner)}
    assert caught[0].message.losses == turn.receipt.losses


def kept(facts, **options):
    with pytest.warns(pw.LossWarning):
        return [line[2:] for line in str(pw.Prompt(pw.memory(facts, **options))).splitlines()]


def test_the_share_that_fresh_facts_do_not_need_goes_to_pinned_ones():
    facts = [pw.Fact(f"pin{number:02}", True) for number in range(20)] + ["fresh"]
    assert len(kept(facts, max_chars=79, fresh_share=0.5)) == 10


def test_newest_is_by_time_in_any_form_and_else_by_position():
    facts = [
        pw.Fact("d", at=datetime(2026, 4, 1, tzinfo=UTC)),
        pw.Fact("e"),
        pw.Fact("a", at=0),
        pw.Fact("c", at="2026-03-01T10:00:00Z"),
        pw.Fact("b", at=date(2026, 2, 1)),
    ]
    assert kept(facts, max_chars=15) == ["b", "c", "d", "e"]


def test_an_old_fact_does_not_slip_past_a_newer_one():
    assert kept(["old", "the newer one", "the newest one"], max_chars=25) == ["the newest one"]


def test_a_fact_that_could_never_fit_does_not_block_the_rest():
    assert kept(["old", "x" * 100], max_chars=25) == ["old"]


def test_the_newest_fact_gets_in_though_it_is_larger_than_the_share():
    assert "y" * 40 in kept([*(pw.Fact("pin", True) for _ in range(50)), "y" * 40], max_chars=100)


def test_a_budget_in_tokens_counts_the_heading():
    facts = [f"نکتهٔ {number} about tea." for number in range(100)]
    with pytest.warns(pw.LossWarning, match="120 tokens"):
        system = str(pw.Prompt(pw.memory(facts, max_tokens=120, heading="What you know:")))
    assert system.startswith("What you know:\n- ")
    assert 105 < tokens.count(system) <= 120


def test_memory_that_just_fits_is_quiet(recwarn):
    turn = pw.Prompt(pw.memory(["ab", pw.Fact("cd", True)], max_chars=9, strict=True)).render()
    assert (turn.system, turn.receipt.losses, len(recwarn)) == ("- cd\n- ab", (), 0)


def test_strict_memory_raises():
    with pytest.raises(pw.LossError, match="the memory of ada") as caught:
        pw.Prompt(pw.memory(["old", "new"], max_chars=6, owner="ada", strict=True)).render()
    assert [cut.text for cut in caught.value.losses] == ["old"]


@pytest.mark.parametrize(
    ("facts", "options", "message"),
    [
        ("a fact", {}, "a list of facts"),
        ({"allergy": "latex"}, {}, "a list of facts"),
        ([{"text": "a"}], {}, "is not a fact"),
        ([pw.Fact("a", at="last week")], {}, "ISO 8601"),
        ([], {"max_chars": 1, "max_tokens": 1}, "keep one"),
        ([], {"max_chars": -1}, "whole number"),
        ([], {"fresh_share": 25}, "from 0 to 1"),
    ],
)
def test_bad_memory_is_explained(facts, options, message):
    with pytest.raises(pw.PromptwireError, match=message):
        pw.memory(facts, **options)


def test_an_oversized_newest_fact_does_not_cost_the_others_their_share():
    facts = [*(pw.Fact("P" * 7, pinned=True) for _ in range(20)), pw.Fact("M" * 35), pw.Fact("H" * 200)]
    with pytest.warns(pw.LossWarning):
        assert "M" * 35 in str(pw.Prompt(pw.memory(facts, max_chars=100)))


def test_a_memory_with_a_budget_is_no_tail_rule():
    with pytest.raises(pw.PromptwireError, match="cannot have a budget"):
        pw.tail(pw.memory(["Never guess."], max_chars=5))
