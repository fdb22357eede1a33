"""A Nova server's addresses, under each word by which a template may ask for their network."""

from collections.abc import Iterator, Mapping
from typing import Any

from nodes.drivers.kinds import Network, Port, Subnet
from stacks.language.values import Value, revealed
from stacks.resources.base import Instance
from stacks.resources.ranges import version_of


def address_attributes(it: Instance) -> dict[str, Value]:
    """`networks` and `addresses`. As in Heat, a network is there by its name and by its id."""
    by_name = it.main.facts.get("addresses", {})
    ports = _ports(it, [address for each in by_name.values() for address in each])
    networks = by_name | {word: by_name[name] for word, name in _other_words(it, by_name)}
    addresses = {
        word: [
            {"addr": a, "version": version_of(a), "OS-EXT-IPS:type": "fixed", "port": ports[a]}
            for a in each
        ]
        for word, each in networks.items()
    }
    return {"networks": networks, "addresses": addresses}


def _ports(it: Instance, addresses: list[str]) -> dict[str, str]:
    """By address. The server's id stands for a port that the template does not name."""
    named = [each.get("port") for each in it.main.spec.get("interfaces", ())]
    ports = dict.fromkeys(addresses, it.main.id)
    for number, port_id in enumerate(named):
        if port_id and (own := it.around.find(port_id, Port)):
            ports |= {f["address"]: port_id for f in own.main.facts.get("fixed_addresses", ())}
        elif port_id and number < len(addresses):
            ports[addresses[number]] = port_id
    return ports


def _other_words(it: Instance, by_name: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """A network's id, and what the template called it, which an alias may have changed."""
    interfaces, asked = it.main.spec.get("interfaces", ()), revealed(it.marked.get("networks"))
    for interface, given in zip(interfaces, asked if type(asked) is list else (), strict=False):
        network_id = _network_of(it, interface)
        own = it.around.find(network_id, Network) if network_id else None
        words = [network_id, given.get("network"), given.get("uuid")]
        name = own.main.spec.get("name") if own else None
        known = [word for word in (name, *words) if word and word in by_name]
        if len(names := known[:1] or list(by_name)) == 1:
            yield from ((word, names[0]) for word in words if type(word) is str and word)


def _network_of(it: Instance, interface: Mapping[str, Any]) -> str | None:
    for kind in (Port, Subnet):
        if own := it.around.find(interface.get(kind.kind) or "", kind):
            return own.main.facts.get("network") or own.main.spec.get("network")
    return interface.get("network")
