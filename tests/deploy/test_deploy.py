import errno
import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from promptwire.plan.config import load_config
from promptwire.plan.state import state_folder
from promptwire.sources.disk import Disk

CONFIG = 'harness = "hermes"\n[[deploy]]\nsource = "notes"\ntarget = "~/notes"\nloads = "data"\n'
NAMES = ("a.txt", "b.txt", "deep/c.txt")
DIES_AT_RENAME = """
import os, signal, sys
from promptwire.cli.main import main
left, replace = int(sys.argv[1]), os.replace
def replace_or_die(*paths):
    global left
    if (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)
    replace(*paths)
os.replace = replace_or_die
main(["deploy"])
"""


@pytest.fixture(autouse=True)
def config(project):
    project.write("promptwire.toml", CONFIG)


def write_sources(project, text):
    for name in NAMES:
        project.write(f"notes/{name}", text)


def deployed(project):
    folder = project.path("~/notes")
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


def state_of(project):
    disk = Disk(str(project.root), project.env)
    return Path(state_folder(disk, load_config(disk)))


@pytest.mark.parametrize("renames", range(7))
def test_a_killed_deploy_leaves_each_target_whole_and_the_next_finishes(project, promptwire, renames):
    write_sources(project, "one")
    promptwire("deploy")
    write_sources(project, "two")
    assert project.call(sys.executable, "-c", DIES_AT_RENAME, renames).returncode == -9
    assert {deployed(project)[name] for name in NAMES} <= {"one", "two"}
    write_sources(project, "three")
    assert promptwire("deploy")[0] == 0
    assert deployed(project) == dict.fromkeys(NAMES, "three")


@pytest.mark.parametrize("writes", range(5))
def test_a_full_disk_changes_no_target(project, promptwire, monkeypatch, writes):
    write_sources(project, "one")
    promptwire("deploy")
    write_sources(project, "two")
    room = iter(range(writes))

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        status, output = promptwire("deploy")
    assert status == 2 and "No space left on device" in output
    assert deployed(project) == dict.fromkeys(NAMES, "one")
    assert promptwire("deploy")[0] == 0
    assert deployed(project) == dict.fromkeys(NAMES, "two")


def test_an_edit_made_during_the_deploy_is_not_overwritten(project, promptwire, monkeypatch):
    write_sources(project, "one")
    promptwire("deploy")
    write_sources(project, "two")
    monkeypatch.setattr(os, "fsync", lambda _: project.write("~/notes/a.txt", "theirs"))
    status, output = promptwire("deploy")
    assert status == 2 and "changed during the deploy" in output
    assert deployed(project)["a.txt"] == "theirs"


def test_modes_and_links_are_kept(project, promptwire):
    def modes():
        return [project.path(f"~/notes/{name}").stat().st_mode & 0o777 for name in NAMES]

    write_sources(project, "one")
    for name, mode in zip(NAMES, (0o755, 0o644, 0o640), strict=True):
        project.path(f"notes/{name}").chmod(mode)
    promptwire("deploy")
    assert modes() == [0o755, 0o644, 0o640]
    real = project.path("~/notes/b.txt").rename(project.path("~/dotfile"))
    real.chmod(0o600)
    project.path("~/notes/b.txt").symlink_to(real)
    write_sources(project, "two")
    promptwire("deploy")
    assert (modes(), real.read_text()) == ([0o755, 0o600, 0o640], "two")
    project.path("notes/a.txt").chmod(0o644)
    project.path("notes/deep/c.txt").chmod(0o750)
    promptwire("deploy")
    assert modes() == [0o644, 0o600, 0o750]


def test_a_target_that_is_only_named_anew_is_not_deleted_as_an_orphan(project, promptwire):
    write_sources(project, "one")
    promptwire("deploy")
    project.path("~/alias").symlink_to(project.path("~/notes"))
    project.write("promptwire.toml", CONFIG.replace("~/notes", "~/alias"))
    assert promptwire("deploy")[0] == promptwire("status")[0] == 0
    assert deployed(project) == dict.fromkeys(NAMES, "one")


def test_an_old_target_that_the_new_one_links_to_is_not_deleted(project, promptwire):
    write_sources(project, "one")
    promptwire("deploy")
    project.path("~/link.txt").symlink_to(project.path("~/notes/a.txt"))
    project.write("promptwire.toml", CONFIG.replace('"notes"', '"notes/a.txt"').replace("~/notes", "~/link.txt"))
    assert promptwire("deploy")[0] == promptwire("status")[0] == 0
    assert deployed(project) == {"a.txt": "one"}


def test_a_target_keeps_its_owner(project, promptwire):
    if os.geteuid():
        pytest.skip("only root can give a file away")
    write_sources(project, "one")
    promptwire("deploy")
    os.chown(project.path("~/notes/a.txt"), 1234, 5678)
    write_sources(project, "two")
    assert promptwire("deploy")[0] == 0
    status = project.path("~/notes/a.txt").stat()
    assert (status.st_uid, status.st_gid) == (1234, 5678)


