"""A store of each released version must open whole.

To add this version's: python -m tests.store.test_released VERSION
"""

import shutil
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from promptwire.model.files import File
from promptwire.model.passage import Piece
from promptwire.model.receipt import Checkpoint, Cut, Receipt
from promptwire.model.workspace import Setting
from promptwire.record.recorder import Recorder
from promptwire.sources.disk import Disk
from promptwire.store.store import Store
from tests.support.recording import chat, record, response, said, system, user

FIXTURES = Path(__file__).parent / "fixtures"
PROMPT = "/boat/prompt.md"
RULE = "Give every depth in metres below the keel."
OPENING = system(RULE), user("How deep is it?")
SENT = [
    chat(*OPENING, tools=["sounder"], reply="Four metres.", time=10.0, headers={"user-agent": "boat"}),
    chat(*OPENING, said("Four metres."), user("Thanks."), tools=["sounder"], time=20.0, failure="it was reset"),
    response("one", "resp_1", "ONE", time=30.0),
    response("two", "resp_2", "TWO", "resp_1", time=40.0),
]
RECEIPT = Receipt(RULE, (Piece(0, len(RULE), PROMPT, 1),), (Cut("starved", "A fact.", "No room."),), "ada", time=5.0)
CHECKPOINT = Checkpoint("spec", RULE, time=4.0)


class Boat(Disk):
    """A project that is on no machine."""

    def __init__(self, text):
        super().__init__(environment={})
        self.setting = Setting("/boat", "/boat", False, "/crew", "linux")
        self.files[PROMPT], self.listings["/boat"] = File(PROMPT, text.encode(), 1.0), ([PROMPT], [])


def make(folder):
    with Store.open(folder, create=True) as store:
        for text, numbers in ((RULE, (0, 1)), (f"# Rules\n{RULE}", (2, 3))):
            run = Recorder(store, imported=True, workspace=lambda text=text: Boat(text))
            run.add_notes([RECEIPT, CHECKPOINT])
            for number in numbers:
                run.add(SENT[number], f"line {number}")


def test_this_version_has_a_fixture():
    assert (FIXTURES / version("promptwire") / "store.sqlite3").exists()


@pytest.mark.parametrize("released", sorted(FIXTURES.iterdir()), ids=lambda folder: folder.name)
def test_a_released_store_opens_whole_and_takes_more(project, released):
    shutil.copytree(released, project.store)
    with Store.open(project.store) as store:
        records = store.records()
        assert [(each.id, each.conversation) for each in records] == [(1, "c1"), (2, "c1"), (3, "c3"), (4, "c3")]
        assert [store.exchange(each.id) for each in records] == SENT
        assert [block.text for block in store.request(4).blocks] == ["Be brief.", "one", "ONE", "two"]
        assert [store.snapshot(each.snapshot).file(PROMPT).text for each in records[1:3]] == [RULE, f"# Rules\n{RULE}"]
        assert (store.receipts(1), store.checkpoints()) == ([RECEIPT], [CHECKPOINT])
        assert Recorder(store, str(project.root), project.env).add(SENT[0], "line 0") is None
    assert project.ask("why", RULE, "--request", "1")["source"] == {"path": PROMPT, "line": 1}
    (resumed,) = record(project, chat(*OPENING, said("Four metres."), user("Thanks."), said("Aye."), user("Bye.")))
    assert (resumed.id, resumed.conversation) == (5, "c1")


if __name__ == "__main__":
    make(FIXTURES / sys.argv[1])
