"""A harness's settings file, read so that no shape of it can break a survey."""

import re
from typing import Any

from promptwire.harnesses.loading.survey import Survey
from promptwire.model.causes import Loss
from promptwire.model.errors import PromptwireError
from promptwire.model.passage import Place
from promptwire.model.workspace import Workspace
from promptwire.sources.data import Data, flag, read_data, syntax_of

_MAX_URL_DEPTH = 6


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        if type(value) is not dict:
            return None
        value = value.get(key)
    return value


def strings(value: Any) -> list[str]:
    """A string or a list of them, as a list."""
    if value is None:
        return []
    return [item.strip() for item in (value if isinstance(value, list) else [value]) if isinstance(item, str) and item]


def mapping(value: Any) -> dict[str, Any]:
    return {key: item for key, item in value.items() if isinstance(key, str)} if isinstance(value, dict) else {}


def mappings(value: Any) -> list[dict[str, Any]]:
    return [mapping(item) for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def is_true(value: Any) -> bool:
    return type(value) in (bool, str) and flag(value) is True


def is_false(value: Any) -> bool:
    return type(value) in (bool, str) and flag(value) is False


def count(value: Any, default: int) -> int:
    return (
        int(value) if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 2**53 else default
    )


class Settings:
    """A missing or broken file holds nothing."""

    def __init__(self, workspace: Workspace, path: str) -> None:
        self.path, self.file = path, workspace.file(path)
        self.data = Data(None, "", "json")
        self.problem = self.file.problem if self.file else ""
        if self.file and self.file.text.strip():
            try:
                self.data = read_data(path, self.file.text, syntax_of(path) or "json")
            except PromptwireError as error:
                self.problem = error.problem

    def get(self, *keys: str) -> Any:
        return dig(self.data.value, *keys)

    def place(self, *keys: str) -> Place:
        lines = (self.data.lines.get(keys[:length]) for length in range(len(keys), 0, -1))
        return Place(self.path, next(filter(None, lines), 1))

    def span(self, *keys: str) -> tuple[int, int]:
        """The lines that a key and its value take up."""
        first, lines = self.place(*keys).line, (self.file.text if self.file else "").split("\n")
        later = (line for other, line in self.data.lines.items() if line > first and other[: len(keys)] != keys)
        start, end = (
            sum(len(line) + 1 for line in lines[: number - 1]) for number in (first, min(later, default=len(lines) + 1))
        )
        return start, end - 1

    def report(self, survey: Survey, carries_instructions: bool = False) -> None:
        """Gives the file an entry if it carries instructions, or would if it parsed."""
        if self.file and self.problem:
            fix = f"mend {survey.show(self.path)}"
            survey.refuse(self.file, "setting", Loss("malformed", f"the settings do not parse: {self.problem}", fix))
        elif self.file and carries_instructions:
            survey.add(self.file, "setting")

    def urls(self) -> list[str]:
        """The value of each key that names a base URL."""
        found: list[str] = []
        level = [self.data.value]
        for _ in range(_MAX_URL_DEPTH):
            below: list[Any] = []
            for node in level:
                below += node if isinstance(node, list) else mapping(node).values()
                found += [url for key, url in mapping(node).items() if _is_base_url(key, url)]
            level = below
        return list(dict.fromkeys(found))


def _is_base_url(key: str, value: Any) -> bool:
    named = isinstance(value, str) and re.search(r"base_?url$|^api$", key, re.IGNORECASE)
    return bool(named) and value.startswith(("http://", "https://"))


class Layers:
    """Settings files of which a later one overrides an earlier one."""

    def __init__(self, workspace: Workspace, *paths: str) -> None:
        self.files = [Settings(workspace, path) for path in dict.fromkeys(paths)]

    def holder(self, *keys: str) -> Settings:
        """The file whose value is in force; else the first."""
        for file in reversed(self.files):
            if file.data.value and file.get(*keys) is not None:
                return file
        return self.files[0]

    def get(self, *keys: str) -> Any:
        return self.holder(*keys).get(*keys)

    def place(self, *keys: str) -> Place:
        return self.holder(*keys).place(*keys)

    def report(self, survey: Survey) -> None:
        for file in self.files:
            file.report(survey)

    def urls(self) -> list[str]:
        return [url for file in self.files for url in file.urls()]
