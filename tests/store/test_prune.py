import os
import time

from promptwire.model.receipt import Receipt
from promptwire.store.prune import prune
from promptwire.store.store import Store
from tests.support.recording import chat, everything_stored, record, recorder, response, said, system, user

DAY = 86_400


def aged_conversation(turns):
    """One turn a day, ending half a day ago."""
    history = [system("You keep the log of a boat.")]
    for turn in range(turns):
        history = [history[0], *history[1:][-2:], user(os.urandom(4_000).hex())]
        yield chat(*history, time=time.time() - (turns - turn - 0.5) * DAY)
        history.append(said(f"answer {turn}"))


def size(project):
    return sum(path.stat().st_size for path in project.store.iterdir())


def test_by_age_what_remains_opens_and_the_space_is_returned(project):
    sent = list(aged_conversation(40))
    record(project, *sent)
    before = size(project)
    planned = project.ask("prune", "--older-than", "5d", "--dry-run")
    assert (planned["removed"], size(project), len(project.ask("log")["requests"])) == (35, before, 40)
    done = project.ask("prune", "--older-than", "5d")
    assert (done["removed"], done["kept"], done["bytes_after"]) == (35, 5, size(project))
    assert size(project) < before / 3
    with Store.open(project.store) as store:
        assert [store.exchange(each.id) for each in store.records()] == sent[35:]


def test_by_size_takes_little_more_than_it_must(project):
    record(project, *aged_conversation(60))
    project.ask("prune", "--max-size", "150KB")
    assert 125_000 < size(project) <= 150_000
    assert project.ask("log")["requests"][-1]["id"] == 60


def test_ids_are_never_reused(project):
    record(project, *aged_conversation(3))
    project.ask("prune", "--older-than", "1h")
    assert record(project, chat(user("hi")))[0].id == 4
    assert "request 2 was pruned" in project.promptwire("show", "2").stderr


def test_files_and_receipts_go_with_the_last_request_that_needs_them(project):
    project.write("kept.md", "A line that never changes.")
    project.write("SOUL.md", "The boat is Marigold.")
    project.track()
    with Store.open(project.store, create=True) as store:
        run = recorder(project, store)
        run.add_notes([Receipt("An old prompt.", (), time=1), Receipt("A prompt rendered once.", (), time=2)])
        run.add(chat(system("An old prompt."), user("old"), time=3.0))
        for name in ("Kestrel", "Osprey"):
            project.write("SOUL.md", f"The boat is {name}.")
            run.add(chat(system("A prompt rendered once."), user(name)))
    project.ask("prune", "--older-than", "1d")
    left = everything_stored(project)
    assert b"Marigold" not in left and b"An old prompt" not in left
    with Store.open(project.store) as store:
        texts = [sorted(file.text for file in store.snapshot(each.snapshot).files.values()) for each in store.records()]
        assert texts == [["A line that never changes.", f"The boat is {name}."] for name in ("Kestrel", "Osprey")]
        assert [receipt.text for receipt in store.receipts(2)] == ["A prompt rendered once."]


def test_history_that_the_server_holds_stays_while_it_is_continued(project):
    old = [response("one", "resp_1", "ONE", time=1.0), response("two", "resp_2", "TWO", "resp_1", time=2.0)]
    record(project, *old, response("apart", "resp_3", "APART", time=3.0), response("now", "resp_4", "NOW", "resp_2"))
    done = project.ask("prune", "--older-than", "1d")
    assert (done["removed"], done["continued"], project.ask("show", "4")["gaps"]) == (1, 2, [])


def test_a_run_goes_on_after_all_it_recorded_is_pruned(project):
    path = project.write("SOUL.md", "The boat is Kestrel.")
    first, second = aged_conversation(2)
    with Store.open(project.store, create=True) as store, Store.open(project.store) as other:
        run = recorder(project, store)
        run.add(first)
        assert prune(other, before=time.time()).removed == 1
        latest = other.record(run.add(second))
        assert other.exchange(latest.id) == second
        assert other.snapshot(latest.snapshot).file(str(path)).text == "The boat is Kestrel."


def test_a_size_is_reached_though_a_run_left_only_notes(project):
    with Store.open(project.store, create=True) as store:
        recorder(project, store).add_notes([Receipt(os.urandom(100_000).hex(), (), time=1)])
    assert project.ask("prune", "--max-size", "50KB")["bytes_after"] <= 50_000


def test_an_age_that_could_be_months_deletes_nothing(project):
    record(project, *aged_conversation(3))
    assert "minutes or months" in project.promptwire("prune", "--older-than", "6m").stderr
    assert project.ask("prune", "--older-than", "6min")["removed"] == 3
