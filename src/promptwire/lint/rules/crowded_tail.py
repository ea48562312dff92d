import ast
import re
from collections.abc import Iterator

from promptwire.assemble.turn import MAX_TAIL_CHARS, MAX_TAIL_RULES
from promptwire.lint.code import last_name, python_trees
from promptwire.lint.document import Document
from promptwire.lint.finding import Hit
from promptwire.lint.project import Project
from promptwire.lint.rule import Rule
from promptwire.model.passage import Place
from promptwire.text.display import plural

EXPLANATION = f"""\
The end of a prompt is strong because little else is there. Each rule in the tail weakens the others once there
are more than {MAX_TAIL_RULES} rules or {MAX_TAIL_CHARS:,} characters, which is where the library warns too.

It counts the rules given to `promptwire.tail` for one prompt in Python, and those in the last section of an always-on
file when its heading claims the last word ("Final reminders", "Above all").

Keep there only what must beat a habit of the model, and move the rest up into the body.
"""

_LAST_WORD = (
    r"(?i)\W*(?:(?:final|last|closing|critical|important) (?:\w+ )?(?:reminders?|words?)|(?:final|last"
    r"|closing) (?:rules|instructions)"
    r"|tail\b|reminders?\W*$|(?:remember|important|critical)\W*$|above all|most important|最后(?:提醒|强调))"
)
_FIX = f"keep at most {MAX_TAIL_RULES} short rules at the end, and move the rest up"


def check(project: Project) -> Iterator[Hit]:
    for document in project.always_on:
        yield from _in_last_section(document)
    for path, tree in python_trees(project, "tail("):
        yield from _in_code(path, tree)


def _crowding(sizes: list[int]) -> str | None:
    if len(sizes) <= MAX_TAIL_RULES and sum(sizes) <= MAX_TAIL_CHARS:
        return None
    return f"the tail holds {plural(len(sizes), 'rule')} in {plural(sum(sizes), 'character')}; each weakens the others"


def _in_last_section(document: Document) -> Iterator[Hit]:
    for heading in document.prose.headings[-1:]:
        if not document.is_about_people and re.match(_LAST_WORD, heading.title):
            sentences = [sentence for sentence in document.sentences if sentence.start > heading.start]
            sizes: list[int] = []
            for before, sentence in zip([None, *sentences], sentences, strict=False):
                # An item of a list is one rule, however many sentences it has.
                if before and sentence.form != "paragraph" and not document.text[before.end : sentence.start].strip():
                    sizes[-1] += len(sentence.text)
                else:
                    sizes.append(len(sentence.text))
            if message := _crowding(sizes):
                yield document.hit(heading.start, sentences[-1].end, message, _FIX)


def _in_code(path: str, tree: ast.Module) -> Iterator[Hit]:
    nodes = list(ast.walk(tree))
    imported = (
        getattr(node, "module", None) or node.names[0].name
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
    )
    if not any(name.startswith("promptwire") for name in imported):
        return
    constants = {last_name(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    counted: set[ast.AST] = set()
    for node in nodes:
        if isinstance(node, ast.Call) and last_name(node) in ("Prompt", "tail") and node not in counted:
            tails = [each for each in ast.walk(node) if isinstance(each, ast.Call) and last_name(each) == "tail"]
            counted.update(tails)
            sizes = [size for tail in tails for rule in tail.args for size in _sizes(rule, constants)]
            if message := _crowding(sizes):
                yield Hit(Place(path, tails[0].lineno), message, _FIX, "tail", tails[-1].end_lineno or 0)


def _sizes(rule: ast.expr, constants: dict[str, ast.expr]) -> list[int]:
    """The length of each rule in one argument, as far as the file spells them out."""
    starred = isinstance(rule, ast.Starred)
    value = rule.value if isinstance(rule, ast.Starred) else rule
    value = constants.get(value.id, value) if isinstance(value, ast.Name) else value
    if starred and isinstance(value, ast.List | ast.Tuple):
        return [size for item in value.elts for size in _sizes(item, {})]
    if isinstance(value, ast.Call) and last_name(value) == "tail":
        return []
    literals = (node.value for node in ast.walk(value) if isinstance(node, ast.Constant))
    return [sum(len(text) for text in literals if isinstance(text, str))]


RULE = Rule("crowded-tail", "warning", "Too many rules compete for the end of the prompt.", EXPLANATION, check)
