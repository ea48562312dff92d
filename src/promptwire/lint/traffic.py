"""What recent recorded requests show of today's files. It speaks only of files that have not changed since."""

import re
from functools import cached_property

from promptwire.harnesses.base import Entry, Harness
from promptwire.lint.document import Document
from promptwire.model.errors import PromptwireError
from promptwire.model.files import File
from promptwire.model.history import History, Record
from promptwire.model.request import Request
from promptwire.model.workspace import Snapshot
from promptwire.text.fold import fold

SAMPLE = 30  # the main agent's latest requests

_PROBES = 3


class _Seen:
    """One request, with its text folded block by block."""

    def __init__(self, record: Record, request: Request, snapshot: Snapshot, folded: dict[str, str]) -> None:
        self.record, self.request, self.snapshot = record, request, snapshot
        self._folded = folded

    def _texts(self, *roles: str) -> list[str]:
        texts = [block.text for block in self.request.blocks if block.role in roles]
        self._folded.update({text: fold(text) for text in texts if text not in self._folded})
        return [self._folded[text] for text in texts]

    @cached_property
    def instructions(self) -> list[str]:
        return self._texts("system", "developer")

    @cached_property
    def prompt(self) -> list[str]:
        """All but what the model wrote or a tool returned: a file that was merely read was not loaded."""
        return self._texts("system", "developer", "user", "tools")

    @cached_property
    def given(self) -> list[str]:
        return self.prompt + self._texts("tool")

    def knows(self, file: File) -> bool:
        """Whether the file is as it was when this request was made."""
        then = self.snapshot.file(file.path)
        if then is None or (self.record.imported and then.modified > self.record.time):
            return False
        from promptwire.text.secrets import mask

        return then.text == file.text or then.text == mask(file.text)


def _holds(texts: list[str], probes: list[str]) -> bool:
    return bool(probes) and all(any(probe in text for text in texts) for probe in probes)


def _probes(text: str) -> list[str]:
    """Stretches from the start, the middle and the end of a text, without its placeholders."""
    lines = [part for line in text.split("\n") for part in re.split(r"\{+[^{}]*\}+", line) if len(part.strip()) >= 12]
    picked = {lines[index * (len(lines) - 1) // (_PROBES - 1)] for index in range(_PROBES)} if lines else set()
    return [probe for line in picked if (probe := fold(line[:300]).strip())]


class Traffic:
    def __init__(self, history: History | None) -> None:
        self.notes: list[str] = []
        self._seen: list[_Seen] = []
        self._replies: dict[int, str] = {}
        folded: dict[str, str] = {}
        snapshots: dict[int, Snapshot] = {}
        try:
            for record in (
                [record for record in history.records() if record.kind == "main"][-SAMPLE:] if history else ()
            ):
                assert history
                if record.snapshot not in snapshots:
                    snapshots[record.snapshot] = history.snapshot(record.snapshot)
                request = history.request(record.id)
                if not request.gaps:
                    self._seen.append(_Seen(record, request, snapshots[record.snapshot], folded))
                    if (reply := history.reply(record.id)) and not record.stand_in:
                        self._replies[record.id] = reply.text
        except PromptwireError as error:
            self.notes.append(f"some recorded requests were not used: {error}")

    @property
    def requests(self) -> int:
        return len(self._seen)

    @property
    def harnesses(self) -> set[str]:
        return {seen.record.harness for seen in self._seen if seen.record.harness}

    def _latest(self, harness: Harness) -> _Seen | None:
        return next((seen for seen in reversed(self._seen) if seen.record.harness in (harness.name, None)), None)

    def _of(self, document: Document) -> list[_Seen]:
        readers = document.harnesses
        return [
            seen for seen in self._seen if (not readers or seen.record.harness in readers) and seen.knows(document.file)
        ]

    def survey(self, harness: Harness) -> list[Entry]:
        """The harness's files as its latest request showed them."""
        seen = self._latest(harness)
        return harness.survey(seen.snapshot, seen.request) if seen and seen.record.harness else []

    def knows(self, harness: Harness, file: File) -> bool:
        seen = self._latest(harness)
        return bool(seen and seen.knows(file))

    def refutes(self, harness: Harness, file: File, start: int, end: int | None) -> bool:
        """Whether text that the harness is expected to leave out was in its latest request all the same."""
        seen = self._latest(harness)
        return bool(seen and seen.knows(file) and _holds(seen.prompt, _probes(file.text[start:end])))

    def share(self, document: Document) -> tuple[int, int] | None:
        """How many requests held the body, and out of how many."""
        seen = self._of(document)
        probes = self._body(document) if seen else []
        return (sum(_holds(each.given, probes) for each in seen), len(seen)) if seen and probes else None

    def replies_without(self, document: Document) -> list[tuple[int, str]]:
        """What the model said, by request, when it had no part of the body."""
        seen = [each for each in self._of(document) if self._replies.get(each.record.id)]
        probes = self._body(document) if seen else []
        lacking = (each for each in seen if probes and not any(_holds(each.given, [probe]) for probe in probes))
        return [(each.record.id, self._replies[each.record.id]) for each in lacking]

    def always_instructs(self, document: Document) -> bool:
        seen = self._of(document)
        probes = self._body(document) if seen else []
        return bool(seen) and all(_holds(each.instructions, probes) for each in seen)

    def holds_now(self, document: Document, words: str) -> bool:
        """Whether the latest request that held the document held these words of it as they are written."""
        seen = self._of(document)
        probes = self._body(document) if seen else []
        latest = next((each for each in reversed(seen) if _holds(each.prompt, probes)), None)
        return bool(latest and _holds(latest.prompt, [fold(words)]))

    def tools(self, document: Document) -> set[str] | None:
        """The tools on offer wherever the document was sent or could have been. None if nothing shows that."""
        if document.harnesses:
            seen = [each for each in self._seen if each.record.harness in document.harnesses]
            # A tool that one harness lacks may be meant for another that reads the same file.
            if {each.record.harness for each in seen} != document.harnesses:
                return None
        else:
            probes = self._body(document) if self._seen else []
            seen = [each for each in self._seen if any(_holds(each.prompt, [probe]) for probe in probes)]
        return {name for each in seen for name in each.request.tool_names} if seen else None

    def lists(self, tool: str, documents: list[Document]) -> bool:
        """Whether a tool's name is in a request more often than the user's files put it there, as in a list of tools
        that load on demand."""
        for seen in self._seen[-1:]:
            sent = sum(text.count(tool) for text in seen.prompt)
            files = (seen.snapshot.file(document.path) for document in documents if document.layer != "on-trigger")
            return bool(seen.record.harness) and sent > sum(file.text.count(tool) for file in files if file)
        return False

    @staticmethod
    def _body(document: Document) -> list[str]:
        return _probes(document.text[document.header.body :])
