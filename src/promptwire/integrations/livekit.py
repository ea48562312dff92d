"""LiveKit Agents: an Agent whose instructions come from a Prompt."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from livekit.agents import Agent, ModelSettings, llm
from livekit.agents.voice import SpeechHandle
from livekit.agents.voice.agent_activity import _SpeechHandleContextVar
from livekit.agents.voice.generation import INSTRUCTIONS_MESSAGE_ID

from promptwire.assemble.layers import Layer
from promptwire.assemble.prompt import Prompt
from promptwire.assemble.steering import Steering
from promptwire.model.errors import PromptwireError

__all__ = ["PromptAgent"]


class PromptAgent(Steering, Agent):
    """Use or subclass it in place of `Agent`. If you override `llm_node`, call this one through `super()`."""

    def __init__(self, prompt: Prompt, **options: Any) -> None:
        if "instructions" in options:
            raise PromptwireError("a PromptAgent takes no `instructions`", "put that text in the prompt")
        Steering.__init__(self, prompt)
        Agent.__init__(self, instructions=prompt.render().system, **options)
        self._last_speech: SpeechHandle | None = None
        self._updates: set[asyncio.Task[None]] = set()

    async def update_instructions(self, instructions: str) -> None:
        """As in LiveKit, but the tail stays."""
        self._replace_baseline(instructions if isinstance(instructions, str) else instructions.render())
        await self._publish()

    def once(self, text: str | Layer) -> None:
        if self._is_realtime():
            fix = "use session.generate_reply(instructions=...)"
            raise PromptwireError("a realtime model has no turn that one-turn text could join", fix)
        super().once(text)

    async def llm_node(
        self, chat_ctx: llm.ChatContext, tools: list[llm.Tool], model_settings: ModelSettings
    ) -> AsyncIterator[Any]:
        # A turn and the calls that follow its tools share one speech handle.
        speech, last = _SpeechHandleContextVar.get(None), self._last_speech
        if last is not None and last is not speech and last.interrupted and not last.scheduled:
            self._end_turn(last.id, answered=False)
        self._last_speech = speech
        turn = self._render_turn(speech.id if speech else object())
        self._instructions = turn.system

        # The context is the session's own, and so are its messages: change neither.
        items = [item for item in chat_ctx.items if item.id != INSTRUCTIONS_MESSAGE_ID]
        old = chat_ctx.get_by_id(INSTRUCTIONS_MESSAGE_ID)
        cache_marks = (
            [part for part in old.content if not isinstance(part, str)] if old and old.type == "message" else []
        )
        items.insert(0, llm.ChatMessage(id=INSTRUCTIONS_MESSAGE_ID, role="system", content=[turn.system, *cache_marks]))
        if turn.once:
            items.append(llm.ChatMessage(role="user", content=[turn.once]))
        async for chunk in Agent.default.llm_node(self, llm.ChatContext(items), tools, model_settings):
            yield chunk

    def _is_realtime(self) -> bool:
        return isinstance(self._activity.llm if self._activity else self.llm, llm.RealtimeModel)

    async def _publish(self) -> None:
        await Agent.update_instructions(self, self.prompt.render().system)

    def _on_prompt_change(self) -> None:
        self._instructions = self.prompt._stack.turn().system
        if self._activity is None:
            return
        # A reply that was begun before the caller finished speaking was asked for with the old text.
        self._activity._cancel_preemptive_generation()
        if self._is_realtime():
            # A realtime model keeps its instructions on the server, and never passes through `llm_node`.
            task = asyncio.create_task(self._publish())
            self._updates.add(task)
            task.add_done_callback(self._updates.discard)
