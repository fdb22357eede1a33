"""The routes of providers, their aliases, and what they hold for no stack."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router
from pydantic import Field
from typing_extensions import TypedDict

from nodes import actions, providers
from nodes.drivers import DRIVERS
from nodes.drivers.kinds import Offering
from nodes.models import Alias, Asset, Provider
from nodes.names import Names
from project.api import Done, access_to
from project.api.paging import Page, Paging
from project.api.reading import Body
from project.errors import Refused
from project.jobs.reports import Started, started
from project.networks.access import Access
from project.networks.models import Role

router = Router(tags=["Providers"])
ALL = "networks/{network}/providers"
ONE = ALL + "/{provider}"


class DriverReport(TypedDict):
    """`settings` has the JSON schema of each. One of the format `password` is never shown."""

    name: str
    label: str
    settings: dict[str, dict[str, Any]]


class ProviderSummary(TypedDict):
    name: str
    driver: str
    region: str
    simulated: bool
    things: int


class ProviderDetail(ProviderSummary):
    """Only whoever may change the settings gets them, and of the secret ones only the names."""

    offers: dict[Offering, dict[str, str]]
    listed_at: datetime | None
    trouble: str
    settings: dict[str, Any] | None
    secret_settings: list[str] | None


class AliasReport(TypedDict):
    id: int
    what: str
    pattern: str
    target: str


class RetainedReport(TypedDict):
    id: UUID
    kind: str
    label: str
    provider_id: str
    since: datetime


class NewProvider(Body):
    name: str
    driver: str = Field(json_schema_extra={"enum": [*DRIVERS]})
    settings: dict[str, Any] = {}


class ProviderChange(Body):
    name: str | None = None
    settings: dict[str, Any] = Field({}, description="Those left out stay. Null unsets one.")


class NewAlias(Body):
    what: Offering
    pattern: str = Field(description="As templates spell it. * matches anything.")
    target: str = Field(min_length=1, max_length=255)


def _providers(access: Access) -> QuerySet[Any]:
    return access.network.providers.annotate(held=Count("assets")).order_by("name")


def _find(request: HttpRequest, network: str, name: str) -> tuple[Access, Provider]:
    access = access_to(request, network)
    return access, get_object_or_404(_providers(access), name=name)


def _summary(provider: Any) -> ProviderSummary:
    return {
        "name": provider.name,
        "driver": provider.driver,
        "region": provider.region,
        "simulated": provider.is_simulated,
        "things": provider.held,
    }


def _alias(alias: Alias) -> AliasReport:
    return {"id": alias.id, "what": alias.what, "pattern": alias.pattern, "target": alias.target}


def _retained(asset: Asset) -> RetainedReport:
    return {
        "id": asset.id,
        "kind": asset.kind,
        "label": asset.label,
        "provider_id": asset.outside_id,
        "since": asset.since,
    }


def _save(access: Access, provider: Provider, changes: dict[str, Any]) -> Started:
    providers.change(access, provider, changes)
    return started(actions.list_offers(access, provider))


@router.get("networks/{network}/drivers")
def list_drivers(request: HttpRequest, network: str, paging: Query[Paging]) -> Page[DriverReport]:
    """List the drivers.

    The sorts of provider that you may add, and what each takes.
    """
    access = access_to(request, network)
    drivers = [
        DriverReport(name=name, label=each.label, settings=providers.described_to(access, name))
        for name, each in DRIVERS.items()
        if providers.may_set_up(access, name)
    ]
    return paging.among(drivers, lambda each: each["name"])


@router.get(ALL)
def list_providers(
    request: HttpRequest, network: str, paging: Query[Paging]
) -> Page[ProviderSummary]:
    """List the providers.

    By name, with the number of things that each holds.
    """
    return paging.of(_providers(access_to(request, network)), _summary)


@router.post(ALL)
def add_provider(request: HttpRequest, network: str, body: NewProvider) -> Started:
    """Add a provider.

    For admins. The provider is saved at once, and the job tests its connection.
    """
    access = access_to(request, network)
    if body.driver not in DRIVERS:
        raise Refused(f'There is no driver "{body.driver}". There are: {", ".join(DRIVERS)}.')
    provider = Provider(network=access.network, name=body.name, driver=body.driver)
    return _save(access, provider, body.settings)


@router.get(ONE)
def show_provider(request: HttpRequest, network: str, provider: str) -> ProviderDetail:
    """Show a provider.

    With what it offered when last asked, and in `trouble` why the last test failed.
    """
    access, found = _find(request, network, provider)
    detail = ProviderDetail(
        **_summary(found),
        offers=Names.of(found).offers,
        listed_at=found.listed_at,
        trouble=actions.trouble_with(found),
        settings=None,
        secret_settings=None,
    )
    if providers.may_set_up(access, found.driver, found.settings):
        schemas = providers.described_to(access, found.driver)
        given = [name for name in schemas if name in found.settings]
        secret = detail["secret_settings"] = [n for n in given if providers.is_secret(schemas[n])]
        detail["settings"] = {name: found.settings[name] for name in given if name not in secret}
    return detail


@router.patch(ONE)
def change_provider(
    request: HttpRequest, network: str, provider: str, body: ProviderChange
) -> Started:
    """Change a provider.

    For admins. The change is saved at once, and the job tests the connection.
    """
    access, found = _find(request, network, provider)
    found.name = found.name if body.name is None else body.name
    return _save(access, found, body.settings)


@router.delete(ONE)
def remove_provider(request: HttpRequest, network: str, provider: str) -> Done:
    """Remove a provider.

    For admins. One that still has stacks or things is refused.
    """
    providers.remove(*_find(request, network, provider))
    return {}


@router.post(f"{ONE}/refresh")
def refresh_provider(request: HttpRequest, network: str, provider: str) -> Started:
    """Test a provider's connection.

    It also lists the images, flavors and keys afresh.
    """
    return started(actions.refresh(*_find(request, network, provider)))


@router.get(f"{ONE}/aliases")
def list_aliases(
    request: HttpRequest, network: str, provider: str, paging: Query[Paging]
) -> Page[AliasReport]:
    """List a provider's aliases.

    What names in templates mean on this provider.
    """
    return paging.of(_find(request, network, provider)[1].aliases.all(), _alias)


@router.post(f"{ONE}/aliases")
def set_alias(request: HttpRequest, network: str, provider: str, body: NewAlias) -> AliasReport:
    """Set an alias.

    Replaces an alias of the same kind and pattern.
    """
    access, found = _find(request, network, provider)
    actions.use_instead(access, found, body.what, body.pattern, body.target)
    return _alias(found.aliases.get(what=body.what, pattern=body.pattern))


@router.delete(ONE + "/aliases/{int:alias}")
def remove_alias(request: HttpRequest, network: str, provider: str, alias: int) -> Done:
    """Remove an alias."""
    actions.remove_alias(*_find(request, network, provider), alias)
    return {}


@router.get(f"{ONE}/retained")
def list_retained(
    request: HttpRequest, network: str, provider: str, paging: Query[Paging]
) -> Page[RetainedReport]:
    """List what a provider holds for no stack.

    What a stack retained or left, and what states made.
    """
    return paging.of(actions.retained(_find(request, network, provider)[1]), _retained)


@router.delete(ONE + "/retained/{uuid:thing}")
def destroy_retained(
    request: HttpRequest, network: str, provider: str, thing: UUID, allow_data_loss: bool = False
) -> Started:
    """Destroy a thing that is in no stack.

    Any data in it goes too, so this needs `allow_data_loss`.
    """
    access, found = _find(request, network, provider)
    access.require(Role.OPERATOR)
    asset = get_object_or_404(actions.retained(found), pk=thing)
    if not allow_data_loss:
        raise Refused(f"This destroys the {asset} for good. Send allow_data_loss=true to go ahead.")
    return started(actions.remove_retained(access, asset))
