"""What a person can do to providers and nodes. Pages, the API and commands all call these."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from nodes.drivers.kinds import Offering
from nodes.models import Asset, Node, Provider
from nodes.names import Names
from project.documents.diagnostics import did_you_mean
from project.errors import Refused
from project.jobs.control import submit
from project.jobs.models import Job
from project.networks.access import Access
from project.networks.models import Network, Role


def provider_named(network: Network, name: str) -> Provider:
    providers = {each.name: each for each in network.providers.all()}
    if name not in providers:
        raise Refused(f'There is no provider "{name}".{did_you_mean(name, providers)}')
    return providers[name]


def listing_subject(provider: Provider) -> str:
    return f"offers:{provider.id}"


def trouble_with(provider: Provider) -> str:
    """Why the last test of the connection failed, if it did."""
    tests = provider.network.jobs.filter(subject=listing_subject(provider))
    return tests.exclude(finished_at=None).values_list("error", flat=True).first() or ""


def list_offers(access: Access, provider: Provider) -> Job:
    """Lists the provider's images, flavors and keys afresh, which also tests the connection."""
    access.require(Role.OPERATOR)
    payload = {"provider": str(provider.id)}
    return submit(
        access.network,
        "offers",
        f"Test the connection to {provider}",
        payload,
        actor=access.actor,
        subject=listing_subject(provider),
        behind_others=True,
        quick=True,
        routine=True,
    )


def refresh(access: Access, provider: Provider) -> Job:
    job = list_offers(access, provider)
    access.audit("provider.refresh", provider.name)
    return job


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


def remove_alias(access: Access, provider: Provider, pk: int) -> None:
    access.require(Role.OPERATOR)
    alias = get_object_or_404(provider.aliases, pk=pk)
    alias.delete()
    access.audit("alias.remove", provider.name, f"{alias.what} {alias}")


def submit_boot_read(node: Node) -> Job:
    payload = {"provider": str(node.provider_id), "asset": str(node.asset_id)}
    title, subject = f"Read the boot log of {node}"[:300], f"boot:{node.id}"
    quick = not node.provider.connect().reach  # A cloud's node may take seconds not to answer.
    return submit(node.network, "boot", title, payload, subject=subject, quick=quick, routine=True)


def retained(provider: Provider) -> QuerySet[Asset]:
    """What is in no stack."""
    assets = provider.assets.filter(owner="").order_by("since", "id")
    return assets.only("provider", "kind", "owner", "label", "outside_id", "since")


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
