"""Which harnesses to lint for, how sure that is, and what each makes of the files."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from promptwire.harnesses import registry
from promptwire.harnesses.base import Entry, Harness
from promptwire.lint.traffic import Traffic
from promptwire.model.workspace import Workspace
from promptwire.plan.config import Config

# asked: by a flag. known: from the config or from traffic. detected: from its own files.
# implied: only by a standing file whose name several harnesses share.
Evidence = Literal["asked", "known", "detected", "implied"]

# These depend on the file alone. The other causes depend on its neighbours too.
_OWN_CAUSES = ("malformed", "blocked", "truncated", "stripped")
_UNDER_EVERY_CAP = 16_000


class Reader(Struct, frozen=True):
    harness: Harness
    evidence: Evidence
    by_path: dict[str, Entry]  # in load order

    @property
    def entries(self) -> Iterable[Entry]:
        return self.by_path.values()


def find_readers(workspace: Workspace, asked: Sequence[str], config: Config | None, traffic: Traffic) -> list[Reader]:
    found: dict[str, Evidence] = dict.fromkeys(asked, "asked")
    if not asked:
        named = [config.harness] if config and config.harness else []
        found = dict.fromkeys([*named, *sorted(traffic.harnesses.intersection(registry.NAMES))], "known")
        for harness in registry.every():
            if harness.in_use(workspace):
                found.setdefault(harness.name, "detected")
    readers = [_reader(registry.named(name), evidence, workspace, traffic) for name, evidence in found.items()]
    if "asked" in found.values() or "known" in found.values():
        return readers
    in_use = list(readers)
    for harness in registry.every():
        if harness.name not in found and (file := workspace.file(harness.standing_file(workspace))):
            entries = (reader.by_path.get(file.path) for reader in in_use)
            # A survey is costly, and a second opinion on a short file that is known to be read adds nothing.
            if len(file.data) > _UNDER_EVERY_CAP or not any(entry and reads(entry) for entry in entries):
                readers.append(_reader(harness, "implied", workspace, traffic))
    return readers


def _reader(harness: Harness, evidence: Evidence, workspace: Workspace, traffic: Traffic) -> Reader:
    return Reader(harness, evidence, {entry.path: entry for entry in _survey(harness, workspace, traffic)})


def _survey(harness: Harness, workspace: Workspace, traffic: Traffic) -> list[Entry]:
    """The prediction, with what a request showed put in its place, and without what a request disproved."""
    entries = harness.survey(workspace)
    recorded = {entry.path: entry for entry in traffic.survey(harness)}
    if not recorded:
        return entries
    files = {entry.path: workspace.file(entry.path) for entry in entries}
    unchanged = {path for path, file in files.items() if file and traffic.knows(harness, file)}
    all_unchanged = unchanged == files.keys() == recorded.keys()
    for index, entry in enumerate(entries):
        if entry.path in unchanged and entry.path in recorded and (file := files[entry.path]):
            seen = recorded[entry.path].losses
            observed = [loss for loss in seen if loss.observed and (all_unchanged or loss.cause in _OWN_CAUSES)]
            predicted = [
                loss
                for loss in entry.losses
                if all(loss.cause != other.cause for other in observed)
                and not traffic.refutes(harness, file, loss.start, loss.end)
            ]
            entries[index] = replace(entry, losses=(*observed, *predicted))
    return entries


def reads(entry: Entry) -> bool:
    """Whether the harness opens the file, whatever it then does with it."""
    return not any(loss.whole and loss.cause in ("not-discovered", "shadowed") for loss in entry.losses)
