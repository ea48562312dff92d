"""Reads what a person typed as a text, a line, a range of lines or a file."""

import os
import re

from msgspec import Struct

from promptwire.model.errors import PromptwireError
from promptwire.model.passage import Place
from promptwire.sources.project import CODE, DATA, PROSE
from promptwire.trace.scene import Scene


class WholeFile(Struct, frozen=True):
    path: str
    lines: range | None = None  # only these


Question = str | Place | WholeFile


def name_and_lines(typed: str) -> tuple[str, range | None]:
    """Also as editors and code hosts write it: `FILE:3:14`, `FILE#L3-L9`."""
    found = re.fullmatch(r"(.+?)(?::|#L)(\d{1,9})(?::\d+|-L?(\d{1,9}))?", typed)
    return (found[1], range(int(found[2]), int(found[3] or found[2]) + 1)) if found else (typed, None)


def _about(path: str, lines: range | None, typed: str) -> Question:
    if lines is not None and not lines:
        raise PromptwireError(f"{typed} ends before it starts", "give the first line first")
    return Place(path, lines[0]) if lines and len(lines) == 1 else WholeFile(path, lines)


def parse(scene: Scene, typed: str) -> Question:
    """A name is looked for on the disk, if the scene has one, and among the request's files."""
    name, lines = name_and_lines(typed.strip())
    if "\n" in name or "\0" in name:
        return typed
    workspace, files = scene.today or scene.snapshot, scene.snapshot.files
    for path in dict.fromkeys(map(workspace.locate, (name, name.replace("\\", os.sep)))):
        if path in files or workspace.file(path):
            return _about(path, lines, typed)
    if scene.today and os.sep in typed.lstrip(os.sep) and os.path.isdir(workspace.locate(name)):
        raise PromptwireError(f"{typed} is a folder", "name a file in it, or add --text to look for those words")
    ending = "/" + name.replace("\\", "/").removeprefix("./").lstrip("/")
    is_file_name = name.lower().endswith(PROSE + DATA + CODE)
    namesakes = [path for path in files if is_file_name and ("/" + path.replace("\\", "/")).endswith(ending)]
    if len(namesakes) == 1:
        return _about(namesakes[0], lines, typed)
    if is_file_name and " " not in name:
        fix = f"name one of {', '.join(map(scene.show, namesakes[:5]))}" if namesakes else "check the path"
        raise PromptwireError(f"there is no file {name} here", f"{fix}, or add --text to look for those words")
    return typed
