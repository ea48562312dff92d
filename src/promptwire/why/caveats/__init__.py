"""One file per warning on text that was sent. Each has `examine(sent)`, which gives a message or None."""

from collections.abc import Callable

from promptwire.model.verdict import Caveat
from promptwire.why.caveats import (
    conditional,
    duplicated,
    incidental,
    not_callable,
    outdated,
    role_ignored,
    server_truncated,
    stand_in,
    unrendered,
)
from promptwire.why.sent_text import SentText

EXAMINERS: dict[str, Callable[[SentText], str | None]] = {
    "outdated": outdated.examine,
    "conditional": conditional.examine,
    "incidental": incidental.examine,
    "unrendered": unrendered.examine,
    "duplicated": duplicated.examine,
    "not-callable": not_callable.examine,
    "server-truncated": server_truncated.examine,
    "role-ignored": role_ignored.examine,
    "stand-in": stand_in.examine,
}


def caveats(sent: SentText) -> tuple[Caveat, ...]:
    return tuple(Caveat(code, message) for code, examine in EXAMINERS.items() if (message := examine(sent)))
