"""The active profile: the one home of values that prompts and data files share."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from msgspec import Struct

from promptwire.model.errors import PromptwireError, nearest
from promptwire.model.workspace import Workspace
from promptwire.plan.config import Config
from promptwire.plan.state import DeployState, load_state
from promptwire.sources.data import outline_of, read_data, syntax_of
from promptwire.sources.data.outline import Keys
from promptwire.text.display import short_path

_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")


class ProfileValue(Struct, frozen=True):
    name: str  # with dots: `vessel.name`
    value: Any
    text: str  # as it reads in prose
    line: int
    numeric: bool = False  # `text` is a number, also where `value` is a string that keeps a spelling such as 1.10


def _folded(name: str) -> str:
    return re.sub(r"[.\s-]", "_", name).upper()


class Profile:
    """`vessel.name` and `VESSEL_NAME` are one name, whichever way the file nests or spells its keys."""

    def __init__(self, path: str, text: str, shown: str | None = None, placeholders: Mapping[str, str] = {}) -> None:
        self._placeholders = placeholders
        self.path = path
        self._text = text
        self._shown = shown or path
        self._data = read_data(self._shown, text)
        if not isinstance(self._data.value, dict):
            raise PromptwireError(f"{self._shown}:1: a profile must map names to values", "write `name: value` lines")
        self._found: dict[str, ProfileValue | None] = {}
        self._nearest: dict[str, str | None] = {}

    @cached_property
    def _entries(self) -> dict[str, list[tuple[Keys, Any]]]:
        entries: dict[str, list[tuple[Keys, Any]]] = {}
        for keys, value in _walk(self._data.value, ()):
            entries.setdefault(_folded(_dotted(keys)), []).append((keys, value))
        return entries

    @cached_property
    def values(self) -> list[ProfileValue]:
        """Every single value: no list or table, and none that is left empty."""
        entries = (entry for group in self._entries.values() for entry in group)
        return [self._value(*entry) for entry in entries if not isinstance(entry[1], dict | list | None)]

    def get(self, name: str) -> ProfileValue | None:
        """Raises PromptwireError if the name could mean two different values."""
        name = self._placeholders.get(name, name)
        if name not in self._found:
            group = self._entries.get(_folded(name), [])
            exact = [entry for entry in group if _dotted(entry[0]) == name]
            values = [self._value(*entry) for entry in exact or group]
            if len({value.text for value in values}) > 1:
                rivals = " or ".join(f"{value.name} ({self._shown}:{value.line})" for value in values)
                raise PromptwireError(f"{{{{ {name} }}}} could mean {rivals}", "spell it as the profile does")
            self._found[name] = values[0] if values else None
        return self._found[name]

    def nearest(self, name: str) -> str | None:
        """The key that a name without a value most likely meant."""
        if name not in self._nearest:
            close = nearest(_folded(name), self._entries, 0.5)
            self._nearest[name] = close and _dotted(self._entries[close][0][0])
        return self._nearest[name]

    def _value(self, keys: Keys, value: Any) -> ProfileValue:
        numeric = False
        if isinstance(value, dict | list):
            text = _in_prose(value)
        elif isinstance(value, str):
            text = value.rstrip("\n")  # a YAML block ends with a newline that its author does not mean
            numeric = bool(_NUMBER.fullmatch(text)) and keys in self._unquoted
        else:
            text = "" if value is None else self._data.written.get(keys, str(value))
            numeric = bool(_NUMBER.fullmatch(text))
        return ProfileValue(_dotted(keys), value, text, self._data.lines.get(keys, 1), numeric)

    @cached_property
    def _unquoted(self) -> set[Keys]:
        scalars = outline_of(self._text, syntax_of(self.path) or "").scalar_at
        return {keys for keys, scalar in scalars.items() if not scalar.quote}


def _dotted(keys: Keys) -> str:
    return ".".join(map(str, keys))


def _walk(value: Any, keys: Keys) -> Iterator[tuple[Keys, Any]]:
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield (*keys, key), child
        yield from _walk(child, (*keys, key))


def _in_prose(value: dict[str, Any] | list[Any]) -> str:
    if isinstance(value, list) and not any(isinstance(item, dict | list | bool | None) for item in value):
        return ", ".join(map(str, value))
    return json.dumps(value, ensure_ascii=False, default=str)


def active_profile_path(config: Config, state: DeployState) -> str | None:
    """A switch holds until the config itself names another profile."""
    return state.profile if state.profile and state.replaces == config.profile else config.profile


def load_profile(workspace: Workspace, config: Config, path: str | None = None) -> Profile | None:
    """The profile at `path`, else the active one. Raises PromptwireError if it cannot be read."""
    path = path or active_profile_path(config, load_state(workspace, config))
    if path is None:
        return None
    shown = short_path(path, workspace.setting.cwd, workspace.setting.home)
    file = workspace.file(path)
    if file is None:
        from promptwire.plan.missing import similar_path

        close = similar_path(workspace, path, config.folder)
        hint = f"did you mean {close!r}?" if close else None
        if path == config.profile:
            raise config.top.error(f"the profile {shown} does not exist", hint or "correct the path", "profile")
        fix = "name one with `deploy --profile FILE`"
        raise PromptwireError(f"the profile {shown} does not exist", f"{fix}; {hint}" if hint else fix)
    if file.problem:
        raise PromptwireError(f"the profile {shown} cannot be read: {file.problem}", "check it and its permissions")
    return Profile(path, file.text, shown, config.placeholders)
