"""The routes of providers and their drivers."""

from datetime import datetime
from typing import Any

from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router
from pydantic import Field
from typing_extensions import TypedDict

from nodes import actions, providers
from nodes.drivers import DRIVERS
from nodes.drivers.kinds import Offering
from nodes.models import Provider
from nodes.names import Names
from project.api import Done, access_to
from project.api.paging import Page, Paging
from project.api.reading import Body
from project.errors import Refused
from project.jobs.reports import Started, started
from project.networks.access import Access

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


class NewProvider(Body):
    name: str
    driver: str = Field(json_schema_extra={"enum": [*DRIVERS]})
    settings: dict[str, Any] = {}


class ProviderChange(Body):
    name: str | None = None
    settings: dict[str, Any] = Field({}, description="Those left out stay. Null unsets one.")


def _providers(access: Access) -> QuerySet[Any]:
    return access.network.providers.annotate(held=Count("assets")).order_by("name")


def find_provider(request: HttpRequest, network: str, name: str) -> tuple[Access, Provider]:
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
    access, found = find_provider(request, network, provider)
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
    access, found = find_provider(request, network, provider)
    found.name = found.name if body.name is None else body.name
    return _save(access, found, body.settings)


@router.delete(ONE)
def remove_provider(request: HttpRequest, network: str, provider: str) -> Done:
    """Remove a provider.

    For admins. One that still has stacks or things is refused.
    """
    providers.remove(*find_provider(request, network, provider))
    return {}


@router.post(f"{ONE}/refresh")
def refresh_provider(request: HttpRequest, network: str, provider: str) -> Started:
    """Test a provider's connection.

    It also lists the images, flavors and keys afresh.
    """
    return started(actions.refresh(*find_provider(request, network, provider)))
