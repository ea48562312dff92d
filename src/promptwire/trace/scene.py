"""One recorded request, with its harness and its files as they were."""

import os
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from promptwire.harnesses import registry
from promptwire.harnesses.base import Claim, Entry, Harness
from promptwire.model.errors import PromptwireError
from promptwire.model.files import File
from promptwire.model.history import History, Record
from promptwire.model.passage import Passage, Place
from promptwire.model.receipt import Receipt
from promptwire.model.request import Block, Reply, Request
from promptwire.model.span_marks import cuts_in
from promptwire.model.workspace import Snapshot, Workspace
from promptwire.plan.config import find_config
from promptwire.plan.layers import is_undiscovered
from promptwire.plan.targets import Plan, load_plan
from promptwire.sources.disk import Disk
from promptwire.sources.project import is_prose, project_databases, project_files
from promptwire.text.display import short_path
from promptwire.text.secrets import hidden_values, is_key_file, mask, mask_like
from promptwire.trace.catalog import Catalog
from promptwire.trace.matching.attribution import Matching
from promptwire.trace.matching.source import Source
from promptwire.trace.trace import Trace
from promptwire.trace.tracer import Tracer

_KEPT_CATALOGS = 4
_HOME_DEPTH = 2  # below this, a harness's folder holds logs and caches


def plan_of(workspace: Workspace) -> Plan | None:
    """A broken config is for `status` to report; it must not stop an explanation."""
    try:
        return load_plan(workspace)
    except PromptwireError:
        return None


def _recognised(workspace: Workspace, paths: Iterable[str], entries: Mapping[str, Entry] | None) -> Plan | None:
    root = os.path.join(workspace.setting.root, "")
    read = {path for path, entry in (entries or {}).items() if not is_undiscovered(entry)}
    targets = [path for path in read if not path.startswith(root) and path.endswith(".md")]
    sources = (
        [path for path in paths if path.startswith(root) and path not in read and is_prose(path)] if targets else []
    )
    if not sources or find_config(workspace):
        return None
    from promptwire.plan.recognising import recognised_plan

    return recognised_plan(workspace, sorted(targets), sources)


class _Shared(NamedTuple):
    """What requests with the same files have in common."""

    snapshot: Snapshot
    plan: Plan | None
    catalog: Catalog
    tracer: Tracer


