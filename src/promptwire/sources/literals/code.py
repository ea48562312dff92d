"""The string literals of a program, put together as its syntax tree says: one walk for every language."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from promptwire.model.passage import Passage
from promptwire.sources.escapes import unescape
from promptwire.sources.literals import syntax
from promptwire.sources.literals.conditions import Condition, branches
from promptwire.sources.literals.fields import Fields, with_fields, with_likely_fields
from promptwire.sources.literals.languages import LANGUAGES, Language, Quote
from promptwire.sources.literals.segments import (
    Literal,
    decoded,
    dedented,
    docstring,
    hole,
    joined,
    text_of,
    to_passage,
    without,
    written_from,
)

MAX_NESTING = 50  # of calls and brackets around a literal; past it, the literal is read alone

_ADJACENT = ("concatenated_string", "chained_string", "concatenation")
_HEREDOCS = ("heredoc_beginning", "heredoc_start")
_HOLES = frozenset(
    {"interpolation", "template_substitution"}
    | {"simple_expansion", "expansion", "command_substitution", "arithmetic_expansion"}
)
# Code without one of these neither holds a literal nor fills one in.
_WORTH_A_VISIT = re.compile(rb"""["'`%]|<<|echo|ormat|rintf|substitute""")
_ASSIGNED_TO = re.compile(rb"\b(\w+)\s*(?::[^=\n]*)?=\s*\Z")


def read_code(path: str, text: str, language: str) -> list[Passage]:
    source = text.replace("\r\n", "\n").replace("\r", " ").encode("utf-8", "replace")
    return [
        replace(to_passage(literal, path), condition=condition.text, condition_line=condition.line)
        for literal, condition in _Walk(source, LANGUAGES[language]).literals()
        if literal
    ]


