"""Where a request is going."""

import ipaddress
from urllib.parse import urlsplit

from msgspec import Struct


class Origin(Struct, frozen=True):
    host: str  # lower case; an IPv6 address has no brackets
    port: int
    secure: bool = False

    @classmethod
    def of(cls, url: str) -> "Origin":
        """From a URL, or a bare `host[:port]`. Raises ValueError."""
        parts = urlsplit(url if "://" in url else f"//{url}")
        if not parts.hostname or any(character.isspace() for character in parts.hostname):
            raise ValueError("it names no host")
        secure = parts.scheme in ("https", "wss")
        host = parts.hostname.rstrip(".").encode("idna").decode()
        return cls(host, parts.port or (443 if secure else 80), secure)

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def __str__(self) -> str:
        """As in a Host header."""
        return self.address.removesuffix(":443" if self.secure else ":80")

    @property
    def ip(self) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
        try:
            return ipaddress.ip_address(self.host)
        except ValueError:
            return None

    @property
    def loopback(self) -> bool:
        return self.ip.is_loopback if self.ip else self.host == "localhost" or self.host.endswith(".localhost")
