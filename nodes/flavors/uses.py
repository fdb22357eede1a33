"""Who uses a flavor. Things name their flavor, so a use is a name that means it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Final

from django.db.models import Count, QuerySet

from nodes.machines import sizes
from nodes.machines.models import Machine
from nodes.models import Alias, Flavor, Node, Provider
from project.errors import Refused
from project.networks.models import Network

MOST_NAMED: Final = 10


def providers_of(flavor: Flavor) -> QuerySet[Provider]:
    """Those on which its name means it."""
    if flavor.provider_id:
        return Provider.objects.filter(id=flavor.provider_id)
    return Provider.objects.exclude(flavors__name=flavor.name)


def _nodes(flavor: Flavor) -> Iterator[str]:
    nodes = Node.objects.filter(flavor=flavor.name, provider__in=providers_of(flavor))
    for network, name in nodes.values_list("network__name", "name"):
        yield f"the node {name} in {network}"


def _machines(flavor: Flavor) -> Iterator[str]:
    """A site-wide flavor would fit nearly any, so only a provider's own counts."""
    machines = Machine.objects.filter(leasable=True, login__asset__provider=flavor.provider_id)
    for machine in machines.select_related("login__asset"):
        if sizes.fits(machine.size, flavor.size):
            yield f"the leasable machine {machine}"


def _aliases(flavor: Flavor) -> Iterator[str]:
    aliases = Alias.objects.filter(
        what=Alias.What.FLAVOR,
        target__in=(flavor.name, flavor.flavor_id),
        provider__in=providers_of(flavor),
    )
    for alias in aliases.select_related("provider__network"):
        yield f"the alias {alias.pattern} of {alias.provider.full_name}"


def _profiles(flavor: Flavor) -> Iterator[str]:
    from nodes.profiles import resolving  # Slow, and every command loads the admin site.

    providers = set(providers_of(flavor))
    for network in Network.objects.filter(
        providers__in=providers, profiles__isnull=False
    ).distinct():
        profiles = resolving.profiles_of(network)
        for name in profiles:
            with suppress(Refused):  # One that cannot be launched uses nothing.
                options, _ = resolving.resolve(profiles, name)
                if options.get("flavor") not in (flavor.name, flavor.flavor_id):
                    continue
                meant = options.get("provider")  # Without one, any may be chosen at a launch.
                if not meant or resolving.provider_meant(network, meant) in providers:
                    yield f"the profile {name} in {network}"


USES: Final[tuple[Callable[[Flavor], Iterable[str]], ...]] = (
    _nodes,
    _machines,
    _aliases,
    _profiles,
)


def users(flavor: Flavor) -> list[str]:
    return [each for find in USES for each in find(flavor)]


def some(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def why_kept(flavor: Flavor) -> str:
    found = users(flavor)
    return f"{flavor} is in use by {some(found)}." if found else ""


def node_counts() -> Counter[tuple[object, str]]:
    """By a flavor's provider's id and its name, in two queries."""
    own = set(Flavor.objects.exclude(provider=None).values_list("provider", "name"))
    counts = Counter[tuple[object, str]]()
    for provider, name, count in Node.objects.values_list("provider", "flavor").annotate(
        Count("id")
    ):
        counts[provider if (provider, name) in own else None, name] += count
    return counts
