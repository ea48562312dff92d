"""Follows the fix that `why` prints, as a person would. Of several ways that a fix offers, it takes the first."""

import os
import re
from pathlib import Path

_WAYS = []
_PATH = r"([^\s,;]+)"


def way(pattern):
    return lambda follow: _WAYS.append((re.compile(pattern.replace("PATH", _PATH)), follow)) or follow


class Edit:
    """What following one fix changes. Nothing is written until `apply`."""

    def __init__(self, project, sentence, verdict, others):
        self.project, self.sentence, self.fix = project, sentence, verdict.fix
        self.source, self.line = Path(verdict.source.path), verdict.source.line
        self.others = [each for each in others if each != sentence]  # sentences that no shortening may remove
        self.written, self.appended, self.variables, self.dropped_flag = {}, {}, {}, None
        found = next(((match, follow) for pattern, follow in _WAYS if (match := pattern.match(self.fix))), None)
        assert found, f"no way to follow: {self.fix}"
        found[1](self, *found[0].groups())

    def path(self, shown):
        return Path(os.path.normpath(self.project.path(shown) if shown[0] == "~" else self.project.cwd / shown))

    def text(self, path):
        data = path.read_bytes() if path.exists() else b""
        return data.decode("utf-16" if data.startswith(b"\xff\xfe") else "utf-8-sig")

    def replace(self, path, pattern, new, line=None):
        lines = self.text(path).split("\n")
        part = slice(int(line) - 1, int(line)) if line else slice(None)
        lines[part] = [re.sub(pattern, lambda _: new, "\n".join(lines[part]))]
        self.written[path] = "\n".join(lines)

    def move(self, old, new):
        for file in [path for path in old.rglob("*") if path.is_file()] if old.is_dir() else [old]:
            self.written |= {file: None, new / file.relative_to(old): self.text(file)}

    def conflicts(self, other):
        """Adding to a file is tried apart from all mending, so that no fix works thanks to another."""
        is_alone = self.variables or self.dropped_flag or other.variables or other.dropped_flag
        shared = (path for path in self.written.keys() & other.written.keys())
        differs = any(self.written[path] != other.written[path] for path in shared)
        return differs or bool(self.appended) != bool(other.appended) or (is_alone and self.fix != other.fix)

    def apply(self):
        for path, text in self.written.items():
            path.unlink(missing_ok=True)
            for link in [folder for folder in path.parents if folder.is_symlink()]:
                link.unlink()
            if text is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(text.encode())
        for path, text in self.appended.items():
            wide = path.exists() and path.read_bytes().startswith(b"\xff\xfe")
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab") as stream:
                stream.write(f"\n\n{text}\n".encode("utf-16-le" if wide else "utf-8"))
        self.project.env |= self.variables


@way(r"move the text into (\S+\.toml)")
def _into_settings(edit, target):
    edit.replace(edit.path(target), r'(?<=""")\n(?=\w.*\.\n)', f"\n{edit.sentence}\n")


@way(r"(?:move the text into|copy the text of \S+ into|if .*, move (?:it|the text) to) PATH(?:$|, or)")
def _into_file(edit, target):
    edit.appended[edit.path(target)] = edit.sentence


@way(r"add the line `(.*)` to PATH")
def _add_line(edit, line, target):
    edit.appended[edit.path(target)] = line


@way(r"(?:move the text below the closing `---`|take the text out of the comment) in PATH")
def _out_of_hiding(edit, target):
    edit.appended[edit.path(target)] = edit.sentence


@way(r"(?:import \S+ from a file higher in the chain than) PATH")
def _import_higher(edit, last):
    edit.appended[edit.path(last).with_name("d1.md")] = f"@{edit.source.name}"


@way(r"put the import on a plain line of its own at (\S+):\d+")
def _plain_import(edit, importer):
    edit.appended[edit.path(importer)] = f"@{edit.source.name}"


@way(r"move PATH beside PATH, and import it from there")
def _import_beside(edit, old, importer):
    edit.move(edit.path(old), edit.path(importer).with_name(edit.source.name))
    edit.replace(edit.path(importer), f"@{re.escape(old)}", f"@{edit.source.name}")


@way(r"write `(.*)` at (\S+):(\d+)")
def _write_import(edit, new, path, line):
    edit.replace(edit.path(path), r"@\S+", new, line)


@way(r"remove the `(.)` at (\S+):(\d+)")
def _remove_mark(edit, mark, path, line):
    edit.replace(edit.path(path), rf"(?<={re.escape(edit.source.name)}){re.escape(mark)}", "", line)


@way(r'reword "(.*)" at (\S+):(\d+)')
def _reword(edit, words, path, line):
    edit.replace(edit.path(path), re.escape(words), "it", line)


@way(r"remove the invisible character U\+(\w+) .* at (\S+):(\d+)")
def _remove_character(edit, code, path, line):
    edit.replace(edit.path(path), chr(int(code, 16)), "", line)


@way(r"(?:save PATH as UTF-8|remove the byte-order mark at ([^\s:]+)|replace the link (?:to )?PATH with a copy)")
def _save(edit, *paths):
    path = edit.path(next(filter(None, paths)))
    edit.written[path] = edit.text(path)


@way(r"copy the skill in|make \S+ itself the link, or copy the file in")
def _copy_in(edit):
    edit.written[edit.source] = edit.text(edit.source)