class Scene:
    """`today` is the disk, where the caller wants to hear of edits made since the request."""

    def __init__(
        self,
        history: History,
        request_id: int | None = None,
        harness_name: str | None = None,
        today: Workspace | None = None,
    ) -> None:
        self.history = history
        self.today = today
        self.record: Record = history.record(request_id)
        self._harness_name = harness_name
        self._catalogs: dict[tuple[int, str | None], _Shared] = {}

    def at(self, request_id: int) -> "Scene":
        sibling = Scene(self.history, request_id, self._harness_name, self.today)
        sibling._catalogs = self._catalogs
        return sibling

    def including(self, files: Iterable[File]) -> "Scene":
        """The same request, with files that its snapshot did not cover and that have not changed since."""
        wider = Scene(self.history, self.record.id, self._harness_name, self.today)
        wider.request, wider.snapshot = self.request, self._widened(self.snapshot, files)
        return wider

    def _widened(self, snapshot: Snapshot, files: Iterable[File]) -> Snapshot:
        extra = {
            file.path: file.holding(mask(file.text).encode("utf-8", "replace"))
            for file in files
            if file.modified <= self.record.time and not file.problem
        }
        return snapshot.holding(ChainMap(dict(snapshot.files), extra))

    @cached_property
    def request(self) -> Request:
        return self.history.request(self.record.id)

    @cached_property
    def reply(self) -> Reply | None:
        return self.history.reply(self.record.id)

    @cached_property
    def receipts(self) -> Sequence[Receipt]:
        receipts = self.history.receipts(self.record.id)
        marked = self.history.exchange(self.record.id).receipt if self.record.via == "import" else ""
        cuts = tuple(cuts_in(marked, self.snapshot.files)) if marked else ()
        return [*receipts, Receipt("", (), cuts)] if cuts else receipts

    @property
    def release(self) -> str:
        return self.history.exchange(self.record.id).release

    @cached_property
    def harness(self) -> Harness | None:
        name = self._harness_name or self.record.harness
        if name == "none":
            return None
        if name and os.path.isabs(name) and not os.path.isfile(name):
            return None  # a project's own description, deleted since
        return registry.named(name) if name else None

    @property
    def _key(self) -> tuple[int, str | None]:
        return self.record.snapshot, self.harness.name if self.harness else None

    @cached_property
    def snapshot(self) -> Snapshot:
        if self._key in self._catalogs:
            return self._catalogs[self._key].snapshot
        snapshot = self.history.snapshot(self.record.snapshot)
        if self.harness and self.harness.name != self.record.harness and self.today:
            # The files of a harness that was named only afterwards are not in the snapshot.
            files = (self.today.file(entry.path) for entry in self.harness.survey(self.today))
            return self._widened(snapshot, filter(None, files))
        return snapshot

    @cached_property
    def entries(self) -> dict[str, Entry]:
        found = self.harness.survey(self.snapshot, self.request) if self.harness else []
        return {entry.path: entry for entry in found}

    @cached_property
    def claims(self) -> dict[int, list[Claim]]:
        """By block, in order: the text that hooks, servers and plugins gave."""
        found: dict[int, list[Claim]] = {}
        entries = self.entries.values() if self.sources.has_suppliers else ()
        for claim in sorted((claim for entry in entries for claim in entry.claims), key=lambda claim: claim.start):
            found.setdefault(claim.block, []).append(claim)
        return found

    @cached_property
    def _shared(self) -> _Shared:
        if self._key not in self._catalogs:
            if len(self._catalogs) >= _KEPT_CATALOGS:
                del self._catalogs[next(iter(self._catalogs))]
            snapshot = self.snapshot
            # Surveyed without the request, since other requests share the result.
            entries = {entry.path: entry for entry in self.harness.survey(snapshot)} if self.harness else None
            plan = plan_of(snapshot) or _recognised(snapshot, snapshot.files, entries)
            catalog = Catalog(snapshot, snapshot.files, entries, plan)
            self._catalogs[self._key] = _Shared(snapshot, plan, catalog, Tracer(catalog))
        return self._catalogs[self._key]

    @property
    def plan(self) -> Plan | None:
        return self._shared.plan

    @property
    def sources(self) -> Catalog:
        return self._shared.catalog

    @cached_property
    def sources_today(self) -> Catalog | None:
        if self.today is None:
            return None
        disk, then = self.today, self.snapshot.setting
        if isinstance(disk, Disk) and disk.setting.root != then.root and os.path.isdir(then.cwd):
            disk = disk.moved_to(then.cwd)  # one proxy may serve several repositories
        entries = {entry.path: entry for entry in self.harness.survey(disk)} if self.harness else None
        paths = [*(entries or ()), *project_files(disk, code=True, unkept=True)[0]]
        if self.harness:  # people write instructions there under names that it no longer reads, or never did
            own = disk.under(self.harness.home(disk), _HOME_DEPTH)
            paths += [path for path in own if is_prose(path) and not is_key_file(path)]
        if isinstance(disk, Disk) and (not self.harness or self.harness.description.own_source):
            from promptwire.sources.packages import package_files, package_of

            packages = dict.fromkeys(filter(None, map(package_of, self.snapshot.files)))
            paths += [path for package in packages for path in package_files(package)]
            paths += [cell for database in project_databases(disk) for cell in disk.database(database).cells]
        return Catalog(disk, paths, entries, plan_of(disk) or _recognised(disk, paths, entries))

    @cached_property
    def _receipt_sources(self) -> tuple[Source, ...]:
        passages = [Passage(receipt.text, receipt.spans) for receipt in self.receipts if receipt.text]
        passages += [Passage(receipt.once, receipt.once_spans) for receipt in self.receipts if receipt.once]
        return tuple(Source(passage, "", "receipt") for passage in dict.fromkeys(passages))

    @cached_property
    def trace(self) -> Trace:
        return Trace(self.request, self._shared.tracer, self.harness, self._receipt_sources, self.snapshot.command)

    def trace_of(self, text: str) -> Trace:
        """As if the text had been sent as a system prompt."""
        return self.trace.of(Request("", "", (Block("system", text),)))

    def matching(self, block: int) -> Matching:
        return self.trace.matching(block)

    def changed_today(self, path: str) -> bool:
        """Whether the file on disk is no longer the one in the snapshot."""
        if self.today is None:
            return False
        then, now = self.snapshot.file(path), self.today.file(path)
        if then is None or now is None:
            return then is not now
        if then.data == now.data:
            return False
        return then.text != mask_like(then.text, now.text)

    def masked(self, text: str) -> str:
        """Text of today, as the store would hold it."""
        return mask(text, self._hidden_values)

    @cached_property
    def _hidden_values(self) -> set[str]:
        values: set[str] = set()
        if self.today is None:
            return values
        for path, then in self.snapshot.files.items():
            if "xxxxxxxx" in then.text and (now := self.today.file(path)):
                values |= hidden_values(then.text, now.text)
        return values

    def show(self, where: Place | str) -> str:
        """A path or a place, as the user would type it."""
        setting = (self.today or self.snapshot).setting
        if isinstance(where, str):
            return short_path(where, setting.cwd, setting.home)
        return f"{self.show(where.path)}:{where.line}"
