"""What this machine's own networks, resolvers and package mirrors are."""

import json
import re
import shutil
import socket
import subprocess
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies_environment

from nodes.drivers.contract import DriverError

# The second is where systemd-resolved lists the servers behind its loopback stub.
RESOLVER_FILES = (Path("/etc/resolv.conf"), Path("/run/systemd/resolve/resolv.conf"))
LOCAL_CERTIFICATES = Path("/usr/local/share/ca-certificates")
WEB_PORTS = {"http": 80, "https": 443}


class Route(NamedTuple):
    network: IPv4Network
    attached: bool
    """One of this machine's addresses, or a network that it reaches without a router."""


class Mirror(NamedTuple):
    host: str
    address: IPv4Address
    port: int


def _ip(*arguments: str) -> list[dict[str, Any]]:
    try:
        return list(json.loads(subprocess.check_output(["ip", "-json", "-4", *arguments])))
    except (OSError, subprocess.CalledProcessError) as error:
        raise DriverError(f"Cannot read this machine's routes with iproute2: {error}") from error


def routes() -> list[Route]:
    """Without the default route, and the halves of it that a VPN adds."""
    rows = (row for row in _ip("route", "show", "table", "all") if row["dst"] != "default")
    found = (Route(IPv4Network(row["dst"]), row.get("scope") in ("host", "link")) for row in rows)
    return [route for route in found if route.network.prefixlen >= 8]


def mtu() -> int:
    """The largest packet that can leave this machine."""
    devices = {row.get("dev") for row in _ip("route", "show", "default")}
    return min([1500, *(row["mtu"] for row in _ip("link") if row["ifname"] in devices)])


def hardware_address(device: str) -> str | None:
    return next((row["address"] for row in _ip("link") if row["ifname"] == device), None)


def resolvers() -> list[IPv4Address]:
    """Those that a node can use, which one on loopback is not."""
    for path in filter(Path.exists, RESOLVER_FILES):
        named = map(IPv4Address, re.findall(r"(?m)^nameserver\s+([\d.]+)\s*$", path.read_text()))
        if usable := [address for address in named if not address.is_loopback]:
            return usable
    return []


def in_use() -> list[IPv4Network]:
    """What the nodes' range must stay clear of."""
    return [route.network for route in routes()] + [IPv4Network(one) for one in resolvers()]


def _apt(*command: str) -> str:
    if not shutil.which(command[0]):
        return ""
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def _web_urls(urls: Iterable[str]) -> list[str]:
    """Without passwords, which are not for nodes to see."""
    parts = (urlsplit(url) for url in urls)
    web = (part for part in parts if part.scheme in WEB_PORTS and part.hostname)
    return sorted({part._replace(netloc=part.netloc.rpartition("@")[2]).geturl() for part in web})


def debian_mirrors(label: str) -> list[str]:
    """This machine's sources for the archive "Debian" or "Debian-Security"."""
    listed = _apt("apt-get", "indextargets", "--format", "$(REPO_URI)", f"Label: {label}")
    return _web_urls(listed.split())


def proxies() -> dict[str, str]:
    """By scheme, as apt would choose them."""
    configured = re.findall(r'(?mi)^Acquire::(https?)::Proxy "(.+)";', _apt("apt-config", "dump"))
    chosen = getproxies_environment() | {scheme.lower(): url for scheme, url in configured}
    return {scheme: url for scheme in WEB_PORTS for url in _web_urls([chosen.get(scheme, "")])}


def mirrors() -> list[Mirror]:
    """Where this machine's packages come from: apt's sources and proxies."""
    sources = _apt("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)")
    urls = map(urlsplit, _web_urls([*sources.split(), *proxies().values()]))
    ends = {(str(url.hostname), url.port or WEB_PORTS[url.scheme]) for url in urls}
    return sorted(Mirror(host, one, port) for host, port in ends for one in _addresses(host))


def _addresses(host: str) -> list[IPv4Address]:
    try:
        found = socket.gethostbyname_ex(host)[2]
    except OSError:
        return []  # A machine that is offline can still run nodes.
    return [address for address in map(IPv4Address, found) if not address.is_loopback]


def certificates() -> str:
    """The authorities that this machine trusts beyond the usual ones, in PEM."""
    return "".join(path.read_text() + "\n" for path in sorted(LOCAL_CERTIFICATES.rglob("*.crt")))
