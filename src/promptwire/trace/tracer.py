"""Aligns texts with a catalog, opening no more of it than they call for. Each text and document is aligned once."""

from collections.abc import Collection
from functools import cached_property

from promptwire.text.fold import Folded
from promptwire.trace.catalog import ALWAYS, DEPLOYED, Catalog, Shelved
from promptwire.trace.matching.alignment import Aligner
from promptwire.trace.matching.clauses import ClauseIndex, block_keys
from promptwire.trace.matching.runs import Run
from promptwire.trace.matching.source import Document, Source

# A file below this many characters may have no clause long enough to be a key, and costs nothing to open.
TINY_FILE = 60
# Whatever shares a stretch of a block has a clause within this many characters of it.
_MARGIN = 1_000
_CACHED_CHARACTERS = 8_000_000


class Aligned:
    """One text, and what is known so far of the documents in it."""

    def __init__(self, text: str) -> None:
        self.wire = Folded(text)
        self.runs: dict[Document, list[Run]] = {}
        self.documents: set[Document] | None = None  # all that take part, once that was worked out
        self.memo: dict[object, object] = {}  # for the caller's own results about this text

    def keys_near(self, at: int, until: int) -> set[bytes]:
        text = self.wire.text
        start, end = text.rfind(" ", 0, max(at - _MARGIN, 0)) + 1, text.find(" ", until + _MARGIN)
        return block_keys(text[start : end if end >= 0 else len(text)], opens_block=not start)


def _always_takes_part(item: Shelved) -> bool:
    return item.standing in (ALWAYS, DEPLOYED + ALWAYS) or (item.is_prose and len(item.text) < TINY_FILE)


class Tracer:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._aligner = Aligner()
        self._added: set[Document] = set()
        self._own_aligners: dict[Document, Aligner] = {}
        self._texts: dict[str, Aligned] = {}
        self._cached_characters = 0

    @cached_property
    def _always(self) -> set[Document]:
        return {item.document for item in self.catalog.shelf if _always_takes_part(item)}

    @cached_property
    def _clauses(self) -> ClauseIndex[Document]:
        return ClauseIndex({item.document: item.text for item in self.catalog.shelf if not _always_takes_part(item)})

    def aligned(self, text: str) -> Aligned:
        if text not in self._texts:
            if self._cached_characters > _CACHED_CHARACTERS:
                self._texts, self._cached_characters = {}, 0
            self._texts[text] = Aligned(text)
            self._cached_characters += len(text) + 200
        return self._texts[text]

    def runs(self, aligned: Aligned, near: tuple[int, int] | None = None) -> list[Run]:
        """Of every document; or of those that may share this stretch, which is far quicker in a long text."""
        if near and aligned.documents is None and 2 * (near[1] - near[0] + 2 * _MARGIN) < len(aligned.wire.text):
            return self._runs_of_all(aligned, self._always | self._clauses.found_in(aligned.keys_near(*near)))
        if aligned.documents is None:
            aligned.documents = self._always | self._clauses.found_in(block_keys(aligned.wire.text))
        return self._runs_of_all(aligned, aligned.documents)

    def _runs_of_all(self, aligned: Aligned, documents: Collection[Document]) -> list[Run]:
        if fresh := sorted(document for document in documents if document not in aligned.runs):
            for document in (document for document in fresh if document not in self._added):
                self._added.add(document)
                for source in self.catalog.opened(document):
                    self._aligner.add(source)
            aligned.runs |= self._aligner.align(aligned.wire, fresh)
        return [run for document in sorted(documents) for run in aligned.runs[document]]

    def runs_of(self, aligned: Aligned, source: Source) -> list[Run]:
        """The same runs of this source that `runs` gives, without a look at any other file."""
        document = source.document
        if document not in aligned.runs:
            is_ruled_out = aligned.documents is not None and document in self._clauses
            runs = [] if is_ruled_out else self._aligner_of(document).align(aligned.wire, [document])[document]
            aligned.runs[document] = runs if runs and self._takes_part(aligned, document, runs[0]) else []
        return [run for run in aligned.runs[document] if run.source is source]

    def _aligner_of(self, document: Document) -> Aligner:
        if document not in self._own_aligners:
            self._own_aligners[document] = Aligner()
            for source in self.catalog.opened(document):
                self._own_aligners[document].add(source)
        return self._own_aligners[document]

    def _takes_part(self, aligned: Aligned, document: Document, run: Run) -> bool:
        if document not in self._clauses or self._clauses.is_in(document, aligned.keys_near(run.at, run.at)):
            return True
        return self._clauses.is_in(document, block_keys(aligned.wire.text))
