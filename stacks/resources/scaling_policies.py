"""A way to change a scaling group's size, with a URL that does so."""

import secrets

from stacks.language.schema import Property, Schema
from stacks.language.values import LATER, Secret, Value, revealed
from stacks.resources.base import Answer, Instance, Invalid
from stacks.resources.declare import integer, text
from stacks.resources.waits import Handle

TYPE = "OS::Heat::ScalingPolicy"
CHANGE, EXACT, PERCENT = "change_in_capacity", "exact_capacity", "percent_change_in_capacity"
ADJUSTMENTS = {
    **{name: name for name in (CHANGE, EXACT, PERCENT)},
    "ChangeInCapacity": CHANGE,
    "ExactCapacity": EXACT,
    "PercentChangeInCapacity": PERCENT,
}


class ScalingPolicy(Handle):
    schema = Schema(
        "Changes the size of a scaling group, from the stack's page or by a POST to its URL.",
        {
            "auto_scaling_group_id": text("A reference to the group.", required=True),
            "adjustment_type": text(
                "How to read the next.", required=True, choices=(*ADJUSTMENTS,)
            ),
            "scaling_adjustment": Property("number", "Less than 0 shrinks it.", required=True),
            "min_adjustment_step": integer("The least change that a percentage makes.", minimum=0),
            "cooldown": Property("number", "In place of the group's own.", minimum=0),
        },
        {"alarm_url": "The URL, which is a secret.", "signal_url": "The same."},
    )

    def check(self, it: Instance) -> None:
        given = it.properties
        if "min_adjustment_step" in given and ADJUSTMENTS[given["adjustment_type"]] != PERCENT:
            raise Invalid("min_adjustment_step", f"min_adjustment_step is only for {PERCENT}.")
        group = given["auto_scaling_group_id"]
        if group != LATER and not it.around.find(group):
            message = "It must refer to a scaling group of this stack."
            raise Invalid("auto_scaling_group_id", message, unsupported=True)

    def draw(self, it: Instance) -> dict[str, Value]:
        return {"token": Secret(secrets.token_urlsafe(32))}

    def answer(self, it: Instance) -> Answer:
        url = Secret(f"{it.around.listener_url}/scale/{revealed(it.drawn['token'])}")
        return it.id, dict.fromkeys(self.schema.attributes, url)
