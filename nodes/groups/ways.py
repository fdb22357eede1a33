"""How a person's own SSH client gets to a node."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from django.db.models import F, Q

from nodes.machines.models import Login
from nodes.models import Asset, Node
from project.networks.models import Network


class Way(NamedTuple):
    address: str
    user: str
    port: int = 22
    jump: str = ""
    """As ssh's -J takes it."""


def ways_to(network: Network, nodes: Sequence[Node]) -> dict[UUID, Way]:
    assets = Asset.objects.filter(id__in=[node.id for node in nodes])
    tenants = dict(assets.values_list("outside_id", "id"))
    logins = Login.objects.filter(
        Q(asset__in=assets) | Q(machine__lease__in=assets.values("outside_id")),
        asset__provider__network=network,
    )
    logins = logins.select_related("jump").defer("private_key", "jump_private_key")
    # A stack's node on a leased machine has the lease's id, and the machine's login.
    by_asset = {
        asset: login
        for login in logins.annotate(lease=F("machine__lease"))
        for asset in (login.asset_id, tenants.get(login.lease))
    }

    def way(node: Node) -> Way:
        if not (login := by_asset.get(node.id)):
            return Way(node.public_address or node.address, node.user)
        jump = f"{login.jump_user or login.user}@{login.jump}" if login.jump else ""
        return Way(login.address, login.user, login.port, jump)

    return {node.id: way(node) for node in nodes}
