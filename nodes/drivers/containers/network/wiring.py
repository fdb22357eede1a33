"""The script that gives a sidecar its firewall, addresses, tunnel and routes, whatever it had.

All of a node's addresses are on eth0. Packets for a peer on a virtual network go through a VXLAN
tunnel, straight to the peer's address on the bridge. So the engine and the host never see a
template's ranges, and a router needs no container.
"""

from collections.abc import Iterable, Iterator, Sequence
from shlex import quote

from nodes.drivers.containers.network.bridge import hardware_address
from nodes.drivers.containers.network.firewall import MANAGEMENT_PORT, TUNNEL, Fence, Firewall
from nodes.drivers.containers.network.layout import End, Layout
from nodes.drivers.containers.records import ServerRecord

RULES = "/etc/rules"
TUNNEL_OVERHEAD = 50
FLOATING = "eth0:public"
# /dev is new at every start of the sidecar, as its network is.
WIRED, LAST_RESOLVERS = "/dev/wired", "/dev/resolvers"


def script(server: ServerRecord, layout: Layout, fence: Fence) -> str:
    ends = layout.ends[server.id]
    lines = [
        *_fed(f"cat >{RULES}.new", [Firewall(server, layout, fence).ruleset()]),
        f"nft -f {RULES}.new",
        f"mv {RULES}.new {RULES}",
        f"if [ ! -e {WIRED} ]; then",
        *_at_start(server, ends),
        f": >{WIRED}",
        "fi",
        *_floating(server, ends),
        *_ways_out(server, ends),
        *_to_peers(layout, [end for end in ends if not end.on_bridge]),
        # The node can make its own files unwritable, which must not hold up the other nodes.
        *(f"{line} || true" for line in _names(fence)),
    ]
    return "\n".join([*lines, ""])


def _fed(command: str, lines: Iterable[str]) -> list[str]:
    return [f"{command} <<'END'", *lines, "END"]


def _remove_others(listing: str, kept: Iterable[object], removal: str) -> str:
    """Runs `removal` with $old for each line of the listing whose first word is not kept."""
    known = " ".join(sorted(map(str, kept)))
    return (
        f"{listing} | while read -r old _; do "
        f'case " {known} " in *" $old "*) ;; *) {removal} ;; esac; done'
    )


def _at_start(server: ServerRecord, ends: Sequence[End]) -> Iterator[str]:
    """The first interface's address comes first, which is where scripts look for it."""
    hosts = f"127.0.0.1 localhost\n::1 localhost\n{ends[0].address} {server.hostname}"
    yield f"echo {quote(hosts)} >/etc/hosts"
    if [end.address for end in ends] == [server.address]:
        return
    yield "ip -4 address flush dev eth0"
    lengths = {end.address: end.range.prefixlen for end in ends}
    for address, length in (lengths | {server.address: server.subnet.prefixlen}).items():
        yield f"ip address add {address}/{length} dev eth0 noprefixroute"
    if not all(end.on_bridge for end in ends):
        yield (
            f"[ -e /sys/class/net/{TUNNEL} ] || ip link add {TUNNEL}"
            f" address {hardware_address(server.address)}"
            f" mtu $(($(cat /sys/class/net/eth0/mtu) - {TUNNEL_OVERHEAD}))"
            f" up type vxlan id 1 local {server.address} dstport {MANAGEMENT_PORT} nolearning"
        )


def _names(fence: Fence) -> Iterator[str]:
    """The node shares these files, and its own changes to them last as long as they can."""
    resolvers = quote("\n".join(f"nameserver {resolver}" for resolver in fence.resolvers))
    yield (
        f"echo {resolvers} | cmp -s - {LAST_RESOLVERS} || "
        f"echo {resolvers} | tee /etc/resolv.conf >{LAST_RESOLVERS}"
    )
    for mirror in fence.mirrors:
        line = quote(f"{mirror.address} {mirror.host}")
        yield f"grep -qxF {line} /etc/hosts || echo {line} >>/etc/hosts"


def _floating(server: ServerRecord, ends: Sequence[End]) -> Iterator[str]:
    wanted = [f"{end.floating}/32" for end in ends if end.floating]
    listing = f"ip -4 -oneline address show label {FLOATING} | grep -o '[0-9.]*/32'"
    yield _remove_others(listing, wanted, "ip address delete $old dev eth0")
    yield from (f"ip address replace {address} dev eth0 label {FLOATING}" for address in wanted)
    if wanted:
        # With arp_notify, this tells the host and the other nodes where the addresses are now.
        yield f"ip link set eth0 address {hardware_address(server.address)}"


def _ways_out(server: ServerRecord, ends: Sequence[End]) -> Iterator[str]:
    """A connection starts from an interface that can carry it, whose groups then apply."""
    out = next((end for end in ends if end.leads_out), ends[0])
    near = next((end for end in ends if end.on_bridge), out)
    yield f"ip route replace {server.subnet} dev eth0 src {near.address}"
    yield f"ip route replace default via {server.subnet[1]} dev eth0 src {out.address}"


def _to_peers(layout: Layout, ends: Sequence[End]) -> Iterator[str]:
    if not ends:
        return
    pairs = [(end, peer) for end in ends for peer in layout.peers(end)]
    # Of two ways to a peer, the one within a subnet is taken, or else the first interface's.
    pairs.sort(key=lambda pair: pair[0].subnet != pair[1].subnet)
    paths = {peer.address: (end.address, peer.server.address) for end, peer in reversed(pairs)}
    far = {via: hardware_address(via) for _, via in paths.values()}
    yield _remove_others(f"ip -4 route show dev {TUNNEL}", paths, "ip route delete $old")
    entries = (f"fdb replace {mac} dev {TUNNEL} dst {via}" for via, mac in far.items())
    yield from _fed("bridge -batch -", entries)
    neighbours = [f"neighbour replace {via} lladdr {mac} dev {TUNNEL}" for via, mac in far.items()]
    routes = [
        f"route replace {address} via {via} dev {TUNNEL} onlink src {source}"
        for address, (source, via) in paths.items()
    ]
    yield from _fed("ip -batch -", neighbours + routes)
