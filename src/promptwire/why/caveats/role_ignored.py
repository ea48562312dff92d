"""It is in a role that this backend is known to drop."""

from promptwire.why.presence import Presence
from promptwire.wire.quirks import ignores_role


def examine(presence: Presence) -> str | None:
    request = presence.scene.request
    reasons = [ignores_role(request, request.blocks[hit.block].role) for hit in presence.hits]
    return f"{reasons[0]}; send it in the system role" if all(reasons) else None
