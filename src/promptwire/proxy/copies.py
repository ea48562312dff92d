"""The copies that the proxy takes of model calls, and what it hands them to."""

from typing import Protocol

from msgspec import Struct

from promptwire.model.request import Exchange


class Tagged(Struct, tag=True, array_like=True):
    pass


class Asked(Tagged):
    """A whole request. Its body is in the pieces that it came in, and still in its content coding."""

    call: int
    exchange: Exchange
    body: list[bytes]
    ports: tuple[int, int] | None = None  # as in `Stream.ports`


class Answered(Tagged):
    call: int
    status: int
    headers: dict[str, str]
    body: bytes
    failure: str


class SocketOpened(Tagged):
    call: int
    handshake: Exchange
    extensions: str


class SocketData(Tagged):
    """Raw frames, cut anywhere."""

    call: int
    time: float
    from_client: bool
    data: bytes


class SocketClosed(Tagged):
    call: int


Copy = Asked | Answered | SocketOpened | SocketData | SocketClosed


class Sink(Protocol):
    """Takes the copies. It is called on the proxy's event loop, and must neither block it nor raise."""

    async def connect(self) -> None: ...

    def refusal(self) -> str:
        """Why nothing more can be handed over now, if so."""

    def post(self, message: Copy, at_once: bool = False) -> None: ...

    async def catch_up(self) -> None:
        """Waits until all that was posted is stored, unless that is slow or failing."""

    async def close(self) -> None: ...
