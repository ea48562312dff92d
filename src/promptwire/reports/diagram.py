"""A request's assembly as a graph: sources, through their deployed copies, into its messages."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, get_args

from msgspec import Struct

from promptwire.model.causes import Cause
from promptwire.model.verdict import Origin, Span
from promptwire.reports.counting import Batch, Counting
from promptwire.reports.file_states import FileState, Judge, copies_of, file_states
from promptwire.text.display import plural, safe
from promptwire.trace.scene import Scene

MOST_SENT, MOST_UNSENT = 10, 6

_MESSAGES = {
    "system": "system prompt",
    "developer": "developer message",
    "tools": "tool definition",
    "user": "user message",
    "assistant": "assistant message",
    "tool": "tool result",
}
_STATES = {"cut": "in part", "listed": "description only"}
_STAGES = {"source": "Sources", "deploy": "Deployed copies", "message": "Request"}


class Node(Struct, frozen=True):
    id: str
    stage: Literal["source", "deploy", "message"]
    label: str
    detail: str
    tokens: int  # 0 for what did not arrive
    path: str | None = None
    cause: Cause | None = None


class Edge(Struct, frozen=True):
    source: str
    target: str
    tokens: int


class Diagram(Struct, frozen=True):
    nodes: list[Node]
    edges: list[Edge]


def _file_node(scene: Scene, number: int, file: FileState) -> Node:
    if file.tokens:
        detail = ", ".join(filter(None, [plural(file.tokens, "token"), _STATES.get(file.state)]))
    else:
        detail = {"absent": "not sent", "unknown": "not known"}.get(file.state, "the same text as another file")
    cause = None if file.state == "listed" else file.cause
    return Node(f"file{number}", "source", scene.show(file.path), detail, file.tokens, file.path, cause)


def _source_nodes(scene: Scene, spans: Sequence[Span], files: Sequence[FileState]) -> list[Node]:
    """The files that were sent, text with no file, then the files that were not. Many small files share a node."""
    sent, unsent = [file for file in files if file.tokens], [file for file in files if file.state == "absent"]
    named = sorted(sent, key=lambda file: (file.state != "cut", -file.tokens))[:MOST_SENT]
    nodes = [_file_node(scene, number, file) for number, file in enumerate(files) if file in named]
    paths = {file.path for file in named}
    others = {span.path for span in spans if span.path} - paths
    for origin in sorted({span.origin for span in spans}, key=get_args(Origin).index):
        if tokens := sum(span.tokens for span in spans if span.origin == origin and span.path not in paths):
            label = plural(len(others), "other file") if origin == "file" else origin
            nodes.append(Node(origin, "source", label, plural(tokens, "token"), tokens))
    unsent.sort(key=lambda file: file.cause in (None, "not-triggered"))
    nodes += [_file_node(scene, files.index(file), file) for file in unsent[:MOST_UNSENT]]
    if len(unsent) > MOST_UNSENT:
        nodes.append(Node("unsent", "source", plural(len(unsent) - MOST_UNSENT, "other file"), "not sent", 0))
    return nodes


def assembly(scene: Scene, batches: Sequence[Batch], files: Sequence[FileState]) -> Diagram:
    spans = [span for batch in batches for span in batch.totals]
    sources = _source_nodes(scene, spans, files)
    ids = {node.path: node.id for node in sources if node.path}
    copies: dict[str, str] = {}
    flows: Counter[tuple[str, str]] = Counter()
    for span in spans:
        origin = ids.get(span.path or "", span.origin)
        if span.via and span.path in ids:
            copy = copies.setdefault(span.via.path, f"copy{len(copies)}")
            flows[origin, copy] += span.tokens
            origin = copy
        flows[origin, f"{span.role}_role"] += span.tokens
    flows = +flows
    for node in sources:
        for path in copies_of(scene, node.path) if node.path and not node.tokens else ():
            flows[node.id, copies.setdefault(path, f"copy{len(copies)}")] = 0

    def received(node_id: str) -> int:
        return sum(tokens for (_, target), tokens in flows.items() if target == node_id)

    nodes = sources
    states: dict[str, str] = {target.path: target.state for target in scene.plan.targets} if scene.plan else {}
    for path, copy in copies.items():
        if any(target == copy for _, target in flows):
            nodes.append(Node(copy, "deploy", scene.show(path), states.get(path, "deployed"), received(copy), path))
    roles: Counter[str] = Counter()
    for batch in batches:
        roles.update(batch.roles)
    for role, count in roles.items():
        if tokens := received(f"{role}_role"):
            label = plural(count, _MESSAGES[role]) if count > 1 else _MESSAGES[role]
            nodes.append(Node(f"{role}_role", "message", label, plural(tokens, "token"), tokens))
    return Diagram(nodes, [Edge(source, target, tokens) for (source, target), tokens in flows.items()])


def _quoted(*lines: str) -> str:
    """File names as entity codes, so that none can end the label or be read as HTML, Markdown or a directive."""
    escaped = (
        "".join(
            letter
            if letter.isalnum() or letter in " .,/-" or (letter == "~" and line.count("~") == 1)
            else f"#{ord(letter)};"
            for letter in safe(line)
        )
        for line in lines
    )
    return '"' + "<br/>".join(escaped) + '"'


def mermaid(scene: Scene) -> str:
    batches = Counting().batches(scene)
    spans = [span for batch in batches for span in batch.sourced]
    diagram = assembly(scene, batches, file_states(scene, spans, (), Judge()))
    lines = ["flowchart LR"]
    for stage, title in _STAGES.items():
        if nodes := [node for node in diagram.nodes if node.stage == stage]:
            lines.append(f"  subgraph {stage}s [{title}{f' {scene.record.id}' if stage == 'message' else ''}]")
            for node in nodes:
                label = _quoted(node.label, f"{node.detail}, {node.cause}" if node.cause else node.detail)
                lines.append(f"    {node.id}[{label}]{'' if node.tokens else ':::unsent'}")
            lines.append("  end")
    for edge in diagram.edges:
        arrow = f'-->|"{edge.tokens:,}"|' if edge.tokens else "-.->"
        lines.append(f"  {edge.source} {arrow} {edge.target}")
    return "\n".join([*lines, "  classDef unsent stroke-dasharray: 4 3"])
