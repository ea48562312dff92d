"""What must hold for a part of a program to run: the `if`, `case` or `?:` that it stands under."""

import re

from msgspec import Struct
from tree_sitter import Node

from promptwire.sources.literals.syntax import field, line_of, operator, parts, spelling, unwrapped
from promptwire.text.display import excerpt

MAX_TESTS = 4  # the innermost; more would not be read

_IFS = frozenset(
    {"if_statement", "if_expression", "elif_clause", "if", "elsif", "unless", "if_modifier", "unless_modifier"}
    | {"ternary_expression", "conditional_expression", "conditional"}
)
_SWITCHES = frozenset(
    {"match_statement", "match_expression", "switch_statement", "switch_expression", "expression_switch_statement"}
    | {"case", "case_statement"}
)
_ARMS = frozenset(
    {"case_clause", "match_arm", "switch_case", "switch_default", "expression_case", "default_case", "when"}
    | {"switch_block_statement_group", "switch_rule", "switch_section", "switch_expression_arm", "case_item"}
)
_DEFAULT = r"(?:case )?(?:default\b|else\b|_\b|\*\))"


class Condition(Struct, frozen=True):
    tests: tuple[str, ...] = ()
    line: int = 0  # of the innermost
    subject: str = ""  # of the switch whose arms come next

    @property
    def text(self) -> str:
        bracket = len(self.tests) > 1
        return " and ".join(f"({test})" if bracket and _is_choice(test) else test for test in self.tests)

    def narrowed(self, test: Node, holds: bool = True) -> "Condition":
        written = _written(test)
        return self.adding(written if holds else f"not ({written})", line_of(test))

    def adding(self, test: str, line: int) -> "Condition":
        return Condition((*self.tests, test)[-MAX_TESTS:], line)


def _is_choice(test: str) -> bool:
    return not test.startswith("not (") and (" or " in test or "||" in test)


def _written(node: Node) -> str:
    return excerpt(spelling(unwrapped(node)))


def branches(node: Node, outer: Condition) -> list[tuple[Node, Condition]]:
    """Each child of a node, with the condition that it runs under."""
    children = parts(node)
    if len(children) > 1 and node.type in _IFS:
        return _if(node, children, outer)
    if len(children) == 2 and (operator(node) == "&&" or (node.type == "list" and node.children[1].type == "&&")):
        return [(children[0], outer), (children[1], outer.narrowed(children[0]))]
    if children and node.type in _SWITCHES:
        subject = field(node, "subject", "value", "condition") or children[0]
        outer = Condition(outer.tests, outer.line, "" if subject.type in _ARMS else _written(subject))
    elif children and (node.type in _ARMS or (node.type == "else" and outer.subject)):
        if re.match(_DEFAULT, spelling(node)):
            return [(child, outer.adding("no other case matches", line_of(node))) for child in children]
        label = _written(children[0]).removeprefix("case ")
        inner = outer.adding(f"{outer.subject} is {label}" if outer.subject else label, line_of(node))
        return [(children[0], outer), *((child, inner) for child in children[1:])]
    return [(child, outer) for child in children]


def _if(node: Node, children: list[Node], outer: Condition) -> list[tuple[Node, Condition]]:
    is_postfix = node.children[1].type == "if" and node.type == "conditional_expression"  # a if test else b
    test = field(node, "condition") or children[is_postfix]
    others = [children[-1]] if is_postfix else node.children_by_field_name("alternative")
    holds = not node.type.startswith("unless")
    met, failed = outer.narrowed(test, holds), outer.narrowed(test, not holds)
    found = []
    for child in children:
        if child in others or child.type in ("elif_clause", "else_clause"):
            found.append((child, failed))
            if child.type == "elif_clause" and parts(child):
                failed = failed.narrowed(parts(child)[0], False)
        else:
            found.append((child, outer if child in (test, field(node, "initializer")) else met))
    return found
