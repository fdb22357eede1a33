"""The routes of a provider's aliases."""

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import Field
from typing_extensions import TypedDict

from nodes import actions
from nodes.api.providers import ONE, find_provider
from nodes.drivers.kinds import Offering
from nodes.models import Alias
from project.api import Done
from project.api.paging import Page, Paging
from project.api.reading import Body

router = Router(tags=["Providers"])


class AliasReport(TypedDict):
    id: int
    what: str
    pattern: str
    target: str


class NewAlias(Body):
    what: Offering
    pattern: str = Field(description="As templates spell it. * matches anything.")
    target: str = Field(min_length=1, max_length=255)


def _alias(alias: Alias) -> AliasReport:
    return {"id": alias.id, "what": alias.what, "pattern": alias.pattern, "target": alias.target}


@router.get(f"{ONE}/aliases")
def list_aliases(
    request: HttpRequest, network: str, provider: str, paging: Query[Paging]
) -> Page[AliasReport]:
    """List a provider's aliases.

    What names in templates mean on this provider.
    """
    return paging.of(find_provider(request, network, provider)[1].aliases.all(), _alias)


@router.post(f"{ONE}/aliases")
def set_alias(request: HttpRequest, network: str, provider: str, body: NewAlias) -> AliasReport:
    """Set an alias.

    Replaces an alias of the same kind and pattern.
    """
    access, found = find_provider(request, network, provider)
    actions.use_instead(access, found, body.what, body.pattern, body.target)
    return _alias(found.aliases.get(what=body.what, pattern=body.pattern))


@router.delete(ONE + "/aliases/{int:alias}")
def remove_alias(request: HttpRequest, network: str, provider: str, alias: int) -> Done:
    """Remove an alias."""
    actions.remove_alias(*find_provider(request, network, provider), alias)
    return {}
