"""Codex's rollout files hold the items of each request, in order."""

import json
from collections.abc import Iterator

from promptwire.record.transcripts.finding import Transcript
from promptwire.record.transcripts.turns import Rows, Turn, time_of
from promptwire.wire.formats.openai_responses import OpenAIResponses
from promptwire.wire.values import Json, dig, mapping, mappings, string


def _is_the_models(item: Json) -> bool:
    kind = string(item.get("type"))
    return item.get("role") == "assistant" or kind == "reasoning" or kind.endswith("_call")


def turns(transcript: Transcript) -> Iterator[Turn]:
    rows, found = Rows(transcript.path), list[Turn]()
    about: Json = {}
    items: list[Json] = []
    output: Json = {}  # of the latest turn
    model, has_answered, gaps = "", False, tuple[str, ...]()
    for row in rows:
        kind, payload = row.get("type"), mapping(row.get("payload"))
        if kind == "session_meta":
            about = about or payload
        elif kind == "turn_context":
            model = string(payload.get("model"))
        elif kind == "compacted":
            items, has_answered = mappings(payload.get("replacement_history")), False
            gaps = () if items else ("its transcript does not say what was kept at a compaction",)
        elif payload.get("type") == "thread_rolled_back":
            break  # which items went is not logged
        elif kind == "response_item":
            if _is_the_models(payload) and not has_answered:
                found.append(_turn(about, model, items, len(found), time_of(row), gaps + rows.gaps))
                output = {"output": []}
            if has_answered := _is_the_models(payload):
                output["output"].append(payload)
            items.append(payload)
        elif "id" in output:  # any later usage is a compaction's
            continue
        elif kind == "token_usage_record":
            output |= {"id": payload.get("response_id"), "usage": payload.get("usage")}
        elif usage := dig(payload, "info", "last_token_usage"):
            details = {"input_tokens_details": {"cached_tokens": dig(usage, "cached_input_tokens")}}
            output["usage"] = {**mapping(usage), **details}
        if found and output:
            found[-1].reply = OpenAIResponses().reply([output])
    return iter(found)


def _turn(about: Json, model: str, items: list[Json], number: int, time: float, gaps: tuple[str, ...]) -> Turn:
    has_tools = any(item.get("type") == "additional_tools" for item in items)
    body = {"model": model, "input": list(items)}
    if not has_tools:  # then the base prompt is not among the items either
        body["instructions"] = string(dig(about, "base_instructions", "text"))
    source = about.get("thread_source") or ("subagent" if dig(about, "source", "subagent") else "user")
    named = {"thread_id": about.get("id"), "thread_source": source, "agent_name": about.get("agent_path") or ""}
    headers = {"x-codex-turn-metadata": json.dumps(named), "user-agent": f"codex/{about.get('cli_version')}"}
    return Turn(str(number), time, "/v1/responses", body, headers, gaps=gaps, without_tools=not has_tools)
