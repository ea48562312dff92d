"""A tool is described, but the request does not offer it."""

from promptwire.text.tool_mentions import mentioned_tools
from promptwire.why.checkpoints import unwired_tools
from promptwire.why.sent_text import SentText


def examine(sent: SentText) -> str | None:
    scene, request = sent.scene, sent.scene.request
    if sent.hit.way == "incidental" or sent.block.role == "tools" or request.gaps:
        return None
    start, end = sent.sentence_span
    line = sent.wire.original[max(sent.wire.start(start) - 1, 0) : sent.wire.start(end)]
    declared = [name for receipt in scene.receipts for name in receipt.described_tools if name in line]
    # Harnesses offer some tools through others, or under a prefix, so any mention in a definition will do.
    offered = "\n".join(block.text for block in request.blocks if block.role == "tools")
    named = (
        [name for name in mentioned_tools(line.strip(), scene.harness is None) if name not in offered]
        if sent.location
        else []
    )
    missing = [name for name in dict.fromkeys([*declared, *named]) if name not in request.tool_names]
    if scene.harness:
        missing = [name for name in missing if not _harness_names_it(sent, name)]
    if missing:
        return f"it names the tool {', '.join(missing)}, which this request does not offer; pass it in the call's tools"
    points = [point for point in scene.history.checkpoints(scene.record.run) if point.time <= scene.record.time]
    for name, point in unwired_tools(points, request):
        return f'checkpoint "{point.name}" had the tool {name}, which this request does not offer'
    return None


def _harness_names_it(sent: SentText, name: str) -> bool:
    trace = sent.scene.trace
    for index, block in enumerate(trace.request.blocks):
        if block.instructs and name in block.text:
            matching, text = trace.matching(index), trace.wire(index).text
            if text.count(name) > sum(text.count(name, match.at, match.until) for match in matching.matches):
                return True
    return False
