"""Key pairs and placement groups."""

from collections.abc import Iterable, Mapping
from typing import Any

from nodes.drivers.aws.api import Item
from nodes.drivers.aws.ec2 import KEY_PAIR, PLACEMENT
from nodes.drivers.aws.handlers import Tagged
from nodes.drivers.contract import Marker, Objection
from nodes.drivers.kinds import KeyPair, ServerGroup

STRATEGIES: dict[str, dict[str, Any]] = {
    "affinity": {"Strategy": "cluster"},
    "anti-affinity": {"Strategy": "spread"},
    # Partitions never refuse a server, as a soft policy must not.
    "soft-affinity": {"Strategy": "partition", "PartitionCount": 1},
    "soft-anti-affinity": {"Strategy": "partition", "PartitionCount": 7},
}


class KeyPairs(Tagged[KeyPair]):
    sort = KEY_PAIR
    honours = frozenset({"name", "public_key"})
    updatable = frozenset()

    def faults(self, spec: KeyPair) -> Iterable[Objection]:
        if not spec.public_key.startswith(("ssh-rsa ", "ssh-ed25519 ")):
            yield Objection("public_key", "AWS takes only RSA and Ed25519 keys.")

    def start(self, spec: KeyPair, marker: Marker) -> str:
        made = self.ec2(
            "import_key_pair",
            KeyName=spec.name,
            PublicKeyMaterial=spec.public_key.encode(),
            TagSpecifications=self.marked(spec, marker),
        )
        return str(made[KEY_PAIR.id])

    def actual(self, item: Item) -> Mapping[str, Any]:
        return {"name": item["KeyName"]}

    def labels(self, spec: KeyPair) -> dict[str, str]:
        return {}

    def remove(self, thing_id: str) -> None:
        if item := self.ec2.get(KEY_PAIR, thing_id):
            self.ec2("delete_key_pair", KeyName=item["KeyName"])


class ServerGroups(Tagged[ServerGroup]):
    """Its id is its name on AWS, which the marker makes unique."""

    sort = PLACEMENT
    honours = frozenset({"name", "policy"})
    updatable = frozenset()
    note = (
        "On AWS this is a placement group. Affinity keeps servers close, not on one host, and "
        "takes no T types. Anti-affinity takes seven servers in a zone."
    )

    def start(self, spec: ServerGroup, marker: Marker) -> str:
        name = f"stackyard-{marker.attempt}"
        tags = self.marked(spec, marker)
        self.ec2(
            "create_placement_group",
            GroupName=name,
            TagSpecifications=tags,
            **STRATEGIES[spec.policy],
        )
        return name

    def actual(self, item: Item) -> Mapping[str, Any]:
        return {"policy": next(p for p, how in STRATEGIES.items() if how.items() <= item.items())}

    def labels(self, spec: ServerGroup) -> dict[str, str]:
        return {}

    def remove(self, thing_id: str) -> None:
        self.ec2("delete_placement_group", GroupName=thing_id)
