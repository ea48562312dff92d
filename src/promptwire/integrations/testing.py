"""What the `promptwire` pytest fixture gives a test: the requests that were made, and assertions about them."""

import os
from io import StringIO

from msgspec import Struct

from promptwire.cli.verdict_view import print_verdict
from promptwire.model.errors import PromptwireError
from promptwire.model.passage import Place
from promptwire.model.verdict import Verdict
from promptwire.record.recording import Recording
from promptwire.record.run_options import RunOptions
from promptwire.sources.disk import Disk
from promptwire.store.store import Store
from promptwire.trace.scene import Scene
from promptwire.why.ask import why, why_without_request
from promptwire.why.question import WholeFile

__all__ = ["Recorded", "SentRequest"]

FilePath = str | os.PathLike[str]

_NO_REQUEST = (
    "no model request was made: a fake model or a test interpreter answered, "
    "or the client was made before the fixture started and went around it"
)


class SentRequest(Struct, frozen=True):
    """A model call, in no provider's format."""

    id: int
    system: str  # all system and developer text, in order
    messages: tuple[tuple[str, str], ...]  # the role and text of everything but tool definitions
    tools: tuple[str, ...]


class Recorded:
    def __init__(self, live: Recording, options: RunOptions) -> None:
        self._live = live
        self._options = options

    @property
    def requests(self) -> list[SentRequest]:
        """Every model call so far."""
        sent = []
        with self._open() as store:
            for record in store.records():
                request = store.request(record.id)
                messages = tuple((block.role, block.text) for block in request.blocks if block.role != "tools")
                sent.append(SentRequest(record.id, request.instructions, messages, tuple(request.tool_names)))
        return sent

    def assert_sent(
        self, text: str = "", *, file: FilePath = "", line: int | None = None, request: int | None = None
    ) -> None:
        """The text, or a file, or one line of it, is whole in every request, or in the one whose id is given."""
        __tracebackhide__ = True
        if failure := self._failure(self._subject(text, file, line), request, "sent"):
            raise AssertionError(failure)

    def assert_not_sent(
        self, text: str = "", *, file: FilePath = "", line: int | None = None, request: int | None = None
    ) -> None:
        """It is in no request, or not in the one whose id is given."""
        __tracebackhide__ = True
        if failure := self._failure(self._subject(text, file, line), request, "lost"):
            raise AssertionError(failure)

    def _open(self) -> Store:
        self._live.flush()
        return Store.open(self._options.store or "")

    def _subject(self, text: str, file: FilePath, line: int | None) -> str | Place | WholeFile:
        if bool(text) == bool(file) or (line and not file):
            raise PromptwireError("the assertion has no one subject", "give text, or `file` with or without `line`")
        path = os.path.abspath(file)
        return text or (Place(path, line) if line else WholeFile(path))

    def _failure(self, subject: str | Place | WholeFile, request: int | None, wanted: str) -> str | None:
        with self._open() as store:
            records = [store.record(request)] if request else list(store.records())
            if not records:
                if isinstance(subject, str) and (checkpoints := store.checkpoints()):
                    return self._explanation(None, why_without_request(checkpoints, subject))
                return "\n".join([_NO_REQUEST, *self._live.result().problems])
            first = Scene(store, records[0].id, today=Disk(self._options.cwd))
            for record in [record for record in records if record.kind != "side"] or records:
                scene = first.at(record.id)
                verdict = why(scene, subject)
                # A sentence that was cut short was not sent; a file that was cut short was, in part.
                is_cut_short = verdict.verdict == "partial" and not isinstance(subject, WholeFile)
                if ("lost" if is_cut_short else verdict.verdict) != wanted:
                    return self._explanation(scene, verdict)
        return None

    def _explanation(self, scene: Scene | None, verdict: Verdict) -> str:
        stream = StringIO()
        print_verdict(scene, verdict, stream)
        return f"{stream.getvalue()}\nTo look further: PROMPTWIRE_STORE={self._options.store} promptwire view"
