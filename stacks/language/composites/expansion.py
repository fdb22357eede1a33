"""Opens a composite of any sort."""

from typing import Final

from stacks.language.composites import (
    AWS_STACK,
    CHAIN,
    DEPLOYMENT_GROUPS,
    GROUP,
    HEAT_STACK,
    SCALING_GROUP,
    deployment_groups,
    groups,
    nested,
    scaling,
)
from stacks.language.definition import Definition, Resolved
from stacks.language.scope import Scope

_EXPANDERS: Final = {
    GROUP: groups.expand_group,
    CHAIN: groups.expand_chain,
    SCALING_GROUP: scaling.expand_scaling_group,
    **dict.fromkeys(DEPLOYMENT_GROUPS, deployment_groups.expand_deployments),
    HEAT_STACK: nested.expand_heat_stack,
    AWS_STACK: nested.expand_aws_stack,
}


def expand(owner: Definition, resolved: Resolved) -> Scope | None:
    if owner.found.template:
        return nested.expand_template(owner, resolved, owner.found.template)
    return _EXPANDERS[owner.type](owner, resolved)
