import pytest

from promptwire.model.errors import PromptwireError
from promptwire.sources.git import Revision, versions


def commit(project):
    project.call("git", "add", "-A", check=True)
    project.call("git", "commit", "-m", "Change", check=True)


@pytest.fixture
def repository(project):
    project.call("git", "init", check=True)
    project.write(".gitignore", "local.md\n")
    project.write("old [1].md", "You are brief.\nYou sail the Marigold.\nYou are kind.\n")
    project.write("skills/船/SKILL.md", "Navigate.")
    project.path("linked").symlink_to("skills")
    commit(project)
    project.call("git", "mv", "old [1].md", "SOUL.md", check=True)
    commit(project)
    project.write("SOUL.md", "You are brief.\nYou sail the Kestrel.\nYou are kind.\n")
    commit(project)
    return project


def test_versions_are_newest_first_and_follow_renames(repository):
    found = versions(str(repository.path("SOUL.md")), str(repository.root))
    assert ["Kestrel" in version.text for version in found] == [True, False, False]
    assert found[0].commit == repository.call("git", "rev-parse", "HEAD").stdout.strip()
    assert found[0].time >= found[2].time > 0


def test_no_history_is_no_versions(project):
    assert versions(str(project.write("SOUL.md", "x")), str(project.root)) == []


def test_a_revision_holds_the_commit_and_what_no_commit_can(repository):
    for name in ("local.md", "untracked.md", "~/outside.md"):
        repository.write(name, "today")
    repository.path("skills/船/SKILL.md").unlink()
    repository.path("~/deployed.md").symlink_to(repository.path("SOUL.md"))
    then = Revision("HEAD~1", str(repository.root), repository.env)

    def text(name):
        file = then.file(str(repository.path(name)))
        return file and file.text

    assert "Marigold" in text("SOUL.md")
    assert "Marigold" in text("~/deployed.md")
    assert text("linked/船/SKILL.md") == "Navigate."
    assert (text("local.md"), text("~/outside.md"), text("untracked.md")) == ("today", "today", None)
    assert then.under(str(repository.root), 1) == [
        str(repository.path(n)) for n in (".gitignore", "SOUL.md", "local.md")
    ]
    assert then.under(str(repository.path("linked"))) == [str(repository.path("linked/船/SKILL.md"))]


def test_the_index_is_what_is_staged(repository):
    path = repository.write("SOUL.md", "staged")
    repository.call("git", "add", "SOUL.md", check=True)
    repository.write("SOUL.md", "not staged")
    assert Revision(None, str(repository.root)).file(str(path)).text == "staged"


@pytest.mark.parametrize("ref", ["nowhere", "--all", ""])
def test_an_unknown_ref_is_a_clear_error(repository, ref):
    with pytest.raises(PromptwireError, match="names no commit"):
        Revision(ref, str(repository.root))


def test_a_folder_outside_git_is_a_clear_error(project):
    with pytest.raises(PromptwireError, match="cannot read a repository"):
        Revision("HEAD", str(project.root))
