import codecs
import os
import time

import pytest

from promptwire.record.snapshots import watcher as snapshots
from promptwire.store.store import Store
from tests.support.asking import ask, place
from tests.support.recording import chat, everything_stored, record, recorder, system, user

HERMES = system("You are Hermes Agent.\nConversation started: Monday")


@pytest.fixture
def store(project):
    with Store.open(project.store, create=True) as opened:
        yield opened


def take(store, run, *messages, **fields):
    return store.snapshot(store.record(run.add(chat(*messages, user("hi"), **fields))).snapshot)


def texts(snapshot):
    return {os.path.basename(path): file.text for path, file in snapshot.files.items()}


def test_each_request_sees_the_files_as_they_were(project, store):
    project.write("SOUL.md", "")
    project.track()
    run = recorder(project, store)
    for number in range(30):  # faster than the file clock ticks, and all of one size
        project.write("SOUL.md", f"version {number:02}")
        assert texts(take(store, run)) == {"SOUL.md": f"version {number:02}"}
    assert texts(store.snapshot(store.record(1).snapshot)) == {"SOUL.md": "version 00"}


def test_files_that_come_and_go_are_noticed_long_after(project, store):
    old = project.write("old.md", "old")
    time.sleep(0.05)
    run = recorder(project, store)
    assert take(store, run) is take(store, run)
    old.unlink()
    project.write("skills/new/SKILL.md", "new")
    assert texts(take(store, run)) == {"SKILL.md": "new"}


def test_an_edit_made_during_the_reply_belongs_to_the_next_request(project, store):
    project.write("SOUL.md", "before")
    project.track()
    time.sleep(0.05)
    run = recorder(project, store)
    take(store, run)
    sent = time.time()
    time.sleep(0.05)
    project.write("SOUL.md", "after")
    assert [texts(take(store, run, time=sent)), texts(take(store, run))] == [
        {"SOUL.md": "before"},
        {"SOUL.md": "after"},
    ]


def test_an_earlier_edit_does_not_bring_a_late_one_with_it(project, store):
    project.write("early.md", "before")
    project.write("late.md", "before")
    project.track()
    time.sleep(0.05)
    run = recorder(project, store)
    take(store, run)
    project.write("early.md", "after")
    sent = time.time()
    time.sleep(0.05)
    project.write("late.md", "after")
    assert texts(take(store, run, time=sent)) == {"early.md": "after", "late.md": "before"}


def test_the_harness_s_files_and_variables_are_kept(project, store):
    project.env["HERMES_HOME"] = str(project.write("~/elsewhere/SOUL.md", "The boat is Kestrel.").parent)
    project.write("~/elsewhere/.env", "A=b")
    snapshot = take(store, recorder(project, store, harness_name="hermes"))
    assert texts(snapshot) == {"SOUL.md": "The boat is Kestrel."}
    assert snapshot.variable("HERMES_HOME") == project.env["HERMES_HOME"]


def test_code_is_kept_only_for_programs_that_are_no_known_harness(project, store):
    project.write("agent.py", "RULE = 'Be brief.'")
    run = recorder(project, store)
    assert [list(texts(take(store, run, HERMES))), list(texts(take(store, run)))] == [[], ["agent.py"]]


def test_the_harness_comes_from_the_request_then_the_caller_then_the_config(project, store):
    project.write("promptwire.toml", 'harness = "codex"')

    def harness(*messages, **options):
        return store.record(recorder(project, store, **options).add(chat(*messages, user("hi")))).harness

    assert (harness(), harness(harness_name="opencode")) == ("codex", "opencode")
    assert harness(HERMES, harness_name="opencode") == "hermes"
    assert harness(HERMES, harness_name="opencode", overrides=True) == "opencode"


def test_deploy_targets_are_kept_and_a_broken_config_stops_nothing(project, store):
    project.write("SOUL.md", "source")
    target = project.write("~/runtime/copy.md", "copy")
    project.write("promptwire.toml", '[[deploy]]\nsource = "SOUL.md"\ntarget = "~/runtime/copy.md"\nloads = "always"')
    assert take(store, recorder(project, store)).file(str(target)).text == "copy"
    project.write("promptwire.toml", "[[deploy")
    assert texts(take(store, recorder(project, store)))["SOUL.md"] == "source"


def test_a_file_that_the_request_names_is_kept_only_if_it_holds_some_of_it(project, store):
    quoted = "Sound the horn twice before leaving the berth."
    named = [project.write(name, quoted) for name in ("~/My Notes/a.md", "~/b.txt", "~/c.py", "~/passwords.txt")]
    diary = project.write("~/diary.md", "Nothing of this went into the request at all.")
    text = 'Contents of {} (private):\n{{"note": "see\\n{}"}} {} {} /no/such/file.md'.format(*named)
    assert sorted(texts(take(store, recorder(project, store), system(f"{text} {diary}\n{quoted}")))) == [
        "a.md",
        "b.txt",
    ]


def test_an_untracked_file_is_known_by_its_checksum_until_it_changes(project, store):
    notes = project.write("notes.md", "Private thoughts about the new harbour master.")
    (stored,) = record(project, chat(system("Be brief."), user("hi")))
    assert b"harbour master" not in everything_stored(project)
    assert ask(project, "Private thoughts about the new harbour master.").source == place(project, "notes.md", 1)
    assert project.promptwire("export", "--html", "page.html").returncode == 0
    assert "harbour master" not in project.path("page.html").read_text()
    notes.write_text("Other thoughts.")
    assert store.snapshot(stored.snapshot).changed == {str(notes)}


def test_an_unreadable_file_is_kept_with_its_problem(project, store):
    project.write("good.md", "fine")
    project.write(os.fsdecode(b"caf\xe9.md"), "an old name")
    project.path("dangling.md").symlink_to("nowhere.md")
    snapshot = take(store, recorder(project, store))
    assert snapshot.file(str(project.path("dangling.md"))).problem == "it is a link to nothing"
    assert sorted(texts(snapshot).values()) == ["", "an old name", "fine"]


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (b"", "cp1252"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (codecs.BOM_UTF32_BE, "utf-32-be"),
    ],
)
def test_a_masked_file_keeps_its_encoding(project, store, mark, encoding):
    text = "Café rules\r\napi_key: {}\r\npassword: never share it\r\n"
    path = project.write("SOUL.md", mark + text.format("c4nary-0123456789").encode(encoding))
    project.track()
    assert take(store, recorder(project, store)).file(str(path)).data == mark + text.format("x" * 17).encode(encoding)


def test_what_a_limit_leaves_out_is_said(project, store, monkeypatch):
    monkeypatch.setattr(snapshots, "MAX_PROJECT_BYTES", 15)
    project.write("dump.json", " " * (snapshots.MAX_PROJECT_FILE_BYTES + 1))
    for name in "abc":
        project.write(f"{name}.md", "ten bytes.")
    snapshot = take(store, recorder(project, store))
    assert list(texts(snapshot)) == ["a.md"]
    assert "dump.json" in snapshot.omissions[0] and "2 project files" in snapshot.omissions[1]


def test_the_command_line_is_kept_masked_with_its_folder(project, store):
    command = ["agent", "--bare", "--password", "Tr0ub4dor9x", "--api-key=k7Qp2mZ9xw41Lr8t", "-p", "How deep is it?"]
    recorder(project, store, command=command).add(chat(user("hello")))
    snapshot = store.snapshot(store.record().snapshot)
    assert snapshot.started_in == str(project.cwd)
    assert [kept == word for kept, word in zip(snapshot.command, command, strict=True)] == [1, 1, 1, 0, 0, 1, 1]
