"""The types that stand for other resources. The language expands them itself."""

from collections.abc import Mapping
from typing import Final

from stacks.language.composites.schemas import DEPLOYMENT, STRUCTURED
from stacks.language.schema import Property, Schema
from stacks.language.template import Template

GROUP: Final = "OS::Heat::ResourceGroup"
CHAIN: Final = "OS::Heat::ResourceChain"
HEAT_STACK: Final = "OS::Heat::Stack"
AWS_STACK: Final = "AWS::CloudFormation::Stack"
SCALING_GROUP: Final = "OS::Heat::AutoScalingGroup"
DEPLOYMENT_GROUPS: Final = {
    f"OS::Heat::{sort}Deployment{ending}": DEPLOYMENT | more
    for sort, more in (("Software", {}), ("Structured", STRUCTURED))
    for ending in ("Group", "s")
}

_TIMEOUT: Final = Property("integer", harmless="Each resource of the stack keeps its own timeout.")
_OTHER_CLOUD: Final = "A nested stack is made on the provider of its parent."
_MEMBERS: Final = {
    "refs": "The ids of the members.",
    "attributes": "With an attribute's name after it: that attribute, by member.",
}
_COPIED: Final = Property(
    "map",
    "The resource to copy.",
    required=True,
    keys={
        "type": Property("string", required=True),
        "properties": Property("map"),
        "metadata": Property("map"),
    },
)

COMPOSITES: Final[Mapping[str, Schema]] = {
    **{
        name: Schema(
            "One deployment for each server. Any attribute of a deployment gives a map, by server."
            if name.endswith("Group")
            else f"An older name of `{name[:-1]}Group`.",
            {
                "servers": Property("map", "The servers' ids, by any names.", required=True),
                **shared,
            },
            {
                "deploy_stdouts": "What each printed.",
                "deploy_stderrs": "The error output of each.",
                "deploy_status_codes": "The exit status of each.",
            },
        )
        for name, shared in DEPLOYMENT_GROUPS.items()
    },
    SCALING_GROUP: Schema(
        "Copies of one resource, whose number changes without a new template. The newest go first.",
        {
            "resource": _COPIED,
            "min_size": Property("integer", "The fewest.", required=True, minimum=0),
            "max_size": Property("integer", "The most.", required=True, minimum=0),
            "desired_capacity": Property(
                "integer", "How many at first, and whenever this value changes.", minimum=0
            ),
            "cooldown": Property("integer", "Seconds from one scaling to the next.", minimum=0),
        },
        {
            "current_size": "How many there are.",
            "refs": "The ids of the members.",
            "refs_map": "The ids, by member.",
            "outputs": "With an attribute's name after it: that attribute, by member.",
            "outputs_list": "The same, as a list.",
        },
    ),
    GROUP: Schema(
        "Copies of one resource. Any attribute of a member gives a list, and "
        "`resource.N.NAME` that of one member.",
        {
            "count": Property("integer", "How many.", default=1, minimum=0),
            "index_var": Property(
                "string", "Replaced by each member's name.", default="%index%", minimum=3
            ),
            "resource_def": _COPIED,
            "removal_policies": Property(
                "list",
                "The members to leave out, by name. Later names take their places.",
                item=Property("map", keys={"resource_list": Property("list")}),
            ),
            "removal_policies_mode": Property(
                "string",
                "In both modes, only the names now in removal_policies are left out.",
                choices=("append", "update"),
            ),
        },
        _MEMBERS | {"refs_map": "The ids, by member.", "removed_rsrc_list": "The names left out."},
    ),
    CHAIN: Schema(
        "Resources of several types with the same properties, made one after the other.",
        {
            "resources": Property("list", "The types.", required=True),
            "concurrent": Property("boolean", "Makes them all at once.", default=False),
            "resource_properties": Property("map", "The properties of each."),
        },
        _MEMBERS,
    ),
    HEAT_STACK: Schema(
        "A nested stack, from a template's text.",
        {
            "template": Property("string", "The text, usually from get_file.", required=True),
            "parameters": Property("map", "The values of its parameters."),
            "timeout": _TIMEOUT,
            "context": Property(
                "map",
                keys={
                    "region_name": Property("string", harmless=_OTHER_CLOUD),
                    "credential_secret_id": Property("string", unsupported=_OTHER_CLOUD),
                    "ca_cert": Property("string", harmless=_OTHER_CLOUD),
                    "insecure": Property("boolean", harmless=_OTHER_CLOUD),
                },
            ),
        },
        {"stack_name": "The nested stack's name.", "outputs": "Its outputs, as a map."},
    ),
    AWS_STACK: Schema(
        "A nested stack, from a file of the bundle. `Outputs.NAME` gives each of its outputs.",
        {
            "TemplateURL": Property("string", "A path, or a pinned URL.", required=True),
            "Parameters": Property("map", "The values of its parameters."),
            "TimeoutInMinutes": _TIMEOUT,
            "Tags": Property("list", harmless="A nested stack's own tags are not passed on."),
            "NotificationARNs": Property("list", unsupported="Events are not sent to SNS."),
        },
    ),
}


def takes_attribute(type_name: str, template: Template | None, name: str) -> bool:
    """Whether only the members can tell if a composite has this attribute."""
    if template is not None:
        return name.startswith("resource.") or template.unroll is not None
    if type_name == AWS_STACK:
        return name.startswith("Outputs.")
    if type_name == SCALING_GROUP:
        return name.startswith("resource.")
    return type_name in (GROUP, CHAIN, *DEPLOYMENT_GROUPS)
