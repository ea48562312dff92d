"""It is in a role that this backend is known to drop."""

from promptwire.why.sent_text import SentText
from promptwire.wire.quirks import ignores_role


def examine(sent: SentText) -> str | None:
    request = sent.scene.request
    reasons = [ignores_role(request, request.blocks[hit.block].role) for hit in sent.hits]
    return f"{reasons[0]}; send it in the system role" if all(reasons) else None
