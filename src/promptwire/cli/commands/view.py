"""Browse recorded requests in a page that is served to this computer alone. It follows a live run."""

import argparse
import sys
from contextlib import suppress

from promptwire.cli.opening import TRANSCRIPTS_WANTED, open_for_report, open_store
from promptwire.cli.output import add_json_flag, complain, say, say_json
from promptwire.store.store import Store


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=0, metavar="N", help="default: a free one")
    parser.add_argument("--open", action="store_true", help="open the page in a browser")
    parser.add_argument("--harness", metavar="NAME", help="default: detected from each request")
    add_json_flag(parser)


def execute(arguments: argparse.Namespace) -> int:
    from promptwire.harnesses import registry
    from promptwire.viewer.live import Live
    from promptwire.viewer.server import Server

    harness_name = arguments.harness and registry.named(arguments.harness).name
    open_for_report().close()
    with Server(Live(_listed_store, harness_name), arguments.port) as server, suppress(KeyboardInterrupt):
        if arguments.json:
            say_json({"url": server.url})
        else:
            say((server.url, "bold"))
            say(("The address holds this server's token. Ctrl-C stops it.", "dim"))
        sys.stdout.flush()
        if arguments.open:
            _open_browser(server.url)
        server.serve_forever()
    return 0


def _listed_store() -> Store:
    store = open_store()
    store.only_transcripts_of(set() if store.recall(TRANSCRIPTS_WANTED) else store.programs())
    return store


def _open_browser(url: str) -> None:
    import threading
    import webbrowser

    def launch() -> None:
        if not webbrowser.open(url):
            complain("no browser was found; open the address yourself")

    # A browser in the terminal does not return until it is closed, and it needs the server meanwhile.
    threading.Thread(target=launch, daemon=True).start()
