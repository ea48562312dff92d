"""Gets exchanges into the store, and keeps account of those that it could not."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from promptwire.model.errors import PromptwireError
from promptwire.model.request import Exchange
from promptwire.record.recorder import Arrival, Recorder
from promptwire.record.snapshots.callers import Connection
from promptwire.record.writer.messages import Job, Synced
from promptwire.record.writer.sampling import is_chosen
from promptwire.record.writer.spool import Spool, spool_folder
from promptwire.sources.disk import find_setting
from promptwire.store.database import StoreError
from promptwire.store.location import store_folder
from promptwire.store.prune import prune
from promptwire.store.store import Store
from promptwire.text.display import plural
from promptwire.wire.registry import parse_request

_MAX_WAITING_BYTES = 256 * 1024 * 1024
_RETRY_SECONDS = 2
_PRUNED_TO = 0.8  # of the cap, so that not every request causes a pruning


def reason_for(error: Exception) -> str:
    # Another error's message could quote the request, and so a key.
    return str(error) if isinstance(error, PromptwireError) else f"a fault in promptwire ({type(error).__name__})"


def _size(exchange: Exchange) -> int:
    return len(exchange.body) + len(exchange.reply_body)


class Keeper:
    """While the store fails, exchanges wait here, since a lock or a full disk often passes."""

    def __init__(self, job: Job, report: Callable[[str], None]) -> None:
        self._job = job
        self._report = report
        self._spool = Spool(spool_folder(job.folder))
        self._store: Store | None = None
        self._recorder: Recorder | None = None
        self._waiting: deque[tuple[Exchange, Arrival | None]] = deque()
        self._unanswered: dict[int, Arrival] = {}
        self._waiting_bytes = 0
        self._fault: StoreError | None = None
        self._retry_at = 0.0
        self._recorded = self._notes = self._dropped = 0

    @property
    def state(self) -> Synced:
        return Synced(
            self._recorder.run if self._recorder else None, self._recorded, self._notes, self._fault is not None
        )

    def receive(self, call: int, exchange: Exchange, connection: Connection | None) -> None:
        """Take the snapshot now, before the reply sets the agent to work on its files."""
        # Whatever goes wrong is met again, and reported, when the exchange is added.
        with suppress(Exception):
            if not self._fault and self._is_chosen(exchange):
                self._unanswered[call] = (self._recorder or self._open()).receive(exchange, connection)

    def _is_chosen(self, exchange: Exchange) -> bool:
        if self._job.share >= 1:
            return True
        request = parse_request(exchange)
        if request.continues:  # the server holds its opening
            return bool(self._store and self._store.named(request.continues))
        return is_chosen(request, self._job.share)

    def add(self, exchange: Exchange, call: int = 0) -> None:
        arrival = self._unanswered.pop(call, None)
        if arrival is None and not self._is_chosen(exchange):
            return
        if self._waiting_bytes > _MAX_WAITING_BYTES:
            self._dropped += 1
        else:
            self._waiting.append((exchange, arrival))
            self._waiting_bytes += _size(exchange)
        self.write()

    def write(self, insist: bool = False) -> None:
        if time.monotonic() < self._retry_at and not insist:
            return
        self._spool.read()
        if self._recorder and not (self._waiting or self._spool.notes or self._spool.broken or self._fault):
            return
        try:
            recorder = self._open()
            self._write_notes(recorder)
            while self._waiting:
                self._write_one(recorder, *self._waiting[0])
                self._waiting_bytes -= _size(self._waiting.popleft()[0])
            self._fault, most = None, self._job.max_bytes
            if most and self._store and self._store.database.used_bytes() > most:
                prune(self._store, max_bytes=int(most * _PRUNED_TO))
        except StoreError as fault:
            if not self._fault and self._job.live:
                self._report(f"nothing can be recorded for now: {fault}")
            self._fault, self._retry_at = fault, time.monotonic() + _RETRY_SECONDS

    def close(self) -> None:
        self.write(insist=bool(self._waiting) and time.monotonic() > self._retry_at - _RETRY_SECONDS / 2)
        if lost := len(self._waiting) + self._dropped:
            reason = self._fault or "the store could not be written for too long"
            self._report(f"{plural(lost, 'request')} {'was' if lost == 1 else 'were'} not recorded: {reason}")
        elif self._fault:
            self._report(str(self._fault))
        with suppress(StoreError):
            if self._recorder and not self._fault:
                self._recorder.close()
            if self._store:
                self._store.close()

    def _open(self) -> Recorder:
        if self._store and self._store.database.is_gone():
            self._leave(self._store)
        if not self._recorder:
            job = self._job
            folder = job.store or store_folder(find_setting(job.cwd, job.environment), job.environment)
            self._store = self._store or Store.open(folder, create=True)
            self._recorder = Recorder(
                self._store, job.cwd, job.environment, job.harness, overrides=job.overrides, command=job.command
            )
        return self._recorder

    def _leave(self, store: Store) -> None:
        """The ids that were taken in this store mean nothing in the next."""
        store.close()
        self._store = self._recorder = None
        self._unanswered.clear()
        self._waiting = deque((exchange, None) for exchange, _ in self._waiting)
        self._report(f"the store {store.database.path} was removed during the run; a new one holds what came after")

    def _write_notes(self, recorder: Recorder) -> None:
        if self._spool.broken:
            self._report(f"{plural(self._spool.broken, 'note')} from the library could not be read; match its version")
            self._spool.broken = 0
        if self._spool.notes:
            with self._reported("the library's notes were"):
                recorder.add_notes(self._spool.notes)
                self._notes += len(self._spool.notes)
            self._spool.notes = []

    def _write_one(self, recorder: Recorder, exchange: Exchange, arrival: Arrival | None) -> None:
        with self._reported(f"a request to {exchange.host} was"):
            # Ids are in order of arrival, whichever reply ends first.
            for other in self._unanswered.values():
                if other.exchange.time < exchange.time:
                    recorder.reserve(other)
            self._recorded += recorder.add(exchange, arrival=arrival) is not None

    @contextmanager
    def _reported(self, what_was: str) -> Iterator[None]:
        """A failing store is tried again. Anything else would fail again, and must cost no later request."""
        try:
            yield
        except StoreError:
            raise
        except Exception as error:
            self._report(f"{what_was} not recorded: {reason_for(error)}")
