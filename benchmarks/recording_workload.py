"""One long agent conversation, and a model server that streams its replies. Run as a script, this is the server."""

import json
import random
import re
import socket
import sys
import sysconfig
import threading
import time
from pathlib import Path

TURNS = 200
DELTAS = 50
PATH = "/v1/chat/completions"


def encode(value):
    return json.dumps(value, separators=(",", ":")).encode()


class Conversation:
    """30 KB of instructions and 40 KB of tools, growing by 1.4 KB a turn. No text repeats, as it would flatter zstd."""

    def __init__(self, turns=TURNS):
        files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
        if turns > TURNS:
            files += sorted(Path(sysconfig.get_path("stdlib")).glob("[a-r]*/*.py"))
        lines = {" ".join(line.split()) for file in files for line in file.read_text("utf-8", "replace").splitlines()}
        long_ones = sorted(line for line in lines if len(line) > 40)
        random.Random(1).shuffle(long_ones)
        self._text, self._used = "\n".join(long_ones), 0
        self.system = self._next(30_000)
        self.tools = [self._tool(number) for number in range(40)]
        self.turns = [(self._next(1_000), self._next(400)) for _ in range(turns)]

    def _next(self, size):
        self._used += size
        return self._text[self._used - size : self._used]

    def _tool(self, number):
        fields = {name: {"type": "string", "description": self._next(120)} for name in ("path", "query", "mode")}
        parameters = {"type": "object", "properties": fields}
        function = {"name": f"tool{number}", "description": self._next(350), "parameters": parameters}
        return {"type": "function", "function": function}

    def bodies(self, clock=False, label=""):
        history = []
        for turn, (question, answer) in enumerate(self.turns):
            now = f"It is {9 + turn // 60}:{turn % 60:02}.\n" if clock else ""
            history.append({"role": "user", "content": label + question})
            messages = [{"role": "system", "content": now + self.system}, *history]
            yield encode({"model": "bench", "stream": True, "messages": messages, "tools": self.tools})
            history.append({"role": "assistant", "content": answer})

    def events(self, turn):
        answer, size = self.turns[turn][1], 400 // DELTAS
        choices = [{"delta": {"content": answer[at : at + size]}} for at in range(0, 400, size)]
        choices.append({"delta": {}, "finish_reason": "stop"})
        common = {"id": f"chatcmpl-{turn}", "object": "chat.completion.chunk", "created": 1, "model": "bench"}
        payloads = [encode({**common, "choices": [{"index": 0, **choice}]}) for choice in choices]
        return [b"data: %s\n\n" % payload for payload in (*payloads, b"[DONE]")]


def answer_all(connection, replies):
    """The query says which turn it is, and how many microseconds to leave between deltas."""
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with connection, connection.makefile("rb") as incoming:
        while head := b"".join(iter(lambda: incoming.readline().strip() + b" ", b" ")):
            incoming.read(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
            turn, gap = map(int, re.search(rb"turn=(\d+)&gap=(\d+)", head).groups())
            connection.sendall(
                b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
            )
            for event in replies[turn]:
                connection.sendall(b"%x\r\n%s\r\n" % (len(event), event))
                time.sleep(gap / 1e6)
            connection.sendall(b"0\r\n\r\n")


if __name__ == "__main__":
    conversation = Conversation()
    replies = [conversation.events(turn) for turn in range(TURNS)]
    with socket.create_server(("127.0.0.1", int(sys.argv[1]))) as listener:
        while True:
            threading.Thread(target=answer_all, args=(listener.accept()[0], replies), daemon=True).start()
