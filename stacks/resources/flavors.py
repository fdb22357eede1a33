"""Nova's flavors."""

from nodes.drivers.kinds import Flavor, Size
from stacks.language.schema import Property, Schema
from stacks.resources.base import MAIN, Answer, Instance, Parts, Type
from stacks.resources.declare import SHOW, flag, harmless, integer, only, text, unsupported


class NovaFlavor(Type):
    kind = Flavor
    schema = Schema(
        "A size for servers. A reference gives its id.",
        {
            "name": text("A name that no other flavor has.", replaces=True),
            "ram": integer("In MiB.", required=True, minimum=1, replaces=True),
            "vcpus": integer("Processors.", required=True, minimum=1, replaces=True),
            "disk": integer("In GiB. 0 is the image's size.", default=0, minimum=0, replaces=True),
            "swap": integer("In MiB.", default=0, minimum=0, replaces=True),
            "ephemeral": integer("A second disk, in GiB.", default=0, minimum=0, replaces=True),
            "is_public": flag("Whether every project may use it.", default=True, replaces=True),
            "extra_specs": Property("map", "Wishes for the scheduler.", item=text()),
            "flavorid": text("Only auto is supported."),
            **harmless("Network speed is the provider's.", rxtx_factor="number"),
            **unsupported("A private flavor is for the provider's own project.", tenants="list"),
        },
        {"is_public": "Whether every project may use it.", "extra_specs": "Its wishes."},
        SHOW,
    )
    sources = {
        "name": "name",
        "size": "ram",
        "ephemeral": "ephemeral",
        "public": "is_public",
        "properties": "extra_specs",
    }

    def check(self, it: Instance) -> None:
        only(it, "flavorid", "auto", "The provider chooses a flavor's id.")

    def parts(self, it: Instance) -> Parts:
        given = it.properties
        flavor = Flavor(
            name=given.get("name") or it.name,
            size=Size(**{name: given[name] for name in Size.model_fields}),
            ephemeral=given["ephemeral"],
            public=given["is_public"],
            properties=given.get("extra_specs", {}),
        )
        yield MAIN, flavor

    def answer(self, it: Instance) -> Answer:
        flavor_id, spec, _ = it.main
        return flavor_id, {
            "is_public": spec.get("public", True),
            "extra_specs": spec.get("properties", {}),
        }
