import re
from collections.abc import Iterator

from promptwire.lint.document import Document
from promptwire.lint.finding import Hit
from promptwire.lint.project import Project
from promptwire.lint.rule import Rule
from promptwire.model.errors import nearest

EXPLANATION = """\
The prompt tells the model to use a tool that it is not offered. Describing a tool does not make it callable: the model
apologises, or writes the call out as text.

The offered tools are known from recorded requests, and from the `tools` list in a sub-agent's header. With neither,
the rule is off. A name counts when the text calls it a tool, or says "call" before a name with an underscore. Tools
that a harness lists for loading on demand count as offered.

Offer the tool, correct its name, or delete the sentence.
"""

_NAME = r"[A-Za-z][\w.-]*\w"
_CODE_LIKE = r"[A-Za-z][A-Za-z0-9]*(?:_+[A-Za-z0-9]+)+"
_MENTION = (
    rf"`({_NAME})(?:\(\))?` tool\b|\btool `({_NAME})(?:\(\))?`|\b({_CODE_LIKE}) tool\b|\btool ({_CODE_LIKE})\b"
    rf"|\b(?:[Uu]se|[Cc]all|with|using) the ([A-Z][a-z]+(?:[A-Z][a-z]+)*) tool\b"
)
_CALL = rf"\b(?:[Cc]all|[Ii]nvoke) `?({_CODE_LIKE})\b(?![./]\w)"
_EXCUSED = r"(?i)\b(?:never|not|don't|no|if|unless|when available|where available|command.line|cli)\b"
_OTHER_BRANCH = r"(?i)^(?:if|when)\b(?![^,]*\b(?:available|have|offered|exists|installed|enabled)\b)[^,]*,"


def check(project: Project) -> Iterator[Hit]:
    for document in project.documents:
        if document.entry.kind == "agent":
            offered, where = _declared(document), "this agent's `tools` list"
        else:
            offered, where = project.traffic.tools(document), "the recorded requests"
        if offered is None or document.entry.kind == "skill-file":
            continue
        known = {re.split(r"__|[./]", tool)[-1].lower() for tool in offered} | {tool.lower() for tool in offered}
        for name, start in _mentions(project, document):
            if name.lower() in known or (
                document.entry.kind != "agent" and project.traffic.lists(name, project.documents)
            ):
                continue
            known.add(name.lower())
            close = nearest(name, offered, 0.7)
            fix = f"did you mean `{close}`?" if close else "offer the tool, or delete this instruction"
            yield document.hit(start, start + len(name), f"the tool `{name}` is named here, but is not in {where}", fix)


def _declared(document: Document) -> set[str] | None:
    tools = document.header.get("tools")
    listed = tools.split(",") if isinstance(tools, str) else tools if isinstance(tools, list) else []
    names = {str(tool).partition("(")[0].strip() for tool in listed}
    # A wildcard offers tools that are not listed by name.
    return names if names and not any("*" in name for name in names) else None


def _mentions(project: Project, document: Document) -> Iterator[tuple[str, int]]:
    # In a coding agent's files, "call some_name" is about the user's code.
    about_code = document.prose.samples or (project.code and not document.rendered and project.holds(document.path))
    pattern = _MENTION if about_code and not document.for_program else f"{_MENTION}|{_CALL}"
    for sentence in document.sentences:
        for found in re.finditer(pattern, sentence.text):
            name = found[found.lastindex or 0]
            start = document.text.find(name, sentence.start, sentence.end)
            if start >= 0 and not re.search(_EXCUSED, re.sub(_OTHER_BRANCH, "", sentence.text)):
                yield name, start


RULE = Rule("not-callable", "warning", "A tool is named in the prompt and not offered.", EXPLANATION, check)
