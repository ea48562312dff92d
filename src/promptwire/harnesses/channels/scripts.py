"""Reads, without running it, where a script sends each of its strings: which stream, JSON field and exit status.

It follows a string through variables and common wrappers in shell, Python and JavaScript. Where it cannot follow,
the route has no stream, and nothing may be concluded from it.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from msgspec import Struct
from msgspec.structs import replace

from promptwire.model.files import File

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

MAX_SCRIPT_CHARS = 200_000  # beyond this it is a bundle, which nobody edits and which is slow to follow
_MAX_HOPS = 4  # variables that a string is followed through

Language = Literal["bash", "python", "typescript"]
_LANGUAGES: dict[Language, str] = {
    "python": r"\.py$|^#!.*(python|\buv\b)",
    "typescript": r"\.[cm]?[jt]s$|^#!.*(node|bun|deno|tsx)",
    "bash": r"\.(ba|z)?sh$|^#!.*sh\b",
}
_STRINGS = {"string", "raw_string", "ansi_c_string", "template_string", "heredoc_body", "word", "concatenation"}
_NAMES = {"identifier", "variable_name", "shorthand_property_identifier"}
_ASSIGNMENTS = re.compile(r"(augmented_|variable_)?assignment(_expression)?|variable_declarator")
_FUNCTIONS = re.compile(r"lambda|(arrow_)?function(_definition|_declaration|_expression)?|method_definition")
_BLOCKS = re.compile(r"module|program|(statement_)?block|(compound|if|expression)_statement|do_group|\w+_clause")
_STDOUT = re.compile(r"print|console\.(log|info)|(\w+\.)?stdout\.write|json\.dump")
_STDERR = re.compile(r"console\.(error|warn)|(\w+\.)?stderr\.write")
_EXIT = re.compile(r"((sys|process|Deno)\.)?exit|SystemExit")
_COLLECTS = re.compile(r"(\w+)\.(append|extend|push|unshift)")
_PASSES = re.compile(r"(?s)(.*\.)?(dumps|stringify|join|format|[lr]?strip|trim|dedent|str|dict|open|Path|read\w*)")
_ANY_STATUS = frozenset({0, 1, 2})


class Route(Struct, frozen=True):
    stream: Literal["stdout", "stderr", "return", ""] = ""
    field: tuple[str, ...] = ()  # the JSON keys that it stands under; none for plain text
    statuses: frozenset[int] = frozenset({0})  # what the script may exit with afterwards
    event: str = ""  # for a return value, the name that its function is registered under
    names: tuple[str, ...] = ()  # the variables and arguments that it passed through


class Written(Struct, frozen=True):
    """A string in a script, as it is spelt there."""

    text: str
    start: int
    end: int
    routes: tuple[Route, ...]


def language_of(file: File) -> Language | None:
    clues = (file.path.lower(), file.text[:100].partition("\n")[0])
    return next((name for clue in clues for name, sign in _LANGUAGES.items() if re.search(sign, clue)), None)


@cache
def _parser(language: Language) -> "Parser":
    import tree_sitter

    grammar = import_module(f"tree_sitter_{language}")
    load = grammar.language_typescript if language == "typescript" else grammar.language
    return tree_sitter.Parser(tree_sitter.Language(load()))


@lru_cache(maxsize=128)
def strings_in(text: str, language: Language | None) -> tuple[Written, ...]:
    """A string that spells a JSON object gives one item for each of its values."""
    return tuple(_Script(text, language).strings()) if language and len(text) <= MAX_SCRIPT_CHARS else ()


def _json_values(text: str) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    """The values in text that spells a JSON object or a jq program, each with its keys."""
    opening = re.match(r"""[\s'"`$f]*\{\s*(\\?"[\w-]+\\?"|\w+(?=: ))\s*:|'\s*\{\s*\w+:""", text)
    if not opening:
        return
    quoted = r'\\"(?P<text>.*?)(?<!\\)\\"' if '\\"' in opening[0] else r'"(?P<text>(?:[^"\\]|\\.)*+)"'
    keys: list[str] = []
    for token in re.compile(rf"(?s)(?:{quoted}|(?P<bare>\$?\w+))(?P<key>\s*:)?|[{{}}]").finditer(text, text.index("{")):
        group = "bare" if token["bare"] else "text"
        if token[0] == "{":
            keys.append("")
        elif not keys:
            return
        elif token[0] == "}":
            keys.pop()
        elif token["key"]:
            keys[-1] = token[group]
        else:
            yield *token.span(group), tuple(filter(None, keys))


class _Script:
    def __init__(self, text: str, language: Language) -> None:
        self.text, self.shell = text, language == "bash"
        # One byte for each character, so that the tree's offsets are those of the text.
        root = _parser(language).parse(re.sub(r"[^\x00-\x7f]", "_", text).encode()).root_node
        self.nodes: list[Node] = []
        self.uses: dict[str, list[Node]] = {}
        pending = [root]
        while pending:
            self.nodes.append(node := pending.pop())
            pending += reversed(node.named_children)
            if node.type in _NAMES:
                self.uses.setdefault(self.spelt(node), []).append(node)
        self.exits = {node.start_byte: statuses for node in self.nodes if (statuses := self._exit(node))}
        self._followed: dict[tuple[str, tuple[str, ...], int], list[Route]] = {}

    def spelt(self, node: "Node | None") -> str:
        return self.text[node.start_byte : node.end_byte] if node else ""

    def part(self, node: "Node", *fields: str) -> str:
        return self.spelt(next(filter(None, map(node.child_by_field_name, fields)), None))

    def strings(self) -> Iterator[Written]:
        for node in self.nodes:
            parent, spelt = node.parent, self.spelt(node)
            if node.type not in _STRINGS or parent is None or parent.type in ("command_name", "concatenation"):
                continue
            if node != parent.child_by_field_name("key"):
                for start, end, keys in list(_json_values(spelt)) or [(0, len(spelt), ())]:
                    routes = tuple(dict.fromkeys(self._follow(node, keys, _MAX_HOPS)))
                    yield Written(spelt[start:end], node.start_byte + start, node.start_byte + end, routes)

    def _follow(self, node: "Node", keys: tuple[str, ...], hops: int) -> list[Route]:
        """Climbs from a value to what takes it."""
        origin, printed = node, False
        if node.type == "shorthand_property_identifier":
            keys = (self.spelt(node), *keys)
        while parent := node.parent:
            kind = parent.type
            if kind in _STRINGS:
                at = origin.start_byte - parent.start_byte
                keys = (
                    next((key for start, end, key in _json_values(self.spelt(parent)) if start <= at < end), ()) + keys
                )
            elif node == parent.child_by_field_name("condition") or kind in ("test_command", "comparison_operator"):
                return []
            elif kind == "pair":
                keys = (self.part(parent, "key").strip("'\""), *keys)
            elif kind == "keyword_argument":
                keys = (self.part(parent, "name"), *keys)
            elif _ASSIGNMENTS.fullmatch(kind):
                target = self.part(parent, "left", "name")
                name, *below = re.findall(r"\w+", target) or [""]
                is_target = node.start_byte == parent.start_byte
                return [] if is_target else self._through(name, (*below, *keys), hops)
            elif kind == "as_pattern":
                return self._through(self.part(parent, "alias"), keys, hops) if node.next_named_sibling else []
            elif kind in ("call", "call_expression"):
                if (routes := self._called(parent, node, keys, hops)) is not None:
                    return routes
            elif kind == "return_statement" or (_FUNCTIONS.fullmatch(kind) and kind != "function_definition"):
                return [Route("return", keys, event=self._event(parent))]
            elif kind == "command" or (kind == "heredoc_redirect" and parent.parent):
                command = parent if kind == "command" else parent.parent.named_children[0]  # type: ignore[union-attr]
                if (outer := self._printed_under(command, node, bool(keys))) is None:
                    break
                keys, printed = outer + keys, True
                if not self._is_captured(command):
                    return [self._shell_route(command, keys)]
            elif _BLOCKS.fullmatch(kind) and not printed:
                break
            node = parent
        return [Route(field=keys)]

    def _through(self, name: str, keys: tuple[str, ...], hops: int) -> list[Route]:
        if (name, keys, hops) not in self._followed:
            routes = [route for use in self.uses.get(name, ()) if hops for route in self._follow(use, keys, hops - 1)]
            named = (replace(route, names=(name, *route.names)) for route in routes or [Route(field=keys)])
            self._followed[name, keys, hops] = list(dict.fromkeys(named))
        return self._followed[name, keys, hops]

    def _called(self, call: "Node", node: "Node", keys: tuple[str, ...], hops: int) -> list[Route] | None:
        """None if the call hands the text on as its result."""
        function, last = self.part(call, "function"), self.spelt(call)[-60:]
        if found := _COLLECTS.fullmatch(function):
            return [] if node.start_byte == call.start_byte else self._through(found[1], keys, hops)
        if _EXIT.fullmatch(function):
            return [Route("stderr", keys, frozenset({1}))]
        to_file = re.search(r"\bfile\s*=", last) or function == "json.dump"
        if _STDERR.fullmatch(function) or (_STDOUT.fullmatch(function) and to_file and "stderr" in last):
            return [Route("stderr", keys, self._statuses(call))]
        if _STDOUT.fullmatch(function) and (not to_file or "stdout" in last):
            return [Route("stdout", keys, self._statuses(call))]
        return None if _PASSES.fullmatch(function) else [Route(field=keys)]

    def _printed_under(self, command: "Node", node: "Node", is_json: bool) -> tuple[str, ...] | None:
        """The keys that a shell command prints an argument under. None if it is not known to print it."""
        name, arguments = self.part(command, "name"), command.children_by_field_name("argument")
        values = [
            (spelt[start:end], keys) for spelt in map(self.spelt, arguments) for start, end, keys in _json_values(spelt)
        ]
        if name == "jq" and not is_json:
            variable = "$" + self.spelt(node.prev_named_sibling)
            return next((keys for value, keys in values if value == variable), None)
        return () if name in ("echo", "printf", "cat", "jq") and (is_json or not values) else None

    def _is_captured(self, command: "Node") -> bool:
        outer = command.parent
        outer = outer.parent if outer and outer.type == "redirected_statement" else outer
        return outer is not None and outer.type == "command_substitution"

    def _shell_route(self, command: "Node", keys: tuple[str, ...]) -> Route:
        redirects, node = [], command
        while parent := node.parent:
            # What a function, a pipe or a substitution prints may be taken up elsewhere.
            piped = parent.type == "pipeline" and node.next_named_sibling
            if piped or parent.type == "command_substitution" or self._is_taken_up(parent):
                return Route(field=keys)
            if parent.type == "redirected_statement" and command.end_byte <= node.end_byte:
                body = parent.named_children[0]
                if body.type != "list" or body.end_byte == command.end_byte:
                    redirects.append(self.text[body.end_byte : parent.end_byte].partition("\n")[0])
            node = parent
        written = re.sub(r"2>\s*\S+", "", " ".join(redirects))
        if re.search(r">\s*(&2|/dev/stderr)", written):
            return Route("stderr", keys, self._statuses(command))
        if re.search("[>|]", written) or re.search(r"(?m)^\s*exec\s+1?>", self.text):
            return Route(field=keys)
        return Route("stdout", keys, self._statuses(command))

    def _is_taken_up(self, function: "Node") -> bool:
        name = re.escape(self.part(function, "name")) if function.type == "function_definition" else ""
        return bool(name and re.search(rf"(\$\(|`)\s*{name}\b|\b{name}\b[^\n(]*[|>]", self.text))

    def _exit(self, node: "Node") -> frozenset[int]:
        if node.type not in ("command", "call", "call_expression"):
            return frozenset()
        if not _EXIT.fullmatch(name := self.part(node, "name", "function")):
            return frozenset()
        status = self.spelt(node)[len(name) :].strip("() ")
        return frozenset({int(status or 0)}) if re.fullmatch(r"[0-9]{0,3}", status) else _ANY_STATUS

    def _statuses(self, node: "Node") -> frozenset[int]:
        """The exit that follows in the same block, with any that may come first; else each exit of the script."""
        while node.parent and not (node.parent.type != "expression_statement" and _BLOCKS.fullmatch(node.parent.type)):
            node = node.parent
        later = node.next_named_sibling
        while later and not later.type.endswith("_clause"):
            if later.start_byte in self.exits or later.type == "raise_statement":
                passed = [each for at, each in self.exits.items() if node.start_byte <= at < later.end_byte]
                return frozenset().union(*passed) or frozenset({1})
            later = later.next_named_sibling
        return frozenset({0}).union(*self.exits.values(), _ANY_STATUS if "exitCode" in self.text else ())

    def _event(self, node: "Node") -> str:
        """The name under which the enclosing function is registered: `on("name", f)` or `{"name": f}`."""
        while node.parent and not _FUNCTIONS.fullmatch(node.type):
            node = node.parent
        for use in [node, *self.uses.get(self.part(node, "name"), ())]:
            parent, before = use.parent, use.prev_named_sibling
            if parent and parent.type in ("pair", "arguments", "argument_list") and before:
                return self.spelt(before).strip("'\"`")
        return ""
