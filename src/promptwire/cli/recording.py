"""What `run` and `proxy` share: their flags, and telling the user what was not recorded."""

import argparse
import sys

from promptwire.cli.output import complain, say
from promptwire.record.run_options import RunResult
from promptwire.text.display import plural

_MAX_HOSTS = 12
_HANDLING = {
    "unopened": "encrypted, and not a known model host",
    "distrusted": "the client broke off the TLS handshake with us",
    "no-model-call": "requests, but no model call",
    "socket": "a model's WebSocket, which failed or carried no response",
    "http2": "HTTP/2 without TLS, which is passed on unread",
}


def add_recording_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--offline", action="store_true", help="answer with a stand-in: no key, no network, no cost")
    parser.add_argument(
        "--load-skill", action="append", default=[], metavar="NAME", help="have the stand-in ask for this skill"
    )
    parser.add_argument("--script", metavar="FILE", help="the stand-in's replies and tool calls, as YAML or JSON")
    parser.add_argument("--harness", metavar="NAME", help="the harness, if it should not be detected")


def print_problems(result: RunResult) -> None:
    for problem in result.problems:
        complain(problem)


def print_refused(result: RunResult) -> None:
    if hosts := [host for host, handling in result.hosts.items() if handling != "socket"]:
        names = ", ".join(hosts[:3]) + (f" and {len(hosts) - 3} more" if len(hosts) > 3 else "")
        say((f"  --offline refused what was not a model call, to {names}", "dim"), stream=sys.stderr)


def print_survivors(result: RunResult) -> None:
    if result.survivors:
        fate = "They stay offline" if result.offline else "They keep their network"
        line = f"promptwire: still running: {', '.join(result.survivors)}. {fate}, and are no longer recorded."
        say((line, "dim"), stream=sys.stderr)


def print_nothing_recorded(result: RunResult) -> None:
    def line(text: str) -> None:
        say(text, stream=sys.stderr)

    hosts = sorted(result.hosts, key=lambda host: result.hosts[host] != "unopened")
    what = f"no request, only {plural(result.notes, 'note')} from the library" if result.notes else "nothing"
    say((f"promptwire: recorded {what}. ", "yellow"), "Hosts seen:" if hosts else "It saw no host.", stream=sys.stderr)
    for host in hosts[:_MAX_HOSTS]:
        line(f"  {host:<{max(map(len, hosts[:_MAX_HOSTS]))}}  {_HANDLING[result.hosts[host]]}")
    if len(hosts) > _MAX_HOSTS:
        line(f"  and {len(hosts) - _MAX_HOSTS} more")
    line("Try:")
    if result.exit_status:
        line(f"  - the command failed (status {result.exit_status}), perhaps before it called a model: see above")
    if unopened := [host for host in hosts if result.hosts[host] == "unopened"]:
        line(f"  - if the model is at one of those hosts, name it: `--intercept {unopened[0]}`")
    if "distrusted" in result.hosts.values():
        line("  - have the program trust the certificates in SSL_CERT_FILE")
    if result.isolated:
        line("  - if the program needs a server on this machine, such as its database, add `--share-network`")
    line("  - if a gateway or daemon makes the calls, run that under `promptwire run`")
    line("  - if the program ignores HTTPS_PROXY, point its base URL at `promptwire proxy --upstream URL`")
