"""Requests written by hand and put into a project's store, with no proxy and no import file between."""

import json
import time

from promptwire.model.request import Exchange
from promptwire.record.recorder import Recorder
from promptwire.store.store import Store


def system(text):
    return {"role": "system", "content": text}


def user(text):
    return {"role": "user", "content": text}


def said(text):
    return {"role": "assistant", "content": text}


def called(name, call_id="call_1", **arguments):
    call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def returned(text, call_id="call_1"):
    return {"role": "tool", "tool_call_id": call_id, "content": text}


def post(path, body, reply=None, **fields):
    answer = {"status": 200, "reply_type": "application/json", "reply_body": json.dumps(reply).encode()}
    fields = {"time": time.time(), "headers": {}, **(answer if reply else {}), **fields}
    return Exchange(method="POST", host="api.example.com", path=path, body=json.dumps(body).encode(), **fields)


def chat(*messages, tools=(), reply=None, body=None, **fields):
    """`reply` is a message, or its text."""
    request = {"model": "test-model", "messages": messages, **(body or {})}
    if tools:
        request["tools"] = [{"type": "function", "function": {"name": name, "parameters": {}}} for name in tools]
    message = said(reply) if isinstance(reply, str) else reply
    answer = message and {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
    return post("/v1/chat/completions", request, answer, **fields)


def response(question, reply_id, answer, previous=None, instructions="Be brief.", **fields):
    body = {"model": "test-model", "instructions": instructions, "input": [user(question)]}
    output = [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": answer}]}]
    reply = {"id": reply_id, "object": "response", "status": "completed", "output": output}
    return post("/v1/responses", body | ({"previous_response_id": previous} if previous else {}), reply, **fields)


def recorder(project, store, **options):
    return Recorder(store, str(project.cwd), project.env, **options)


def record(project, *exchanges, **options):
    """Store them as one run, and return their records."""
    with Store.open(project.store, create=True) as store:
        run = recorder(project, store, **options)
        return [store.record(request_id) for request_id in [run.add(exchange) for exchange in exchanges]]


def everything_stored(project):
    """Every byte of the store: its files as they lie, and all that they hold once decompressed."""
    from promptwire.store.frames import unpack

    found = [path.read_bytes() for path in project.store.iterdir()]
    with Store.open(project.store) as store:
        for each in store.records():
            found.append(repr(store.exchange(each.id)).encode())
            snapshot = store.snapshot(each.snapshot)
            found.append(repr((snapshot.variables, snapshot.omissions, list(snapshot.files))).encode())
        for query in ("SELECT data FROM files", "SELECT note FROM notes", "SELECT value FROM derived"):
            found += [unpack(frame).replace(b"\0", b"") for (frame,) in store.database.rows(query)]
    return b"\n".join(found)
