"""Everything that the rules may look at."""

import os
from collections.abc import Callable
from functools import cached_property

from promptwire.lint.document import Document
from promptwire.lint.prose import Sentence
from promptwire.lint.readers import Reader
from promptwire.lint.traffic import Traffic
from promptwire.lint.twins import Twins
from promptwire.model.workspace import Workspace
from promptwire.plan.targets import Plan
from promptwire.text.display import short_path


class Project:
    """`workspace` is the disk as the next deploy would leave it."""

    def __init__(self, workspace: Workspace, plan: Plan | None, readers: list[Reader], traffic: Traffic) -> None:
        self.workspace = workspace
        self.plan = plan
        self.readers = readers
        self.in_use = [reader for reader in readers if reader.evidence != "implied"]
        self.traffic = traffic
        self.by_path: dict[str, Document] = {}  # settings and files that nothing reads too
        self.documents: list[Document] = []  # those whose wording is judged, always-on ones first
        self.code: list[str] = []  # paths
        self.notes: list[str] = []
        self.judge: Callable[[Document], list[Sentence]] = lambda _: []  # asks the user's own model

    @cached_property
    def always_on(self) -> list[Document]:
        return [document for document in self.documents if document.layer == "always"]

    @cached_property
    def twins(self) -> Twins:
        # A program's prompts are often alternatives, and so are a skill's references and the prompts of sub-agents.
        apart = ("skill-file", "agent")
        return Twins(
            [
                each
                for each in self.documents
                if each.entry.kind not in apart and each.layer != "unknown" and each.is_sent
            ]
        )

    @cached_property
    def read_texts(self) -> set[str]:
        return {document.text.strip() for document in self.documents if document.harnesses}

    @cached_property
    def read_standing_names(self) -> set[str]:
        return {os.path.basename(document.path) for document in self.always_on if document.harnesses}

    def holds(self, path: str) -> bool:
        return path.startswith(self.workspace.setting.root.rstrip(os.sep) + os.sep)

    def show(self, path: str, line: int | None = None) -> str:
        setting = self.workspace.setting
        return short_path(path, setting.cwd, setting.home) + (f":{line}" if line else "")

    def standing_file(self, document: Document) -> str:
        """Where a rule for every turn belongs, for the agent that is given this document: the source, if deployed."""
        sure = [reader.harness for reader in self.in_use]
        harness = next((each for each in sure if each.name in document.harnesses), sure[0] if len(sure) == 1 else None)
        neighbours = [each for each in self.always_on if each.entry.kind == "standing" and each.meets(document)]
        if harness and (document.harnesses or not neighbours):
            path = harness.standing_file(self.workspace)
            standing = self.by_path.get(path)
            return self.show(standing.place(0).path if standing else path)
        return self.show(neighbours[0].place(0).path) if neighbours else "an always-on file, such as AGENTS.md"
