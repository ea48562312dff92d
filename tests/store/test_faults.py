import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from promptwire.model.errors import PromptwireError
from promptwire.store import database
from promptwire.store.chains import CHAIN_LENGTH
from promptwire.store.store import DamagedRecord, Store
from tests.support.recording import chat, record, recorder, said, system, user

WRITER = """
import sys
from promptwire.record.recorder import Recorder
from promptwire.store.store import Store
from tests.support.recording import chat, said, user

folder, cwd, name, turns = sys.argv[1:]
run, history = Recorder(Store.open(folder, create=True), cwd, {"HOME": cwd}), []
for turn in range(int(turns)):
    history.append(user(f"{name} {turn}"))
    print(run.add(chat(*history)), flush=True)
    history.append(said(f"answer to {name}"))
"""


def start_writer(project, name, turns):
    command = [sys.executable, "-c", WRITER, str(project.store), str(project.root), name, str(turns)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[2])


def conversation(turns):
    history = [system("You keep the log of a boat.")]
    for turn in range(turns):
        history.append(user(f"question {turn}"))
        yield chat(*history)
        history.append(said(f"answer {turn}"))


def change(project, *statements):
    with closing(sqlite3.connect(project.store / "store.sqlite3")) as connection, connection:
        for statement in statements:
            connection.execute(statement)


def test_eight_writers_share_a_new_store(project):
    writers = [start_writer(project, f"writer{number}", 25) for number in range(8)]
    given = [[int(line) for line in writer.communicate()[0].split()] for writer in writers]
    assert sorted(request_id for ids in given for request_id in ids) == list(range(1, 201))
    with Store.open(project.store) as store:
        for number, ids in enumerate(given):
            assert [store.request(at).blocks[-1].text for at in ids] == [f"writer{number} {turn}" for turn in range(25)]
            assert len({store.record(at).conversation for at in ids}) == 1


def test_a_killed_writer_loses_only_what_it_had_not_stored(project):
    chance, stored = random.Random(0), {}
    for attempt in range(5):
        with start_writer(project, f"writer{attempt}", 10_000) as writer:
            for turn in range(chance.randrange(1, 40)):
                stored[int(writer.stdout.readline())] = f"writer{attempt} {turn}"
            writer.kill()
    with Store.open(project.store) as store:
        last = {each.id: store.request(each.id).blocks[-1].text for each in store.records()}
        assert stored.items() <= last.items()
        assert store.database.value("PRAGMA integrity_check") == "ok"


@pytest.mark.parametrize("damage", ["exchange = substr(exchange, 1, 30) || 'x' || substr(exchange, 32)", "base = id"])
def test_a_damaged_record_costs_no_more_than_its_chain(project, damage):
    record(project, *conversation(CHAIN_LENGTH + 6))
    change(project, f"UPDATE bodies SET {damage} WHERE id = 3")
    lost = []
    with Store.open(project.store) as store:
        for each in store.records():
            try:
                assert store.request(each.id).blocks[-1].text == f"question {each.id - 1}"
            except DamagedRecord:
                lost.append(each.id)
    assert lost == list(range(3, CHAIN_LENGTH + 1))
    assert "request 3 is damaged" in project.promptwire("show", "3").stderr


def test_recording_goes_on_after_a_damaged_record(project):
    *earlier, last = conversation(3)
    record(project, *earlier)
    change(project, "UPDATE bodies SET exchange = x'00' WHERE id = 2")
    record(project, last)
    assert project.promptwire("show", "3", "--raw").stdout == last.body.decode()


def test_a_damaged_copy_of_a_file_costs_that_file_alone(project):
    paths = [str(project.write(name, f"The text of {name}.")) for name in ("a.md", "b.md")]
    project.track()
    (stored,) = record(project, chat(user("hi")))
    change(project, "UPDATE files SET data = x'00' WHERE id = 1")
    with Store.open(project.store) as store:
        problems = sorted(store.snapshot(stored.snapshot).file(path).problem for path in paths)
    assert problems == ["", "its copy in the store is damaged"]


def test_a_newer_store_is_refused_untouched(project):
    record(project, chat(user("hi")))
    with closing(sqlite3.connect(project.store / "store.sqlite3", isolation_level=None)) as newer:
        newer.execute("INSERT INTO migrations VALUES ('from-the-future')")
        # As a killed process leaves it: the change is still in the log.
        killed = shutil.copytree(
            project.store, project.store.with_name("killed"), ignore=shutil.ignore_patterns("*-shm")
        )
    for folder in (project.store, killed):
        before = {path.name: path.read_bytes() for path in folder.iterdir()}
        with pytest.raises(PromptwireError, match="newer promptwire"):
            Store.open(folder, create=True)
        assert {path.name: path.read_bytes() for path in folder.iterdir() if "-shm" not in path.name} == before


def test_a_file_that_is_no_store_is_named_and_kept(project):
    project.store.mkdir()
    (path := project.store / "store.sqlite3").write_bytes(b"not a database" * 100)
    done = project.promptwire("log")
    assert (done.returncode, f"{path} is damaged" in done.stderr) == (2, True)
    assert path.read_bytes() == b"not a database" * 100


def test_a_locked_store_says_so_and_recording_resumes(project, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.05)
    first, second = conversation(2)
    with Store.open(project.store, create=True) as store, Store.open(project.store) as other:
        run = recorder(project, store)
        run.add(first)
        with other.database.writing(), pytest.raises(PromptwireError, match="locked by another program"):
            run.add(second)
        assert store.record(run.add(second)).conversation == "c1"


def test_a_full_disk_says_so_and_leaves_nothing_half_written(project):
    large = chat(user(os.urandom(50_000).hex()))
    with Store.open(project.store, create=True) as store:
        run = recorder(project, store)
        run.add(chat(user("hi")))
        store.database.rows("PRAGMA max_page_count = 1")
        with pytest.raises(PromptwireError, match="full disk"):
            run.add(large)
        assert store.count() == 1
        record(project, chat(user("from another run")))
        assert store.request(2).blocks[0].text == "from another run"
        store.database.rows("PRAGMA max_page_count = 100000")
        assert store.exchange(run.add(large)) == large


def test_a_store_that_cannot_be_written_still_opens(project, monkeypatch):
    record(project, chat(user("hi")))
    monkeypatch.setattr(os, "access", lambda *_: False)  # modes do not bind root
    with Store.open(project.store, create=True) as store:
        assert store.record().question == "hi"
        with pytest.raises(PromptwireError, match="cannot be written"):
            recorder(project, store)
