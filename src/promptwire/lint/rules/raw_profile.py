import ast
import re
from collections.abc import Iterator

from promptwire.lint.code import last_name, python_trees
from promptwire.lint.document import Document
from promptwire.lint.finding import Hit
from promptwire.lint.project import Project
from promptwire.lint.rule import Rule
from promptwire.model.passage import Place

EXPLANATION = """\
A whole record is dumped into a prompt. Its ids, timestamps and flags cost tokens on every turn, the model reads them
out, and private fields travel with the rest.

It finds a placeholder whose value is a whole table of the profile; a JSON or YAML record in always-on text with six or
more fields, which describes someone or something and is not a sample of a format; and, in Python, a record such as
`user` or `profile` serialised into a prompt.

Name the few fields that the model needs, in sentences.
"""

_LEAST_FIELDS = 6
_FIX = "name only the fields that the model needs, in sentences"
_FIELD = r"""(?m)(?:["'](\w[\w -]*)["']\s*:|^[ \t]*(\w+)(?::| =) )[ \t]*([^\n,]*)"""
_PERSONAL = (
    r"(?i)^(?:\w+_)?(?:e_?mail|phone|mobile|address|birth\w*|dob|age|gender|(?:first|last|full|display)_?name|mmsi"
    r"|call_?sign"
    r"|(?:created|updated)_?at|last_?(?:login|seen)|(?:user|customer|account|member)_?id|uuid|owner)$"
)
_RECORD = r"(?:profile|user|customer|caller|account|record|patient|member|contact|client|vessel|row)"
_FORMAT = (
    r"(?i)\b(?:examples?|samples?|formats?|schemas?|shapes?|templates?|returns?|respond|outputs?|payloads?|requests?"
    r"|like|e\.g)\b"
)
_SLOT = r"""["']?(?:<.*>|\.\.\.|string|number|boolean|str|int|bool)["']?\s*$"""
_SERIALISERS = frozenset(
    {"dumps", "dump", "safe_dump", "model_dump_json", "model_dump", "asdict", "to_json", "pformat"}
)


def check(project: Project) -> Iterator[Hit]:
    for document in project.documents:
        yield from _filled_with_a_table(project, document)
        if document.layer == "always" or document.for_program:
            yield from _pasted(project, document)
    for path, tree in python_trees(project, *_SERIALISERS, "str(profile", "str(user", "vars("):
        yield from _serialised(path, tree)


def _filled_with_a_table(project: Project, document: Document) -> Iterator[Hit]:
    profile = project.plan and project.plan.profile
    for piece in document.rendered.pieces if document.rendered else ():
        if piece.value and profile and (value := profile.get(piece.value)) and _holds_a_record(value.value):
            message = f"{{{{ {piece.value} }}}} puts a whole record into the prompt, as JSON"
            yield Hit(document.place(piece.start), message, _FIX, piece.value, via=document.path)


def _holds_a_record(value: object) -> bool:
    return any(isinstance(item, dict) and len(item) > 2 for item in (value if isinstance(value, list) else [value]))


def _pasted(project: Project, document: Document) -> Iterator[Hit]:
    text = document.text
    profile = project.plan and project.plan.profile
    known = {value.text for value in profile.values if len(value.text) > 2} if profile else set()
    for start, end, intro in _blocks(document):
        fields = [
            (quoted or bare, value.strip("\"' \r}"))
            for quoted, bare, value in re.findall(_FIELD, text[start:end])
            if not re.match(_SLOT, value)
        ]
        piece = document.piece(start)
        if len(fields) < _LEAST_FIELDS or re.search(_FORMAT, intro) or (piece and piece.value):
            continue
        personal = sum(bool(re.match(_PERSONAL, key)) for key, _ in fields)
        announced = bool(re.search(rf"(?i)\b{_RECORD}s?\b", intro)) and not re.search(r"(?i)config|setting", intro)
        if (
            personal >= 2
            or sum(value in known for _, value in fields) >= 3
            or (announced and (personal or "name" in dict(fields)))
        ):
            yield document.hit(start, end, f"a whole record, of {len(fields)} fields, is pasted into the prompt", _FIX)


def _blocks(document: Document) -> Iterator[tuple[int, int, str]]:
    """Fenced data, and JSON objects and runs of `key: value` lines outside fences; each with the text just above."""
    text, position = document.text, document.header.body
    for sample in [*document.prose.samples, None]:
        stop = sample.start if sample else len(text)
        unfenced = re.compile(r"""\{\s*["']\w(?:[^\n]|\n(?!\s*\n))*|^(?:[ \t]*[a-z_]+:[^\n]*\n){6,}""", re.MULTILINE)
        for found in unfenced.finditer(text, position, stop):
            yield (
                found.start(),
                found.end(),
                text[max(found.start() - 200, 0) : found.start()].rstrip().rpartition("\n")[2],
            )
        if sample:
            position = sample.end
            if sample.language in ("", "json", "jsonc", "yaml", "yml", "toml"):
                yield sample.start, sample.end - 1, sample.intro


def _serialised(path: str, tree: ast.Module) -> Iterator[Hit]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign):
            name = last_name(node.targets[0] if isinstance(node, ast.Assign) else node.target)
        elif isinstance(node, ast.keyword | ast.FunctionDef):
            name = (node.arg if isinstance(node, ast.keyword) else node.name) or ""
        else:
            continue
        if not re.search(r"(?i)(?:^|_)(?:prompt|instructions|system|system_message)$", name):
            continue
        for call in ast.walk(node):
            if isinstance(call, ast.Call) and last_name(call) in (*_SERIALISERS, "str", "vars"):
                subject = call.args[0] if call.args else getattr(call.func, "value", call.func)
                record = last_name(subject)
                if re.search(rf"(?i)(?:^|_){_RECORD}(?:_(?:data|info|dict))?$", record):
                    yield Hit(
                        Place(path, call.lineno), f"the whole of `{record}` is dumped into the prompt", _FIX, record
                    )


RULE = Rule("raw-profile", "warning", "A whole record is dumped into a prompt.", EXPLANATION, check)
