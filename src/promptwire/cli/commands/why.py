"""Say whether some text was sent. If it was, say where it came from; if not, where it was lost."""

import argparse
import os
import re

from promptwire.cli.opening import open_store
from promptwire.cli.output import add_json_flag, say_json
from promptwire.cli.verdict_view import print_verdict
from promptwire.model.errors import PromptwireError
from promptwire.model.passage import Place
from promptwire.sources.disk import Disk
from promptwire.sources.project import CODE, DATA, PROSE
from promptwire.trace.scene import Scene
from promptwire.why.ask import WholeFile, why, why_without_request


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("subject", metavar="TEXT|FILE[:LINE]", nargs="+", help="a sentence, a word, a line or a file")
    parser.add_argument("--request", type=int, metavar="ID", help="default: the main agent's last")
    parser.add_argument("--harness", metavar="NAME", help="default: detected from the request")
    parser.add_argument("--text", action="store_true", help="read the argument as text, even if a file has that name")
    add_json_flag(parser)


def _name_and_line(typed: str) -> tuple[str, int | None]:
    """Also as editors and code hosts write it: `FILE:3:14`, `FILE#L3`."""
    found = re.fullmatch(r"(.+?)(?::|#L)(\d{1,9})(?::\d+)?", typed)
    return (found[1], int(found[2])) if found else (typed, None)


def _text_meant(typed: str, disk: Disk) -> str:
    """With no request there is no snapshot, so a file or a line is read as it is today."""
    name, line = _name_and_line(typed)
    if (file := disk.file(disk.locate(name))) is None:
        return typed
    text = file.text if line is None else "".join(file.text.split("\n")[line - 1 : line])
    if not text.strip() or not name.lower().endswith(PROSE):
        raise PromptwireError(f"no request was made, and {typed} is not prose to look for", "give the sentence itself")
    return text


def _subject(typed: str, scene: Scene, disk: Disk) -> str | Place | WholeFile:
    name, line = _name_and_line(typed)
    path = disk.locate(name)
    if disk.file(path) or scene.snapshot.file(path):
        return WholeFile(path) if line is None else Place(path, line)
    if (ranged := re.fullmatch(r"(.+):\d+-\d+", typed)) and disk.file(disk.locate(ranged[1])):
        raise PromptwireError(f"{typed} is a range of lines", f"name one line, or all of {ranged[1]}")
    if os.sep in typed.lstrip(os.sep) and os.path.isdir(path):
        raise PromptwireError(f"{typed} is a folder", "name a file in it, or add --text to look for those words")
    if name.lower().endswith(PROSE + DATA + CODE) and " " not in name:
        namesakes = [other for other in scene.snapshot.files if other.endswith(os.sep + name)]
        if len(namesakes) == 1:
            return WholeFile(namesakes[0]) if line is None else Place(namesakes[0], line)
        fix = f"name one of {', '.join(map(scene.show, namesakes[:5]))}" if namesakes else "check the path"
        raise PromptwireError(f"there is no file {name} here", f"{fix}, or add --text to look for those words")
    return typed


def execute(arguments: argparse.Namespace) -> int:
    typed, store, scene = " ".join(arguments.subject), open_store(), None
    checkpoints = store.checkpoints() if arguments.request is None else ()
    if checkpoints and not store.records(since=checkpoints[0].time):
        verdict = why_without_request(checkpoints, typed if arguments.text else _text_meant(typed, Disk()))
    else:
        disk = Disk()
        scene = Scene(store, arguments.request, arguments.harness, disk)
        verdict = why(scene, typed if arguments.text else _subject(typed, scene, disk))
    if arguments.json:
        say_json(verdict)
    else:
        print_verdict(scene, verdict)
    return int(verdict.verdict != "sent")
