import os
import time

import pytest

import promptwire as pw
from promptwire.text import tokens


def test_a_file_is_read_again_when_it_changes_even_at_once_and_at_the_same_size(project):
    prompt = pw.Prompt(pw.files("a.md", max_chars=100))
    for number in range(10):
        project.write("a.md", f"Version {number}.\n")
        assert {str(prompt) for _ in range(3)} == {f"Version {number}."}


def test_an_edit_that_restores_the_timestamp_is_seen(project):
    path = project.write("a.md", "Old.")
    os.utime(path, (1e9 + 0.5, 1e9 + 0.5))
    time.sleep(0.06)
    prompt = pw.Prompt(pw.file("a.md"))
    assert str(prompt) == "Old."
    path.write_text("New.")
    os.utime(path, (1e9 + 0.5, 1e9 + 0.5))
    assert str(prompt) == "New."


def test_a_change_of_folder_does_not_move_a_file(project, monkeypatch):
    project.write("a.md", "Here.")
    prompt = pw.Prompt(pw.file("a.md"))
    monkeypatch.chdir(project.home)
    assert str(prompt) == "Here."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(project, encoding, newline):
    project.write("a.md", "\nCafé rules.\nGreet {{ who }}.\n".replace("\n", newline).encode(encoding))
    turn = pw.Prompt(pw.file("a.md"), values={"who": "Ada"}).render()
    assert turn.system == "Café rules.\nGreet Ada."
    assert [span.line for span in turn.receipt.spans] == [2, 3, 3]


def test_a_file_that_goes_missing_is_an_error_unless_optional(project):
    path = project.write("a.md", "Here.")
    needed, optional = pw.Prompt(pw.file(path)), pw.Prompt(pw.file(path, optional=True), "Rest.")
    assert (str(needed), str(optional)) == ("Here.", "Here.\n\nRest.")
    path.unlink()
    assert str(optional) == "Rest."
    with pytest.raises(pw.PromptwireError, match=r"a\.md: No such file"):
        needed.render()


@pytest.mark.parametrize(("name", "message"), [(".", "is not a file"), ("a.bin", "is not text"), ("big", "16 MiB")])
def test_what_is_not_a_prompt_file_is_refused(project, name, message):
    project.write("a.bin", b"\x89PNG" + b"\0" + b"x" * 100)
    os.truncate(project.write("big", ""), 17 << 20)
    with pytest.raises(pw.PromptwireError, match=message):
        pw.Prompt(pw.file(name)).render()


@pytest.fixture
def standing(project):
    for name in ("soul", "user", "tools"):
        project.write(f"{name}.md", "".join(f"{name} rule {number}\n" for number in range(1, 6)))
    return "soul.md", "user.md", "tools.md"


def test_each_file_has_a_cap_and_all_share_a_total(standing):
    with pytest.warns(pw.LossWarning):
        turn = pw.Prompt(pw.files(*standing, max_chars_each=40, max_chars=50)).render()
    assert turn.system == "soul rule 1\nsoul rule 2\nsoul rule 3\n\nuser rule 1"
    assert [(os.path.basename(cut.path), cut.line, cut.cause) for cut in turn.receipt.losses] == [
        ("soul.md", 4, "truncated"),
        ("user.md", 4, "truncated"),
        ("user.md", 2, "starved"),
        ("tools.md", 4, "truncated"),
        ("tools.md", 1, "starved"),
    ]
    assert "soul.md (35), user.md (11) came before tools.md" in turn.receipt.losses[-1].reason


def test_a_cut_never_leaves_half_a_sentence(project):
    project.write("a.md", "Be kind. Give refunds only when a manager agrees.")
    with pytest.warns(pw.LossWarning, match="Give refunds only"):
        assert str(pw.Prompt(pw.file("a.md", max_chars=22))) == "Be kind."


def test_caps_in_tokens(standing):
    with pytest.warns(pw.LossWarning, match="30 tokens"):
        system = str(pw.Prompt(pw.files(*standing, max_tokens=30)))
    assert 25 < tokens.count(system) <= 30


def test_strict_files_raise_only_when_cut(standing):
    assert "tools rule 5" in str(pw.Prompt(pw.files(*standing, max_chars=500, strict=True)))
    with pytest.raises(pw.LossError, match=r"user\.md:1") as caught:
        pw.Prompt(pw.files(*standing, max_chars=60, strict=True)).render()
    assert caught.value.losses[0].cause == "starved"
