"""What is exported is promised. Add to `public_surface.txt`, and never take away.

The integrations are read from their source, so that this needs none of their frameworks.
"""

import ast
import importlib
from pathlib import Path

import promptwire

PACKAGE = Path(promptwire.__file__).parent
SNAPSHOT = Path(__file__).with_name("public_surface.txt")
MADE_FOR_YOU = ("Recorded", "Skills", "Turn")  # their constructors are private


def definitions(path):
    body = ast.parse(Path(path).read_text("utf-8")).body
    return {node.name: node for node in body if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef)}


def describe(name, node):
    if isinstance(node, ast.ClassDef):
        yield f"class {name}({', '.join(map(ast.unparse, node.bases))})"
        for member in node.body:
            if isinstance(member, ast.AnnAssign) and member.target.id[0] != "_":
                yield f"    {ast.unparse(member)}"
            elif (inner := getattr(member, "name", "_"))[0] != "_" or (
                inner == "__init__" and node.name not in MADE_FOR_YOU
            ):
                yield from (f"    {line}" for line in describe(inner, member))
    else:
        marks = [
            *(f"@{ast.unparse(mark)}" for mark in node.decorator_list),
            *["async"] * isinstance(node, ast.AsyncFunctionDef),
        ]
        yield " ".join([*marks, f"{name}({ast.unparse(node.args)}) -> {ast.unparse(node.returns)}"])


def surface():
    for name in promptwire.__all__:
        home = importlib.import_module(getattr(promptwire, name).__module__)
        yield from describe(f"promptwire.{name}", definitions(home.__file__)[name])
    yield from describe("Steering", definitions(PACKAGE / "assemble" / "steering.py")["Steering"])
    for path in sorted((PACKAGE / "integrations").glob("[!_]*.py")):
        [exported] = [
            line.partition("= ")[2] for line in path.read_text("utf-8").splitlines() if line.startswith("__all__")
        ]
        for name in ast.literal_eval(exported):
            yield from describe(f"promptwire.integrations.{path.stem}.{name}", definitions(path)[name])


def test_the_public_surface_is_the_promised_one():
    assert list(surface()) == SNAPSHOT.read_text("utf-8").splitlines()


def test_type_checkers_see_the_same_names():
    tree = ast.parse((PACKAGE / "__init__.py").read_text("utf-8"))
    typed = {
        alias.name: node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) for alias in node.names
    }
    assert typed == {name: getattr(promptwire, name).__module__ for name in promptwire.__all__}


def test_importing_the_package_imports_nothing_else(project):
    program = "import sys; before = set(sys.modules); import promptwire; print(*sorted({*sys.modules} - before))"
    assert project.call("python", "-c", program).stdout == "promptwire promptwire.text\n"
