"""How the agent comes to know a file, as its harness tells it."""

import os

from promptwire.harnesses.base import Entry, Harness
from promptwire.model.workspace import Workspace
from promptwire.plan.config import Config, Loads
from promptwire.text.tokens import count_each


def harnesses_for(workspace: Workspace, config: Config | None) -> list[Harness]:
    from promptwire.harnesses import registry

    return [registry.named(config.harness)] if config and config.harness else list(registry.in_use(workspace))


def is_undiscovered(entry: Entry) -> bool:
    return any(loss.cause == "not-discovered" and loss.whole for loss in entry.losses)


def always_on_text(entry: Entry, text: str) -> str:
    """The part of a file that is in every request."""
    if entry.kind == "setting":
        return ""
    position, end = (0, len(text)) if entry.loads == "always" else entry.description or (0, 0)
    kept = []
    for loss in sorted(entry.losses, key=lambda loss: loss.start):
        kept.append(text[position : min(loss.start, end)])
        position = max(position, len(text) if loss.end is None else loss.end)
    return "".join([*kept, text[position:end]])


class Layers:
    """Survey `plan.overlay.after_deploy(...)` to learn about targets that are not yet written."""

    def __init__(self, workspace: Workspace, harnesses: list[Harness]) -> None:
        self.workspace = workspace
        self.surveys = [(harness, harness.survey(workspace)) for harness in harnesses]
        self.entries: dict[str, tuple[Harness, Entry]] = {}
        for harness, entries in self.surveys:
            for entry in entries:
                known = self.entries.get(entry.path)
                # A file that one harness reads is not lost because another does not.
                if known is None or (any(loss.whole for loss in known[1].losses) and not is_undiscovered(entry)):
                    self.entries[entry.path] = harness, entry
        self._skills = {
            os.path.dirname(path): harness
            for path, (harness, entry) in self.entries.items()
            if entry.kind == "skill" and not is_undiscovered(entry)
        }

    def of(self, path: str) -> tuple[Harness, Loads] | None:
        """Which harness reads a file, and how. None if none is known to."""
        if (found := self.entries.get(path)) and not is_undiscovered(found[1]):
            return found[0], "data" if found[1].kind == "setting" else found[1].loads
        while path != (path := os.path.dirname(path)):
            if path in self._skills:
                return self._skills[path], "on-trigger"
        return None

    def always_on_tokens(self) -> dict[str, int]:
        """For each file that has any."""
        files = ((entry, self.workspace.file(path)) for path, (_, entry) in self.entries.items())
        texts = {file.path: text for entry, file in files if file and (text := always_on_text(entry, file.text))}
        return dict(zip(texts, count_each(list(texts.values())), strict=True))
