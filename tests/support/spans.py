"""Generated model calls, as OTLP JSON."""

import json


def call(system, number, user="", **more):
    asked = [{"role": "user", "parts": [{"type": "text", "content": f"Is slot {number} free?"}]}]
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "gpt-4.1",
        "user.id": user or f"u{number % 10}",
        "gen_ai.system_instructions": json.dumps([{"type": "text", "content": system}], ensure_ascii=number % 2 == 0),
        "gen_ai.input.messages": json.dumps(asked),
        **more,
    }


def export(calls, time, release="", first=0):
    def pairs(attributes):
        return [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]

    spans = [
        {"traceId": f"{n + 1:032x}", "spanId": f"{n + 1:016x}", "attributes": pairs(each)}
        | {"startTimeUnixNano": str(int(time * 1e9) + n * 1000)}
        for n, each in enumerate(calls, first)
    ]
    resource = {"attributes": pairs({"service.version": release})}
    return json.dumps({"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]}) + "\n"


def commit(project):
    project.track()
    project.call("git", "commit", "-qm", "release", check=True)
    return project.call("git", "rev-parse", "HEAD").stdout.strip()
