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


def read_tests(top: Table, workspace: Workspace, folder: str, top_keys: tuple[str, ...]) -> tuple[PromptTest, ...]:
    tests: dict[str, PromptTest] = {}
    for table in top.tables("test"):
        options = "agent", "load_skill", "script", "env", "timeout", "share_network"
        table.allow("name", "run", *_KINDS, "tools", "max_tokens", *options, above=top_keys)
        script, variables = table.get("script", str), table.table("env")
        test = PromptTest(
            name=table.require("name", str),
            config_line=table.line(),
            share_network=bool(table.get("share_network", bool)),
            run=_command(table),
            checks=tuple(check for kind in _KINDS for check in _checks(table, kind, workspace, folder)),
            tools=tuple(table.texts("tools")),
            max_tokens=table.count("max_tokens"),
            agent=table.get("agent", str),
            load_skill=table.get("load_skill", str),
            script=script and workspace.locate(script, folder),
            environment={name: variables.require(name, str) for name in variables.value},
            timeout=table.count("timeout") or DEFAULT_TIMEOUT,
        )
        if test.name in tests:
            raise table.error(f"line {tests[test.name].config_line} has a test of this name", "rename one", "name")
        tests[test.name] = test
    return tuple(tests.values())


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
