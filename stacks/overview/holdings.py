"""How much each provider holds."""

from collections import Counter
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Count, QuerySet

from nodes.drivers import kinds
from nodes.models import Asset, Node, Provider
from project.networks.models import Network


class Holdings(NamedTuple):
    provider: Provider
    stacks: int
    nodes: int
    volumes: int
    addresses: int

    @property
    def is_empty(self) -> bool:
        return not (self.stacks or self.nodes or self.volumes or self.addresses)


def _by_provider(things: QuerySet[Any]) -> Counter[UUID]:
    return Counter(dict(things.order_by().values_list("provider").annotate(n=Count("*"))))


def holdings(network: Network) -> list[Holdings]:
    providers = list(network.providers.defer("settings", "offers"))
    assets = Asset.objects.filter(provider__in=providers)
    counts = [
        _by_provider(network.stacks.live()),
        _by_provider(Node.objects.filter(provider__in=providers)),
        _by_provider(assets.filter(kind=kinds.Volume.kind)),
        _by_provider(assets.filter(kind=kinds.PublicAddress.kind)),
    ]
    return [Holdings(each, *(count[each.id] for count in counts)) for each in providers]
