"""Finds and starts programs as a Windows shell does, where many are batch files."""

import ntpath
import os
import re
from collections.abc import Mapping, Sequence

from promptwire.model.errors import PromptwireError

# The last line of a launcher that npm, pnpm or Yarn wrote: a file beside the launcher, then all arguments.
_SHIM_TARGET = re.compile(r'"%(?:dp0%|~dp0)\\([^"%]+)"\s+%\*')


def find_on_windows(name: str, cwd: str, environment: Mapping[str, str]) -> str | None:
    """Only a file with one of PATHEXT's endings: npm puts a shell script with none beside each launcher."""
    endings = [ending.lower() for ending in environment.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").split(";") if ending]
    names = [name] if name.lower().endswith(tuple(endings)) else [name + ending for ending in endings]
    folders = [cwd] if ntpath.dirname(name) else [each.strip('"') for each in environment.get("PATH", "").split(";")]
    paths = (os.path.join(folder, each) for folder in folders if folder for each in names)
    return next(filter(os.path.isfile, paths), None)


def windows_command(program: str, arguments: Sequence[str], environment: Mapping[str, str]) -> list[str] | str:
    """What to give Popen. cmd.exe would act on `&` and `%` in a prompt, so a launcher's target is started directly."""
    if not program.lower().endswith((".cmd", ".bat")):
        return [program, *arguments]
    folder = os.path.dirname(program)
    with open(program, encoding="utf-8", errors="replace") as stream:
        text = stream.read()
    if targets := _SHIM_TARGET.findall(text):
        target = os.path.normpath(os.path.join(folder, *targets[-1].split("\\")))
        if target.lower().endswith(".exe"):
            return [target, *arguments]
        node = find_on_windows("./node", folder, environment) or find_on_windows("node", folder, environment)
        if node and "node.exe" in text and "NODE_PATH" not in text:
            return [os.path.normpath(node), target, *arguments]
    if any("\n" in argument or "\r" in argument for argument in arguments):
        raise PromptwireError(f"{program} is a batch file, which cannot take a line break", "put the text on one line")
    line = " ".join(map(_quoted_for_cmd, [program, *arguments]))
    return f'"{environment.get("COMSPEC", "cmd.exe")}" /d /e:on /v:off /s /c "{line}"'


def _quoted_for_cmd(word: str) -> str:
    if re.fullmatch(r"[\w./:\\@+-]+", word):
        return word
    # `%cd:~,%` expands to nothing, and keeps the `%` before it from starting a variable.
    word = re.sub(r'(\\*)("|$)', r"\1\1\2\2", word).replace("%", "%%cd:~,%")
    return f'"{word}"'
