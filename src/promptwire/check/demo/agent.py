"""A very small agent. Its prompt is ~/.boat/SOUL.md and a list of skills, whose bodies load on demand."""

import json
import os
import re
import sys
import urllib.request
from pathlib import Path
from typing import Any

HOME = Path.home() / ".boat"
LOAD_SKILL = {"name": "load_skill", "parameters": {"type": "object", "properties": {"name": {"type": "string"}}}}


def system_prompt() -> str:
    soul = HOME / "SOUL.md"
    lines = [f"From {soul}:", soul.read_text("utf-8"), "Skills:"]
    for skill in sorted(HOME.glob("skills/*/SKILL.md")):
        description = re.search(r"^description: (.*)", skill.read_text("utf-8"), re.MULTILINE)
        lines.append(f"- {skill.parent.name}: {description[1] if description else ''}")
    return "\n".join(lines)


def complete(messages: list[dict[str, Any]]) -> Any:
    body = {"model": "boat-model", "messages": messages, "tools": [{"type": "function", "function": LOAD_SKILL}]}
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"}
    request = urllib.request.Request("https://api.openai.com/v1/chat/completions", json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request, timeout=30) as response:
        return json.load(response)["choices"][0]["message"]


def answer(question: str) -> str:
    messages: list[dict[str, Any]] = [
        {"role": "system", "content": system_prompt()},
        {"role": "user", "content": question},
    ]
    while (reply := complete(messages)).get("tool_calls"):
        messages.append(reply)
        for call in reply["tool_calls"]:
            skill = HOME / "skills" / json.loads(call["function"]["arguments"])["name"] / "SKILL.md"
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": skill.read_text("utf-8")})
    return str(reply["content"])


if __name__ == "__main__":
    print(answer(" ".join(sys.argv[1:])))
