from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from nodes.connecting import host_fingerprint, ssh_command
from nodes.groups import layers, search
from nodes.models import Asset, BootLog, Node
from project.networks.access import Access
from project.views.guard import network_view
from project.views.live import live_page
from project.views.paging import page_of

CHANGING = (Asset.State.CREATING, Asset.State.UPDATING, Asset.State.DELETING)


def _state(node: Any) -> tuple[object, ...]:
    addresses = node.address, node.public_address, node.links
    return node.id, node.status, addresses, node.boot_read_at, search.is_reachable(node)


@network_view()
def nodes(request: HttpRequest, access: Access) -> HttpResponse:
    network, filters = access.network, search.Filters.model_validate(request.GET.dict())
    page = page_of(request, filters.to_page(network))
    rows = search.rows(network, page)

    def context() -> dict[str, Any]:
        return {
            "page": page,
            "nodes": rows,
            "filters": filters,
            "is_filtered": filters != search.Filters(),
            "choices": lambda: _choices(access, filters),  # A poll has no use for them.
        }

    state = page.paginator.count, [(_state(node), node.group_names) for node in rows]
    busy = any(node.status in CHANGING for node in rows)
    return live_page(request, "nodes/list.html", context, state=state, busy=busy, any_role=True)


def _choices(access: Access, filters: search.Filters) -> list[tuple[str, str, Iterable[str]]]:
    network = access.network
    stacks = search.stack_names(network)
    # Of every network, which the index alone can tell.
    owners = set(Node.objects.order_by().values_list("owner", flat=True).distinct())
    return [
        ("group", filters.group, network.node_groups.values_list("name", flat=True)),
        ("provider", filters.provider, network.providers.values_list("name", flat=True)),
        ("stack", filters.stack, sorted({stacks[owner] for owner in owners & stacks.keys()})),
        ("status", filters.status, search.STATUSES),
    ]


@network_view()
def node(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    found = search.listed(access.network).annotate(facts_at=F("gathered__gathered_at"))
    node = get_object_or_404(found, pk=pk)

    def context() -> dict[str, Any]:
        return {
            "node": node,
            "nodes": [node],
            "groups": layers.groups_of([node])[node.id],
            "boot": BootLog.objects.filter(node=node).first(),
            "fingerprint": host_fingerprint(node),
            "ssh": ssh_command(access, node),
        }

    state = _state(node), node.facts_at
    busy = node.status in CHANGING or node.boot_status == BootLog.Status.RUNNING
    return live_page(request, "nodes/node.html", context, state=state, busy=busy, any_role=True)
