"""Reads a `--script` file: the replies that the stand-in gives the main agent, in order."""

import re
from typing import Any

from msgspec import Struct

from promptwire.model.errors import PromptwireError
from promptwire.model.files import MAX_FILE_BYTES, decode
from promptwire.model.request import Reply, ToolCall
from promptwire.sources.data import read_data, syntax_of

_SHAPE = "each reply is a string, or has `text`, `tool_calls` (each with `name` and `arguments`) or `load_skill`"
_BLANK_OR_COMMENT = re.compile(r"\s*(?:$|#|//)")


class LoadSkill(Struct, frozen=True):
    """Ask for a skill in the harness's own way."""

    name: str


Step = Reply | LoadSkill


def read_script(path: str) -> list[Step]:
    try:
        with open(path, "rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise PromptwireError(f"cannot read the script {path}: {error.strerror}", "check --script") from None
    if len(data) > MAX_FILE_BYTES:
        raise PromptwireError(f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MiB", "use a shorter script")
    steps = [_step(entry, f"{path}:{line}") for line, entry in _entries(path, decode(data)[0])]
    if not steps:
        raise PromptwireError(f"{path} holds no replies", f"write a list: {_SHAPE}")
    return steps


def steps_of(entries: list[Any], place: str) -> list[Step]:
    """From a script that is already data."""
    return [_step(entry, place) for entry in entries]


def _entries(path: str, text: str) -> list[tuple[int, Any]]:
    """Each with its line."""
    if path.lower().endswith((".jsonl", ".ndjson")):
        lines = enumerate(re.split(r"\r\n?|\n", text), 1)
        return [(at, _json_line(path, at, line)) for at, line in lines if not _BLANK_OR_COMMENT.match(line)]
    data = read_data(path, text, syntax_of(path) or "yaml")
    entries, keys = data.value, tuple[str, ...]()
    if isinstance(entries, dict) and list(entries) == ["replies"]:
        entries, keys = entries["replies"], ("replies",)
    if not isinstance(entries, list):
        return [(1, entries)] if entries else []
    return [(data.lines.get((*keys, index), 1), entry) for index, entry in enumerate(entries)]


def _json_line(path: str, number: int, line: str) -> Any:
    try:
        return read_data(path, line, "json").value
    except PromptwireError:
        # Again in its own place, so that the error names the right line.
        return read_data(path, "\n" * (number - 1) + line, "json").value


def _step(entry: Any, place: str) -> Step:
    if isinstance(entry, str) and entry.startswith(("load_skill:", "tool_calls:", "text:")):
        raise PromptwireError(f"{place}: this key was read as a reply's text", "put a plain space after its colon")
    fields = entry if isinstance(entry, dict) else {"text": entry}
    _check_keys(fields, ("text", "tool_calls", "load_skill"), place)
    if "load_skill" in fields:
        if len(fields) > 1:
            raise PromptwireError(f"{place}: `load_skill` is a whole reply", "give the rest a reply of its own")
        return LoadSkill(str(fields["load_skill"]))
    text, calls = "" if fields.get("text") is None else fields["text"], fields.get("tool_calls") or []
    if isinstance(text, bool) or not isinstance(text, str | int | float):
        raise PromptwireError(f"{place}: a reply's text must be a string", "put it in quotes")
    return Reply(str(text), tuple(_call(call, place) for call in (calls if isinstance(calls, list) else [calls])))


def _call(fields: Any, place: str) -> ToolCall:
    if isinstance(fields, dict):
        _check_keys(fields, ("name", "arguments", "namespace", "id"), place)
    if not isinstance(fields, dict) or not isinstance(fields.get("name"), str):
        raise PromptwireError(f"{place}: a tool call has no `name`", _SHAPE)
    if not isinstance(arguments := fields.get("arguments") or {}, dict | str):
        raise PromptwireError(f"{place}: `arguments` is neither a mapping nor a string", "name each argument")
    return ToolCall(fields["name"], arguments, str(fields.get("id", "")), str(fields.get("namespace", "")))


def _check_keys(fields: dict[str, Any], known: tuple[str, ...], place: str) -> None:
    if unknown := [key for key in fields if key not in known]:
        raise PromptwireError(f"{place}: unknown key `{unknown[0]}`", _SHAPE)
