"""Say whether some text was sent. If it was, say where it came from; if not, where it was lost."""

import argparse

from promptwire.cli.opening import open_store
from promptwire.cli.output import add_json_flag, say_json
from promptwire.cli.verdict_view import print_verdict
from promptwire.model.errors import PromptwireError
from promptwire.sources.disk import Disk
from promptwire.sources.project import PROSE
from promptwire.trace.scene import Scene
from promptwire.why.ask import why, why_without_request
from promptwire.why.question import name_and_lines, parse


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "subject", metavar="TEXT|FILE[:LINE[-LINE]]", nargs="+", help="a sentence, a word, a line or a file"
    )
    parser.add_argument("--request", type=int, metavar="ID", help="default: the main agent's last")
    parser.add_argument("--harness", metavar="NAME", help="default: detected from the request")
    parser.add_argument("--text", action="store_true", help="read the argument as text, even if a file has that name")
    add_json_flag(parser)


def _text_meant(typed: str, disk: Disk) -> str:
    """With no request there is no snapshot, so a file or a line is read as it is today."""
    name, lines = name_and_lines(typed)
    if (file := disk.file(disk.locate(name))) is None:
        return typed
    text = file.text if lines is None else "\n".join(file.text.split("\n")[lines.start - 1 : lines.stop - 1])
    if not text.strip() or not name.lower().endswith(PROSE):
        raise PromptwireError(f"no request was made, and {typed} is not prose to look for", "give the sentence itself")
    return text


def execute(arguments: argparse.Namespace) -> int:
    typed, store, scene = " ".join(arguments.subject), open_store(), None
    checkpoints = store.checkpoints() if arguments.request is None else ()
    if checkpoints and not store.records(since=checkpoints[0].time):
        verdict = why_without_request(checkpoints, typed if arguments.text else _text_meant(typed, Disk()))
    else:
        disk = Disk()
        scene = Scene(store, arguments.request, arguments.harness, disk)
        verdict = why(scene, typed if arguments.text else parse(scene, typed))
    if arguments.json:
        say_json(verdict)
    else:
        print_verdict(scene, verdict)
    return int(verdict.verdict != "sent")
