"""The one way into the store."""

import os
from collections import deque
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from hashlib import sha256
from itertools import takewhile
from operator import eq

from msgspec import Struct
from msgspec.structs import replace

from promptwire.harnesses import registry
from promptwire.harnesses.base import Harness, Identity
from promptwire.model.errors import PromptwireError
from promptwire.model.history import Record, Via
from promptwire.model.outline import outline
from promptwire.model.receipt import Note, Receipt
from promptwire.model.request import Block, Exchange, Request
from promptwire.model.workspace import Setting
from promptwire.plan.config import load_config
from promptwire.record.conversations import Conversations
from promptwire.record.local_servers import LocalServers, is_local
from promptwire.record.masking import Masker
from promptwire.record.releases import Releases
from promptwire.record.snapshots.callers import Callers, Connection
from promptwire.record.snapshots.watcher import Watcher
from promptwire.record.threads import echo_of
from promptwire.sources.disk import Disk, find_setting
from promptwire.sources.git import Revision
from promptwire.sources.processes import Program, listening_ports
from promptwire.store.rows import Links
from promptwire.store.store import Store
from promptwire.text import tokens
from promptwire.text.display import excerpt
from promptwire.text.fold import fold
from promptwire.wire import held
from promptwire.wire.credentials import scrub
from promptwire.wire.registry import parse_reply, parse_request
from promptwire.wire.removals import removals, with_removals

QUESTION_WIDTH = 160
_MOST_WATCHERS = 16  # each holds the files of one folder in memory


class Arrival(Struct):
    """All that can be known of an exchange from its request."""

    exchange: Exchange  # scrubbed and masked
    held_keys: bool  # in its body
    request: Request
    outline: list[int]
    harness: Harness | None
    identity: Identity | None
    snapshot: int
    id: int = 0
    is_onward: bool = False  # a gateway's own form of a request that it was given
    passed_on: str = ""  # the text of that form


