"""Finds this project's transcripts. It reads as little as it can, since every report starts here."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress

from msgspec import Struct, json

from promptwire.sources.disk import Disk, find_setting

_HEAD_BYTES = 2_048  # Codex and Copilot name the folder in their first line, before anything long
_CLAUDE_HEAD_BYTES = 1 << 20
_CWD = re.compile(rb'"cwd":\s*("(?:[^"\\]|\\.)*")')


class Transcript(Struct, frozen=True):
    harness: str
    path: str
    cwd: str
    modified: float
    size: int
    session: str = ""  # where one file holds many

    @property
    def conversation(self) -> str:
        """The same for the logs of an agent and of its sub-agents, as far as their paths tell."""
        parent = self.path.partition(f"{os.sep}subagents{os.sep}")[0].removesuffix(".jsonl")
        return parent if self.harness == "claude-code" else self.harness


def _files(folder: str, ending: str, depth: int) -> Iterator[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(ending) and entry.is_file():
                yield entry
            elif depth and entry.is_dir():
                yield from _files(entry.path, ending, depth - 1)


def _stated_folder(path: str, size: int) -> str:
    with suppress(OSError, ValueError), open(path, "rb") as stream:
        if found := _CWD.search(stream.read(_HEAD_BYTES)) or _CWD.search(stream.read(size - _HEAD_BYTES)):
            return str(json.decode(found[1]))
    return ""


class _Finder:
    def __init__(self, disk: Disk, since: float) -> None:
        self._disk, self._since = disk, since
        self._root = os.path.realpath(disk.setting.root)

    def _home(self, variable: str, usual: str) -> str:
        return self._disk.locate(self._disk.variable(variable) or usual)

    def _is_ours(self, cwd: str) -> bool:
        """Not a repository of its own inside this one. Without git, only the folder itself is the project."""
        if not cwd or not os.path.join(real := os.path.realpath(cwd), "").startswith(os.path.join(self._root, "")):
            return False
        return os.path.realpath(find_setting(real).root) == self._root

    def _among(
        self, harness: str, files: Iterator[os.DirEntry[str]], cwd_of: Callable[[str], str]
    ) -> Iterator[Transcript]:
        for entry in files:
            with suppress(OSError):
                status = entry.stat()
                if status.st_mtime > self._since and self._is_ours(cwd := cwd_of(entry.path)):
                    yield Transcript(harness, entry.path, cwd, status.st_mtime, status.st_size)

    def claude_code(self) -> Iterator[Transcript]:
        # A folder is named after the working folder, cut short if that is long.
        starts = tuple(re.sub(r"[^A-Za-z0-9]", "-", root)[:200] for root in (self._root, self._disk.setting.root))
        with suppress(OSError):
            projects = os.path.join(self._home("CLAUDE_CONFIG_DIR", "~/.claude"), "projects")
            for name in (name for name in os.listdir(projects) if name.startswith(starts)):
                files = _files(os.path.join(projects, name), ".jsonl", 2)
                yield from self._among("claude-code", files, lambda path: _stated_folder(path, _CLAUDE_HEAD_BYTES))

    def codex(self) -> Iterator[Transcript]:
        for folder in ("sessions", "archived_sessions"):
            files = _files(os.path.join(self._home("CODEX_HOME", "~/.codex"), folder), ".jsonl", 3)
            yield from self._among("codex", files, lambda path: _stated_folder(path, _HEAD_BYTES))

    def copilot(self) -> Iterator[Transcript]:
        files = _files(os.path.join(self._home("COPILOT_HOME", "~/.copilot"), "session-state"), "events.jsonl", 1)
        return self._among("copilot", files, lambda path: _stated_folder(path, _HEAD_BYTES))

    def gemini(self) -> Iterator[Transcript]:
        for mark in _files(os.path.join(self._home("GEMINI_CLI_HOME", "~"), ".gemini", "tmp"), ".project_root", 1):
            if (file := self._disk.file(mark.path)) and self._is_ours(cwd := file.text.strip()):
                files = _files(os.path.join(os.path.dirname(mark.path), "chats"), ".jsonl", 1)
                yield from self._among("gemini", files, lambda _: cwd)

    def hermes(self) -> Iterator[Transcript]:
        home = self._home("HERMES_HOME", "~/.hermes")
        paths = [
            os.path.join(home, "state.db"),
            *(each.path for each in _files(os.path.join(home, "profiles"), "state.db", 1)),
        ]
        query = """SELECT s.id, coalesce(s.cwd, p.cwd), max(m.timestamp), count(*) FROM sessions s
            JOIN messages m ON m.session_id = s.id LEFT JOIN sessions p ON p.id = s.parent_session_id
            WHERE coalesce(s.ended_at, 1e18) > ? GROUP BY s.id"""
        return self._sessions("hermes", filter(os.path.isfile, paths), query)

    def openclaw(self) -> Iterator[Transcript]:
        agents = os.path.join(self._home("OPENCLAW_STATE_DIR", "~/.openclaw"), "agents")
        query = """SELECT w.session_id, json_extract(e.event_json, '$.cwd'), w.transcript_updated_at / 1000.0,
            (SELECT max(seq) FROM transcript_events WHERE session_id = w.session_id)
            FROM session_windows w JOIN transcript_events e ON e.session_id = w.session_id AND e.seq = 0
            WHERE w.transcript_updated_at / 1000.0 > ? AND w.session_key NOT LIKE '%:subagent:%'"""
        return self._sessions("openclaw", (each.path for each in _files(agents, "openclaw-agent.sqlite", 2)), query)

    def _sessions(self, harness: str, paths: Iterable[str], query: str) -> Iterator[Transcript]:
        """The query gives each session's id, its folder, the time of its last message and its length."""
        for path in paths:
            import sqlite3

            from promptwire.sources.databases import read_only

            with suppress(sqlite3.Error, OSError), closing(read_only(path)) as database:
                for session, cwd, last, count in database.execute(query, [self._since]).fetchall():
                    if last > self._since and self._is_ours(cwd or ""):
                        yield Transcript(harness, path, cwd, last, count, session)


def find_transcripts(disk: Disk, since: float = 0) -> list[Transcript]:
    """Those written to after `since`, oldest first."""
    finder = _Finder(disk, since)
    found = [*finder.claude_code(), *finder.codex(), *finder.copilot(), *finder.gemini()]
    found += [*finder.hermes(), *finder.openclaw()]
    return sorted(found, key=lambda transcript: transcript.modified)
