"""What a template is started with, beside its own files."""

import uuid
from collections.abc import Mapping
from typing import Any

from nodes.models import Provider
from stacks.language.context import Context
from stacks.language.program import Program
from stacks.language.values import Value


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
    program: Program, given: Mapping[str, Any], earlier: Mapping[str, Any]
) -> dict[str, Any]:
    """Leaving a parameter out of an update must not quietly put it back to its default."""
    kept = {
        name: value
        for name, value in earlier.items()
        if name in program.parameters and name not in program.set_by_environment
    }
    return kept | dict(given)
