"""Chooses whole conversations to record, alike in every proxy."""

from zlib import crc32

from promptwire.model.request import Request


def is_chosen(request: Request, share: float) -> bool:
    """A conversation is known by its session's id, or else by its user and its opening message."""
    sessions = (value for name, value in request.headers.items() if name.endswith(("session-id", "session_id")))
    opening = next((block.text for block in request.blocks if block.role == "user"), "")
    name = next(sessions, "") or f"{request.user} {opening}"
    return crc32(name.encode("utf-8", "replace")) < share * 2**32
