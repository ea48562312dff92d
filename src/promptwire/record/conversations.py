"""Gives each request its conversation and its agent: by the harness's ids, else by shared history.

A conversation is one agent's thread, so a sub-agent or a side call has one of its own. A hand-off passes the thread on.
"""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from promptwire.harnesses import speakers
from promptwire.harnesses.base import Identity
from promptwire.harnesses.speakers import Voice, quotation, searchable
from promptwire.model.history import AgentKind, Record
from promptwire.model.outline import CALLER
from promptwire.model.request import Reply, Request
from promptwire.record.threads import Thread, Threads, Turns, echo_of, turn_keys
from promptwire.store.store import Store

_RECALLED_REQUESTS = 1_000
_RECALLED_THREADS = 100
_MAX_VOICES = 64


class Placing(Struct):
    kind: AgentKind
    agent: str
    session: str | None
    turns: Turns
    voice: Voice
    follows: Record | None = None  # the last request of the conversation that it continues
    like: int | None = None  # a request with much the same bytes
    summarises: str | None = None


def _hands_to(thread: Thread, request: Request, is_latest: bool) -> bool:
    """In imported traffic some agent is always waiting on a tool, so there the task must be seen to pass."""
    if thread.waiting is None or (thread.last.user not in (request.user, "") and request.user):
        return False
    text = searchable(block.text for block in request.blocks if block.role != "tools")
    return any(quoted in text for quoted in thread.waiting) or (is_latest and not thread.last.imported)