class Recorder:
    """Stores the exchanges of one run or one import. Call it from one thread at a time.

    A request's harness is the one it shows itself to be from, else `harness_name`, else that of promptwire.toml.
    With `overrides`, `harness_name` holds whatever a request shows. `workspace` makes the Disk to read files through.
    """

    def __init__(
        self,
        store: Store,
        cwd: str | None = None,
        environment: Mapping[str, str] | None = None,
        harness_name: str | None = None,
        imported: bool = False,
        workspace: Callable[[], Disk] | None = None,
        overrides: bool = False,
        command: Sequence[str] = (),
        via: Via = "proxy",
    ) -> None:
        self._store = store
        self._via: Via = "import" if imported else via
        self._imported = self._via != "proxy"
        cwd = os.path.abspath(cwd or os.getcwd())
        self._cwd, self._command = cwd, tuple(command)
        self._environment, self._workspace = environment, workspace
        self._callers = Callers(Program(self._command, cwd, os.environ if environment is None else environment))
        self._named = registry.named(harness_name) if harness_name else self._configured()
        self._overrides = overrides and bool(harness_name)
        self._settings: dict[str, Setting] = {}
        self._masker = Masker()
        self._masker.learn_variables(os.environ if environment is None else environment)
        self._watchers: dict[tuple[str, str | None, bool, str], Watcher] = {}
        self._releases = Releases(cwd)
        self._detected: set[Harness] = set()
        self._last_outline: tuple[tuple[Block, ...], list[int]] = (), []
        self._last_detected: tuple[list[int], dict[str, str], Harness | None] = [], {}, None
        self._one_turn_texts: deque[str] = deque(maxlen=64)  # the library sends these as user messages
        self._unanswered: deque[Arrival] = deque(maxlen=64)  # requests to this machine, which may go to a gateway
        self._local_servers = LocalServers()
        self._used = False
        self.run = store.begin_run()
        self._conversations = Conversations(store, self.run)

    def _new_disk(self, folder: str, commit: str = "") -> Disk:
        if commit:
            return Revision(commit, folder, self._environment)
        disk = self._workspace() if self._workspace else Disk(folder, self._environment)
        if self._command:
            disk.command, disk.started_in = self._command, self._cwd
        return disk

    def _configured(self) -> Harness | None:
        with suppress(PromptwireError):
            if (config := load_config(self._new_disk(self._cwd))) and config.harness:
                return registry.named(config.harness)
        return None

    def receive(self, exchange: Exchange, connection: Connection | None = None) -> Arrival:
        """Read a request whose reply is still to come, and the files as they are now. Give the result to `add`."""
        self._masker.learn_credentials(exchange)
        exchange = replace(exchange, release="") if self._workspace else self._releases.vetted(exchange)
        scrubbed = scrub(exchange)
        masked, learnt = self._masker.exchange(scrubbed), self._masker.learnt
        request = parse_request(masked)
        keys = self._outline(request.blocks)
        detected = self._named if self._via == "transcript" else self._detect(request, keys)
        harness = self._named if self._overrides else detected or self._named
        identity = _identity(harness, request, detected is not None)
        folder = self._cwd if self._imported else self._callers.folder(request, keys, connection)
        if folder not in self._settings:
            self._settings[folder] = find_setting(folder, self._environment)
        self._masker.learn_project(self._settings[folder])
        watcher = self._watcher(folder, harness, detected is not None, self._releases.commit(exchange.release))
        sent = None if self._imported else exchange.time
        snapshot = watcher.snapshot(request, keys, sent, identity, partial(self._callers.program, connection))
        if learnt != self._masker.learnt:  # the files have shown more values to be secret
            masked = self._masker.exchange(scrubbed)
            request = parse_request(masked)
            keys = self._outline(request.blocks)
            identity = _identity(harness, request, detected is not None)
        arrival = Arrival(masked, scrubbed.body != exchange.body, request, keys, harness, identity, snapshot)
        if given := self._given_to_gateway(request, connection):
            given.passed_on = "\n".join(block.text for block in request.blocks)
            arrival.is_onward = True
        if connection and is_local(exchange.host):
            self._unanswered.append(arrival)
        return arrival

    def _given_to_gateway(self, request: Request, connection: Connection | None) -> Arrival | None:
        """The unanswered request whose server is the process that sent this one."""
        waiting = [each for each in self._unanswered if each.exchange.host != request.host and not each.passed_on]
        ports = listening_ports(*connection) if waiting and connection else ()
        served = [each for each in waiting if int(each.exchange.host.rpartition(":")[2]) in ports]
        # It serves several at once, so the question must be the same.
        body = fold("\n".join(block.text for block in request.blocks)) if served else ""
        return next((each for each in served if fold(_last_said(each.request)) in body), None)

    def _outline(self, blocks: tuple[Block, ...]) -> list[int]:
        """Most blocks are those of the request before, and comparing them costs less than keying them."""
        before, keys = self._last_outline
        same = len(list(takewhile(bool, map(eq, blocks, before))))
        self._last_outline = blocks, keys[:same] + outline(blocks[same:])
        return self._last_outline[1]

    def _detect(self, request: Request, keys: list[int]) -> Harness | None:
        """A request that only adds turns to the one before it is from the same program."""
        before, headers, detected = self._last_detected
        if not (before and keys[: len(before)] == before and request.headers == headers):
            detected = registry.detect(request)
        self._last_detected = keys, request.headers, detected
        return detected

    def reserve(self, arrival: Arrival) -> None:
        """Give it its id now, because a later request is about to be stored before it."""
        arrival.id = arrival.id or self._store.reserve_id()

    def holds(self, request_id: int, exchange: Exchange) -> bool:
        """Whether this is that very request of the store, back from an export, where keys were masked in place."""
        try:
            stored = self._store.exchange(request_id)
        except PromptwireError:
            return False
        return abs(stored.time - exchange.time) < 1e-5 and len(stored.body) == len(exchange.body)

    def add(
        self,
        exchange: Exchange,
        fingerprint: bytes | str | None = None,
        dated: bool = True,
        arrival: Arrival | None = None,
    ) -> int | None:
        """The new request's id, or None if one with this fingerprint is stored already.

        Raises PromptwireError if the store cannot take it. The recorder can be used again after that.
        """
        mark = fingerprint_of(fingerprint)
        if mark and self._store.has_fingerprint(mark):
            return None
        reserved = arrival.id if arrival else 0
        rendering = None if self._imported else self._local_servers.rendered(exchange)
        if arrival and self._unanswered:
            self._unanswered = deque((each for each in self._unanswered if each is not arrival), 64)
        if arrival and self._store.snapshots.has(arrival.snapshot):  # else it was pruned meanwhile
            # The body is looked at again only if it held keys, which the reply may repeat.
            answered = scrub(exchange if arrival.held_keys else replace(exchange, body=b""))
            exchange = replace(self._masker.exchange(replace(answered, body=b"")), body=arrival.exchange.body)
        else:
            arrival = self.receive(exchange)
            exchange = arrival.exchange
        reply = parse_reply(exchange)
        request, keys, harness, identity = arrival.request, arrival.outline, arrival.harness, arrival.identity
        if rendering and request.blocks:
            exchange = replace(exchange, removals=removals(request, self._masker.text(rendering[0]), rendering[1]))
        elif arrival.passed_on:
            exchange = replace(
                exchange, removals=removals(request, arrival.passed_on, f"the gateway at {exchange.host}")
            )
        identity = Identity("side", "gateway") if arrival.is_onward else identity
        name = harness.name if harness else None
        placing = self._conversations.place(request, keys, name, identity)
        usage = reply.usage if reply else None
        follows = placing.follows
        record = Record(
            id=reserved,
            time=exchange.time,
            model=request.model[:200],
            harness=name,
            conversation=follows.conversation if follows else "",
            agent=placing.agent,
            kind=placing.kind,
            tokens=usage.prompt if usage else _estimate(request, follows),
            run=self.run,
            snapshot=arrival.snapshot,
            format=request.format,
            host=exchange.host,
            question=question_of(request, harness, self._one_turn_texts) or (follows.question if follows else ""),
            user=request.user[:200],
            usage=usage,
            status=exchange.status,
            stand_in=exchange.stand_in,
            imported=self._imported,
            dated=dated,
            via=self._via,
        )
        first, second = [*held.names(request, reply), None, None][:2]
        links = Links(placing.session, echo_of(reply), request.continues or None, first, second, mark)
        whole = (
            not (request.continues or request.gaps or exchange.receipt) and with_removals(request, exchange) is request
        )
        stored = self._store.add(record, links, exchange, keys if whole else (), placing.like)
        if stored is None:
            return None
        self._used = True
        self._conversations.advance(placing, stored, request, reply, bool(exchange.failure or (reply and reply.error)))
        return stored.id

    def _watcher(self, folder: str, harness: Harness | None, detected: bool, commit: str) -> Watcher:
        if harness and detected:
            self._detected.add(harness)
        # A harness's side calls seldom show whose they are, and are no reason to read the project's code.
        code = harness not in self._detected
        key = folder, harness.name if harness else None, code, commit
        if key not in self._watchers:
            if len(self._watchers) >= _MOST_WATCHERS:
                del self._watchers[next(iter(self._watchers))]
            self._watchers[key] = Watcher(
                self._store, self._masker, partial(self._new_disk, folder, commit), harness, code
            )
        return self._watchers[key]

    def add_notes(self, notes: Iterable[Note]) -> None:
        if masked := [self._masker.note(note) for note in notes]:
            self._store.add_notes(self.run, masked)
            self._one_turn_texts += [note.once for note in masked if isinstance(note, Receipt) and note.once]
            self._used = True

    def close(self) -> None:
        """The store stays open. An import that added nothing leaves no run behind."""
        self._watchers.clear()
        if self._imported and not self._used:
            self._store.drop_run(self.run)


