"""A tool is described, but the request does not offer it."""

from promptwire.text.tool_mentions import mentioned_tools
from promptwire.why.checkpoints import unwired_tools
from promptwire.why.presence import Presence


def examine(presence: Presence) -> str | None:
    scene, request = presence.scene, presence.scene.request
    if presence.hit.manner == "incidental" or presence.block.role == "tools" or request.gaps:
        return None
    start, end = presence.sentence_span
    line = presence.wire.original[max(presence.wire.start(start) - 1, 0) : presence.wire.start(end)]
    declared = [name for receipt in scene.receipts for name in receipt.described_tools if name in line]
    # Harnesses offer some tools through others, or under a prefix, so any mention in a definition will do.
    offered = "\n".join(block.text for block in request.blocks if block.role == "tools")
    named = (
        [name for name in mentioned_tools(line.strip(), scene.harness is None) if name not in offered]
        if presence.location
        else []
    )
    missing = [name for name in dict.fromkeys([*declared, *named]) if name not in request.tool_names]
    if scene.harness:
        missing = [name for name in missing if not _harness_names_it(presence, name)]
    if missing:
        return f"it names the tool {', '.join(missing)}, which this request does not offer; pass it in the call's tools"
    points = [point for point in scene.history.checkpoints(scene.record.run) if point.time <= scene.record.time]
    for name, point in unwired_tools(points, request):
        return f'checkpoint "{point.name}" had the tool {name}, which this request does not offer'
    return None


def _harness_names_it(presence: Presence, name: str) -> bool:
    for block, matching in zip(presence.scene.request.blocks, presence.scene.matchings, strict=True):
        text = matching.wire.text
        if block.instructs and text.count(name) > sum(text.count(name, m.at, m.until) for m in matching.matches):
            return True
    return False
