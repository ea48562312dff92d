"""Which of a project's files may hold prompt text."""

import os

from promptwire.model.workspace import Workspace

_TEMPLATES = (".j2", ".jinja", ".jinja2", ".tmpl", ".tpl", ".hbs", ".handlebars", ".mustache", ".liquid", ".njk")
_TEMPLATES_OF_PROSE = (".md.template", ".md.in", ".txt.template")  # settings files have these last endings too
PROSE = (
    ".md",
    ".mdc",
    ".markdown",
    ".mdx",
    ".txt",
    ".prompt",
    ".prompty",
    ".baml",
    ".poml",
    ".xml",
    *_TEMPLATES,
    *_TEMPLATES_OF_PROSE,
)
DATA = (".yaml", ".yml", ".json", ".jsonc", ".json5", ".toml")
CODE = (
    *(".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"),
    *(".go", ".rs", ".java", ".cs", ".rb", ".sh", ".bash", ".zsh"),
)
DATABASES = (".db", ".sqlite", ".sqlite3", ".db3")
# No snapshot keeps these, but text that stands in one was written.
_UNKEPT = (
    *(".kt", ".php", ".swift", ".ex", ".c", ".cpp", ".sql", ".ipynb"),
    *(".rst", ".adoc", ".text", ".html", ".vue", ".svelte", ".csv", ".ini", ".cfg", ".properties"),
)
MAX_PROSE_FILES = 20_000
MAX_OTHER_FILES = 3_000
MAX_DATABASES = 20

_BARE_NAMES = frozenset({".cursorrules", ".clinerules", ".windsurfrules", "modelfile"})
_GENERATED_NAMES = frozenset({"package-lock.json", "pnpm-lock.yaml", "promptwire.toml"})
_GENERATED_FOLDERS = frozenset({"dist", "build", "target", "vendor", "venv", ".next", ".idea", ".gradle"})
# From the home folder, everything a person owns is below; only what lies at hand counts as the project.
_DEPTH_FROM_HOME = 2


def is_prose(path: str) -> bool:
    return not path.lower().endswith(DATA + CODE)


def _extent(workspace: Workspace) -> tuple[str, int | None]:
    """The project's folder, and how deep it goes."""
    setting = workspace.setting
    at_home = (setting.home + os.sep).startswith(setting.root.rstrip(os.sep) + os.sep)
    depth = _DEPTH_FROM_HOME if at_home and not setting.cwd.startswith(setting.home + os.sep) else None
    return setting.cwd if at_home else setting.root, depth


def project_databases(workspace: Workspace) -> list[str]:
    """Not those in hidden folders, which hold tools' caches and promptwire's own store."""
    base, depth = _extent(workspace)
    paths = (path for path in workspace.under(base, depth and 1) if path.lower().endswith(DATABASES))
    return [path for path in paths if os.sep + "." not in path[len(base) :]][:MAX_DATABASES]


def project_files(workspace: Workspace, code: bool, unkept: bool = False) -> tuple[list[str], tuple[str, ...]]:
    """The prompt-like and data files under the project's root, with others if asked; and what a limit left out."""
    setting, (base, depth) = workspace.setting, _extent(workspace)
    endings = DATA + (CODE if code else ()) + (_UNKEPT if unkept else ())
    prose, other = [], []
    for path in workspace.under(base, depth):
        *folders, name = path[len(base) :].lower().split(os.sep)
        if depth and any(folder.startswith(".") for folder in folders):
            continue
        if name.endswith(PROSE) or name in _BARE_NAMES or ("." not in name and folders[-1:] == ["prompts"]):
            prose.append(path)
        elif name.endswith(endings) and _is_hand_written(folders, name) and not (depth and name.startswith(".")):
            other.append(path)
    kept, omissions = [], []
    for paths, limit, kind in ((prose, MAX_PROSE_FILES, "text"), (other, MAX_OTHER_FILES, "code and data")):
        if len(paths) > limit:
            paths.sort(key=lambda path: _distance(path, setting.cwd))
            omissions.append(f"{len(paths) - limit:,} {kind} files past the limit of {limit:,} were not read")
        kept += paths[:limit]
    return kept, tuple(omissions)


def _is_hand_written(folders: list[str], name: str) -> bool:
    return name not in _GENERATED_NAMES and ".min." not in name and _GENERATED_FOLDERS.isdisjoint(folders)


def _distance(path: str, cwd: str) -> tuple[bool, bool, int]:
    lowered = path.lower()
    telling = any(word in lowered for word in ("prompt", "agent", "skill", "instruction"))
    return not telling, not path.startswith(cwd + os.sep), path.count(os.sep)
