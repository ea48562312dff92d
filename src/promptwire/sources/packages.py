"""Finds the Python and Node packages that a program imports, from its command line and its code. Nothing is run."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from glob import escape, glob
from itertools import pairwise

from promptwire.model.files import File, channel_of
from promptwire.sources.processes import Program
from promptwire.sources.project import DATA, PROSE

MAX_PACKAGE_FILES = 5_000

_NODE = (".js", ".mjs", ".cjs")
_SCRIPTS = (".py", *_NODE, ".ts", ".mts", ".tsx", ".jsx")
_SITES = ("lib/python3*/*-packages", "local/lib/python3*/*-packages", "Lib/site-packages")
# A package's manual and tests quote its prompts, and are never where they come from.
_ASIDE = re.compile(
    r"(?i)(?:tests?|__tests__|docs?|examples?|website|node_modules|__pycache__|\..*|(?:readme|change|licen[sc]e).*)"
)
_PYTHON_IMPORT = re.compile(r"\n[ \t]*(?:from (\w+)[\w.]* import|import (\w[\w., ]*))")
_NODE_IMPORT = re.compile(r"""(?:from|import|require)[ (]{0,2}["'](\.\.?/[^"'\n]+|(?:@[\w.-]+/)?\w[\w.-]*)""")


def package_of(path: str) -> str | None:
    """The installed package that a file is part of."""
    found = re.match(r".*(?:-packages|node_modules)[/\\](?:@[^/\\]+[/\\])?[^/\\]+", path)
    return found[0] if found else None


def package_files(package: str) -> list[str]:
    """The code, data and templates of a package, which may be a single file."""
    found = [package] if os.path.isfile(package) else []
    for folder, folders, names in os.walk(package):
        folders[:] = sorted(name for name in folders if not _ASIDE.fullmatch(name))
        wanted = (name for name in sorted(names) if name.endswith((".py", *_NODE, *DATA, *PROSE)))
        found += [os.path.join(folder, name) for name in wanted if name.endswith(".py") or not _ASIDE.fullmatch(name)]
        if len(found) >= MAX_PACKAGE_FILES:
            break
    return found


class Imports:
    """Where one program's imports lead."""

    def __init__(self, program: Program, root: str, home: str) -> None:
        environment, self._cwd = program.environment, program.cwd
        # `uv run aider` and `sh -c "python agent.py"` name the program in a later word.
        words = [part for word in program.command for part in dict.fromkeys([word, *word.split()[:20]])]
        named = [path for word in words if (path := self._find(word, environment.get("PATH")))]
        launchers = [path for path in named if _first_line(path).startswith("#!")]
        self.scripts = [path for path in map(os.path.realpath, named) if path.endswith(_SCRIPTS)]
        self.scripts += [os.path.realpath(path) for path in launchers if re.search("python|node", _first_line(path))]
        interpreters = [*named, *map(os.path.realpath, launchers), *(_first_line(path)[2:] for path in launchers)]
        prefixes = [os.path.dirname(os.path.dirname(path)) for path in interpreters if _is_python(path)]
        prefixes += [environment.get("VIRTUAL_ENV", ""), os.path.join(root, ".venv"), os.path.join(home, ".local")]
        sites = [
            os.path.normpath(site)
            for prefix in filter(os.path.isabs, dict.fromkeys(prefixes))
            for pattern in _SITES
            for site in sorted(glob(os.path.join(escape(prefix), pattern)), reverse=True)
        ]
        own = [*map(os.path.dirname, self.scripts), *environment.get("PYTHONPATH", "").split(os.pathsep)]
        self._path = [os.path.normpath(os.path.join(self._cwd, folder)) for folder in own]
        self._path += [*sites, *(folder for site in sites for folder in _editable_folders(site))]
        self._modules = [word.partition(".")[0] for flag, word in pairwise(words) if flag == "-m"]
        self._resolved: dict[str, str | None] = {}

    def _find(self, word: str, path: str | None) -> str | None:
        with suppress(OSError, ValueError):
            local = os.path.normpath(os.path.join(self._cwd, word))
            return local if os.path.isfile(local) else shutil.which(word, path=path) if os.sep not in word else None
        return None

    def started(self) -> list[str]:
        """The scripts that the command starts, and the packages that it or they are part of."""
        return [*self.scripts, *filter(None, map(package_of, self.scripts)), *self._python(self._modules)]

    def of(self, file: File) -> Iterator[str]:
        """The packages, and the modules beside a script, that a file imports."""
        if file.path.endswith(".py") or (file.path in self.scripts and "python" in file.text[:200]):
            for module, several in _PYTHON_IMPORT.findall("\n" + file.text):
                yield from self._python([module] if module else re.findall(r"(?:^|,) *(\w+)", several))
        elif file.path.endswith(_SCRIPTS) or file.path in self.scripts:
            folder = os.path.dirname(file.link or file.path)
            for name in dict.fromkeys(_NODE_IMPORT.findall(file.text)):
                if found := _node_module(name, folder):
                    yield found

    def _python(self, names: Iterable[str]) -> Iterator[str]:
        for name in names:
            if name not in self._resolved:
                places = (os.path.join(folder, name + ending) for folder in self._path for ending in (".py", ""))
                self._resolved[name] = next(filter(_is_module, places), None)
            if found := self._resolved[name]:
                yield found


def _is_module(path: str) -> bool:
    if path.endswith(".py"):
        return os.path.isfile(path)
    return os.path.isfile(os.path.join(path, "__init__.py")) or (channel_of(path) == "package" and os.path.isdir(path))


def _is_python(path: str) -> bool:
    """Whether it is an interpreter, or a launcher beside one."""
    return any(os.path.exists(os.path.join(os.path.dirname(path), name)) for name in ("python3", "python.exe"))


def _first_line(path: str) -> str:
    with suppress(OSError), open(path, "rb") as stream:
        return os.fsdecode(stream.readline(300).strip().replace(b"\0", b""))
    return ""


def _editable_folders(site: str) -> Iterator[str]:
    """`pip install -e` names a folder in a `.pth` file, or a package in a finder's table."""
    for path in glob(os.path.join(escape(site), "*.pth")):
        if os.path.isabs(folder := _first_line(path)):
            yield folder
    for path in glob(os.path.join(escape(site), "__editable__*finder.py")):
        with suppress(OSError), open(path, encoding="utf-8", errors="replace") as stream:
            for line in stream:
                if line.startswith("MAPPING"):
                    yield from map(os.path.dirname, re.findall(r": '([^']+)'", line))


def _node_module(name: str, folder: str) -> str | None:
    if name.startswith("."):
        path = os.path.normpath(os.path.join(folder, name))
        inside = channel_of(folder) == "package"  # then the whole package is listed already
        return None if inside else next(filter(os.path.isfile, (path + ending for ending in ("", *_SCRIPTS))), None)
    while not os.path.isdir(path := os.path.join(folder, "node_modules", name)):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return os.path.realpath(path)