def _last_said(request: Request) -> str:
    return next((block.text[-200:] for block in reversed(request.blocks) if block.role in ("user", "tool")), "")


def fingerprint_of(fingerprint: bytes | str | None) -> bytes | None:
    if fingerprint is None:
        return None
    return sha256(fingerprint.encode() if isinstance(fingerprint, str) else fingerprint).digest()[:16]


def _identity(harness: Harness | None, request: Request, detected: bool) -> Identity | None:
    """None where the harness has nothing to say of a request that may not be its own."""
    identity = harness.identify(request) if harness else None
    return identity if detected or identity != Identity() else None


def question_of(request: Request, harness: Harness | None, injected: Container[str] = ()) -> str:
    asked = harness.question(request) if harness else None
    if asked is None:
        typed = (block.text for block in reversed(request.blocks) if block.role == "user" and block.kind == "text")
        typed = (text for text in typed if text.strip() and text not in injected)
        asked = next((text for text in typed if not (harness and harness.is_own_text(text))), "")
    return excerpt(asked, QUESTION_WIDTH)


def _estimate(request: Request, follows: Record | None) -> int:
    own = tokens.guess("".join([block.text for block in request.blocks if not block.deferred]))
    if not request.continues or not follows:
        return own
    return follows.tokens + own - tokens.guess("".join([block.text for block in request.blocks if block.transient]))
