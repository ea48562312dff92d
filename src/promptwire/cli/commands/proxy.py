"""Record a program that takes a base URL: give it this proxy's URL in place of its server's. Ctrl-C stops it."""

import argparse
import os
import sys
import time

from promptwire.cli.output import complain, say
from promptwire.cli.quantities import byte_count, percentage
from promptwire.cli.recording import add_recording_flags
from promptwire.model.errors import PromptwireError
from promptwire.proxy.reverse import TOKEN_VARIABLE
from promptwire.record.recording import proxying
from promptwire.record.run_options import RunOptions
from promptwire.record.stop_request import stop_request
from promptwire.text.display import plural

DRAIN_SECONDS = 25  # Kubernetes kills a process 30 seconds after SIGTERM


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 65535")
    return int(text)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--upstream", metavar="URL", help="the real server, such as https://api.openai.com")
    parser.add_argument("--port", type=_port, default=8484, metavar="N", help="default 8484; 0 takes any free port")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on; any but loopback needs a token")
    parser.add_argument("--token", help=f"what clients must show; safer in the variable {TOKEN_VARIABLE}")
    parser.add_argument("--sample", type=percentage, default=100, metavar="PERCENT", help="of conversations to record")
    parser.add_argument(
        "--max-size", type=byte_count, metavar="SIZE", help="delete the oldest requests past this, as 2GB"
    )
    add_recording_flags(parser)


def execute(arguments: argparse.Namespace) -> int:
    if not arguments.upstream and not arguments.offline:
        raise PromptwireError("no server to pass requests to", "add --upstream URL, or --offline")
    options = RunOptions(
        offline=arguments.offline,
        load_skill=arguments.load_skill,
        script=arguments.script,
        harness=arguments.harness,
        on_problem=complain,
        share=arguments.sample / 100,
        max_bytes=arguments.max_size,
    )
    token = arguments.token or os.environ.get(TOKEN_VARIABLE, "")
    upstream = arguments.upstream or "http://localhost"
    with stop_request() as wait, proxying(upstream, arguments.host, arguments.port, token, options) as live:
        base_url = live.url + ("/YOUR-TOKEN" if token else "")
        say(f"promptwire: recording at {base_url} for {arguments.upstream or 'the stand-in'}", stream=sys.stderr)
        wait()
        live.door.is_draining, end = True, time.monotonic() + DRAIN_SECONDS
        wait(lambda: not live.door.serving or time.monotonic() > end)
    say(f"promptwire: recorded {plural(live.result().recorded, 'request')}", stream=sys.stderr)
    return 0
