"""What a person can do to providers and nodes. Pages, the API and commands all call these."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import PermissionDenied
from pydantic import ValidationError

from nodes.drivers import DRIVERS, driver_class
from nodes.drivers.kinds import Offering
from nodes.models import Asset, Node, Provider
from nodes.names import Names
from project.errors import Refused
from project.jobs.control import submit
from project.jobs.models import Job
from project.networks.access import Access
from project.networks.models import Role


def list_offers(access: Access, provider: Provider) -> Job:
    """Lists the provider's images, flavors and keys afresh, which also tests the connection."""
    access.require(Role.OPERATOR)
    payload = {"provider": str(provider.id)}
    title = f"List what {provider} offers"
    return submit(
        access.network, "offers", title, payload, actor=access.actor, quick=True, routine=True
    )


def change_settings(access: Access, provider: Provider, changes: Mapping[str, Any]) -> None:
    access.require(Role.ADMIN)
    if DRIVERS[provider.driver].reaches_host and not access.is_site_admin:
        raise PermissionDenied("Only a site administrator changes this provider.")
    settings = {**provider.settings, **changes}
    try:
        driver_class(provider.driver).settings_class.model_validate(settings)
    except ValidationError as error:
        wrong = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise Refused("; ".join(wrong)) from None
    provider.settings = settings
    provider.save(update_fields=["settings"])
    access.audit("provider.change", provider.name, ", ".join(changes))


def use_instead(access: Access, provider: Provider, what: Offering, name: str, target: str) -> None:
    """Remembers what a name in templates is to mean on this provider."""
    access.require(Role.OPERATOR)
    names = Names.of(provider)
    if target not in names.offers[what] and not names.accepts_any:
        raise Refused(f'The provider {provider} has no {what} "{target}".')
    if not 0 < len(name) <= 255:
        raise Refused("A name has 1 to 255 characters.")
    provider.aliases.update_or_create(what=what, pattern=name, defaults={"target": target})
    access.audit("alias.set", provider.name, f"{what} {name} → {target}")


def submit_boot_read(node: Node) -> Job:
    payload = {"provider": str(node.provider_id), "asset": str(node.asset_id)}
    title, subject = f"Read the boot log of {node}"[:300], f"boot:{node.id}"
    return submit(node.network, "boot", title, payload, subject=subject, quick=True, routine=True)


def remove_retained(access: Access, asset: Asset) -> Job:
    """Destroys a thing that its stack left behind."""
    access.require(Role.OPERATOR)
    if asset.owner:
        raise Refused(f"{asset.label} belongs to a stack, and goes only through it.")
    payload = {"provider": str(asset.provider_id), "asset": str(asset.id)}
    title, subject = f"Remove the {asset}"[:300], f"asset:{asset.id}"
    job = submit(access.network, "remove", title, payload, actor=access.actor, subject=subject)
    access.audit("asset.remove", asset.outside_id, str(asset))
    return job
