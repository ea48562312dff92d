"""Model calls over a WebSocket, with no I/O: the caller moves the text messages.

A `Follower` watches both directions and gives one `Exchange` for each response. A `StandIn` plays the server.
"""

from promptwire.model.request import Exchange
from promptwire.wire.formats.openai_realtime import OpenAIRealtime
from promptwire.wire.registry import format_of
from promptwire.wire.sockets.base import Follower, Responder, StandIn
from promptwire.wire.sockets.realtime import RealtimeFollower
from promptwire.wire.sockets.realtime_stand_in import RealtimeStandIn
from promptwire.wire.sockets.responses import ResponsesFollower, ResponsesStandIn

__all__ = ["Follower", "Responder", "StandIn", "follower", "stand_in"]


def follower(handshake: Exchange) -> Follower:
    """`handshake` is the upgrade request. Each exchange gets its host, path, headers and `stand_in`."""
    return RealtimeFollower(handshake) if _is_realtime(handshake) else ResponsesFollower(handshake)


def stand_in(handshake: Exchange, respond: Responder) -> StandIn:
    """`respond` is given each request, with the history that a server would hold."""
    return (RealtimeStandIn if _is_realtime(handshake) else ResponsesStandIn)(handshake, respond)


def _is_realtime(handshake: Exchange) -> bool:
    return isinstance(format_of(handshake.path, {}), OpenAIRealtime)
