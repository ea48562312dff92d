"""Print a request in the order it was sent, with the file and line of each part in the margin."""

import argparse

from promptwire.cli.output import add_json_flag, say, say_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("request", nargs="?", type=int, metavar="ID", help="default: the main agent's last")
    parser.add_argument("--all", action="store_true", help="also print the harness's text and the conversation in full")
    parser.add_argument("--diagram", action="store_true", help="print the assembly as a Mermaid diagram")
    parser.add_argument("--harness", metavar="NAME", help="default: detected from the request")
    add_json_flag(parser)


def execute(arguments: argparse.Namespace) -> int:
    from promptwire.cli.opening import open_for_report
    from promptwire.sources.disk import Disk
    from promptwire.trace.blame import blame, totals
    from promptwire.trace.scene import Scene

    scene = Scene(open_for_report(latest_only=True), arguments.request, arguments.harness, Disk())
    spans = blame(scene) if arguments.json or not arguments.diagram else []
    diagram = None
    if arguments.diagram:
        from promptwire.reports.diagram import mermaid

        diagram = mermaid(scene)
    if arguments.json:
        report = {"request": scene.record.id, "spans": spans, "totals": totals(spans), "gaps": scene.request.gaps}
        say_json(report | {"diagram": diagram} if diagram else report)
    elif diagram:
        say(diagram)
    else:
        from promptwire.cli.blame_view import print_blame

        print_blame(scene, spans, arguments.all)
    return 0
