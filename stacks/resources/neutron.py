"""What Neutron's types have in common."""

from collections.abc import Mapping
from typing import Final

from stacks.language.schema import Property
from stacks.language.values import Value
from stacks.resources.base import Answer, Instance
from stacks.resources.declare import flag, harmless, only, text, texts, unsupported

UNREAD: Final = unsupported("Nothing is passed on to Neutron unread.", value_specs="map")
COMMON: Final[Mapping[str, Property]] = {
    "name": text("Its name."),
    "tags": texts("Labels."),
    **UNREAD,
}
ALWAYS_UP: Final = {"admin_state_up": flag("Only true is supported.")}
OWN_PROJECT: Final = unsupported("It is made in the provider's own project.", tenant_id="string")
NO_QOS: Final = unsupported("There are no QoS policies.", qos_policy="string")
ANY_ZONE: Final = harmless("The provider chooses where it runs.", availability_zone_hints="list")
SHOWN: Final = {"show": "A map of its `id` and the other attributes here."}
STATE: Final = {"name": "Its name.", "status": "`ACTIVE`.", "admin_state_up": "True."}


def check_up(it: Instance) -> None:
    only(it, "admin_state_up", True, "Nothing is made switched off.")


def shown(it: Instance, attributes: Mapping[str, Value]) -> Answer:
    return it.main.id, {**attributes, "show": {"id": it.main.id, **attributes}}


def state_of(it: Instance) -> dict[str, Value]:
    return {"name": it.main.spec.get("name"), "status": "ACTIVE", "admin_state_up": True}
