"""What later resources have done to an earlier one, such as giving a server a public address.

Outputs show it. Other resources keep what they saw, or moving an address would replace them.
"""

from collections import defaultdict
from typing import cast

from nodes.drivers.contract import Facts, UsedBy
from nodes.drivers.kinds import Association, Attachment, Port
from nodes.models import Asset
from stacks.engine.records import Records

LEAVE_A_TRACE = frozenset({Association.kind, Attachment.kind, Port.kind})


def matters(records: Records) -> bool:
    return any(asset.kind in LEAVE_A_TRACE for asset in records.assets.values())


class Live:
    def __init__(self, records: Records) -> None:
        self._users: defaultdict[str, list[UsedBy]] = defaultdict(list)
        for asset in records.assets.values():
            if asset.state == Asset.State.READY:
                user = UsedBy(
                    kind=asset.kind,
                    id=asset.outside_id,
                    spec=asset.wanted,
                    device=asset.facts.get("device"),
                )
                for used in asset.spec.uses():
                    self._users[used].append(user)

    def facts_of(self, asset: Asset) -> Facts:
        facts = cast(Facts, asset.facts | {"users": self._users[asset.outside_id]})
        if floating := facts.get("floating_address"):
            facts["public_address"] = floating
        return facts
