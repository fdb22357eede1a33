import shlex
from typing import Any
from uuid import UUID

from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from nodes.models import Asset, BootLog, HostKey, Node
from nodes.ssh.keys import fingerprint
from nodes.views.keys import file_name
from project.networks.access import Access
from project.views.guard import network_view
from project.views.live import live_page
from project.views.paging import page_of

CHANGING = (Asset.State.CREATING, Asset.State.UPDATING, Asset.State.DELETING)


def listed(access: Access) -> QuerySet[Any]:
    """Nodes as `nodes/table.html` shows them."""
    nodes = access.network.nodes.select_related("provider").defer("provider__settings")
    return nodes.annotate(boot_status=F("boot__status"), boot_read_at=F("boot__read_at"))


def _state(node: Any) -> tuple[object, ...]:
    return node.id, node.status, node.address, node.public_address, node.links, node.boot_read_at


@network_view()
def nodes(request: HttpRequest, access: Access) -> HttpResponse:
    page = page_of(request, listed(access).order_by("name", "id"))
    state, busy = list(map(_state, page)), any(node.status in CHANGING for node in page)
    return live_page(request, "nodes/list.html", lambda: {"page": page}, state=state, busy=busy)


@network_view()
def node(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    node = get_object_or_404(listed(access), pk=pk)

    def context() -> dict[str, Any]:
        return {
            "node": node,
            "boot": BootLog.objects.filter(node=node).first(),
            "fingerprint": _fingerprint(node),
            "ssh": _ssh_command(access, node),
        }

    busy = node.status in CHANGING or node.boot_status == BootLog.Status.RUNNING
    return live_page(request, "nodes/node.html", context, state=_state(node), busy=busy)


def _fingerprint(node: Node) -> str:
    pin = HostKey.objects.filter(asset__node=node).first()
    try:
        return fingerprint(pin.key if pin else node.host_key)
    except ValueError:
        return ""


def _ssh_command(access: Access, node: Node) -> str:
    if node.provider.is_simulated or not (node.address and node.user):
        return ""
    keys = access.network.key_pairs.filter(is_management=False, private_key__isnull=False)
    key = keys.filter(name=node.key_name).first()
    identity = ["-i", file_name(access, key)] if key else []
    return shlex.join(["ssh", *identity, f"{node.user}@{node.public_address or node.address}"])
