"""The file patterns in settings and rules."""

import os
import re
from contextlib import suppress

from promptwire.harnesses.loading.settings import strings
from promptwire.harnesses.loading.survey import Survey
from promptwire.model.files import File

_DEEPEST = 8
_MOST_STARS = 8  # each one multiplies the work of a failed match


def patterns(value: object) -> list[str]:
    """A list of patterns, or one string of them with commas between."""
    return [part.strip() for item in strings(value) for part in re.split(r",(?![^{]*\})", item) if part.strip()]


def matches_all(globs: list[str]) -> bool:
    return any(glob in ("**", "**/*", "*") for glob in globs)


def glob_matches(glob: str, path: str) -> bool:
    from wcmatch import glob as matcher

    flags = matcher.GLOBSTAR | matcher.BRACE | matcher.DOTGLOB | matcher.FORCEUNIX
    if len(re.findall(r"\*+", glob)) > _MOST_STARS:
        return False
    with suppress(Exception):  # wcmatch has no common class for a pattern that it refuses
        return matcher.globmatch(path.replace(os.sep, "/"), glob.replace(os.sep, "/").replace("[", r"\["), flags=flags)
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
