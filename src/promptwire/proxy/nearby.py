"""Tells a server on this machine or its own network segment, which no company proxy is needed to reach.

We cannot see whether a client would have used the user's proxy: Node's fetch and Go's client often do not. For these
servers, going direct works for every client and keeps a local model's prompts local.
"""

import asyncio
import ipaddress
import socket

from promptwire.proxy.origins import Origin

_LOCAL_ENDINGS = (".local", ".lan", ".home.arpa", ".internal")


async def is_nearby(origin: Origin) -> bool:
    # Other names are not looked up, since behind a company proxy the resolver may never answer for them.
    if not origin.ip and "." in origin.host and not origin.host.endswith(_LOCAL_ENDINGS):
        return False
    # A container's host is often outside the container's segment.
    if origin.host in ("host.docker.internal", "host.containers.internal"):
        return True
    try:
        found = await asyncio.get_running_loop().getaddrinfo(origin.host, origin.port, type=socket.SOCK_STREAM)
    except OSError:
        return False
    addresses = [ipaddress.ip_address(each[4][0]) for each in found]
    segments = _segments()
    return any(address.is_unspecified or address in segment for address in addresses for segment in segments)


def _segments() -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    import psutil

    segments = []
    for each in (address for addresses in psutil.net_if_addrs().values() for address in addresses):
        if each.family in (socket.AF_INET, socket.AF_INET6):
            bits = f"/{int(ipaddress.ip_address(each.netmask)).bit_count()}" if each.netmask else ""
            segments.append(ipaddress.ip_network(each.address.partition("%")[0] + bits, strict=False))
    return segments
