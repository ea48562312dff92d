import pytest

from promptwire.reports.cost.edit import days_to_repay
from promptwire.text import tokens
from tests.support import formats
from tests.support.billing import RULES, billed
from tests.support.recording import chat, record, said, system, user

PRICES = '[prices."test-model"]\ninput = 10\noutput = 40\ncache_read = 1\n'
SIZE = tokens.count(RULES)


def committed(project):
    project.call("sh", "-c", "git init -q && git add . && git commit -qm first", check=True)


def a_day(project, prompt=RULES):
    """24 requests, of which the first fills the cache."""
    project.write("promptwire.toml", PRICES)
    asked = chat(system(prompt), user("Depth?"))
    record(
        project, *(billed(asked, SIZE + 2, SIZE if hour else 0, time=hour * 3600) for hour in range(24)), imported=True
    )


def test_money_by_source_adds_up_to_the_bill(project):
    path = project.write("prompt.md", RULES)
    a_day(project)
    report = project.ask("cost")
    (source,) = report["sources"]
    assert (source["path"], source["tokens_per_request"], source["conditional_tokens"]) == (str(path), SIZE, 0)
    assert source["dollars_per_day"] == pytest.approx((SIZE * 10 + 23 * SIZE) / 1e6)
    assert report["dollars"] == pytest.approx((SIZE * 33 + 24 * 2 * 10 + 24 * 2 * 40) / 1e6)
    assert (report["days"], report["estimated"], report["notes"]) == (1, False, [])


def test_list_prices_count_cached_tokens_as_each_provider_does(project):
    record(project, billed(formats.exchange(*formats.anthropic(RULES, "Depth?")), 1600, 1000, 500), imported=True)
    assert project.ask("cost")["dollars"] == pytest.approx((100 * 3 + 1000 * 0.3 + 500 * 3.75 + 2 * 15) / 1e6)


def test_too_little_data_gives_no_figure(project):
    record(project, chat(system(RULES), user("Depth?")))
    report = project.ask("cost")
    assert (report["dollars"], report["dollars_per_day"], report["days"], report["estimated"]) == (
        None,
        None,
        None,
        True,
    )
    assert report["others"][0]["tokens_per_request"] == SIZE
    assert "$" not in (text := project.promptwire("cost").stdout)
    assert "One request gives no daily figure" in text


@pytest.mark.parametrize(("saved", "days"), [(1400, 0.75), (100, 10.5)])
def test_the_arithmetic_of_repaying(saved, days):
    assert round(days_to_repay(200_000, saved, 190.5), 2) == days
    assert days_to_repay(200_000, -saved, 190.5) is None


@pytest.mark.parametrize("recorded_with_the_edit", [False, True])
def test_an_edit_is_priced_against_traffic(project, recorded_with_the_edit):
    shorter = "".join(RULES.splitlines(True)[10:])
    project.write("prompt.md", RULES)
    committed(project)
    if recorded_with_the_edit:
        project.write("prompt.md", shorter)
    a_day(project, shorter if recorded_with_the_edit else RULES)
    project.write("prompt.md", shorter)
    report = project.ask("cost", "--edit")
    saved, sends = SIZE - tokens.count(shorter), 1 + 23 * 0.1
    assert report["saved_tokens_per_request"] == pytest.approx(saved, abs=1)
    assert report["full_price_sends_per_day"] == pytest.approx(sends, rel=0.01)
    assert (report["live_caches"], report["rewrite_tokens"]) == (1, pytest.approx(SIZE * 0.9, rel=0.01))
    assert report["days_to_repay"] == pytest.approx(SIZE * 0.9 / (saved * sends), rel=0.01 + recorded_with_the_edit / 8)
    assert "| `prompt.md` | -" in project.promptwire("cost", "--edit", "HEAD").stdout


def test_an_addition_never_repays_and_unsent_text_costs_nothing(project):
    project.write("prompt.md", RULES)
    project.write("notes.md", "These notes are never sent to the model.\n")
    committed(project)
    a_day(project)
    project.write("notes.md", RULES.upper())
    assert "held the changed part: `notes.md`" in project.promptwire("cost", "--edit").stdout
    project.write("prompt.md", RULES + "Address the user as Captain.\n")
    text = project.promptwire("cost", "--edit").stdout
    assert "**Adds** 6 tokens a request" in text
    assert "Never repays" in text


def test_an_edit_to_a_source_whose_deployed_copy_was_outdated(project):
    project.write(
        "promptwire.toml", '[[deploy]]\nsource = "prompt.md"\ntarget = "~/live/prompt.md"\nloads = "always"\n'
    )
    source = project.write("prompt.md", RULES + "Give depths in metres and speeds in knots.\n")
    project.write("~/live/prompt.md", RULES + "You assist the crew of the catamaran Marigold.\n")
    committed(project)
    record(project, chat(system(RULES + "You assist the crew of the catamaran Marigold."), user("Depth?")))
    project.write("prompt.md", source.read_text() + "Address the user as Captain.\n")
    assert project.ask("cost", "--edit")["files"] == [{"path": str(source), "tokens_per_request": 6, "requests": 1}]


def test_a_file_that_enters_with_a_mode_is_conditional(project):
    noisy = "The line is noisy, so spell out every name."
    project.write("prompt.md", RULES)
    project.write("noisy.md", noisy)
    later = chat(system(RULES + noisy), user("Depth?"), said("Deep."), user("Pardon?"))
    record(project, chat(system(RULES), user("Depth?"), reply="Deep."), later)
    prompt, mode = project.ask("cost")["sources"]
    assert (prompt["conditional_tokens"], mode["always_on_tokens"]) == (0, 0)
    assert mode["conditional_tokens"] > 0


def test_text_sent_only_to_a_model_with_no_price_is_not_free(project):
    project.write("promptwire.toml", PRICES)
    project.write("prompt.md", RULES)
    record(project, chat(user("Depth?")), chat(system(RULES), user("Tide?"), body={"model": "unheard-of"}))
    report = project.ask("cost")
    assert report["dollars"] > 0
    assert report["sources"][0]["dollars_per_request"] is None


@pytest.mark.parametrize(
    ("edited", "growth"),
    [
        (RULES + "Address the user as Captain.\n", 6),
        (RULES.replace("Rule 7 of the boat is to keep", "Keep"), -8),
        (None, -SIZE),
    ],
    ids=["added", "reworded", "deleted"],
)
def test_an_edit_made_before_the_import_is_priced(project, edited, growth):
    path = project.write("prompt.md", RULES)
    committed(project)
    project.write("prompt.md", edited) if edited else path.unlink()
    a_day(project)
    assert project.ask("cost", "--edit")["saved_tokens_per_request"] == pytest.approx(-growth, abs=1)


def test_renaming_a_file_saves_nothing(project):
    path = project.write("prompt.md", RULES)
    committed(project)
    record(project, chat(system(RULES), user("Depth?")))
    path.rename(path.with_name("system.md"))
    assert project.ask("cost", "--edit")["files"] == []
