"""Print one request as the model received it, and its reply."""

import argparse
import json
import sys

from promptwire.cli.opening import open_for_report
from promptwire.cli.output import add_json_flag, complain, say, say_json
from promptwire.cli.quantities import moment
from promptwire.model.history import Record
from promptwire.model.request import Block, Reply, Request


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", type=int, metavar="ID", help="by default, the main agent's last request")
    parser.add_argument("--raw", action="store_true", help="print the request's body; into a pipe, byte for byte")
    add_json_flag(parser)


def _label(index: int, block: Block) -> str:
    notes = [block.kind.replace("-", " ") if block.kind != "text" else "", block.name]
    notes += ["deferred" if block.deferred else "", "held by the server" if block.held else ""]
    return " · ".join(filter(None, [f"[{index}] {block.role}", *notes]))


def _print_request(record: Record, request: Request) -> None:
    tokens = f"{'' if record.usage and not record.stand_in else 'about '}{record.tokens:,} tokens"
    facts = [moment(record.time) if record.dated else "", record.harness, record.model, record.agent, tokens]
    say((f"request {record.id}", "bold"), "  ", ", ".join(filter(None, facts)))
    for index, block in enumerate(request.blocks):
        say()
        say((_label(index, block), "cyan"))
        say(block.text.rstrip("\n"))


def _print_reply(record: Record, reply: Reply | None, failure: str) -> None:
    say()
    if reply is None:
        say((f"no reply was recorded{f': {failure}' if failure else ''}", "dim"))
        return
    say(("reply from the stand-in" if record.stand_in else "reply", "cyan"))
    if reply.text:
        say(reply.text.rstrip("\n"))
    for call in reply.tool_calls:
        given = call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments, ensure_ascii=False)
        say(("calls ", "dim"), f"{call.name} {given}")
    if reply.error:
        say(("failed: ", "red"), reply.error)


def execute(arguments: argparse.Namespace) -> int:
    with open_for_report(latest_only=True) as store:
        record = store.record(arguments.id)
        exchange = store.exchange(record.id)
        if arguments.raw:
            if sys.stdout.isatty():
                say(exchange.body.decode("utf-8", "backslashreplace"))
            else:
                sys.stdout.buffer.write(exchange.body)
            return 0
        request, reply = store.request(record.id), store.reply(record.id)
    if arguments.json:
        say_json(
            {"request": record.id, "record": record, "blocks": request.blocks, "gaps": request.gaps, "reply": reply}
        )
        return 0
    _print_request(record, request)
    _print_reply(record, reply, exchange.failure)
    for gap in request.gaps:
        complain(f"this may not be all that the model saw: {gap}")
    return 0
