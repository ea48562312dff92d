"""Chooses each reply: what a side call needs to hear, else the script's next step, else a fixed sentence."""

import json
from collections import deque
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from promptwire.harnesses import registry
from promptwire.harnesses.base import Harness
from promptwire.harnesses.speakers import is_chore_on_a_chat
from promptwire.model.request import Reply, Request, ToolCall, Usage
from promptwire.model.workspace import Workspace
from promptwire.proxy.standin.loops import MAX_REPEATS, Looping, Loops, finishing_call
from promptwire.proxy.standin.schema import example
from promptwire.proxy.standin.script import LoadSkill, Step
from promptwire.text import tokens

TEXT = "This is promptwire's stand-in. No model was called."


class StandIn:
    def __init__(
        self,
        steps: Iterable[Step],
        workspace: Callable[[], Workspace],
        report: Callable[[str], None],
        harness: Harness | None = None,
        overrides: bool = False,
        end_command: Callable[[], None] | None = None,
    ) -> None:
        """`workspace` gives the files as they are now. With `overrides`, `harness` holds whatever a request shows.

        `end_command` is for a command that goes on looping though it is refused.
        """
        self.steps = deque(steps)
        self._workspace = workspace
        self._harness = harness
        self._overrides = overrides
        self._report = report
        self._chat_began = False
        self._end_command = end_command
        self._loops = Loops(TEXT, one_program=end_command is not None)

    def reply(self, request: Request) -> Reply:
        """Raises Looping."""
        reply = self._choose(request) if request.generates else Reply()
        prompt = sum(tokens.guess(block.text) for block in request.blocks if block.kind != "media")
        said = reply.text + "".join(call.name + json.dumps(call.arguments) for call in reply.tool_calls)
        return replace(reply, usage=reply.usage or Usage(max(prompt, 1), tokens.guess(said)))

    def _choose(self, request: Request) -> Reply:
        # A side call, or a request that continues another, may bear none of its harness's marks.
        harness = self._harness = self._harness if self._overrides else registry.detect(request) or self._harness
        if harness and (needed := harness.side_reply(request)):
            return needed
        while self.steps and self._is_main(request, harness):
            step = self.steps.popleft()
            if reply := self._load(step.name, harness, request) if isinstance(step, LoadSkill) else step:
                return reply
        if call := self._end_of_loop(request):
            return Reply(tool_calls=(call,))
        return Reply(TEXT if request.reply_schema is None else json.dumps(example(request.reply_schema)))

    def _end_of_loop(self, request: Request) -> ToolCall | None:
        """Tries the agent's own way to finish, then an error, and last a signal."""
        progress = self._loops.count(request)
        if progress.excess > MAX_REPEATS and self._end_command:
            self._report("the command was ended, because it went on looping after the stand-in refused it")
            self._end_command()
        if progress.excess > 0:
            self._report(problem := "the stand-in stopped a loop; give the reply that the agent waits for in --script")
            raise Looping(problem)
        return finishing_call(request, TEXT, only_if_named=progress.repeats < 2) if progress.repeats else None

    def _is_main(self, request: Request, harness: Harness | None) -> bool:
        if harness and harness.identify(request).kind != "main":
            return False
        # Any program's title or summary call shows itself by its wording, once there is a chat for it to be about.
        if self._chat_began and not request.tool_names and is_chore_on_a_chat(request):
            return False
        self._chat_began = True
        return True

    def _load(self, name: str, harness: Harness | None, request: Request) -> Reply | None:
        if not harness:
            self._report(f"the skill {name!r} was not asked for: the harness is unknown; use --harness or --script")
        elif call := harness.skill_call(name, request, self._workspace()):
            return Reply(tool_calls=(call,))
        else:
            self._report(f"the skill {name!r} was not asked for: {harness.title} offered no way to; check its name")
        return None
