"""Add a fact to a prompt file, and keep beside it where the fact came from, who said it, and how long it holds."""

import argparse

from promptwire.cli.output import add_json_flag, say, say_json, shown
from promptwire.model.errors import PromptwireError
from promptwire.text.display import plural

_PROVENANCE = {
    "source": "where it was learnt: a conversation, a document, a request id",
    "speaker": "who said it",
    "duration": "how long it will hold: permanent, '3 years', '6 weeks', or a last day as YYYY-MM-DD",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("fact", help="one sentence")
    parser.add_argument("--to", required=True, metavar="FILE", help="the prompt file")
    for name, meaning in _PROVENANCE.items():
        parser.add_argument(f"--{name}", default="", help=f"{meaning} (required)")
    add_json_flag(parser)


def execute(arguments: argparse.Namespace) -> int:
    from datetime import date

    from promptwire.deploy.promote import Fact, promote
    from promptwire.sources.disk import Disk

    given = {name: getattr(arguments, name).strip() for name in _PROVENANCE}
    if missing := [f"--{name} ({_PROVENANCE[name]})" for name, value in given.items() if not value]:
        raise PromptwireError("a fact needs its source, its speaker and its duration", f"add {', '.join(missing)}")
    disk = Disk()
    result = promote(disk, Fact(arguments.fact, **given), disk.locate(arguments.to), date.today())
    if arguments.json:
        say_json(result)
    elif result.refusal:
        say(("refused: ", "red"), result.refusal)
        say(f"  fix: {result.fix}")
    else:
        cost = plural(result.tokens, "always-on token" if result.loads == "always" else "token")
        say(("promoted", "green"), f" to {shown(result.path, result.line)}, adding {cost}")
        say(f"  provenance: {shown(result.provenance or '')}")
        if result.needs_deploy:
            say("  run `promptwire deploy` for the agent to get it")
    return 1 if result.refusal else 0
