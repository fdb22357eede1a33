"""What a template is started with, beside its own files."""

import uuid
from collections.abc import Mapping
from typing import Any, Literal

from nodes.drivers.contract import Offer
from nodes.models import Provider
from nodes.names import Names
from nodes.systems import system_of
from stacks.engine.request import Request
from stacks.language.context import Catalogue, Context
from stacks.language.program import Program, load
from stacks.language.tosca.translator import Translation
from stacks.language.values import Value, is_secret
from stacks.models import Revision
from stacks.resources import SCHEMAS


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


def catalogue_of(names: Names, kept: Mapping[str, str]) -> Catalogue:
    """Each under a name that means it alone."""

    def offered(what: Literal["flavor", "image"]) -> dict[str, Offer]:
        return {o.id if names.is_ambiguous(what, o.name) else o.name: o for o in names.listed[what]}

    return Catalogue(
        {
            n: (o.size.ram, o.size.vcpus, o.size.disk)
            for n, o in offered("flavor").items()
            if o.size
        },
        {n: o.system or system_of(o.name, o.description) for n, o in offered("image").items()},
        names.accepts_any,
        kept,
    )


def listed_catalogue(provider: Provider) -> Catalogue | None:
    """None for a cloud that no job has asked yet."""
    names = Names.of(provider)
    return None if names.has_flavors and provider.listed_at is None else catalogue_of(names, {})


def translation_of(revision: Revision) -> Translation | None:
    """The HOT that ran, and the TOSCA node of each resource. None for the other dialects."""
    program = load(revision.bundle.open(), SCHEMAS)
    if program.dialect != "tosca":
        return None
    return program.translate(revision.given, Catalogue(kept=revision.picks))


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


def parameters_of(request: Request, program: Program, earlier: Revision | None) -> dict[str, Any]:
    """Those that the request gives, and those that it keeps."""
    if request.keep_parameters and earlier:
        return parameters_with_kept(program, request.parameters, earlier)
    return request.parameters
