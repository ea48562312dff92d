"""A request is not always what the model reads."""

import json

import pytest

from promptwire.model.request import Block, Request
from promptwire.wire.removals import SHORTEST_LINE, removals
from tests.support.asking import ask
from tests.support.recording import post, record

RULE = "Name every branch after its ticket."
ASKED = {"role": "user", "content": RULE}
NEXT = {"role": "user", "content": "Open the pull request."}
ITEM = {"type": "compaction", "encrypted_content": "abc"}


def told(project, path, body, reply=None):
    project.write("task.md", RULE + "\n")
    record(project, post(path, {"model": "m", **body}, reply))
    verdict = ask(project, file="task.md", line=1)
    lines = project.ask("coverage", "task.md")["files"][0]["lines"]
    assert bool(lines[0]["sent"]) == (verdict.verdict == "sent")
    return verdict.cause or verdict.verdict


@pytest.mark.parametrize(("summary", "cause"), [("We are fixing the login.", "compacted"), (None, "sent")])
def test_text_before_anthropics_compaction_block(project, summary, cause):
    block = {"role": "assistant", "content": [{"type": "compaction", "content": summary}]}
    assert told(project, "/v1/messages", {"system": "Be brief.", "messages": [ASKED, block, NEXT]}) == cause


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"input": [ASKED, {"role": "assistant", "content": "Yes."}, ITEM, NEXT]}, "compacted"),
        ({"input": [ASKED, ITEM, NEXT], "context_management": [{"type": "compaction"}]}, "compacted"),
        ({"input": [ASKED, ITEM, NEXT]}, "sent"),
        ({"instructions": RULE, "input": [NEXT, {"role": "assistant", "content": "Yes."}, ITEM, NEXT]}, "sent"),
    ],
)
def test_history_before_openais_compaction_item(project, body, cause):
    assert told(project, "/v1/responses", body) == cause


@pytest.mark.parametrize(
    ("cleared", "excluded", "cause"), [(1, [], "sent"), (2, [], "compacted"), (2, ["read"], "sent")]
)
def test_tool_results_that_the_reply_says_were_cleared(project, cleared, excluded, cause):
    messages = [NEXT]
    for name, text in (("list", "Two files are here."), ("read", RULE), ("list", "Still two files.")):
        call = {"type": "tool_use", "id": (call_id := str(len(messages))), "name": name, "input": {}}
        result = {"type": "tool_result", "tool_use_id": call_id, "content": text}
        messages += [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
    edits = {"edits": [{"type": "clear_tool_uses_20250919", "exclude_tools": excluded}]}
    reply = {"content": [], "context_management": {"applied_edits": [{"cleared_tool_uses": cleared}]}}
    assert told(project, "/v1/messages", {"messages": messages, "context_management": edits}, reply) == cause


@pytest.mark.parametrize(
    ("changes", "cause"), [(["tool_removal"], "overwritten"), (["tool_removal", "tool_addition"], "sent")]
)
def test_a_tool_that_was_removed(project, changes, cause):
    parts = [{"type": change, "tool": {"type": "tool_reference", "name": "git"}} for change in changes]
    tools = [{"name": "git", "description": RULE, "input_schema": {}}]
    assert (
        told(project, "/v1/messages", {"tools": tools, "messages": [NEXT, {"role": "system", "content": parts}]})
        == cause
    )


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/responses", {"input": [{"role": "user", "content": [{"type": "input_file", "file_id": "file-1"}]}]}),
        ("/v1/responses", {"input": [NEXT], "tools": [{"type": "mcp", "server_label": "docs"}]}),
        ("/v1/messages", {"messages": [NEXT], "mcp_servers": [{"name": "docs"}]}),
    ],
)
def test_what_only_the_provider_has_makes_an_absence_unknown(project, path, body):
    project.write("task.md", RULE + "\n")
    record(project, post(path, {"model": "m", **body}))
    assert ask(project, RULE).verdict == "unknown"


@pytest.mark.parametrize(("length", "found"), [(SHORTEST_LINE - 1, 0), (SHORTEST_LINE, 1)])
def test_a_line_too_short_to_tell_is_not_called_removed(length, found):
    request = Request("", "", (Block("system", f"{RULE}\n{'x' * length}"),))
    assert len(removals(request, json.dumps(RULE), "Ollama")) == found


def test_a_hermes_dump_in_anthropics_format_keeps_its_system_prompt(project):
    project.write("task.md", RULE + "\n")
    request = {"url": "https://api.anthropic.com/chat/completions", "body": {"system": RULE, "messages": [NEXT]}}
    project.promptwire("import", project.write("~/dump.json", json.dumps({"session_id": "s", "request": request})))
    assert ask(project, RULE).verdict == "sent"


def span(number, parent, attributes):
    pairs = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
    return {"traceId": "a" * 32, "spanId": f"{number:016}", "parentSpanId": f"{parent:016}", "attributes": pairs}


@pytest.mark.parametrize(
    "attributes",
    [
        {
            "ai.operationId": "ai.generateText.doGenerate",
            "ai.prompt.messages": json.dumps([{"role": "system", "content": RULE}, NEXT]),
        },
        {
            "gen_ai.operation.name": "chat",
            "gen_ai.input.messages": json.dumps([{"role": "system", "content": RULE}, NEXT]),
        },
    ],
    ids=["AI SDK", "GenAI"],
)
def test_a_call_with_the_sdks_own_span_inside_it_is_imported_once(project, attributes):
    project.write("task.md", RULE + "\n")
    spans = [span(1, 0, attributes), span(2, 1, {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m"})]
    project.promptwire(
        "import", project.write("~/t.json", json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}))
    )
    assert len(project.ask("log")["requests"]) == 1
    assert ask(project, RULE).verdict == "sent"
