"""What can be done with flavors. The admin site, the API and commands all call these."""

from collections.abc import Sequence
from typing import Any, Final

from django.core.exceptions import PermissionDenied, ValidationError

from nodes.drivers import driver_class
from nodes.flavors import writing
from nodes.flavors.entries import Entry
from nodes.flavors.planning import Catalogue, failure, store
from nodes.models import Flavor, Provider
from nodes.states.state import Outcome
from project.db import writing as transaction
from project.documents.diagnostics import did_you_mean
from project.errors import Refused
from project.jobs.control import submit
from project.jobs.models import Job
from project.networks.access import Access
from project.networks.models import AuditRecord

APPLY: Final = "flavors-apply"
PUBLISH: Final = "flavors-publish"
DISCOVER: Final = "flavors-discover"
KINDS: Final = (APPLY, PUBLISH, DISCOVER)
Outcomes = dict[str, Outcome]


def require_site_admin(access: Access) -> None:
    if not access.is_site_admin:
        raise PermissionDenied("This needs a site administrator.")


def known_to(access: Access, provider: Provider | None = None) -> list[dict[str, Any]]:
    """With a provider, those that it may use. Only a site administrator sees access lists."""
    flavors = Flavor.objects.select_related("provider").prefetch_related("networks")
    if provider:
        found = flavors.usable_on(provider)
    elif access.is_site_admin:
        found = [*flavors.filter(provider=None), *flavors.filter(provider__network=access.network)]
    else:
        found = list(flavors.open_to(access.network))
    rows = [
        {"name": each.name, "provider": each.provider and each.provider.name} | each.as_json()
        for each in found
    ]
    hidden = set() if access.is_site_admin else {"networks"}
    return [{key: value for key, value in row.items() if key not in hidden} for row in rows]


def export(access: Access, provider: Provider | None, form: writing.Format) -> str:
    require_site_admin(access)
    return writing.write(Flavor.objects.filter(provider=provider), form)


def apply(
    access: Access, entries: Sequence[Entry], provider: Provider | None, *, test: bool
) -> Outcomes | Job:
    """A job if a provider has to be asked, and otherwise done at once."""
    require_site_admin(access)
    if provider and provider.connect().publisher:
        title = f"{'Preview' if test else 'Apply'} flavors on {provider}"
        dumped = [each.model_dump() for each in entries]
        return _submit(access, provider, APPLY, title, entries=dumped, test=test)
    if test:
        return _apply_here(entries, provider, test)
    with transaction():
        results = _apply_here(entries, provider, test)
        if changed := [name for name, each in results.items() if each["changes"]]:
            AuditRecord.objects.create(  # Of no network, whose admins would read private names.
                actor=access.actor,
                action="flavor.apply",
                target=provider.full_name if provider else "site-wide",
                detail=", ".join(changed),
            )
    return results


def _apply_here(entries: Sequence[Entry], provider: Provider | None, test: bool) -> Outcomes:
    catalogue, results, plans = Catalogue(provider), Outcomes(), []
    for entry in entries:
        try:
            plans.append(plan := catalogue.plan(entry))
            results[entry.name] = plan.outcome(provider, test)
        except (Refused, ValidationError) as error:
            results[entry.name] = failure(entry.name, error)
    if not test:
        store(plans)
    return results


def discover(access: Access, provider: Provider) -> Job:
    require_site_admin(access)
    if not driver_class(provider.driver).has_flavors:
        raise Refused(f"{provider} has no flavors of its own: it uses Stackyard's.")
    return _submit(access, provider, DISCOVER, f"Discover the flavors of {provider}")


def named(provider: Provider, names: Sequence[str]) -> list[Flavor]:
    usable = {each.name: each for each in Flavor.objects.usable_on(provider)}
    for name in names:
        if name not in usable:
            raise Refused(f'{provider} may use no flavor "{name}".{did_you_mean(name, usable)}')
    return [usable[name] for name in names]


def publish(access: Access, provider: Provider, flavors: Sequence[Flavor], *, test: bool) -> Job:
    require_site_admin(access)
    if not provider.connect().publisher:
        raise Refused(f"Only OpenStack takes flavors, and {provider} is {provider.driver_label}.")
    if not flavors:
        raise Refused("Choose the flavors to publish.")
    usable = set(Flavor.objects.usable_on(provider))
    if barred := [each.name for each in flavors if each not in usable]:
        raise Refused(
            f"{provider} may not use {', '.join(barred)}: each is another provider's, closed to "
            f"{provider.network}, or hidden by the provider's own of that name."
        )
    title = f"{'Preview' if test else 'Publish'} flavors on {provider}"
    return _submit(access, provider, PUBLISH, title, flavors=[x.pk for x in flavors], test=test)


def carry_out(access: Access, preview: Job) -> Job:
    """Does what a job previewed."""
    require_site_admin(access)
    payload = dict(preview.payload)
    provider = access.network.providers.filter(id=payload.pop("provider")).first()
    if provider is None:
        raise Refused("The provider has been removed.")
    if preview.kind == PUBLISH:
        flavors = list(Flavor.objects.filter(pk__in=payload["flavors"]))
        return publish(access, provider, flavors, test=False)
    title = f"Apply flavors on {provider}"
    return _submit(access, provider, APPLY, title, entries=payload["entries"], test=False)


def outcomes(job: Job) -> Outcomes:
    return dict(job.result.get("outcomes", {}))


def _submit(access: Access, provider: Provider, kind: str, title: str, **payload: Any) -> Job:
    job = submit(
        provider.network,
        kind,
        title,
        payload | {"provider": str(provider.id)},
        actor=access.actor,
        subject="" if payload.get("test") else f"flavors:{provider.id}",
        routine=bool(payload.get("test")),
    )
    if not payload.get("test"):
        access.audit(kind.replace("s-", "."), provider.name)
    return job
