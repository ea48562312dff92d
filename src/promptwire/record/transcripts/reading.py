"""Puts transcripts into the store. A turn that is there already, from any source, counts once."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct

from promptwire.harnesses import registry
from promptwire.record.recorder import Recorder, fingerprint_of, question_of
from promptwire.record.transcripts import chats, claude_code, codex, openclaw
from promptwire.record.transcripts.finding import Transcript
from promptwire.record.transcripts.turns import Turn
from promptwire.store.store import Store
from promptwire.wire.registry import parse_request

_READERS: dict[str, Callable[[Transcript], Iterator[Turn]]] = {
    "claude-code": claude_code.turns,
    "codex": codex.turns,
    "copilot": chats.copilot,
    "gemini": chats.gemini,
    "hermes": chats.hermes,
    "openclaw": openclaw.turns,
}
# A log's time is that of the reply, which comes at most this long after the request.
LONGEST_REPLY_SECONDS = 600
_CLOCK_SLACK_SECONDS = 2


class Read(Struct):
    added: list[int] = []
    known: int = 0
    problems: list[str] = []


def _was_recorded(store: Store, harness: str, turn: Turn) -> bool:
    """By its reply's id, or else by its time and its question."""
    if turn.reply and turn.reply.id and store.named(turn.reply.id):
        return True
    near = store.recorded_between(harness, turn.time - LONGEST_REPLY_SECONDS, turn.time + _CLOCK_SLACK_SECONDS)
    if not near or (turn.reply and turn.reply.id):
        return False
    return question_of(parse_request(turn.exchange()), registry.named(harness)) in {each.question for each in near}


def _turns(transcripts: Iterable[Transcript], result: Read) -> Iterator[tuple[Transcript, Turn]]:
    for transcript in transcripts:
        try:
            turns = list(_READERS[transcript.harness](transcript))
        except (OSError, sqlite3.Error, LookupError, TypeError, AttributeError, RecursionError) as error:
            reason = error.strerror if isinstance(error, OSError) else "its format is not one that promptwire knows"
            result.problems.append(f"{transcript.path} was not read: {reason}")
        else:
            yield from ((transcript, turn) for turn in turns)


def read_transcripts(store: Store, transcripts: Sequence[Transcript], progress: Callable[[int], None]) -> Read:
    result, recorders = Read(), dict[tuple[str, str], Recorder]()
    try:
        for transcript, turn in _turns(transcripts, result):
            mark, key = f"{transcript.path} {transcript.session} {turn.key}", (transcript.harness, transcript.cwd)
            if store.has_fingerprint(fingerprint_of(mark) or b"") or _was_recorded(store, transcript.harness, turn):
                result.known += 1
                continue
            if key not in recorders:
                recorders[key] = Recorder(
                    store, transcript.cwd, None, transcript.harness, via="transcript", overrides=True
                )
            turn.time = turn.time or transcript.modified
            result.added += filter(None, [recorders[key].add(turn.exchange(), mark)])
            progress(len(result.added))
    finally:
        for recorder in recorders.values():
            recorder.close()
    return result
