"""Finds nodes for the list, and says what the list shows of them."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db.models import F, Q, QuerySet, TextField
from django.db.models.functions import Cast
from pydantic import BaseModel

from nodes.actions import provider_named
from nodes.groups import actions
from nodes.groups.layers import own_groups
from nodes.groups.models import Membership
from nodes.groups.nesting import Nesting
from nodes.models import Asset, Node
from project.documents.diagnostics import did_you_mean
from project.errors import Refused
from project.networks.models import Network

UNREACHABLE = "unreachable"
STATUSES = [
    *("running", "stopped", UNREACHABLE, "leased"),
    *(state for state in Asset.State.values if state != Asset.State.READY),
]


def listed(network: Network) -> QuerySet[Any]:
    """Nodes as `nodes/table.html` shows them."""
    nodes = network.nodes.select_related("provider", "reachability")
    return nodes.defer("provider__settings", "provider__offers").annotate(
        boot_status=F("boot__status"), boot_read_at=F("boot__read_at")
    )


def stack_names(network: Network) -> dict[str, str]:
    """By the `owner` of their nodes."""
    return {f"stack:{key}": name for key, name in network.stacks.values_list("id", "name")}


class Filters(BaseModel):
    q: str = ""
    """Part of a name or of an address."""
    group: str = ""
    provider: str = ""
    stack: str = ""
    status: str = ""

    def ids(self, network: Network) -> QuerySet[Node, Any]:
        """In the list's order. Sorting whole rows, with all that they join, takes far longer."""
        return self.nodes(network).values_list("id", flat=True)

    def to_page(self, network: Network) -> QuerySet[Node, Any] | list[str]:
        """Ids too. Filters are slow to apply, so they are not applied again for the count. What
        they find stays text, as making thousands of UUIDs would take as long."""
        if self == Filters():
            return self.ids(network)
        return list(self.nodes(network).values_list(Cast("id", TextField()), flat=True))

    def nodes(self, network: Network) -> QuerySet[Node]:
        return network.nodes.filter(*self._conditions(network)).order_by("name", "id")

    def _conditions(self, network: Network) -> Iterable[Q]:
        if not "".join(self.model_dump().values()).isprintable():
            raise Refused("A search cannot hold a control character.")
        if text := self.q.strip():
            addressed = Q(address__icontains=text) | Q(public_address__icontains=text)
            yield Q(name__icontains=text) | addressed
        if self.group:
            groups = Nesting(network.id).within(actions.group_named(network, self.group).name)
            yield Q(id__in=Membership.objects.filter(group__in=groups).values("node"))
        if self.provider:
            yield Q(provider=provider_named(network, self.provider))
        if self.stack:
            names = stack_names(network)
            _check("stack", self.stack, list(names.values()))
            yield Q(owner__in=[key for key, name in names.items() if name == self.stack])
        if self.status == UNREACHABLE:
            yield Q(status="running", reachability__reachable=False)
        elif self.status:
            _check("status", self.status, STATUSES)
            yield Q(status=self.status)


def _check(what: str, name: str, known: list[str]) -> None:
    if name not in known:
        raise Refused(f'There is no {what} "{name}".{did_you_mean(name, known)}')


def rows(network: Network, ids: Iterable[UUID | str]) -> list[Any]:
    """These nodes in this order, each with its `group_names`."""
    ids = [UUID(each) if isinstance(each, str) else each for each in ids]
    found = listed(network).in_bulk(ids)
    names = own_groups(found.values())
    for node in found.values():
        node.group_names = names[node.id]
    return [found[each] for each in ids if each in found]


def is_reachable(node: Node) -> bool | None:
    """None until it is checked, and while the node is not running."""
    checked = getattr(node, "reachability", None)
    return checked.reachable if checked and node.status == "running" else None
