"""Amazon Bedrock's InvokeModel, which carries the model's own format and frames its stream."""

import binascii

from msgspec.structs import replace

from promptwire.model.request import Reply, Request
from promptwire.wire import base, streams
from promptwire.wire.formats.bedrock_converse import BedrockConverse, is_streamed, model_in
from promptwire.wire.values import Json, dig, encode, load, mapping, string


class BedrockInvoke(base.Format):
    name = "bedrock-invoke"
    paths = r"/model/(?!.*(embed|rerank)).+/invoke(-with-response-stream)?"
    key_variables = BedrockConverse.key_variables

    def __init__(self, inner: base.Format) -> None:
        self.inner = inner

    def request(self, body: Json, path: str) -> Request:
        return replace(self.inner.request(body, ""), model=model_in(path), stream=is_streamed(path))

    def reply(self, events: list[Json]) -> Reply:
        return self.inner.reply([unframed(event) for event in events])

    def answer(self, body: Json, path: str, reply: Reply) -> streams.Answer:
        if not is_streamed(path):
            return self.inner.answer(body, "", reply)
        inner_path = "/converse-stream" if isinstance(self.inner, BedrockConverse) else ""
        _, chunks = self.inner.answer({**body, "stream": True}, inner_path, reply)
        return streams.as_event_stream(
            ("chunk", {"bytes": binascii.b2a_base64(encode(event), newline=False).decode()})
            for event in streams.events(b"".join(chunks))
        )

    def instruct(self, body: Json, text: str) -> bool:
        return self.inner.instruct(body, text)

    def disarm(self, body: Json) -> list[str]:
        return self.inner.disarm(body)


def unframed(event: Json) -> Json:
    try:
        return mapping(load(binascii.a2b_base64(string(dig(event, "chunk", "bytes"))))) or event
    except ValueError:
        return event