def test_a_source_folder_that_is_a_broken_link_is_named_as_the_fault(project, promptwire):
    write_sources(project, "one")
    promptwire("deploy")
    shutil.rmtree(project.path("notes"))
    project.path("notes").symlink_to("nowhere")
    status, output = promptwire("deploy")
    assert status == 2 and "notes:1: it cannot be read: it is a link to nothing" in output


def test_the_state_holds_no_deployed_text(project, promptwire):
    write_sources(project, "api_key = canary-0123456789")
    promptwire("deploy")
    assert {path.name for path in state_of(project).iterdir()} == {"state.json", "lines.json", "lock"}
    assert all(b"canary" not in path.read_bytes() for path in state_of(project).iterdir())


@pytest.mark.parametrize(("state", "words"), [('{"version": 2, "targets": []}', "newer"), ("{", "damaged")])
def test_a_state_that_cannot_be_read_is_refused_untouched(project, promptwire, state, words):
    write_sources(project, "one")
    promptwire("deploy")
    (state_of(project) / "state.json").write_text(state)
    status, output = promptwire("deploy", "--force")
    assert status == 2 and words in output
    assert (state_of(project) / "state.json").read_text() == state


@pytest.mark.parametrize(
    "version", sorted((Path(__file__).parent / "fixtures").glob("state-*")), ids=lambda path: path.name
)
def test_the_state_of_each_released_version_opens(project, promptwire, version):
    shutil.copytree(version / "home", project.home, dirs_exist_ok=True)
    state_of(project).mkdir(parents=True)
    for file in version.glob("*.json"):
        (state_of(project) / file.name).write_text(file.read_text().replace("/home/user", str(project.home)))
    status = json.loads(promptwire("status", "--json")[1])
    assert status["profile"] == str(project.path("other.yaml"))
    assert {Path(target["target"]).stem: target["state"] for target in status["targets"]} == {
        name: name for name in ("current", "outdated", "edited", "conflict")
    }
    assert promptwire("pull", "~/notes/conflict.txt")[0] == 0
    assert project.path("notes/conflict.txt").read_text() == "ours\n{{ name }}\ntheirs\n"


@pytest.mark.parametrize("then", ["excluded", "rule removed", "moved"])
def test_a_source_that_a_target_folder_now_links_to_is_never_deleted(project, promptwire, then):
    write_sources(project, "one")
    promptwire("deploy")
    source = project.path("notes/deep")
    if then == "moved":
        source = source.rename(project.path("attic"))
    shutil.rmtree(project.path("~/notes/deep"))
    project.path("~/notes/deep").symlink_to(source)
    project.write("promptwire.toml", "" if then == "rule removed" else CONFIG + 'exclude = ["deep"]\n')
    assert promptwire("deploy", "--force")[0] == promptwire("status")[0] == 0
    assert (source / "c.txt").read_text() == "one"


def test_a_link_made_during_the_deploy_does_not_lead_a_write_into_the_sources(project, promptwire, monkeypatch):
    write_sources(project, "one")
    promptwire("deploy")
    project.write("notes/a.txt", "two")

    def link(_):
        if list(project.path("~/notes").glob(".*-new")):
            project.path("~/notes/a.txt").unlink()
            project.path("~/notes/a.txt").symlink_to(project.path("notes/b.txt"))

    monkeypatch.setattr(os, "fsync", link)
    status, output = promptwire("deploy")
    assert status == 2 and "among the sources" in output
    assert project.path("notes/b.txt").read_text() == "one"


CONFLICT = "<<<<<<< HEAD\nmetres\n=======\nfeet\n>>>>>>> trial\n"


@pytest.mark.parametrize(
    ("text", "first", "update", "forced"),
    [
        (CONFLICT, 1, 1, 1),
        (CONFLICT.replace("\n", "\r\n"), 1, 1, 1),
        ("feet\n>>>>>>> 1a2b3c4 (Use feet)\n", 1, 1, 1),
        ("<<<<<<<<<< HEAD\nmetres\n==========\nfeet\n>>>>>>>>>> trial\n", 1, 1, 1),
        (f"```\n{CONFLICT}```\n", 0, 1, 0),
        ("Title\n=======\n<<<<<<<<<< RULES\n<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\n", 0, 0, 0),
    ],
)
def test_conflict_markers_are_not_shipped(project, promptwire, text, first, update, forced):
    project.write("notes/a.txt", text)
    assert promptwire("deploy", "--dry-run")[0] == first
    project.write("notes/a.txt", "one")
    promptwire("deploy")
    project.write("notes/a.txt", text)
    assert (promptwire("deploy")[0], promptwire("deploy", "--force")[0]) == (update, forced)
    assert (deployed(project)["a.txt"] == "one") == bool(forced)
