"""The calls that put items into a conversation that OpenAI holds. Later Responses requests name it."""

import time

from promptwire.model.request import Reply, Request
from promptwire.wire import base, streams
from promptwire.wire.blocks import Blocks
from promptwire.wire.formats.openai_responses import read_items
from promptwire.wire.values import Json, string


class OpenAIConversations(base.Format):
    name = "openai-conversations"
    paths = r"/v1/conversations(/conv_[^/]+/items)?"

    def request(self, body: Json, path: str) -> Request:
        blocks = Blocks()
        read_items(blocks, body.get("items"))
        conversation = path.partition("/conversations/")[2].partition("/")[0]
        return Request(self.name, "", blocks.finish(), continues=conversation, gaps=tuple(blocks.gaps), generates=False)

    def reply(self, events: list[Json]) -> Reply:
        return Reply(id=string(events[-1].get("id")))

    def answer(self, body: Json, path: str, reply: Reply) -> streams.Answer:
        if "/items" in path:
            return streams.as_json({"object": "list", "data": body.get("items") or [], "has_more": False})
        return streams.as_json(
            {"id": base.new_id("conv_"), "object": "conversation", "created_at": int(time.time()), "metadata": {}}
        )
