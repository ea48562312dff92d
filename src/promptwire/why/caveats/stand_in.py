"""No real model answered."""

from promptwire.why.sent_text import SentText


def examine(sent: SentText) -> str | None:
    return "the stand-in answered, and no real model saw this request" if sent.scene.record.stand_in else None