class _Walk:
    def __init__(self, source: bytes, language: Language) -> None:
        self.source = source
        self.language = language
        self.root = syntax.parse(source, language.grammar)
        self.loose: list[Node] = []  # the parts of the current expression that are not text
        self.complete: set[int] = set()  # nodes whose placeholders the language itself has marked
        self.fields_of: dict[str, Fields] = {}  # variables that are filled in somewhere in the file
        self.heredocs: dict[int, Node] | None = None

    def literals(self) -> list[tuple[Literal, Condition]]:
        found: list[tuple[Node, Literal, Condition]] = []
        pending = [(self.root, Condition())]
        while pending:
            node, condition = pending.pop()
            if node.type == "heredoc_body" or not self.is_worth_a_visit(node):
                continue
            if self.is_docstring(node):
                self.complete.add(node.id)
                found.append((node, docstring(self.evaluate(node.children[0]) or []), condition))
            elif (literal := self.evaluate(node)) is not None:
                found.append((node, literal, condition))
            elif syntax.operator(node) == "+" and len(terms := syntax.terms(node)) > 1:
                self.loose += terms
            else:
                pending += reversed(branches(node, condition))
            pending += [(part, condition) for part in reversed(self.loose)]
            self.loose.clear()
        return [(self.with_placeholders(node, literal), condition) for node, literal, condition in found]

    def is_worth_a_visit(self, node: Node) -> bool:
        return node.type in _HEREDOCS or bool(_WORTH_A_VISIT.search(self.source, node.start_byte, node.end_byte))

    def is_docstring(self, node: Node) -> bool:
        is_statement = self.language.has_docstrings and node.type == "expression_statement"
        return is_statement and [child.type for child in node.children] == ["string"]

    def with_placeholders(self, node: Node, literal: Literal) -> Literal:
        if node.id in self.complete or syntax.unwrapped(node).id in self.complete:
            return literal
        if self.fields_of:
            variable = _ASSIGNED_TO.search(self.source, max(node.start_byte - 100, 0), node.start_byte)
            if variable and (fields := self.fields_of.get(variable[1].decode())):
                return with_fields(literal, fields)
        return with_likely_fields(literal)

    def evaluate(self, node: Node, depth: int = 0) -> Literal | None:
        """The text that an expression builds from literals. If there is one, its other parts go to `loose`."""
        node = syntax.unwrapped(node)
        if node.type in self.language.strings:
            return self.string(node)
        if depth > MAX_NESTING:
            return None
        if node.type in _ADJACENT:
            return self.sequence(syntax.parts(node), "", depth)
        if syntax.operator(node) == "+" and len(terms := syntax.terms(node)) > 1:
            return self.sequence(terms, "", depth)
        called = syntax.call(node)
        return self.result(node, *called, depth) if called else None

    def result(self, node: Node, name: str, operands: list[Node | None], depth: int) -> Literal | None:
        """Of a call. `operands` are its receiver and its arguments."""
        given = [operand for operand in operands if operand]
        if name == "echo" and node.type == "command":
            return self.echoed(given, depth)
        if name == "concat" and node.type == "macro_invocation":
            return self.sequence(given, "", depth)
        if name.lower() == "join":
            return self.join(given, depth)
        call = self.language.calls.get(name)
        if call is None or call.position >= len(operands) or (template := operands[call.position]) is None:
            return None
        if (literal := self.evaluate(template, depth + 1)) is None:
            if call.fields:
                self.fields_of[syntax.spelling(template).rpartition(".")[2]] = call.fields
            return None
        self.loose += [operand for operand in given if operand != template]
        if call.fields:
            self.complete.add(node.id)
            return with_fields(call.change(literal), call.fields)
        return call.change(literal)

    def join(self, operands: list[Node], depth: int) -> Literal | None:
        """A list and a separator in either order, or `String.join(separator, item, …)`."""
        lists = [items for operand in operands if (items := syntax.items(operand)) is not None]
        separators = [each for each in map(syntax.unwrapped, operands) if each.type in self.language.strings]
        if not lists and len(operands) > 3 and syntax.spelling(operands[0]).lower() == "string":
            lists, separators = [operands[2:]], separators[:1] if syntax.unwrapped(operands[1]) in separators else []
        if not lists:
            return None
        # A separator that is computed is most often a line break.
        separator = text_of(self.string(separators[0]) or []) if separators else "\n" * (len(operands) > 1)
        return self.sequence(lists[0], separator, depth)

    def echoed(self, words: list[Node], depth: int) -> Literal | None:
        flags = syntax.spelling(words[0]) if words and re.fullmatch("-[neE]+", syntax.spelling(words[0])) else ""
        literal = self.sequence(words[bool(flags) :], " ", depth)
        return decoded(literal, unescape) if literal and "e" in flags else literal

    def sequence(self, nodes: list[Node], separator: str, depth: int) -> Literal | None:
        """Literals one after another, with a hole for each part that is none."""
        texts = [
            written_from(syntax.spelling(node), syntax.line_of(node), lambda raw: re.sub(r"\\(.)", r"\1", raw))
            if node.type == "word" or (node.type == "number" and self.language is LANGUAGES["bash"])
            else self.evaluate(node, depth + 1)
            for node in nodes
        ]
        if all(text is None for text in texts):
            return None
        return joined(
            [self.hole(node, node) if text is None else text for node, text in zip(nodes, texts, strict=True)],
            separator,
        )

    def hole(self, node: Node, code: Node) -> Literal:
        self.loose.append(node)
        written = syntax.spelling(code)
        # Quoted code would make its own literals seem to be written here too.
        return [hole("" if re.search("[\"'`]", written) else written.lstrip("$"), syntax.line_of(node))]

    def string(self, node: Node) -> Literal | None:
        is_heredoc = node.type in _HEREDOCS
        opening = self.source.rfind(b"<<", 0, node.end_byte) if is_heredoc else node.start_byte
        for quote in self.language.quotes:
            if opener := re.compile(quote.opener).match(self.source, opening, node.end_byte):
                break
        else:
            return None
        if quote.doubles_braces:
            self.complete.add(node.id)
        if not is_heredoc:
            return self.contents(node, opener.end(), node.end_byte - len(opener[1]), quote)
        if (body := self.heredoc_body(node)) is None:
            return None
        closer = next((child for child in body.children if child.type == "heredoc_end"), None)
        return self.contents(body, body.start_byte, closer.start_byte if closer else body.end_byte, quote)

    def contents(self, node: Node, start: int, end: int, quote: Quote) -> Literal:
        literal: Literal = []
        line = syntax.line_of(node)
        for child in [*(child for child in node.named_children if child.type in _HOLES), None]:
            # The shell's grammar counts the white space before an expansion as a part of it.
            written = (child.text or b"") if child else b""
            stop = child.end_byte - len(written.lstrip()) if child else end
            literal += written_from(self.source[start:stop].decode("utf-8", "replace"), line)
            if child:
                inner = [part for part in syntax.parts(child) if part.type != "interpolation_brace"]
                literal += self.hole(child, inner[0] if inner else child)
                start, line = child.end_byte, child.end_point[0] + 1
        literal = without(literal, quote.drops) if quote.drops else literal
        literal = dedented(literal) if quote.dedents else literal
        if quote.doubles_braces:
            literal = decoded(literal, lambda raw: raw.replace("{{", "{").replace("}}", "}"))
        return decoded(literal, quote.escapes)

    def heredoc_body(self, opener: Node) -> Node | None:
        """Bodies follow in the order of their openers, wherever the grammar hangs them."""
        if self.heredocs is None:
            self.heredocs, waiting, pending = {}, [], [self.root]
            while pending:
                node = pending.pop()
                if node.type in _HEREDOCS:
                    waiting.append(node.id)
                elif node.type == "heredoc_body" and waiting:
                    self.heredocs[waiting.pop(0)] = node
                pending += reversed(node.named_children)
        return self.heredocs.get(opener.id)
