"""The demo's files and commands. Every command really runs, and must end as the story says."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from promptwire.model.errors import PromptwireError

_SKILL = """\
---
name: navigator
description: Plans passages and reads the instruments.
---

# Navigator
You assist the crew of the catamaran {{ vessel.name }}.
Read depth from the sensor below the keel.
"""
_CONFIG = """\
profile = "boat.yaml"

[[deploy]]
source = "skills"
target = "~/.boat/skills"
loads = "on-trigger"
"""
_SOUL_RULE = """
[[deploy]]
source = "SOUL.md"
target = "~/.boat/SOUL.md"
loads = "always"
"""
_SOUL = "You assist the crew of the catamaran {}.\nGive depths in metres.\n"
_ASK = ("run", "--offline", "--", "python", "agent.py", "how deep is it here?")
_INHERITED = ("PATH", "LANG", "LC_ALL", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "PYTHONPATH", "LD_LIBRARY_PATH")


class Chapter(Struct):
    title: str
    text: str


class Command(Struct):
    words: tuple[str, ...]
    output: str


class Stage:
    """A scratch home folder with the owner's repository in it."""

    def __init__(self, folder: Path) -> None:
        self.home = folder.resolve()
        self.project = self.home / "boat"
        self.environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.environment |= dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA"), str(self.home))
        self.environment |= {"PROMPTWIRE_STORE": str(self.home / "store"), "PYTHONUTF8": "1"}

    def write(self, name: str, text: str) -> None:
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")

    def run(self, *words: str, status: int = 0) -> Command:
        command = [
            sys.executable,
            "-m",
            "promptwire",
            *(sys.executable if word == "python" else word for word in words),
        ]
        done = subprocess.run(
            command, cwd=self.project, env=self.environment, input=b"", stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        output = done.stdout.decode("utf-8", "replace")
        if done.returncode != status:
            problem = f"the demo's `promptwire {words[0]}` ended with status {done.returncode}: {output.strip()}"
            raise PromptwireError(problem, "check that programs may listen on 127.0.0.1 here")
        return Command(words, output)


def play(stage: Stage) -> Iterator[Chapter | Command]:
    stage.write("../.boat/SOUL.md", _SOUL.format("Marigold"))
    stage.write("boat.yaml", "vessel:\n  name: Kestrel\n")
    stage.write("skills/navigator/SKILL.md", _SKILL)
    stage.write("promptwire.toml", _CONFIG)
    shutil.copy(Path(__file__).with_name("agent.py"), stage.project)
    stage.run("deploy")

    yield Chapter(
        "The question",
        "The boat Marigold was renamed Kestrel. Her owner put the new name in a skill and deployed it, yet the agent "
        "still says Marigold. Record one turn; a stand-in answers, so this needs no key.",
    )
    yield stage.run(*_ASK)

    yield Chapter("The diagnosis", "Ask why the new name is missing, and where the old one comes from.")
    yield stage.run("why", "the catamaran Kestrel", status=1)
    yield stage.run("why", "Marigold")

    stage.write("SOUL.md", _SOUL.format("{{ vessel.name }}"))
    stage.write("promptwire.toml", _CONFIG + _SOUL_RULE)
    yield Chapter(
        "The fix",
        "SOUL.md moves into the repository, takes the name from the profile as {{ vessel.name }}, and gets a deploy "
        "rule. The copy that was placed by hand is only replaced with --force, which keeps a backup.",
    )
    yield stage.run("deploy", "--force")

    yield Chapter("The proof", "The same question, which still loads no skill.")
    yield stage.run(*_ASK)
    yield stage.run("why", "the catamaran Kestrel")
