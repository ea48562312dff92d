"""Say whether some text was sent. If it was, say where it came from; if not, where it was lost."""

import argparse

from msgspec.structs import replace

from promptwire.cli.opening import open_for_report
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
    parser.add_argument("--harness", metavar="NAME", help="default: detected; `none` uses no description")
    parser.add_argument("--text", action="store_true", help="read the argument as text, even if a file has that name")
    parser.add_argument("--prove", action="store_true", help="run the agent again in a copy, until a change brings it")
    parser.add_argument("--yes", action="store_true", help="with --prove: do not ask before running")
    parser.add_argument("--runs", type=int, default=12, metavar="N", help="with --prove: at most this many (12)")
    parser.add_argument("--timeout", type=int, default=120, metavar="SECONDS", help="with --prove: for one run (120)")
    parser.epilog = "With --prove, a command after `--` is run in place of the recorded one."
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
    typed, store, scene = " ".join(arguments.subject), open_for_report(latest_only=True), None
    checkpoints = store.checkpoints() if arguments.request is None else ()
    if checkpoints and not store.records(since=checkpoints[0].time):
        verdict = why_without_request(checkpoints, typed if arguments.text else _text_meant(typed, Disk()))
    else:
        disk = Disk()
        scene = Scene(store, arguments.request, arguments.harness, disk)
        question = typed if arguments.text else parse(scene, typed)
        verdict = why(scene, question)
        if arguments.prove and verdict.verdict != "sent":
            from promptwire.cli.proving import prove_with_consent

            verdict = prove_with_consent(store, scene, question, verdict, arguments)
        elif verdict.verdict != "sent" and (verdict.cause == "unknown" or verdict.basis == "inferred"):
            hint = "Add --prove to run the agent again in a copy, and find the change that brings it."
            verdict = replace(verdict, evidence=(*verdict.evidence, hint))
    if arguments.json:
        say_json(verdict)
    else:
        print_verdict(scene, verdict)
    return int(verdict.verdict != "sent")
