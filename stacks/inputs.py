"""What a template is started with, beside its own files."""

import uuid
from collections.abc import Mapping
from typing import Any

from nodes.models import Provider
from stacks.language.context import Context
from stacks.language.program import Program
from stacks.language.values import Value, is_secret
from stacks.models import Revision


def context_for(
    provider: Provider, stack_name: str, stack_id: uuid.UUID, exports: Mapping[str, Value] | None
) -> Context:
    return Context(
        stack_name=stack_name,
        stack_id=str(stack_id),
        region=provider.region,
        account_id=f"{provider.id.int % 10**12:012}",
        zones=[provider.region + letter for letter in "abc"],
        exports=exports,
    )


def parameters_with_kept(
    program: Program, given: Mapping[str, Any], earlier: Revision
) -> dict[str, Any]:
    """Leaving a parameter out of an update must not quietly put it back to its default. But a value
    that was given as a secret is not carried into a parameter that would show it."""
    declared = program.parameters
    kept = {
        name: value
        for name, value in earlier.given.items()
        if name in declared and name not in program.set_by_environment
        if declared[name].secret or not is_secret(earlier.parameters.get(name))
    }
    return kept | dict(given)
