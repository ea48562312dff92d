"""No real model answered."""

from promptwire.why.presence import Presence


def examine(presence: Presence) -> str | None:
    return "the stand-in answered, and no real model saw this request" if presence.scene.record.stand_in else None
