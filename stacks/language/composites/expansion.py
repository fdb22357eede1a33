"""Opens a composite of any sort."""

from typing import Final

from stacks.language.composites import AWS_STACK, CHAIN, GROUP, HEAT_STACK, groups, nested
from stacks.language.definition import Definition, Resolved
from stacks.language.scope import Scope

_EXPANDERS: Final = {
    GROUP: groups.expand_group,
    CHAIN: groups.expand_chain,
    HEAT_STACK: nested.expand_heat_stack,
    AWS_STACK: nested.expand_aws_stack,
}


def expand(owner: Definition, resolved: Resolved) -> Scope | None:
    if owner.found.template:
        return nested.expand_template(owner, resolved, owner.found.template)
    return _EXPANDERS[owner.type](owner, resolved)
