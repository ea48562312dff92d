"""Watch a lost rule be found and fixed, in a temporary folder. Needs no key and no network."""

import argparse
import shlex
import tempfile
import textwrap
from pathlib import Path

from promptwire.check.demo.story import Chapter, Stage, play
from promptwire.cli.output import say, width


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keep", action="store_true", help="leave the folder in place, to try other commands in")


def _tell(stage: Stage) -> None:
    for event in play(stage):
        if isinstance(event, Chapter):
            say((event.title, "bold"))
            say(textwrap.fill(event.text, min(width() or 100, 100)))
        else:
            say((f"$ promptwire {shlex.join(event.words)}", "cyan"))
            say(event.output.rstrip().replace(str(stage.home), "~"))
        say()


def execute(arguments: argparse.Namespace) -> int:
    if arguments.keep:
        stage = Stage(Path(tempfile.mkdtemp(prefix="promptwire-demo-")))
        _tell(stage)
        variables = " ".join(f"{name}={shlex.quote(stage.environment[name])}" for name in ("HOME", "PROMPTWIRE_STORE"))
        say(f"To look around: cd {shlex.quote(str(stage.project))} && {variables} promptwire view")
    else:
        with tempfile.TemporaryDirectory(prefix="promptwire-demo-") as folder:
            _tell(Stage(Path(folder)))
        say("Now yours: promptwire run --offline -- YOUR-AGENT")
    return 0