class Conversations:
    def __init__(self, store: Store, run: int) -> None:
        self._store = store
        self._run = run
        self._threads = Threads()
        self._recalled_to = 0
        self._voices: dict[Voice, Record] = {}  # the last request of each agent of this run
        self._last_voice: tuple[list[int], Voice] = [], Voice(frozenset(), frozenset())

    def place(self, request: Request, outline: Sequence[int], harness: str | None, told: Identity | None) -> Placing:
        """`told` is the harness's own account, if it has one."""
        identity = told or Identity()
        turns, voice = Turns(request, outline), self._voice(request, outline)
        placing = Placing(identity.kind, identity.agent, identity.conversation or None, turns, voice)
        if not request.generates:
            placing.kind, placing.agent = "side", "warm-up"
        elif placing.session and placing.kind == "main":
            placing.follows = self._store.last_of_session(placing.session)
        else:
            placing.follows = self._follow(request, placing, harness, bool(told))
            if not told:
                self._cast(request, placing)
        alike = placing.follows or self._last_in(voice)
        placing.like = alike.id if alike else None
        return placing

    def _voice(self, request: Request, outline: Sequence[int]) -> Voice:
        keys = [key for key in outline if not key & CALLER]
        if keys != self._last_voice[0]:
            self._last_voice = keys, speakers.voice_of(request.instructions, request.tool_names)
        return self._last_voice[1]

    def _last_in(self, voice: Voice) -> Record | None:
        alike = (record for other, record in reversed(self._voices.items()) if voice.is_like(other))
        return self._voices.get(voice) or next(alike, None)

    def _follow(self, request: Request, placing: Placing, harness: str | None, told: bool) -> Record | None:
        def may_be(last: Record, session: str | None) -> bool:
            same_agent = not told or (last.kind, last.agent) == (placing.kind, placing.agent)
            same_user = last.user == request.user or not (last.user and request.user)
            return same_agent and same_user and last.harness == harness and session == placing.session

        earlier = self._store.named(request.continues) if request.continues else None
        if earlier and earlier.agent != "warm-up" and may_be(earlier, placing.session):
            return earlier
        if placing.turns.echoes and self._store.last_id() > self._recalled_to:
            self._recall()
        for thread in self._threads.continued_by(placing.turns, self._run):
            if may_be(thread.last, thread.session):
                return thread.last
        compacted = self._compacted(request, placing.voice)
        return compacted.last if compacted and may_be(compacted.last, compacted.session) else None

    def _recall(self) -> None:
        """Take up the conversations of other runs, which this one may resume."""
        newer = self._store.page(_RECALLED_REQUESTS, after=self._recalled_to)
        self._recalled_to = newer[0].id if newer else self._recalled_to
        lasts = {record.conversation: record for record in reversed(newer)}
        others = sorted((last for last in lasts.values() if last.run != self._run), key=lambda last: last.id)
        for last in others[-_RECALLED_THREADS:]:
            links = self._store.links(last.id)
            self._threads.put(Thread(last, turn_keys(self._store.outline(last.id) or ()), links.echo, links.session))

    def _compacted(self, request: Request, voice: Voice) -> Thread | None:
        """The conversation whose history this request replaces with a summary that a model wrote."""
        writers = [thread for thread in self._threads.recent() if thread.summarises and (thread.said or thread.blind)]
        text = searchable(block.text for block in request.blocks if block.role != "tools") if writers else ""
        for writer in writers:
            thread = self._threads.by_name.get(writer.summarises or "")
            alike = thread and thread.voice and (voice.is_like(thread.voice) or voice.tools & thread.voice.tools)
            if thread and alike and writer.said and writer.said in text:
                return thread
            if (
                thread
                and alike
                and writer.blind
                and writer.last.id > thread.last.id
                and speakers.mentions_summary(request)
            ):
                return thread
        return None

    def _cast(self, request: Request, placing: Placing) -> None:
        voice, follows = placing.voice, placing.follows
        if follows:
            thread = self._threads.by_name.get(follows.conversation)
            changed = thread and thread.voice and not voice.is_like(thread.voice)
            lender = self._threads.by_name.get(thread.summarises or "") if thread and follows.kind == "side" else None
            had_tools = changed and thread and thread.voice and thread.voice.tools
            lost_tools = had_tools and speakers.ends_with_chore_on_a_chat(request)
            if (
                changed
                and lender
                and lender.voice
                and (voice.is_like(lender.voice) or voice.tools & lender.voice.tools)
            ):
                # The agent goes on from the side call's messages.
                placing.kind, placing.agent, placing.follows = lender.last.kind, lender.last.agent, lender.last
            elif changed and not voice.tools and (lost_tools or speakers.is_chore_on_a_chat(request)):
                # The history was lent to a title or a summary. Any other new prompt is the same agent's new mode.
                placing.kind, placing.agent, placing.follows = "side", "side", None
                placing.summarises = follows.conversation
            elif (
                thread and thread.voice and not voice.reads_like(thread.voice) and (name := speakers.handed_to(request))
            ):
                known = self._last_in(voice)
                placing.kind, placing.agent = follows.kind, known.agent if known else name
            else:
                placing.kind, placing.agent = follows.kind, follows.agent
                self._find_delegates(request, thread)
        elif known := self._last_in(voice):
            placing.kind, placing.agent = known.kind, known.agent
        else:
            self._cast_newcomer(request, placing)

    def _cast_newcomer(self, request: Request, placing: Placing) -> None:
        others = [thread for thread in self._threads.recent() if thread.voice and thread.last.kind != "side"]
        plain = not placing.voice.tools
        if plain and speakers.is_chore_on_a_chat(request):
            placing.kind, placing.agent = "side", "side"
        elif any(_hands_to(thread, request, thread is others[0]) for thread in others):
            placing.kind, placing.agent = "sub-agent", self._new_name()
        elif plain and others and (speakers.is_chore(request) or request.reply_schema is not None):
            has_tools = any(thread.voice and thread.voice.tools for thread in others)
            if has_tools or self._quoted(request):
                placing.kind, placing.agent = "side", "side"

    def _quoted(self, request: Request) -> Thread | None:
        text = searchable(block.text for block in request.blocks if block.role != "tools")
        speaking = (thread for thread in self._threads.recent() if thread.last.kind != "side")
        return next((thread for thread in speaking if thread.asked and thread.asked in text), None)

    def _new_name(self) -> str:
        taken = {record.agent for record in self._voices.values() if record.kind == "sub-agent"}
        return f"sub-agent-{len(taken) + 1}" if taken else "sub-agent"

    def _find_delegates(self, request: Request, parent: Thread | None) -> None:
        """Where replies were not recorded, a hand-off first shows when the parent sends its tool call back."""
        if not parent or not parent.voice or parent.echo:
            return
        for thread in self._threads.recent():
            began_since = thread.first_id > parent.last.id and thread.last.kind == "main"
            if began_since and thread.task and thread.voice and not thread.voice.is_like(parent.voice):
                calls = searchable(block.text for block in request.blocks[-16:] if block.kind == "tool-call")
                if thread.task in calls:
                    thread.last = replace(thread.last, kind="sub-agent", agent=self._new_name())
                    self._voices[thread.voice] = thread.last
                    self._store.recast(thread.last.conversation, "sub-agent", thread.last.agent)

    def advance(self, placing: Placing, record: Record, request: Request, reply: Reply | None, failed: bool) -> None:
        """Take note of a request that has been stored."""
        self._recalled_to += record.id == self._recalled_to + 1  # no other run has written in between
        before = self._threads.by_name.get(record.conversation)
        thread = Thread(record, placing.turns.keys, echo_of(reply), placing.session)
        thread.voice, thread.failed = placing.voice, failed
        thread.waiting = speakers.argument_quotations(reply.tool_calls) if reply and reply.tool_calls else None
        thread.asked = quotation(record.question.removesuffix("…"))
        thread.task = before.task if before else thread.asked
        # The stand-in gives every conversation the same reply.
        thread.said = quotation(reply.text, 32) if reply and not record.stand_in else ""
        thread.blind = not thread.said and record.kind == "side" and speakers.mentions_summary(request)
        if record.kind == "side" and (thread.said or thread.blind or placing.summarises):
            quoted = None if placing.summarises else self._quoted(request)
            thread.summarises = quoted.last.conversation if quoted else placing.summarises
        elif thread.said and speakers.is_chore_on_a_chat(request):
            thread.summarises = record.conversation
        self._threads.put(thread)
        self._voices.pop(placing.voice, None)
        self._voices[placing.voice] = record
        if len(self._voices) > _MAX_VOICES:
            del self._voices[next(iter(self._voices))]
