"""`why --prove`: says what will run, asks, and shows progress."""

import argparse
import os
import shlex
import sys

from promptwire.check.proof.lab import Lab, one_turn
from promptwire.check.proof.search import prove
from promptwire.check.proof.stored import store_proof
from promptwire.cli.consent import agreed
from promptwire.cli.output import say
from promptwire.cli.progress import progress
from promptwire.model.errors import PromptwireError
from promptwire.model.verdict import Verdict
from promptwire.store.store import Store
from promptwire.trace.scene import Scene
from promptwire.why.question import Question


def prove_with_consent(
    store: Store, scene: Scene, question: Question, verdict: Verdict, arguments: argparse.Namespace
) -> Verdict:
    if arguments.runs < 1 or arguments.timeout < 1:
        raise PromptwireError("--runs and --timeout must be at least 1", "give a larger number")
    recorded = list(scene.snapshot.command)
    if not (arguments.after or recorded):
        problem = f"request {scene.record.id} was not recorded with a command"
        raise PromptwireError(problem, "give the one that starts the agent after `--`")
    command = arguments.after or one_turn(recorded, scene.record.question)
    say(f"This runs, offline and in a copy of the project, up to {arguments.runs} times:", stream=sys.stderr)
    say("  ", (shlex.join(command), "bold"), stream=sys.stderr)
    if not arguments.after and command != recorded:
        say("The agent was used interactively, so this is its one-turn form.", stream=sys.stderr)
    for entry in (entry for entry in scene.entries.values() if entry.kind == "supplier"):
        say(f"  which may start the {entry.channel} of {scene.show(entry.path)}", stream=sys.stderr)
    if not (arguments.yes or agreed("Run it?", "nothing was run")):
        return verdict
    with progress("proving") as report:
        lab = Lab(scene, command, dict(os.environ), arguments.runs, arguments.timeout, report)
        proven = prove(lab, question, verdict)
    store_proof(store, proven)
    return proven
