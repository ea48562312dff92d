"""The same call, written in each format."""

import json

from promptwire.model.request import Exchange

SCHEMA = {"type": "object", "properties": {"port": {"type": "string", "description": "The port's name"}}}
ABOUT = "Look up the tide table."
RESULT = "High water is at 14:05."


def openai_chat(system, question):
    call = {"id": "c1", "type": "function", "function": {"name": "tides", "arguments": '{"port":"Brest"}'}}
    return "/v1/chat/completions", {
        "model": "gpt-4.1",
        "messages": [
            {"role": "system", "content": system},
            {"role": "user", "content": [{"type": "text", "text": question}]},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c1", "content": RESULT},
        ],
        "tools": [{"type": "function", "function": {"name": "tides", "description": ABOUT, "parameters": SCHEMA}}],
    }


def openai_responses(system, question):
    return "/v1/responses", {
        "model": "gpt-4.1",
        "instructions": system,
        "input": [
            {"role": "user", "content": [{"type": "input_text", "text": question}]},
            {"type": "function_call", "call_id": "c1", "name": "tides", "arguments": '{"port":"Brest"}'},
            {"type": "function_call_output", "call_id": "c1", "output": RESULT},
        ],
        "tools": [{"type": "function", "name": "tides", "description": ABOUT, "parameters": SCHEMA}],
    }


def anthropic(system, question):
    call = {"type": "tool_use", "id": "c1", "name": "tides", "input": {"port": "Brest"}}
    result = {"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": RESULT}]}
    return "/v1/messages", {
        "model": "claude-sonnet-4-5",
        "system": [{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}],
        "messages": [
            {"role": "user", "content": question},
            {"role": "assistant", "content": [call]},
            {"role": "user", "content": [result]},
        ],
        "tools": [{"name": "tides", "description": ABOUT, "input_schema": SCHEMA}],
    }


def gemini(system, question):
    result = {"id": "c1", "name": "tides", "response": {"output": RESULT}}
    return "/v1beta/models/gemini-2.5-flash:generateContent", {
        "systemInstruction": {"parts": [{"text": system}]},
        "contents": [
            {"role": "user", "parts": [{"text": question}]},
            {"role": "model", "parts": [{"functionCall": {"id": "c1", "name": "tides", "args": {"port": "Brest"}}}]},
            {"role": "user", "parts": [{"functionResponse": result}]},
        ],
        "tools": [{"functionDeclarations": [{"name": "tides", "description": ABOUT, "parametersJsonSchema": SCHEMA}]}],
    }


def gemini_interactions(system, question):
    return "/v1beta/interactions", {
        "model": "gemini-2.5-flash",
        "system_instruction": system,
        "input": [
            {"type": "user_input", "content": [{"type": "text", "text": question}]},
            {"type": "function_call", "id": "c1", "name": "tides", "arguments": {"port": "Brest"}},
            {"type": "function_result", "call_id": "c1", "result": [{"type": "text", "text": RESULT}]},
        ],
        "tools": [{"type": "function", "name": "tides", "description": ABOUT, "parameters": SCHEMA}],
    }


def ollama(system, question):
    _, body = openai_chat(system, question)
    body["messages"][1]["content"] = question
    body["messages"][2]["tool_calls"][0]["function"]["arguments"] = {"port": "Brest"}
    return "/api/chat", {**body, "model": "llama3.2", "stream": False}


def bedrock_converse(system, question):
    call = {"toolUseId": "c1", "name": "tides", "input": {"port": "Brest"}}
    return "/model/amazon.nova-pro-v1%3A0/converse", {
        "system": [{"text": system}],
        "messages": [
            {"role": "user", "content": [{"text": question}]},
            {"role": "assistant", "content": [{"toolUse": call}]},
            {"role": "user", "content": [{"toolResult": {"toolUseId": "c1", "content": [{"text": RESULT}]}}]},
        ],
        "toolConfig": {
            "tools": [{"toolSpec": {"name": "tides", "description": ABOUT, "inputSchema": {"json": SCHEMA}}}]
        },
    }


def bedrock_invoke(system, question):
    _, body = anthropic(system, question)
    del body["model"]
    return "/model/anthropic.claude-sonnet-4-5/invoke", {**body, "anthropic_version": "bedrock-2023-05-31"}


def code_assist(system, question):
    return "/v1internal:generateContent", {"model": "gemini-2.5-pro", "request": gemini(system, question)[1]}


MAIN = [openai_chat, openai_responses, anthropic, gemini]
EVERY = [*MAIN, gemini_interactions, ollama, bedrock_converse, bedrock_invoke, code_assist]


def streamed(path, body):
    if ":generateContent" in path:
        return path.replace(":generateContent", ":streamGenerateContent?alt=sse"), body
    if "/model/" in path:
        return path + ("-stream" if path.endswith("converse") else "-with-response-stream"), body
    return path, {**body, "stream": True, "stream_options": {"include_usage": True}}


def exchange(path, body, **fields):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    return Exchange(
        **{"time": 0, "method": "POST", "host": "example.com", "headers": {}, **fields}, path=path, body=data
    )
