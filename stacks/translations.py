"""The HOT that a TOSCA template, stack or plan is deployed as."""

from collections.abc import Callable, Mapping
from typing import Any

from django.shortcuts import get_object_or_404

from nodes.models import Provider
from nodes.names import Names
from project.documents.diagnostics import Refusal
from project.errors import Refused
from project.networks.access import Access
from stacks.engine.request import Request
from stacks.inputs import catalogue_of, listed_catalogue, parameters_of, translation_of
from stacks.language.bundle import Bundle
from stacks.language.program import load
from stacks.language.tosca.translator import Translation
from stacks.models import Revision
from stacks.resources import SCHEMAS
from stacks.sources import Sources


def of_bundle(
    bundle: Bundle, parameters: Mapping[str, Any], provider: Provider | None
) -> Translation:
    """With a provider, its flavors and images are picked from."""
    catalogue = listed_catalogue(provider) if provider else None
    if provider and catalogue is None:
        raise Refused(f'What "{provider.name}" offers is not known yet. Test it, or make a plan.')
    return load(bundle, SCHEMAS).translate(parameters, catalogue)


def of_revision(revision: Revision) -> str:
    sources = Sources(revision.bundle.open(), revision.given, revision.parameters)
    return _text(lambda: translation_of(revision), sources)


def of_request(access: Access, asked: Request) -> str:
    bundle = get_object_or_404(access.network.bundles, id=asked.bundle_id).open()
    names = Names.of(get_object_or_404(access.network.providers, id=asked.provider_id))
    last = Revision.objects.filter(stack=asked.stack_id).first()
    catalogue, program = catalogue_of(names, last.picks if last else {}), load(bundle, SCHEMAS)
    parameters = parameters_of(asked, program, last)

    def translate() -> Translation | None:
        return program.translate(parameters, catalogue) if program.dialect == "tosca" else None

    return _text(translate, Sources(bundle, parameters))


def _text(translate: Callable[[], Translation | None], sources: Sources) -> str:
    try:
        translation = translate()
    except Refusal as refusal:
        raise Refused(sources.mask(str(refusal))) from None
    if translation is None:
        raise Refused("Only a TOSCA template has a translation.")
    return sources.mask(translation.text)
