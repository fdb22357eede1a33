"""What this machine's own networks, resolvers and package mirrors are."""

import json
import os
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
CERTIFICATE = re.compile(
    r"-----BEGIN CERTIFICATE-----[\w\s+/=]+-----END CERTIFICATE-----", re.ASCII
)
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


def _proxy_options() -> dict[str, str]:
    """By the option's name, such as "http::Proxy" or "http::Proxy::mirror.lan"."""
    environment = getproxies_environment()
    options = {f"{scheme}::Proxy": environment.get(scheme, "") for scheme in WEB_PORTS}
    for host in environment.get("no", "").replace(",", " ").split():
        options |= {f"{scheme}::Proxy::{host}": "DIRECT" for scheme in WEB_PORTS}
    configured = re.findall(
        r'(?mi)^Acquire::(https?)::Proxy(::\S+)? "(.+)";', _apt("apt-config", "dump")
    )
    return options | {f"{scheme.lower()}::Proxy{host}": url for scheme, host, url in configured}


def apt_proxy_configuration() -> list[str]:
    """Lines for apt.conf, by which a node chooses proxies as this machine does."""
    return [
        f'Acquire::{name} "{url}";'
        for name, value in _proxy_options().items()
        for url in ([value] if value == "DIRECT" else _web_urls([value]))
    ]


def proxy_environment() -> dict[str, str]:
    options = _proxy_options()
    chosen = {f"{scheme}_proxy": options[f"{scheme}::Proxy"] for scheme in WEB_PORTS}
    direct = {name.partition("Proxy::")[2] for name, url in options.items() if url == "DIRECT"}
    proxies = {name: url for name, value in chosen.items() for url in _web_urls([value])}
    return proxies | {"no_proxy": ",".join(sorted(direct - {""}))}


def mirrors() -> list[Mirror]:
    """Where this machine's packages come from: apt's sources and proxies."""
    sources = _apt("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)")
    urls = map(urlsplit, _web_urls([*sources.split(), *_proxy_options().values()]))
    ends = {(str(url.hostname), url.port or WEB_PORTS[url.scheme]) for url in urls}
    return sorted(Mirror(host, one, port) for host, port in ends for one in _addresses(host))


def _addresses(host: str) -> list[IPv4Address]:
    try:
        found = socket.gethostbyname_ex(host)[2]
    except OSError:
        return []  # A machine that is offline can still run nodes.
    return [address for address in map(IPv4Address, found) if not address.is_loopback]


def certificates() -> str:
    """The authorities that this machine trusts beyond the usual ones, in PEM. Nothing else that
    their files hold, such as a private key, is for nodes to see."""
    paths = (path for path in LOCAL_CERTIFICATES.rglob("*.crt") if os.access(path, os.R_OK))
    texts = (path.read_text("latin-1") for path in sorted(paths))
    return "".join(f"{found}\n" for text in texts for found in CERTIFICATE.findall(text))
