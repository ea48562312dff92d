"""A model with known rates, in any format. As a program it serves on the port that it is given."""

import itertools
import json
import sys
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from promptwire.model.request import Reply, ToolCall
from promptwire.wire.registry import format_of

SKILL_TOOLS = ("Skill", "skill_view", "skill")


class Model(BaseHTTPRequestHandler):
    """Of five questions about depth, three load `tides`, one loads `lunch`, and one is refused with status 400."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.send_response(200), self.end_headers()

    def do_POST(self):
        text = self.rfile.read(int(self.headers["content-length"])).decode()
        self.server.seen.append((text, self.headers.get("authorization")))
        turn, reply = next(self.server.turns["How deep" in text]) % 5, Reply("About four feet.")
        if "How deep" in text:
            tool = next(name for name in SKILL_TOOLS if f'"name":"{name}"' in text.replace(" ", ""))
            argument = "skill" if '"required":["skill"]' in text.replace(" ", "") else "name"
            reply = Reply("", (ToolCall(tool, {argument: "tides" if turn < 3 else "lunch"}),))
        elif turn < 4 and "Give depths in metres" in text:
            reply = Reply("About four metres.")
        kind, chunks = format_of(self.path, body := json.loads(text)).answer(
            body, self.path, self.server.reply or reply
        )
        self.send_response(400 if reply.tool_calls and turn == 4 else 200)
        self.send_header("content-type", kind), self.end_headers()
        self.wfile.write(b"".join(chunks))


def serving(port=0):
    server = ThreadingHTTPServer(("127.0.0.1", port), Model)
    server.seen, server.turns, server.reply = [], defaultdict(itertools.count), None
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def lay_out(project, skills, standing, command):
    project.write(standing, "Give depths in metres.\n")
    for name, about in (("tides", "Works out the depth of water."), ("lunch", "Plans meals for the crew.")):
        project.write(
            f"{skills}/{name}/SKILL.md", f"---\nname: {name}\ndescription: {about}\n---\nFollow the {name} table.\n"
        )
    shared = 'model = "live"\nrepeat = 5\n'
    project.write(
        "promptwire.toml",
        f'[[test]]\nname = "fires"\nrun = {json.dumps([*command, "{prompt}"])}\n{shared}'
        'fires = { skill = "tides", on = ["How deep is it?"], not_on = ["Any news?"], at_least = 0.8 }\n'
        f'[[test]]\nname = "reply"\nrun = {json.dumps([*command, "And the keel?"])}\n{shared}'
        'reply = { expect = ["metres"], reject = ["feet"], at_least = 0.8 }\n',
    )


def assert_known_rates(report):
    fires, reply = report["tests"]
    rates = [(each["passed"], each["decided"], each["undecided"]) for each in fires["rates"] + reply["rates"]]
    assert rates == [(3, 4, 1), (5, 5, 0), (4, 5, 0)], report
    assert (fires["passed"], reply["passed"]) == (False, True)
    assert "arrived, and lunch fired instead in 1" in fires["failures"][0]["message"]


if __name__ == "__main__":
    serving(int(sys.argv[1]))
    threading.Event().wait()
