"""Nova's server groups."""

from nodes.drivers.kinds import ServerGroup
from stacks.language.schema import Property, Schema
from stacks.resources.base import MAIN, Instance, Parts, Type
from stacks.resources.declare import SHOW, text, unsupported


class NovaServerGroup(Type):
    kind = ServerGroup
    schema = Schema(
        "Keeps servers on one host, or apart. A server names it in `scheduler_hints`.",
        {
            "name": text("Its name.", replaces=True),
            "policies": Property(
                "list",
                "One of `affinity`, `anti-affinity`, `soft-affinity`, `soft-anti-affinity`.",
                default=["anti-affinity"],
                item=text(
                    choices=("affinity", "anti-affinity", "soft-affinity", "soft-anti-affinity")
                ),
                minimum=1,
                maximum=1,
                replaces=True,
            ),
            **unsupported("With anti-affinity, a host takes one server.", rules="map"),
        },
        unsupported_attributes=SHOW,
    )
    sources = {"name": "name", "policy": "policies"}

    def parts(self, it: Instance) -> Parts:
        name, (policy,) = it.properties.get("name") or it.name, it.properties["policies"]
        yield MAIN, ServerGroup(name=name, policy=policy)
