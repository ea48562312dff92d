"""The file patterns in settings and rules."""

import os
import re

from promptwire.harnesses.loading.settings import strings
from promptwire.harnesses.loading.survey import Survey
from promptwire.model.files import File

_PIECES = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")"}
_DEEPEST = 8
_MOST_STARS = 8  # each one multiplies the work of a failed match


def patterns(value: object) -> list[str]:
    """A list of patterns, or one string of them with commas between."""
    return [part.strip() for item in strings(value) for part in re.split(r",(?![^{]*\})", item) if part.strip()]


def matches_all(globs: list[str]) -> bool:
    return any(glob in ("**", "**/*", "*") for glob in globs)


def glob_matches(glob: str, path: str) -> bool:
    pieces = re.findall(r"\*\*+/?|,(?=[^{]*\})|.", glob.replace(os.sep, "/"))
    if sum("*" in piece for piece in pieces) > _MOST_STARS:
        return False
    pattern = "".join(
        "|" if piece == "," and "{" in glob else _PIECES.get(piece) or re.escape(piece) for piece in pieces
    )
    try:
        return re.fullmatch(pattern, path.replace(os.sep, "/")) is not None
    except re.error:
        return False


def expand(survey: Survey, glob: str, base: str) -> list[File]:
    """The files that a pattern names, from a folder."""
    whole = survey.workspace.locate(glob, base)
    fixed = re.split(r"[*?{]", whole)[0]
    if fixed == whole:
        return survey.find_all([""], [whole])
    folder = os.path.dirname(fixed)
    if "**" in whole and folder in survey.chain:
        paths = survey.tree
    else:
        paths = survey.workspace.under(folder, _DEEPEST if "**" in whole else whole.count(os.sep, len(folder)))
    ending = re.split(r"[*?}]", whole)[-1]
    return survey.find_all([""], [path for path in paths if path.endswith(ending) and glob_matches(whole, path)])