@way(r"rename PATH to end in (\S+)")
def _new_ending(edit, old, ending):
    edit.move(edit.path(old), edit.path(old).with_suffix(ending))


@way(r"rename PATH to PATH")
def _rename(edit, old, name):
    edit.move(edit.path(old), edit.path(old).with_name(name))


@way(r"(?:accept it .*, or |if .*, )?move (?:or deploy )?PATH (?:straight into|into|to) PATH$")
def _move(edit, old, new):
    old, new = edit.path(old), edit.path(new)
    edit.move(old, new if new.suffix in (".md", ".mdc") else new / old.name)


@way(r"delete PATH$")
def _delete(edit, path):
    edit.written[edit.path(path)] = None


@way(r"make `---` the very first line of PATH")
def _first_line(edit, path):
    edit.written[edit.path(path)] = edit.text(edit.path(path)).lstrip()


@way(r"close the header of PATH with")
def _close_header(edit, path):
    edit.replace(edit.path(path), r"\n\n", "\n---\n\n")


@way(r"mend the header of PATH")
def _mend_header(edit, path):
    edit.replace(edit.path(path), r"just some words\n", "")


@way(r"keep one of the two in PATH")
def _one_key(edit, path):
    edit.replace(edit.path(path), r"license: b\n", "")


@way(r"put the (?:value|description) in quotes in PATH")
def _quote(edit, path):
    text = edit.text(edit.path(path))
    edit.written[edit.path(path)] = re.sub(r"(?m)^(description|tags): (.*)", r'\1: "\2"', text)


@way(r"begin PATH with a `---` header")
def _new_header(edit, path):
    edit.written[edit.path(path)] = f"---\nname: {edit.source.parent.name}\ndescription: {edit.sentence}\n---\nSteps.\n"


@way(r"(?:add `(name|description)` to the header of|(?:shorten|change) `(name)` in) PATH")
def _set_field(edit, added, changed, path):
    key, name = added or changed, edit.source.parent.name if edit.source.name == "SKILL.md" else edit.source.stem
    text = re.sub(rf"(?m)^{key}: .*\n", "", edit.text(edit.path(path)))
    edit.written[edit.path(path)] = f"---\n{key}: {name if key == 'name' else edit.sentence}\n{text[4:]}"


@way(r"(?:shorten the description in|make the change in) PATH")
def _set_description(edit, path):
    edit.replace(edit.path(path), r"(?m)(?<=^description: ).*", edit.sentence)


@way(r"add this platform to `platforms` in PATH")
def _add_platform(edit, path):
    edit.replace(edit.path(path), r"macos", "macos, linux")


@way(r"remove (\w+) from \S+ in PATH")
def _remove_item(edit, item, path):
    edit.replace(edit.path(path), rf'"?\b{item}\b"?(?=\])', "")


@way(r"(?:.*, (?:or )?)?remove `?(?:\w+\.)?([\w-]+)`? from PATH$")
def _remove_key(edit, key, path):
    edit.replace(edit.path(path), rf'(?m)^.*\b{key}"?:.*\n', "")


@way(r"remove (?:the pattern from claudeMdExcludes in|its entry from skillOverrides in) PATH")
def _empty_settings(edit, path):
    edit.written[edit.path(path)] = "{}"


@way(r"set (?:it|enabled =|[\w.]+ to) (?:to )?true (?:for it )?in PATH")
def _switch_on(edit, path):
    edit.replace(edit.path(path), r'(?:(?<=enabled": )|(?<=enabled = )|(?<=enabled: ))false', "true")


@way(r"allow it in PATH")
def _allow(edit, path):
    edit.replace(edit.path(path), "deny", "allow")


@way(r"set (\w+ = \S+) under (\[.*\]) in PATH")
def _set_in_table(edit, setting, table, path):
    text = re.sub(rf"{re.escape(table)}\n{setting.split()[0]} = .*\n", "", edit.text(edit.path(path)))
    edit.written[edit.path(path)] = f"{text}\n{table}\n{setting}\n"


@way(r"set ([A-Z_]+)=(\S+)")
def _set_variable(edit, name, value):
    edit.variables[name] = value


@way(r"run without `(\S+)`(?: and (\w+))?")
def _drop_flag(edit, flag, variable):
    edit.dropped_flag, edit.variables = flag, {variable: ""} if variable else {}


@way(r"move the line up")
def _to_top(edit):
    edit.written[edit.source] = f"{edit.sentence}\n{edit.text(edit.source)}"


@way(r"remove skills (?:or shorten descriptions|that you do not use)")
def _fewer_skills(edit):
    skills = edit.source.parent.parent.glob("*/SKILL.md")
    edit.written = {path: None for path in skills if not any(map(edit.text(path).count, [edit.sentence, *edit.others]))}


@way(r"shorten ((?:\S+ and )*[^\s,;]+)")
def _shorten(edit, paths):
    """Down to the sentences under test."""
    for path in map(edit.path, paths.split(" and ")):
        kept = [each for each in sorted([edit.sentence, *edit.others]) if each in edit.text(path)]
        edit.written[path] = "\n".join(kept or ["Short."]) + "\n"


def in_rounds(edits):
    """As few groups as can each be applied together."""
    rounds = []
    for edit in edits:
        free = next((group for group in rounds if not any(map(edit.conflicts, group))), None)
        rounds.append([edit]) if free is None else free.append(edit)
    return rounds
