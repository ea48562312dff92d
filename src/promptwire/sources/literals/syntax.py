"""The shapes that tree-sitter's grammars share, under whichever names they give them."""

from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser

_WRAPPERS = ("parenthesized_expression", "parenthesized_statements", "argument", "literal_element")
_CALLS = ("call", "call_expression", "method_invocation", "invocation_expression", "macro_invocation")
_BINARY = ("binary_operator", "binary_expression", "binary")
_LISTS = ("list", "tuple", "array", "array_expression", "collection_expression")
_TYPED_LISTS = ("composite_literal", "array_creation_expression", "implicit_array_creation_expression")


@cache
def _language(grammar: str) -> Language:
    module, function = grammar.split(":")
    return Language(getattr(import_module(module), function)())


def parse(source: bytes, grammar: str) -> Node:
    return Parser(_language(grammar)).parse(source).root_node


def spelling(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def parts(node: Node) -> list[Node]:
    """Its children, without punctuation and comments."""
    return [child for child in node.named_children if not child.is_extra or child.is_error]


def field(node: Node, *names: str) -> Node | None:
    return next(filter(None, map(node.child_by_field_name, names)), None)


def unwrapped(node: Node) -> Node:
    while node.type in _WRAPPERS and len(inner := parts(node)) == 1:
        node = inner[0]
    return node


def operator(node: Node) -> str:
    sign = field(node, "operator") if node.type in _BINARY else None
    return sign.type if sign else ""


def terms(node: Node) -> list[Node]:
    """The operands of a chain of `+`."""
    found = []
    while operator(node) == "+" and len(operands := parts(node)) == 2:
        node = operands[0]
        found.append(operands[1])
    return [node, *reversed(found)]


def items(node: Node) -> list[Node] | None:
    """The items of a list that is written out."""
    node = unwrapped(node)
    if node.type in _TYPED_LISTS:
        return parts(parts(node)[-1])
    return parts(node) if node.type in _LISTS else None


def call(node: Node) -> tuple[str, list[Node | None]] | None:
    """The name that is called, with its receiver (or None) and its arguments. `a % b` and a command are calls."""
    if operator(node) == "%":
        return "%", [*parts(node)]
    if node.type == "command" and (name := field(node, "name")):
        return spelling(name), [None, *node.children_by_field_name("argument")]
    if node.type not in _CALLS or not (name := field(node, "function", "macro", "name", "method")):
        return None
    receiver = field(node, "object", "receiver")
    if len(member := parts(name)) == 2:
        receiver, name = member
    given = field(node, "arguments") or (parts(node)[-1] if node.type == "macro_invocation" else None)
    is_list = given and given.type in ("arguments", "argument_list", "token_tree")
    return spelling(name), [receiver, *([] if not given else parts(given) if is_list else [given])]
