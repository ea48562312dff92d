import pytest

from promptwire.model.errors import PromptwireError
from promptwire.model.workspace import Snapshot
from promptwire.plan.targets import load_plan
from promptwire.sources.disk import Disk


def rule(source='"SOUL.md"', target="~/a.md"):
    return f'[[deploy]]\nsource = {source}\ntarget = "{target}"\n'


TEST = '[[test]]\nname = "a"\nrun = ["true"]\n'


@pytest.fixture(autouse=True)
def sources(project):
    project.write("SOUL.md", "Be brief.\n")
    project.write("skills/a/SKILL.md", "Be kind.\n")
    project.write("profiles/kestrel.yaml", "name: Kestrel\n")


def disk(project):
    return Disk(str(project.root), project.env)


@pytest.mark.parametrize(
    ("config", "line", "words"),
    [
        ('\nharnes = "hermes"', 2, "did you mean 'harness'?"),
        ('\nharness = "hermez"', 2, "did you mean hermes?"),
        (rule().replace("target", "traget"), 3, "did you mean 'target'?"),
        (rule().replace("deploy", "deploys"), 1, "did you mean 'deploy'?"),
        (rule() + 'loads = "on_trigger"', 4, "did you mean 'on-trigger'?"),
        (rule() + 'profile = "a.yaml"', 4, "move it above"),
        (rule("3"), 2, "must be text"),
        (rule("[]"), 2, "no `source`"),
        ('[[deploy]]\nsource = "SOUL.md"', 1, "no `target`"),
        (rule(target="$HERMES_HOME/SOUL.md"), 3, "$HERMES_HOME, which is not expanded"),
        (rule(target="C:\\temp\\new.md"), 3, "control character"),
        ('[budget]\nalways_on_tokens = "3k"', 2, "must be a whole number"),
        ("[budget]\nalways_on = 3", 2, "did you mean 'always_on_tokens'?"),
        (TEST + 'snet = ["a"]', 4, "did you mean 'sent'?"),
        (TEST + 'sent = [\n{ fil = "a" }]', 5, "did you mean 'file'?"),
        (TEST + 'sent = [{ text = "a", line = 2 }]', 4, "`line` goes with `file`"),
        (TEST + TEST, 5, "line 1 has a test of this name"),
        ('[[test]]\nname = "a"', 1, "no command"),
        ('\nharness =\xa0"hermes"', 2, "no-break space"),
        ('```toml\nharness = "hermes"\n```', 1, "remove the ```"),
        ("\nharness = hermes", 2, "cannot be read as TOML"),
    ],
)
def test_a_fault_in_the_config_is_an_error_at_its_line(project, config, line, words):
    project.write("promptwire.toml", config)
    with pytest.raises(PromptwireError) as caught:
        load_plan(disk(project))
    assert str(caught.value).startswith(f"promptwire.toml:{line}: ")
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("config", "line", "words"),
    [
        (rule('"SOLU.md"'), 2, "did you mean 'SOUL.md'?"),
        (rule('[\n"SOUL.md",\n"skils"]'), 4, "did you mean 'skills'?"),
        ('profile = "kestrel.yaml"', 1, "did you mean 'profiles/kestrel.yaml'?"),
        (rule() + rule('"skills/a/SKILL.md"', "$HOME/x/../a.md"), 6, "two rules write ~/a.md"),
        (rule('"skills"', "~/s") + rule(target="~/s/a/SKILL.md"), 6, "two rules write"),
        (rule() + rule('"skills"', "~/a.md/skills"), 6, "as a folder"),
        (rule('"skills"', "skills/out"), 3, "inside the sources"),
        (rule(target="SOUL.md"), 3, "inside the sources"),
        (rule(target="promptwire.toml"), 3, "inside the sources"),
        (rule('"skills"', "~/linked/out"), 3, "inside the sources"),
        (rule('"skills"', "~/linked"), 3, "inside the sources"),
        (rule(target="~/project/profiles"), 3, "not a regular file"),
    ],
)
def test_a_rule_that_can_never_be_right_stops_a_deploy(project, config, line, words):
    project.write("promptwire.toml", config)
    project.path("~/linked").symlink_to(project.path("skills"))
    done = project.promptwire("deploy", "--force")
    assert done.returncode == 2
    assert f"promptwire.toml:{line}: " in done.stderr and words in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_means_the_same(project, encoding):
    config = "[[deploy]]\r\nsource = 'skills\\a\\SKILL.md'\r\ntarget = '~\\é.md'\r\n"
    project.write("promptwire.toml", config.encode(encoding))
    (target,) = load_plan(disk(project)).targets
    assert (target.path, target.data) == (str(project.path("~/é.md")), b"Be kind.\n")


def test_a_snapshot_gives_the_same_plan_and_one_broken_target_hides_no_other(project):
    project.write("promptwire.toml", rule() + 'loads = "data"\n' + rule('"skills"', "~/s") + 'loads = "data"\n')
    assert project.promptwire("deploy", "--profile", "kestrel").returncode == 0
    project.write("SOUL.md", "{{ name }}\n")
    project.write("skills/a/SKILL.md", "{{ nmae }}\n")
    workspace = disk(project)
    plan = load_plan(workspace)
    files = {path: file for path, file in workspace.files.items() if file}
    for each in (plan, load_plan(Snapshot(workspace.setting, files, workspace.variables))):
        assert [(target.state, target.data, len(target.problems)) for target in each.targets] == [
            ("outdated", b"Kestrel\n", 0),
            ("outdated", None, 1),
        ]


@pytest.mark.parametrize("words", [["status"], ["lint"], ["why", "brief"], ["run", "--offline", "--", "true"]])
def test_commands_that_only_look_write_no_target_and_run_no_test(project, words):
    project.write("promptwire.toml", rule() + 'loads = "data"\n[[test]]\nname = "a"\nrun = ["touch", "ran"]\n')
    project.promptwire(*words)
    assert not project.path("~/a.md").exists() and not project.path("ran").exists()
