"""Searches packages, named files and databases for the part of a prompt that the project's files do not have."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

from promptwire.model.files import File, channel_of
from promptwire.model.request import Block
from promptwire.record.snapshots.sentences import LEAST_WORDS, Sentence, SentenceIndex, sentences, size
from promptwire.record.snapshots.stamps import Stamp, stamp_of
from promptwire.sources.databases import Table
from promptwire.sources.disk import Disk
from promptwire.sources.mentions import mentioned_files, paths_in
from promptwire.sources.packages import Imports, package_files
from promptwire.sources.processes import Program
from promptwire.sources.project import is_prose, project_databases
from promptwire.text import secrets

MAX_SEARCHED_BYTES = 32 << 20  # about two seconds of the writer's time, once in a run
MAX_SEARCHED_FILE_BYTES = 4 << 20
# The packages' own dependencies are many, and are read only while this share of the instructions has no source.
UNEXPLAINED_SHARE = 0.2
# A person's question is often an example in some docstring, so one sentence of a user message proves nothing.
LEAST_USER_SENTENCES = 2
# A large file has some common sentence by chance. A bundle of 4 MiB counts once it holds about 2,000 characters.
LEAST_SHARE = 0.0005
# The other rows of a table of prompts are listed, so that one which was not sent is found. A larger one is a log.
MAX_LISTED_ROWS = 200


class Outside:
    """Reads each file at most once in a run: first what the program's code names, then what those packages import."""

    def __init__(self, new_disk: Callable[[], Disk]) -> None:
        self._new_disk = new_disk
        self._project, self._beyond = SentenceIndex(), SentenceIndex()
        self._indexed: dict[str, File] = {}
        self._sizes: dict[str, int] = {}  # of the files in `_beyond`
        self._imports: Imports | None = None
        self._direct: deque[str] = deque()
        self._indirect: deque[str] = deque()
        self._visited: set[str] = set()
        self._database_paths: list[str] | None = None
        self._tables: dict[str, tuple[tuple[Stamp, Stamp], list[tuple[Table, SentenceIndex]]]] = {}
        self._room = MAX_SEARCHED_BYTES
        self.omissions: tuple[str, ...] = ()

    def search(
        self, blocks: Sequence[Block], known: Callable[[], Iterable[File]], program: Callable[[], Program]
    ) -> list[File]:
        """The fewest files and cells that have the sentences of these blocks that none of the `known` files has."""
        told = _sentences(block for block in blocks if block.instructs or block.role == "tools")
        # Later user messages are the conversation, and not worth a search.
        is_opening = told or not self._imports
        asked = _sentences(block for block in blocks if block.role == "user" and is_opening) - told
        if not (told or len(asked) >= LEAST_USER_SENTENCES):
            return []
        fresh = [file for file in known() if self._indexed.get(file.path) is not file]
        for file in fresh:
            self._indexed[file.path] = file
            self._project.add(file.path, file.text)
        whole = size(told)
        told, asked = ({each for each in part if not self._project.files_with(each)} for part in (told, asked))
        if not (told or len(asked) >= LEAST_USER_SENTENCES):
            return []
        imports = self._imports = self._imports or self._start(program())
        while self._direct:
            self._read(self._direct.popleft(), imports, self._indirect)
        left = told
        while self._indirect:
            left = {each for each in left if not self._beyond.files_with(each)}
            if size(left) <= UNEXPLAINED_SHARE * whole:
                break
            self._read(self._indirect.popleft(), imports, deque())
        disk, shared = self._new_disk(), self._beyond.shared(told | asked)
        shared = {path: held for path, held in shared.items() if size(held) >= LEAST_SHARE * self._sizes[path]}
        paths = _fewest(shared, told)
        left = told.difference(*(shared[path] for path in paths))
        return [*filter(None, map(disk.file, paths)), *(self._cells(left, disk) if left else ())]

    def _cells(self, wanted: set[Sentence], disk: Disk) -> Iterator[File]:
        """Small tables first, since a log may hold a copy of the whole prompt."""
        self._database_paths = project_databases(disk) if self._database_paths is None else self._database_paths
        for path in self._database_paths:
            stamps = stamp_of(path), stamp_of(path + "-wal")
            if path not in self._tables or self._tables[path][0] != stamps:
                self._tables[path] = stamps, [(table, _indexed(table)) for table in disk.database(path).tables]
                self.omissions = tuple(dict.fromkeys([*self.omissions, *disk.database(path).omissions]))
            for table, index in self._tables[path][1]:
                shared = index.shared(wanted)
                if chosen := _fewest(shared, wanted):
                    wanted = wanted.difference(*(shared[each] for each in chosen))
                    yield from (cell for cell in table.cells if cell.path in chosen or table.rows <= MAX_LISTED_ROWS)

    def _start(self, program: Program) -> Imports:
        setting = self._new_disk().setting
        imports = Imports(program, setting.root, setting.home)
        words = [word.rpartition("=")[2] for word in program.command]
        values = [value for name, value in program.environment.items() if value[:1] in ("/", "~") and "TMP" not in name]
        self._direct += [*imports.started(), *mentioned_files([*words, *values], setting, program.cwd)]
        for file in self._indexed.values():
            if not is_prose(file.path) or file.path in imports.scripts:
                self._direct += self._leads(file, imports)
        return imports

    def _leads(self, file: File, imports: Imports) -> list[str]:
        paths = list(paths_in(file.text))
        mentioned = mentioned_files(paths, self._new_disk().setting, os.path.dirname(file.path)) if paths else []
        return [*imports.of(file), *mentioned]

    def _read(self, package: str, imports: Imports, dependencies: deque[str]) -> None:
        if package in self._visited:
            return
        self._visited.add(package)
        disk = self._new_disk()
        for path in package_files(package):
            if path in self._indexed or secrets.is_key_file(path) or not (file := disk.file(path)):
                continue
            if self._room < 0:
                note = f"only {MAX_SEARCHED_BYTES >> 20} MiB of installed packages were searched"
                self.omissions = tuple(dict.fromkeys([*self.omissions, note]))
                return
            if len(file.data) <= MAX_SEARCHED_FILE_BYTES:
                self._room -= len(file.data)
                self._beyond.add(path, file.text)
                self._sizes[path] = len(file.data)
                if channel_of(path) == "package":
                    dependencies += set(imports.of(file)) - self._visited - set(dependencies)
                elif not is_prose(path) or path in imports.scripts:
                    self._direct += self._leads(file, imports)


def _indexed(table: Table) -> SentenceIndex:
    index = SentenceIndex()
    for cell in table.cells:
        index.add(cell.path, cell.text)
    return index


def _sentences(blocks: Iterable[Block]) -> set[Sentence]:
    return {each for block in blocks for each in sentences(block.text) if len(each) >= LEAST_WORDS}


def _fewest(shared: dict[str, set[Sentence]], told: set[Sentence]) -> list[str]:
    """Packages repeat themselves. The file that has the most is taken, and then the most of what is left."""
    chosen = []
    while shared := {path: held for path, held in shared.items() if len(held) >= LEAST_USER_SENTENCES or held & told}:
        chosen.append(best := max(sorted(shared), key=lambda path: size(shared[path])))
        taken = shared[best]
        shared = {path: held - taken for path, held in shared.items()}
    return chosen
