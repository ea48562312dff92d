"""Send a recorded request again N times, as it was and with one change, and count the replies that pass.

It shows the cost and asks first. It runs no tools. A LINE is some text, FILE:LINE, FILE:FIRST-LAST or a whole FILE.
"""

import argparse
import os
import re
from urllib.parse import urlsplit

from msgspec.structs import asdict

from promptwire.cli.consent import agreed
from promptwire.cli.opening import open_store
from promptwire.cli.output import add_json_flag, complain, say_json
from promptwire.cli.progress import progress
from promptwire.cli.quantities import positive
from promptwire.cli.replay_view import print_effects, print_outcome, print_plan
from promptwire.model.errors import PromptwireError
from promptwire.model.passage import Place
from promptwire.plan.config import load_config
from promptwire.replay.arms import Change, build_arms
from promptwire.replay.destination import destination
from promptwire.replay.ranking import arms_without_each, ranked
from promptwire.replay.sending import Sender
from promptwire.replay.trial import Check, estimate, run_trial
from promptwire.reports.cost.prices import Prices
from promptwire.sources.disk import Disk
from promptwire.trace.scene import Scene


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("request", nargs="?", type=int, metavar="ID", help="default: the main agent's last")
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--remove", metavar="LINE", help="compare with the request without this")
    change.add_argument("--move", metavar="LINE", help="... with this moved to the end of the system prompt")
    change.add_argument("--add", metavar="LINE", help="... with this added to the end of the system prompt")
    change.add_argument("--current", action="store_true", help="... with all sources as they are now")
    change.add_argument("--each", metavar="FILE", help="... without each rule of this file in turn, and rank them")
    parser.add_argument("--expect", action="append", default=[], metavar="TEXT", help="a reply must hold this")
    parser.add_argument("--reject", action="append", default=[], metavar="TEXT", help="a reply must not hold this")
    parser.add_argument("--regex", action="store_true", help="--expect and --reject are regular expressions")
    parser.add_argument("-n", "--times", type=positive, default=10, metavar="N", help="sends of each (default 10)")
    parser.add_argument("--url", help="a base URL, in place of the provider that served the request")
    parser.add_argument("--model", help="in place of the recorded model")
    parser.add_argument("--key-env", metavar="NAME", help="the variable that holds the key, if not the usual one")
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask before sending")
    parser.add_argument("--dry-run", action="store_true", help="show the cost and send nothing")
    parser.add_argument("--harness", metavar="NAME", help="override the detected harness")
    add_json_flag(parser)


def _change(arguments: argparse.Namespace, scene: Scene, disk: Disk) -> Change | None:
    for action in ("remove", "move", "add"):
        if (typed := getattr(arguments, action)) is not None:
            if not typed.strip():
                raise PromptwireError(f"--{action} needs some text", "give a line's words, or FILE:LINE")
            found = re.fullmatch(r"(.+):(\d{1,9})(?:-(\d{1,9}))?", typed)
            if found and (scene.snapshot.file(path := disk.locate(found[1])) or disk.file(path)):
                return Change(action, Place(path, int(found[2])), int(found[3] or 0))
            if re.fullmatch(r"\S+\.\w+", typed) and (
                file := scene.snapshot.file(path := disk.locate(typed)) or disk.file(path)
            ):
                return Change(action, Place(path, 1), file.text.rstrip().count("\n") + 1)
            if found and re.fullmatch(r"\S+\.[A-Za-z]{2,5}", found[1]):
                raise PromptwireError(f"there is no file {found[1]} here", "check the path")
            return Change(action, typed)
    return Change("current") if arguments.current else None


def execute(arguments: argparse.Namespace) -> int:
    if not (arguments.expect or arguments.reject):
        raise PromptwireError("there is nothing to look for in the replies", "add --expect TEXT or --reject TEXT")
    check, disk = Check(arguments.expect, arguments.reject, arguments.regex), Disk()
    with open_store() as store:
        scene = Scene(store, arguments.request, arguments.harness)
        if arguments.each:
            arms, notes = arms_without_each(store, scene, disk.locate(arguments.each), disk, arguments.model)
        else:
            arms, notes = build_arms(store, scene, _change(arguments, scene, disk), disk, arguments.model)
    target = destination(
        scene.record, arms[0].exchange, arguments.url, arguments.key_env, os.environ, not arguments.dry_run
    )
    price = estimate(scene.record, arms, arguments.times, urlsplit(target.url).netloc, Prices(load_config(disk)))
    report = {"request": scene.record.id, "url": target.url.partition("?")[0], "estimate": price, "notes": notes}
    print_plan(scene.record.id, [arm.label for arm in arms], price, target, notes)
    if arguments.dry_run or not (arguments.yes or agreed("Send them?", "nothing was sent")):
        if arguments.json:
            say_json(report | {"arms": []})
        return 0
    sender = Sender(target, lambda seconds: complain(f"the server is busy; waiting {seconds:,.1f} s"))
    with progress("replaying") as tell:
        outcome = run_trial(arms, arguments.times, check, sender.send, tell)
    effects = ranked(outcome.arms) if arguments.each else []
    if arguments.json:
        say_json(report | asdict(outcome) | {"notes": notes + outcome.notes, "effects": effects})
    elif arguments.each:
        print_effects(outcome, effects)
    else:
        print_outcome(outcome)
    if outcome.stopped:
        complain(f"stopped early: {outcome.stopped}", "error")
    return 2 if outcome.stopped else 0
