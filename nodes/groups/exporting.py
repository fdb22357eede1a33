"""A network's definition as text for git: sorted, and with no time, secret or identity in it."""

from collections import Counter
from typing import Any

from nodes import providers
from nodes.groups import marks, texts
from nodes.groups.layers import own_groups, trees_of
from nodes.groups.marks import Tree
from nodes.groups.nesting import Nesting
from nodes.groups.references import ON
from nodes.machines import definition as machines
from nodes.models import Node, Provider
from nodes.profiles import definition as profiles
from nodes.provisioning import definition as provisioning
from project.networks.access import Access
from project.networks.models import Network, Role


def export(access: Access) -> str:
    access.require(Role.ADMIN)
    network = access.network
    trees = {owner: marks.hidden(tree) for owner, tree in trees_of(network.layers.all()).items()}
    nesting, own_keys = Nesting(network.id), network.key_pairs.filter(private_key__isnull=True)
    sections = _filled(
        description=network.description,
        settings=trees.get(None),
        keys=dict(own_keys.values_list("name", "public_key")),
        providers={
            each.name: _provider(each, trees.get(each.id))
            for each in network.providers.prefetch_related("aliases", "images")
        },
        groups={
            name: {"holds": nesting.holds[name], "settings": trees.get(group.id, {})}
            for name, group in nesting.groups.items()
        },
        nodes=_nodes(network, trees),
        **machines.dump(network),
        profiles=profiles.dump(network),
        provisioning=provisioning.dump(network),
    )
    access.audit("network.export", network.name)
    parts = (texts.write({name: part}) for name, part in sections.items())
    return "\n".join(["stackyard_network: 1\n", *parts])


def _filled(**parts: Any) -> Tree:
    return {name: part for name, part in parts.items() if part}


def marked_options(provider: Provider) -> Tree:
    """The driver says which are secret. So is a URL with a password in it."""
    described = providers.described(provider.driver)

    def is_secret(name: str, value: Any) -> bool:
        return providers.is_secret(described[name]) or marks.looks_secret((), value)

    return {
        name: {marks.SECRET: value} if is_secret(name, value) else value
        for name, value in provider.settings.items()
    }


def _provider(provider: Provider, settings: Tree | None) -> Tree:
    aliases: dict[str, dict[str, str]] = {}
    for alias in provider.aliases.all():
        aliases.setdefault(alias.what, {})[alias.pattern] = alias.target
    return _filled(
        driver=provider.driver,
        options=marks.hidden(marked_options(provider)),
        aliases=aliases,
        images={
            each.name: _filled(reference=each.reference, description=each.description)
            for each in provider.images.all()
        },
        settings=settings,
    )


def keyed_nodes(network: Network) -> dict[str, Node]:
    """By `provider:::name`, or by id where that would be ambiguous."""
    providers = dict(network.providers.values_list("id", "name"))
    named = [
        (f"{providers[each.provider_id]}{ON}{each.name}", each) for each in network.nodes.all()
    ]
    uses = Counter(key for key, _ in named)
    return {key if uses[key] == 1 else str(node.id): node for key, node in named}


def _nodes(network: Network, trees: dict[object, Tree]) -> Tree:
    nodes = keyed_nodes(network)
    groups = own_groups(nodes.values())

    def part(node: Node) -> Tree:
        # An imported machine joins `server`, unless the file says that it is in no group.
        none: Tree = {"groups": []} if node.is_its_own else {}
        return none | _filled(groups=groups[node.id], settings=trees.get(node.id))

    return _filled(**{key: part(node) for key, node in nodes.items()})
