"""Which files each rule takes, where it puts them, and the pairings that can never be right."""

import os
from collections.abc import Container, Iterator

from msgspec import Struct

from promptwire.model.files import File
from promptwire.model.passage import Place
from promptwire.model.workspace import Workspace
from promptwire.plan.config import Config, Rule
from promptwire.plan.problems import Problem
from promptwire.text.display import short_path

PROVENANCE_SUFFIX = ".provenance.toml"
TEMPORARY_SUFFIX = ".promptwire-new"

_LITTER_NAMES = frozenset({".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep", ".git"})
_LITTER_ENDINGS = ("~", ".swp", ".swo", ".pyc", PROVENANCE_SUFFIX, TEMPORARY_SUFFIX)


class Pairing(Struct, frozen=True, gc=False):
    target: str
    sources: tuple[File, ...]
    rule: Rule
    in_folder: bool = False


class MissingSource(Struct, frozen=True):
    """A rule names it, and it is neither a file nor a folder with files."""

    path: str
    rule: Rule
    line: int


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def enclosing(path: str, places: Container[str]) -> str | None:
    """The path itself or the nearest folder above it that is one of `places`."""
    while path and path not in places:
        path = path.rpartition(os.sep)[0]
    return path or None


def is_litter(path: str) -> bool:
    name = os.path.basename(path)
    return name in _LITTER_NAMES or name.endswith(_LITTER_ENDINGS) or name.startswith(("._", ".#"))


def is_excluded(name: str, patterns: tuple[str, ...]) -> bool:
    """A pattern may match a path below the source folder, or any one part of that path."""
    from fnmatch import fnmatch

    parts = name.split(os.sep)
    names = parts + ["/".join(parts[:depth]) for depth in range(2, len(parts) + 1)]
    return any(fnmatch(each, pattern.strip("/")) for pattern in patterns for each in names)


class Pairings:
    def __init__(self, workspace: Workspace, config: Config, profile: str | None) -> None:
        self.workspace = workspace
        self.config = config
        self.by_target: dict[str, Pairing] = {}
        self.missing: list[MissingSource] = []
        self.problems: list[Problem] = []
        self._own_files = [config.path, *filter(None, (profile, config.profile))]
        self._inputs = {*self._own_files, *(source for rule in config.rules for source in rule.sources)}
        self._folds_case = workspace.setting.platform in ("darwin", "win32")
        self._claims: dict[str, Pairing] = {}
        for rule in config.rules:
            if not self._inside_sources(rule, rule.target, rule.target):
                for pairing in self._expand(rule):
                    self._claim(pairing)
        self._check_nesting()

    def _shown(self, path: str) -> str:
        return short_path(path, self.workspace.setting.cwd, self.workspace.setting.home)

    def _refuse(self, rule: Rule, message: str, fix: str) -> None:
        place = Place(self.config.path, rule.target_line)
        if all(problem.place != place for problem in self.problems):
            self.problems.append(Problem(place, message, fix))

    def _inside_sources(self, rule: Rule, target: str, real: str) -> bool:
        source = enclosing(real, self._inputs)
        if source:
            how = "is" if real == target else f"is a link to {self._shown(real)}, which is"
            message = f"the target {self._shown(target)} {how} inside the sources ({self._shown(source)})"
            fix = "deploy to where the agent reads" if real == target else "remove the link"
            self._refuse(rule, message, f"{fix}, or a deploy would overwrite its own input")
        return source is not None

    def _expand(self, rule: Rule) -> Iterator[Pairing]:
        files = [self.workspace.file(source) for source in rule.sources]
        if found := tuple(file for file in files if file) if all(files) else ():
            name = os.path.basename(rule.sources[0])
            if rule.joins and rule.into_folder:
                self._refuse(rule, "joined files need one file as their target", "add the file's name")
            else:
                yield Pairing(os.path.join(rule.target, name) if rule.into_folder else rule.target, found, rule)
            return
        for source, file, line in zip(rule.sources, files, rule.source_lines, strict=True):
            paths = [] if file else self.workspace.under(source)
            if not file and not paths:
                self.missing.append(MissingSource(source, rule, line))
            elif paths and rule.joins:
                self._refuse(rule, f"{self._shown(source)} is a folder, and only files can be joined", "list its files")
            elif paths:
                yield from self._expand_folder(rule, source, paths)

    def _expand_folder(self, rule: Rule, folder: str, paths: list[str]) -> Iterator[Pairing]:
        if self.workspace.file(rule.target):
            self._refuse(rule, f"the source is a folder, but {self._shown(rule.target)} is a file", "name a folder")
            return
        for path in paths:
            name = path[len(folder) + 1 :]
            if is_litter(path) or path in self._own_files or (rule.exclude and is_excluded(name, rule.exclude)):
                continue
            if not name.isascii() and any("\ud800" <= letter <= "\udfff" for letter in name):
                self._refuse(rule, f"the name of {self._shown(path)} is not UTF-8", "rename the file, or `exclude` it")
            elif file := self.workspace.file(path):
                yield Pairing(rule.target + os.sep + name, (file,), rule, in_folder=True)

    def _claim(self, pairing: Pairing) -> None:
        target, rule = pairing.target, pairing.rule
        actual = self.workspace.file(target)
        real = actual.link if actual and actual.link else target
        # A folder's own place was checked with its rule, but one of its files may still land on a source.
        if (real != target or pairing.in_folder) and self._inside_sources(rule, target, real):
            return
        rival = self._claims.setdefault(real.lower() if self._folds_case else real, pairing)
        if rival is pairing:
            self.by_target[target] = pairing
        else:
            message = f"two rules write {self._shown(target)}: this one and that on line {rival.rule.target_line}"
            self._refuse(rule, message, 'remove one, or join the files with `source = ["a.md", "b.md"]`')

    def _check_nesting(self) -> None:
        sources = {file.link or file.path for pairing in self.by_target.values() for file in pairing.sources}
        clear: set[str] = set()
        for target, pairing in list(self.by_target.items()):
            actual = self.workspace.file(target)
            if target in sources or (actual and actual.link in sources):
                self._refuse(
                    pairing.rule, f"the target {self._shown(target)} is also a source", "give it another place"
                )
                del self.by_target[target]
            folder = target
            while (folder := folder.rpartition(os.sep)[0]) and folder not in clear:
                clear.add(folder)
                if rival := self.by_target.get(folder):
                    message = f"it needs {self._shown(folder)} as a folder, and line {rival.rule.target_line} as a file"
                    self._refuse(pairing.rule, message, "change one target")
