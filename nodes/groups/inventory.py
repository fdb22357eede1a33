"""A network's nodes as an Ansible inventory."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from nodes.groups import references, texts
from nodes.groups.layers import own_groups, settings_of
from nodes.groups.nesting import Nesting
from nodes.groups.ways import Way, ways_to
from nodes.models import Node
from project.networks.access import Access
from project.networks.models import Role

_TEMPLATE = re.compile(r"\{[{%#]")


def as_yaml(access: Access, chosen: Sequence[str] = (), *, reveal: bool = False) -> str:
    return texts.write(_inventory(access, chosen, reveal, texts.UNSAFE))


def as_json(access: Access, chosen: Sequence[str] = (), *, reveal: bool = False) -> dict[str, Any]:
    return _inventory(access, chosen, reveal, "__ansible_unsafe")


def _inventory(access: Access, chosen: Sequence[str], reveal: bool, unsafe: str) -> dict[str, Any]:
    """Each host has its merged settings, since Ansible would order groups in its own way."""
    network = access.network
    every = list(network.nodes.exclude(status=references.LEASED))
    wanted = {each.id for each in references.match(network, chosen)} if chosen else None
    nodes = [node for node in every if wanted is None or node.id in wanted]
    if reveal:
        access.require(Role.OPERATOR)
        access.audit("inventory.reveal", network.name, " ".join(chosen))
    names, ways, settings = _host_names(every), ways_to(network, nodes), settings_of(nodes)
    hosts = {
        names[each]: _connection(ways[each]) | (merged.values if reveal else merged.open_values)
        for each, merged in settings.items()
    }
    nesting = Nesting(network.id)
    groups: dict[str, Any] = {
        name: {"hosts": {}, "children": {held: {} for held in nesting.holds[name]}}
        for name in nesting.groups
    }
    for node_id, group_names in own_groups(nodes).items():
        for name in group_names:
            groups[name]["hosts"][names[node_id]] = {}
    children = {name: {k: v for k, v in parts.items() if v} for name, parts in groups.items()}
    return {"all": {"hosts": _as_text(hosts, unsafe), "children": children}}


def _host_names(nodes: Sequence[Node]) -> dict[UUID, str]:
    """Ansible reads a port or a range out of a name, and takes two of one name for one host."""
    names = {node.id: re.sub(r"[^\w.-]", "_", node.name) for node in nodes}
    uses = Counter(names.values())
    return {
        each: name if name and uses[name] == 1 else f"{name}-{each.hex[:8]}"
        for each, name in names.items()
    }


def _connection(way: Way) -> dict[str, Any]:
    variables = {
        "ansible_host": way.address,
        "ansible_user": way.user,
        "ansible_port": way.port != 22 and way.port,
        "ansible_ssh_common_args": way.jump and shlex.join(["-o", f"ProxyJump={way.jump}"]),
    }
    return {name: value for name, value in variables.items() if value}


def _as_text(value: Any, unsafe: str) -> Any:
    """Ansible would run what looks like a template, on the machine of whoever uses the file."""
    if isinstance(value, dict):
        return {key: _as_text(item, unsafe) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_text(item, unsafe) for item in value]
    return {unsafe: value} if isinstance(value, str) and _TEMPLATE.search(value) else value
