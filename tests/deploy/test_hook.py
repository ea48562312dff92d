"""With real git: the live file is that of the commit that is checked out."""

import pytest

CONFIG = 'harness = "hermes"\n[[deploy]]\nsource = "notes"\ntarget = "~/notes"\nloads = "data"\n'
RELEASED_HOOK = """\
#!/bin/sh
# Written by `promptwire hook install`. `promptwire hook remove` puts back the hook that was here before.
git config --local --get-all promptwire.project | while IFS= read -r project; do
    promptwire hook run --project "$project" || exit
done
"""


@pytest.fixture
def live(project):
    """Runs shell commands, and gives the live text. `main` says metres, and `trial` fathoms with one more file."""

    def run(commands, status=0):
        done = project.call("sh", "-ec", commands)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stdout + done.stderr
        return " ".join(path.read_text().strip() for path in sorted(project.path("~/notes").iterdir()))

    project.write("promptwire.toml", CONFIG)
    project.write("notes/a", "metres\n")
    run(
        "git init -qb main; git add .; git commit -qm one; git switch -qc trial; echo fathoms >notes/a;"
        "echo tides >notes/b; git add .; git commit -qm two; git switch -q main; promptwire deploy; promptwire hook"
    )
    return run


def test_commits_and_their_undoing(live):
    assert live("echo feet >notes/a; git commit -qam ''", 1) == "metres"
    assert live("git commit -qam feet") == "feet"
    assert live("echo yards >notes/a; git commit -qa --amend --no-edit") == "yards"
    assert live("git revert --no-edit HEAD") == "metres"
    assert live("git reset --hard HEAD~") == "yards"
    assert live("git reset --soft HEAD~") == "metres"


def test_switches_merges_and_pulls(live):
    assert live("git switch trial") == "fathoms tides"
    assert live("git switch --detach main") == "metres"
    assert live("git cherry-pick trial") == "fathoms tides"
    assert live("git switch main; git clone -q . ../other") == "metres"
    assert live("git pull --ff-only ../other origin/trial") == "fathoms tides"


def test_conflicts_in_a_merge_and_a_rebase(live):
    assert live("echo feet >notes/a; git commit -qam feet; git merge trial", 1) == "feet"
    assert live("git commit -qam merged", 1) == "feet"
    assert live("git merge --abort; git rebase trial", 1) == "fathoms tides"
    assert live("git rebase --abort") == "feet"
    assert live("git merge -X ours --no-edit trial") == "feet tides"
    assert live("git reset --hard HEAD~; git rebase -X theirs trial") == "feet tides"


def test_a_deploy_by_hand_stays_as_long_as_its_text_is_in_the_working_tree(live):
    assert live("echo feet >notes/a; promptwire deploy; git commit --allow-empty -qm other") == "feet"
    assert live("git reset --hard") == "metres"


def test_an_edit_by_the_agent_stays_and_holds_back_no_other_file(live):
    assert live("echo theirs >~/notes/a; git switch trial") == "theirs tides"


def test_a_linked_worktree_deploys_nothing(live):
    assert live("git worktree add ../side trial; cd ../side; git reset --hard HEAD~; git merge ORIG_HEAD") == "metres"


def test_text_is_deployed_as_a_checkout_would_write_it(live, project):
    live("echo 'notes/* eol=crlf' >.gitattributes; echo feet >notes/a; git add .; echo draft >notes/a; git commit -m x")
    assert project.path("~/notes/a").read_bytes() == b"feet\r\n"


def test_a_hook_of_the_released_version_goes_on_deploying(live, project):
    live("rm .git/hooks/* .git/promptwire-head")
    project.write(".git/hooks/pre-commit", RELEASED_HOOK).chmod(0o755)
    assert live("echo feet >notes/a; git commit -qam feet") == "feet"
    assert live("git switch trial") == "fathoms tides"
