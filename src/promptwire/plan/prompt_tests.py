"""The config's `[[test]]` tables."""

import os
from typing import Literal

from msgspec import Struct

from promptwire.model.workspace import Workspace
from promptwire.plan.tables import Table

CheckKind = Literal["sent", "absent", "last", "once"]

DEFAULT_TIMEOUT = 120
_KINDS: tuple[CheckKind, ...] = ("sent", "absent", "last", "once")


class Check(Struct, frozen=True):
    """A claim about some `text`, or about a `file` or one `line` of it."""

    kind: CheckKind
    config_line: int
    text: str = ""
    file: str = ""
    line: int | None = None


class Fires(Struct, frozen=True):
    skill: str
    on: tuple[str, ...]
    not_on: tuple[str, ...]
    at_least: float


class Says(Struct, frozen=True):
    expect: tuple[str, ...]
    reject: tuple[str, ...]
    at_least: float


class PromptTest(Struct, frozen=True):
    name: str
    config_line: int
    run: tuple[str, ...]
    checks: tuple[Check, ...]
    tools: tuple[str, ...] = ()
    max_tokens: int | None = None
    agent: str | None = None  # None is the main agent
    load_skill: str | None = None
    script: str | None = None
    environment: dict[str, str] = {}
    timeout: int = DEFAULT_TIMEOUT
    share_network: bool = False
    fires: Fires | None = None
    reply: Says | None = None
    is_live: bool = False  # the harness's own model answers
    repeat: int = 1
    at_least: float = 1.0  # of the recorded requests, for a test with no `run`


def read_tests(top: Table, workspace: Workspace, folder: str, top_keys: tuple[str, ...]) -> tuple[PromptTest, ...]:
    tests: dict[str, PromptTest] = {}
    for table in top.tables("test"):
        options = (
            "agent",
            "load_skill",
            "script",
            "env",
            "timeout",
            "share_network",
            "fires",
            "reply",
            "model",
            "repeat",
            "at_least",
        )
        table.allow("name", "run", *_KINDS, "tools", "max_tokens", *options, above=top_keys)
        script, variables = table.get("script", str), table.table("env")
        test = PromptTest(
            name=table.require("name", str),
            config_line=table.line(),
            share_network=bool(table.get("share_network", bool)),
            run=_command(table) if "run" in table.value else (),
            fires=_fires(table),
            reply=_says(table),
            is_live=table.choice("model", ("live", "stand-in")) == "live",
            repeat=table.count("repeat") or 1,
            at_least=_share(table),
            checks=tuple(check for kind in _KINDS for check in _checks(table, kind, workspace, folder)),
            tools=tuple(table.texts("tools")),
            max_tokens=table.count("max_tokens"),
            agent=table.get("agent", str),
            load_skill=table.get("load_skill", str),
            script=script and workspace.locate(script, folder),
            environment={name: variables.require(name, str) for name in variables.value},
            timeout=table.count("timeout") or DEFAULT_TIMEOUT,
        )
        if not test.run and (test.fires or test.reply or not (test.checks or test.tools)):
            raise table.error("this test has no command", 'add a line such as `run = ["agent", "a question"]`')
        if test.fires and not any("{prompt}" in word for word in test.run):
            raise table.error("`fires` has nowhere to put its prompts", 'write "{prompt}" in `run`', "run")
        if test.name in tests:
            raise table.error(f"line {tests[test.name].config_line} has a test of this name", "rename one", "name")
        tests[test.name] = test
    return tuple(tests.values())


def _share(table: Table) -> float:
    share = table.value.get("at_least", 1)
    if isinstance(share, bool) or not isinstance(share, int | float) or not 0 <= share <= 1:
        raise table.error("`at_least` is no share", "give a number from 0 to 1, such as 0.9", "at_least")
    return share


def _fires(test: Table) -> Fires | None:
    if "fires" not in test.value:
        return None
    (table := test.table("fires")).allow("skill", "on", "not_on", "at_least")
    fires = Fires(table.require("skill", str), tuple(table.texts("on")), tuple(table.texts("not_on")), _share(table))
    if not (fires.on or fires.not_on):
        raise table.error("`fires` has no prompt", "list some under `on` or `not_on`")
    return fires


def _says(test: Table) -> Says | None:
    if "reply" not in test.value:
        return None
    (table := test.table("reply")).allow("expect", "reject", "at_least")
    says = Says(tuple(table.texts("expect")), tuple(table.texts("reject")), _share(table))
    if not (says.expect or says.reject):
        raise table.error("`reply` looks for nothing", "give it `expect` or `reject`")
    return says


def _command(table: Table) -> tuple[str, ...]:
    words = table.texts("run")
    if isinstance(table.value.get("run"), str):
        import shlex

        try:
            words = shlex.split(words[0], posix=os.name != "nt")
        except ValueError:
            raise table.error("`run` has a quote that is never closed", "write it as a list of words", "run") from None
    if not words or not words[0] or any("\0" in word for word in words):
        raise table.error("this test has no command", 'add a line such as `run = ["agent", "a question"]`', "run")
    return tuple(words)


def _checks(test: Table, kind: CheckKind, workspace: Workspace, folder: str) -> list[Check]:
    checks = []
    for item, keys in test.items(kind):
        table = test.below({"text": item} if isinstance(item, str) else item, *keys)
        table.allow("text", "file", "line")
        text, file, line = table.get("text", str) or "", table.get("file", str), table.count("line")
        if bool(text.strip()) == bool(file) or (line and not file):
            raise table.error(f"each item of `{kind}` needs `text` or `file`, not both", "`line` goes with `file`")
        checks.append(Check(kind, table.line(), text, workspace.locate(file, folder) if file else "", line))
    return checks
