import os
import stat

import pytest

from promptwire.model.errors import PromptwireError
from promptwire.model.passage import Piece
from promptwire.model.receipt import Checkpoint, Receipt
from promptwire.model.request import Exchange
from promptwire.sources.disk import find_setting
from promptwire.store.location import store_folder
from promptwire.store.store import Store
from tests.support.recording import chat, post, record, recorder, response, said, system, user


def test_bodies_come_back_byte_for_byte(project):
    odd = [b'{ "messages" : [{"role":"user","content":"\\ud800 \xc3\xa9"}]}\r\n', b"\xff\xfe not json", b""]
    sent = [Exchange(1.0, "POST", "host", "/v1/chat/completions", {}, body, 200, "text/plain", b"\0") for body in odd]
    records = record(project, *sent)
    with Store.open(project.store) as store:
        assert [store.exchange(each.id) for each in records] == sent


def test_interleaved_conversations_each_cost_only_what_is_new(project):
    prompts = [system(os.urandom(20_000).hex()) for _ in range(3)]
    histories = [[prompt] for prompt in prompts]
    sent = []
    for turn in range(20):
        for number, history in enumerate(histories):
            history.append(user(f"question {turn} of {number}"))
            sent.append(chat(*history))
            history.append(said(f"answer {turn}"))
    record(project, *sent)
    assert (project.store / "store.sqlite3").stat().st_size < 150_000 < sum(len(each.body) for each in sent) / 15


def test_listing_pages_searches_and_follows(project):
    questions = ["How deep is it?", "ΠΟΣΟ βαθιά;", "100% sure_of it", "how far is it?"]
    record(project, *(chat(user(question), time=float(at)) for at, question in enumerate(questions)))
    with Store.open(project.store) as store:

        def ids(*limit, **filters):
            return [each.id for each in store.page(*limit, **filters)]

        assert (ids(2), ids(2, before=3), ids(after=3), ids(since=2)) == ([4, 3], [2, 1], [4], [4, 3])
        assert (ids(search="HOW it"), ids(search="ποσο"), ids(search="%"), ids(search="'")) == ([4, 1], [2], [3], [])


def test_a_missing_store_reads_as_empty_and_is_not_made(project):
    with Store.open(project.store) as store:
        assert store.records() == []
        with pytest.raises(PromptwireError, match="no requests are recorded"):
            store.record()
    assert not project.store.exists()


@pytest.mark.skipif(os.name == "nt", reason="modes are POSIX")
def test_the_store_is_private(project):
    with Store.open(project.store, create=True) as store:
        recorder(project, store).add(chat(user("hello")))
        modes = {stat.S_IMODE(path.stat().st_mode) for path in project.store.iterdir()}
    assert (modes, stat.S_IMODE(project.store.stat().st_mode)) == ({0o600}, 0o700)


def test_each_project_has_a_store_outside_itself(project):
    del project.env["PROMPTWIRE_STORE"]
    project.write(".git/HEAD", "")
    inner, other = project.write("docs/x", "").parent, project.write("~/other/project/x", "").parent
    top, below, apart = (
        store_folder(find_setting(str(cwd), project.env), project.env) for cwd in (project.root, inner, other)
    )
    assert top == below != apart
    assert top.startswith(str(project.home)) and not top.startswith(str(project.root))


def test_a_fingerprint_is_stored_once(project):
    with Store.open(project.store, create=True) as store:
        first, second = (recorder(project, store, imported=True) for _ in range(2))
        added = [first.add(chat(user("hi")), "a"), second.add(chat(user("hi")), "a"), first.add(chat(user("hi")), "b")]
    assert added == [1, None, 2]


def test_history_that_the_server_holds_is_rebuilt(project):
    turns = response("one", "resp_1", "ONE"), response("two", "resp_2", "TWO", "resp_1")
    third = response("three", "resp_3", "THREE", "resp_2", instructions="Be kind.")
    records = record(project, *turns) + record(project, third, response("lost", "resp_9", "", "resp_8"))
    assert [each.conversation for each in records] == ["c1", "c1", "c1", "c4"]
    for opened_first in (3, 2):
        with Store.open(project.store) as store:
            store.request(opened_first)
            whole = store.request(3)
            assert [block.text for block in whole.blocks] == ["Be kind.", "one", "ONE", "two", "TWO", "three"]
            assert not whole.gaps
            assert "resp_8" in store.request(4).gaps[0]


def test_a_request_gets_the_receipt_made_before_it(project):
    def receipt(text, owner, time):
        return Receipt(text, (Piece(0, len(text), "/p/system.md", 1),), owner=owner, time=time)

    with Store.open(project.store, create=True) as store:
        run = recorder(project, store)
        run.add_notes([receipt("Be brief.", "ada", 1), receipt("Other.", "ada", 1.5), receipt("Be brief.", "bo", 3)])
        run.add_notes([Checkpoint("spec", "Be brief.", time=1)])
        for time in (2.0, 4.0):
            run.add(chat(system("Today is Monday. Be brief."), user("hi"), time=time))
        assert [[each.owner for each in store.receipts(at)] for at in (1, 2)] == [["ada"], ["bo", "ada"]]
        assert [each.name for each in store.checkpoints()] == ["spec"]


def test_values_that_sqlite_cannot_hold_do_not_lose_the_request(project):
    reply = {"choices": [{"message": said("ok")}], "usage": {"prompt_tokens": 10**30}}
    body = {"model": "m\ud800", "user": "\udfff", "messages": [user("half \ud83d a pair")]}
    (stored,) = record(project, post("/v1/chat/completions", body, reply))
    assert stored.question == "half ? a pair"
