"""Each maker's own client reads our answers, and we read what it sends."""

import json

import anthropic
import boto3
import ollama
import openai
import pytest
from google import genai

from promptwire.model.request import Exchange, Reply, ToolCall, Usage
from promptwire.wire import held
from promptwire.wire.registry import answer, parse_reply, parse_request
from tests.support import formats
from tests.support.upstream import Upstream, whole

SYSTEM, QUESTION = "Be brief.", "When is high water?"
REPLY = Reply("I will look at the tide table, Captain.", (ToolCall("tides", {"port": "Brest"}),), Usage(100, 7))
AWS = {"region_name": "us-east-1", "aws_access_key_id": "dummy", "aws_secret_access_key": "dummy"}


@pytest.fixture
def server(monkeypatch):
    def respond(seen):
        asked = Exchange(0, seen.method, "", seen.path, seen.headers, seen.body)
        content_type, chunks = answer(asked, REPLY)
        answered = Exchange(0, "POST", "", seen.path, {}, seen.body, 200, content_type, b"".join(chunks))
        upstream.calls.append((parse_request(asked), parse_reply(answered)))
        seen.send(whole(answered.reply_body, content_type=content_type))

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    upstream = Upstream(respond)
    upstream.calls = []
    yield upstream
    upstream.close()


def openai_chat(url, stream):
    client = openai.AzureOpenAI(azure_endpoint=url, api_key="dummy", api_version="2024-10-21").chat.completions
    body = formats.openai_chat(SYSTEM, QUESTION)[1]
    if stream:
        body["tools"][0]["function"]["strict"] = True
        with client.stream(**body, stream_options={"include_usage": True}) as events:
            done = events.get_final_completion()
    else:
        done = client.create(**body)
    message = done.choices[0].message
    return message.content, json.loads(message.tool_calls[0].function.arguments), done.usage.prompt_tokens


def openai_responses(url, stream):
    client = openai.OpenAI(base_url=f"{url}/v1", api_key="dummy", _strict_response_validation=True).responses
    body = formats.openai_responses(SYSTEM, QUESTION)[1]
    if stream:
        with client.stream(**body) as events:
            done = events.get_final_response()
    else:
        done = client.create(**body)
    return done.output_text, json.loads(done.output[1].arguments), done.usage.input_tokens


def messages(client, stream):
    body = {**formats.anthropic(SYSTEM, QUESTION)[1], "model": "test-model", "max_tokens": 100}
    if stream:
        with client.messages.stream(**body) as events:
            done = events.get_final_message()
    else:
        done = client.messages.create(**body)
    return done.content[0].text, done.content[1].input, done.usage.input_tokens


def anthropic_direct(url, stream):
    return messages(anthropic.Anthropic(base_url=url, api_key="dummy"), stream)


def anthropic_on_bedrock(url, stream):
    keys = {"aws_access_key": "dummy", "aws_secret_key": "dummy", "aws_region": "us-east-1"}
    return messages(anthropic.AnthropicBedrock(base_url=url, **keys), stream)


def anthropic_on_vertex(url, stream):
    return messages(anthropic.AnthropicVertex(base_url=url, region="r", project_id="p", access_token="dummy"), stream)


def gemini(url, stream):
    client = genai.Client(api_key="dummy", http_options={"base_url": url})
    body = formats.gemini(SYSTEM, QUESTION)[1]
    asked = {"model": "gemini-2.5-flash", "contents": body["contents"]}
    asked["config"] = {"system_instruction": SYSTEM, "tools": body["tools"]}
    chunks = (
        list(client.models.generate_content_stream(**asked)) if stream else [client.models.generate_content(**asked)]
    )
    text = "".join(part.text or "" for chunk in chunks for part in chunk.parts)
    return text, chunks[-1].function_calls[0].args, chunks[-1].usage_metadata.prompt_token_count


def gemini_interactions(url, stream):
    client = genai.Client(api_key="dummy", http_options={"base_url": url})
    done = client.interactions.create(**formats.gemini_interactions(SYSTEM, QUESTION)[1], stream=stream)
    if not stream:
        return done.steps[0].content[0].text, done.steps[1].arguments, done.usage.total_input_tokens
    events = list(done)
    *texts, call = (event.delta for event in events if event.event_type == "step.delta")
    text = "".join(delta.text for delta in texts)
    return text, json.loads(call.arguments), events[-1].interaction.usage.total_input_tokens


def ollama_chat(url, stream):
    done = ollama.Client(url).chat(**{**formats.ollama(SYSTEM, QUESTION)[1], "stream": stream})
    chunks = list(done) if stream else [done]
    (call,) = (call for chunk in chunks for call in chunk.message.tool_calls or ())
    return "".join(chunk.message.content for chunk in chunks), call.function.arguments, chunks[-1].prompt_eval_count


def bedrock_converse(url, stream):
    client = boto3.client("bedrock-runtime", endpoint_url=url, **AWS)
    body = {"modelId": "amazon.nova-pro-v1:0", **formats.bedrock_converse(SYSTEM, QUESTION)[1]}
    if not stream:
        done = client.converse(**body)
        text, call = done["output"]["message"]["content"]
        return text["text"], call["toolUse"]["input"], done["usage"]["inputTokens"]
    events = list(client.converse_stream(**body)["stream"])
    *texts, call = (event["contentBlockDelta"]["delta"] for event in events if "contentBlockDelta" in event)
    text = "".join(delta["text"] for delta in texts)
    return text, json.loads(call["toolUse"]["input"]), events[-1]["metadata"]["usage"]["inputTokens"]


CLIENTS = [openai_chat, openai_responses, anthropic_direct, anthropic_on_bedrock, anthropic_on_vertex]
CLIENTS += [gemini, gemini_interactions, ollama_chat, bedrock_converse]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("client", CLIENTS)
def test_a_turn_with_a_tool(server, client, stream):
    assert client(server.url, stream) == (REPLY.text, {"port": "Brest"}, 100)
    ((request, _),) = server.calls
    assert (request.instructions, request.stream, bool(request.model)) == (SYSTEM, stream, True)
    assert [block.role for block in request.blocks] == ["system", "tools", "user", "assistant", "tool"]
    assert "The port's name" in request.blocks[1].text
    assert request.blocks[-1].text == formats.RESULT


def test_instructions_in_a_gemini_cache(server):
    client = genai.Client(api_key="dummy", http_options={"base_url": server.url})
    cache = client.caches.create(model="gemini-2.5-flash", config={"system_instruction": SYSTEM})
    client.models.generate_content(model="gemini-2.5-flash", contents=QUESTION, config={"cached_content": cache.name})
    created, (request, _) = server.calls
    assert request.continues in held.names(*created)
    assert held.rebuild(request, [created]).instructions == SYSTEM


def test_instructions_in_an_openai_conversation(server):
    client = openai.OpenAI(base_url=f"{server.url}/v1", api_key="dummy")
    conversation = client.conversations.create()
    client.conversations.items.create(conversation.id, items=[{"role": "developer", "content": SYSTEM}])
    client.responses.create(model="gpt-4.1", conversation=conversation.id, input=QUESTION)
    created, added, (request, _) = server.calls
    assert held.names(*created) == held.names(*added) == [request.continues]
    rebuilt = held.rebuild(request, [added, created])
    assert (rebuilt.instructions, rebuilt.gaps) == (SYSTEM, ())
