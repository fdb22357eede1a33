"""Connections to addresses that a member typed, which must not lead to the host's own services."""

import errno
import ipaddress
import socket
from collections.abc import Callable
from typing import Any

# These carry an IPv4 address inside, which the checks of `ipaddress` do not look at.
TUNNELS = ("::/96", "::ffff:0:0/96", "64:ff9b::/96", "64:ff9b:1::/48", "2001::/32", "2002::/16")
# What clouds tell the host alone, such as its credentials, outside the link-local range.
METADATA = ("fd00:ec2::/32", "fd20:ce::254", "100.100.100.200", "168.63.129.16")
BARRED = [ipaddress.ip_network(each) for each in (*TUNNELS, *METADATA)]


class Forbidden(OSError):
    pass


def is_a_machine(text: str) -> bool:
    """This machine or another, and no metadata service."""
    address = ipaddress.ip_address(text)
    if "%" in text:  # A zone names one of the host's interfaces, and may hold any text.
        return False
    special = address.is_link_local or address.is_multicast
    return address.is_loopback or not (special or any(address in each for each in BARRED))


def is_elsewhere(text: str) -> bool:
    """Another machine, private or public."""
    address = ipaddress.ip_address(text)
    if address.is_loopback or not is_a_machine(text):
        return False
    try:
        with socket.socket(socket.AF_INET6 if address.version == 6 else socket.AF_INET) as probe:
            probe.bind((text, 0))  # Only an address of the host's own can be bound.
    except OSError as error:  # Another fault, such as a lack of descriptors, proves nothing.
        return error.errno in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT)
    return False


def is_public(text: str) -> bool:
    return ipaddress.ip_address(text).is_global and is_elsewhere(text)


def connect(
    host: str, port: int, timeout: float | None, allowed: Callable[[str], bool] = is_elsewhere
) -> socket.socket:
    """Connects to the very address that was checked, so no second look-up can answer otherwise."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except UnicodeError:
        raise OSError(f"{host[:80]} is not a host's name") from None
    *others, last = addresses = [str(each[4][0]) for each in found]
    if not all(map(allowed, addresses)):
        raise Forbidden(f"{host} is an address that only a site administrator may allow")
    for address in others:
        try:
            return socket.create_connection((address, port), timeout)
        except OSError:
            continue
    return socket.create_connection((last, port), timeout)


def pool_through(pool: Any, opener: Callable[[str, int], socket.socket]) -> type:
    """A subclass of one of urllib3's pools, whose every connection is made by `opener`."""

    def new_conn(connection: Any) -> socket.socket:
        opened = opener(connection.host, connection.port)
        opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return opened

    connection = type(pool.ConnectionCls.__name__, (pool.ConnectionCls,), {"_new_conn": new_conn})
    return type(pool.__name__, (pool,), {"ConnectionCls": connection})
